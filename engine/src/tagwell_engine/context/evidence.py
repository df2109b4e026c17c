"""From search's hits to the records that a context should show, each with its worth.

Worth is 1 for the best hit, and falls with the square root of the score.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagwell_engine.context.ranked import Ranked
from tagwell_engine.context.relevance import COMPLETE, FIRM
from tagwell_engine.context.threads import amendments, corrected, neighbours, questions, reports
from tagwell_engine.context.updates import Updates
from tagwell_engine.search.scoring import Doubles

# Below this worth a hit is padding. A long one costs more and tells less, and so needs more: the
# first of these lengths in characters takes the first of these worths, and so on.
MIN_WORTH = 0.05
LENGTHS, MIN_WORTHS = (200, 300, 2000), (MIN_WORTH, 0.25, 0.4)
# This many of the best hits bring the turn on each side, at this share of their worth.
WITH_NEIGHBOURS, NEIGHBOUR = 2, 0.5
# The same for the report that ends an agent's steps.
WITH_REPORTS, REPORT = 3, 0.8
# Asked what the assistant said, this many of the best hits bring their replies.
WITH_REPLIES = 10
# This many of the best hits are followed forward in time, if they have this worth.
FOLLOWED, MIN_FOLLOWED = 3, 0.5
# From this likelihood on, a later record is taken for an update, and packed before the hit.
LIKELY_UPDATE = 0.5
# What the user's turn is worth, whatever its words, if it reports a change; what it gains if it
# does not name what has changed; and what it is worth if it only tells of the user.
NEWS, UNNAMED_NEWS, DISCLOSURE = 0.35, 0.15, 0.09
# Past this many such turns, each is less likely to be the one.
MAX_NEWS = 40
# To a request for advice with no firm hit, what the user's most telling turn is worth. Past this
# sum of their `disclosure`, each is less likely to matter.
TELLING, MAX_DISCLOSURES = 0.9, 20
# The user's turn in place n is worth at least this share of the best, divided by the root of n. It
# gains this much if it reports a change, and stays behind the best.
SECOND_CHANCE, CHANGED, BELOW_BEST = 0.9, 0.7, 0.95


class Choice(NamedTuple):
    evidence: "Evidence"
    doc: int
    worth: float


def worth_of(scores: Doubles, best: float) -> Doubles:
    worths: Doubles = np.sqrt((scores / best).clip(0, 1))
    return worths


class Evidence:
    """One namespace's. `best` is the best score in any namespace that is read."""

    def __init__(self, ranked: Ranked, best: float, *, standing: bool) -> None:
        self.ranked, self.source = ranked, ranked.source
        self._worths = self._hits(best)
        self._newer: dict[int, list[int]] = defaultdict(list)
        self._add_news()
        if standing and ranked.asks_for_advice:
            self._add_disclosures()
        self._add_reports()
        if ranked.asks_for_assistant:
            self._add_replies()
        if ranked.keep:
            self._worths = {doc: self._worths[doc] for doc in ranked.kept(list(self._worths))}
        self._questions = questions(self.source, self._worths)
        leading = [doc for doc in self._worths if ranked.matches[doc]]
        self._corrected = corrected(self.source, self._worths)
        if not ranked.asks_for_earlier:
            self._follow([doc for doc in leading[:FOLLOWED] if self._worths[doc] >= MIN_FOLLOWED])
        self._add_neighbours(leading[:WITH_NEIGHBOURS])
        docs = {other for doc in self._worths for other in self.with_its_turns(doc)}
        for doc, later in amendments(self.source, docs).items():
            self.keep_together(doc, later)

    def choices(self) -> list[Choice]:
        return [Choice(self, doc, worth) for doc, worth in self._worths.items()]

    def keep_together(self, doc: int, newer: Iterable[int]) -> None:
        """Never show `doc` without these later records."""
        self._newer[doc] += newer

    def with_its_turns(self, doc: int) -> list[int]:
        """A record and those that it needs, in the order of packing, which stops at a misfit.

        Whatever amends a record comes before it, so that no budget shows only an old value.
        """
        order: dict[int, None] = {}
        for each in self._questions.get(doc, -1), doc, self._corrected.get(doc, -1):
            if each >= 0:
                order |= dict.fromkeys([*self._amending(each), each])
        return list(order)

    def _amending(self, doc: int) -> list[int]:
        """Latest first, and with whatever amends those in turn."""
        found, waiting = set(), list(self._newer.get(doc, ()))
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += self._newer.get(each, ())
        return self.source.latest_first(np.fromiter(found, np.int64)).tolist() if found else []

    def _gain(self, doc: int, worth: float) -> None:
        """Reasons to show a record add up as independent chances do."""
        if doc in self._worths or worth >= MIN_WORTH:
            self._worths[doc] = 1 - (1 - self._worths.get(doc, 0)) * (1 - worth)

    def _raise(self, doc: int, worth: float) -> None:
        """For a turn that is shown for another's sake, so that its own worth adds nothing."""
        self._worths[doc] = max(self._worths.get(doc, 0), worth)

    def _hits(self, best: float) -> dict[int, float]:
        source, docs, worths = self.source, self.ranked.docs, worth_of(self.ranked.scores, best)
        lengths = source.view.columns.length[docs]
        wanted = worths >= np.interp(lengths, LENGTHS, MIN_WORTHS)
        # Scores fall steeply, and a short turn of the user's is cheap to try.
        by_rank = SECOND_CHANCE * worths[:1] / np.sqrt(np.arange(1, len(docs) + 1))
        raised = np.maximum(worths, by_rank) * (1 + CHANGED * source.feature("change", docs))
        is_cheap = source.is_user[docs] & (lengths <= LENGTHS[1]) & self.ranked.asks_about_the_user
        worths = np.where(
            is_cheap, np.minimum(raised, BELOW_BEST * worths[:1]).clip(worths), worths
        )
        # A pleasantry counts only if nothing else matches, and the query must then be after one.
        is_informative, matches = source.feature("pleasantry", docs) == 0, self.ranked.matches[docs]
        wanted &= is_informative | (matches & (not (is_informative & matches).any()))
        if self.ranked.strength >= COMPLETE:
            # A shared topic is a guess at other words for the query, and here none is needed.
            around = source.view.threads.around(docs, (-2, -1, 1, 2))
            is_beside = ((around >= 0) & self.ranked.matches[around]).any(axis=0)
            wanted &= matches | is_beside | source.featuring("change")[docs]
        return dict(zip(docs[wanted].tolist(), worths[wanted].tolist(), strict=True))

    def _add_news(self) -> None:
        """People seldom repeat the old words when a fact changes: "handed my notice in"."""
        source = self.source
        if source.shared or not self.ranked.asks_about_the_user:
            return
        # Had the user spoken of it, some turn would match, if only by its topic.
        if not source.is_user[self.ranked.docs].any():
            return
        personal = source.featuring("change") | source.featuring("disclosure")
        docs = np.flatnonzero(personal & source.is_user & source.allowed)
        scale = min(MAX_NEWS / max(len(docs), 1), 1) ** 2
        if scale * NEWS < MIN_WORTH:
            return
        if self.ranked.strength >= FIRM:
            # The fact is found, so only a change to it can be missing.
            docs = docs[source.featuring("change")[docs]]
        docs = source.latest_first(docs)
        news = NEWS + UNNAMED_NEWS * source.feature("anaphora", docs)
        worths = news * source.feature("change", docs)
        worths += DISCLOSURE * source.featuring("disclosure")[docs]
        for doc, worth in zip(docs.tolist(), (scale * worths).tolist(), strict=True):
            self._gain(doc, worth)

    def _add_disclosures(self) -> None:
        """What a user says of themself in passing seldom shares a word with a later request."""
        source = self.source
        if source.shared or self.ranked.strength >= FIRM or not len(self.ranked.docs):
            return
        own = source.is_user & source.allowed & ~source.has("standing:false")
        docs = np.flatnonzero(source.featuring("disclosure") & own)
        degrees = source.feature("disclosure", docs)
        scale = min(MAX_DISCLOSURES / max(degrees.sum(), 1), 1) ** 2
        for doc, worth in zip(docs.tolist(), (scale * TELLING * degrees).tolist(), strict=True):
            self._gain(doc, worth)

    def _add_reports(self) -> None:
        """A step such as "Changed a.py" names the file, and the report tells why."""
        hits = list(self._worths)[:WITH_REPORTS]
        for doc, report in reports(self.source, hits).items():
            self._raise(report, REPORT * self._worths[doc])

    def _add_replies(self) -> None:
        """Asked what the assistant said, the user's turn is only the way to its reply."""
        source = self.source
        asked = [doc for doc in self.ranked.docs[:WITH_REPLIES].tolist() if source.is_user[doc]]
        for doc, (_, reply) in neighbours(source, asked).items():
            is_reply = reply >= 0 and source.is_assistant[reply]
            if doc in self._worths and is_reply and not source.featuring("pleasantry")[reply]:
                self._raise(reply, self._worths[doc])

    def _follow(self, hits: list[int]) -> None:
        stated = {doc: self._questions.get(doc, doc) for doc in hits}
        updates = Updates(self.ranked, stated.values())
        for doc, worth in [(doc, self._worths[doc]) for doc in hits]:
            for update, likelihood in updates.of(doc, stated[doc]).items():
                if likelihood >= LIKELY_UPDATE:
                    self.keep_together(stated[doc], [update])
                else:
                    self._gain(update, worth * likelihood)

    def _add_neighbours(self, hits: list[int]) -> None:
        source = self.source
        is_pleasantry, asks = source.featuring("pleasantry"), source.featuring("question")
        for doc, (before, after) in neighbours(source, hits).items():
            # An assistant's turn belongs with the user's turn before it, and with no other.
            is_person = not (source.is_user[doc] or source.is_assistant[doc])
            wanted = [before] if is_person and not is_pleasantry[before] else []
            # "Sure" is a person's answer to a question.
            is_empty = is_pleasantry[after] and (source.is_assistant[after] or not asks[doc])
            wanted += [] if source.is_assistant[doc] or is_empty else [after]
            for other in wanted:
                if other >= 0:
                    self._raise(other, NEIGHBOUR * self._worths[doc])
                    if other == after and source.is_assistant[other]:
                        self._questions[other] = doc
