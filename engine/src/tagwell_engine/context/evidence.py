"""From search's hits to the records that a context should show, each with its worth."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from tagwell_engine.context.ranked import Ranked
from tagwell_engine.context.source import Source
from tagwell_engine.context.threads import Turns
from tagwell_engine.context.updates import Updates
from tagwell_engine.store.indexes.terms.postings import Floats, Ints

# Worth is on the scale of search's scores, with 1 for the best hit. Below this, a hit is padding.
MIN_WORTH = 0.05
# This many of the best hits bring the turn on each side, at this share of their worth.
WITH_NEIGHBOURS, NEIGHBOUR = 2, 0.5
# This many of the best hits are followed forward in time.
FOLLOWED = 3
# From this likelihood on, a later record is taken for an update and packed before the hit.
LIKELY_UPDATE = 0.5
# What a user's report of a change is worth when nothing links it to the query.
NEWS = 0.3
MAX_NEWS = 40
# Past this many hits, a short record is the better use of the budget.
TOP_HITS, LENGTH_PENALTY = 10, 0.25
# In characters. A shorter record saves little, and a longer one is cut anyway.
LENGTHS_COMPARED = 60, 1000
REPLY = 1.0
UNNAMED = 0.5


class Evidence(Struct):
    """A record, and those that must be shown for it to be read rightly."""

    ranked: Ranked
    doc: int
    worth: float
    first: list[int] = []
    """Corrections and updates. If one of them does not fit, the record is left out."""
    then: list[int] = []
    """What it answers or corrects."""
    brought_by: int | None = None
    """The hit whose neighbour it is."""


COMPRESSION = 0.5
DISCLOSURE = 0.3


def worth_of(scores: Floats, best: float) -> Floats:
    return (scores / best).clip(0, 1) ** COMPRESSION


def gather(ranked: Ranked, best: float) -> list[Evidence]:
    """`best` is the best score in any namespace that is read."""
    source = ranked.source
    docs, worths = _hits(ranked, best)
    hits = dict(zip(docs.tolist(), worths.tolist(), strict=True))
    news = _news(ranked)
    turns = Turns(source, np.fromiter({**hits, **news}, np.int64))
    found = {doc: Evidence(ranked, doc, worth) for doc, worth in hits.items()}
    for doc, worth in news.items():
        found.setdefault(doc, Evidence(ranked, doc, 0)).worth += worth * (1 - hits.get(doc, 0))
    for doc, each in found.items():
        if source.is_assistant[doc] and (asked := turns.before[doc]) >= 0:
            each.then.append(asked)
        if doc in turns.amended:
            each.then.append(turns.amended[doc])
    if not ranked.asks_for_earlier:
        _follow(ranked, found, hits)
    evidence = [*found.values(), *_neighbours(ranked, turns, hits)]
    _add_amendments(source, evidence)
    return evidence


def _hits(ranked: Ranked, best: float) -> tuple[Ints, Floats]:
    source, docs, worths = ranked.source, ranked.docs, worth_of(ranked.scores, best)
    wanted = worths >= MIN_WORTH
    # A pleasantry counts only if the query finds nothing else, and so must be after one.
    if (informative := wanted & (source.feature("pleasantry", docs) == 0)).any():
        wanted = informative
    docs, worths = docs[wanted], worths[wanted]
    lengths = source.view.columns.length[docs[TOP_HITS:]].clip(*LENGTHS_COMPARED)
    worths[TOP_HITS:] *= (LENGTHS_COMPARED[0] / lengths) ** LENGTH_PENALTY
    if not ranked.asks_for_assistant:
        worths[source.is_assistant[docs]] *= REPLY
    return docs, worths


def _news(ranked: Ranked) -> dict[int, float]:
    """People seldom repeat the old words when a fact changes: "handed my notice in"."""
    source = ranked.source
    if source.shared or not ranked.asks_about_the_user:
        return {}
    personal = source.featuring("change") | source.featuring("disclosure")
    docs = np.flatnonzero(personal & source.is_user & source.allowed)
    # The more such turns there are, the less likely each is to be the one.
    scale = NEWS * min(MAX_NEWS / max(len(docs), 1), 1) ** 2
    if scale < MIN_WORTH:
        return {}
    docs = source.latest_first(docs)[:MAX_NEWS]
    changes = source.feature("change", docs) * (1 + UNNAMED * source.feature("anaphora", docs))
    worths = scale * (changes + DISCLOSURE * source.feature("disclosure", docs))
    pairs = zip(docs.tolist(), worths.tolist(), strict=True)
    return {doc: worth for doc, worth in pairs if worth >= MIN_WORTH}


def _follow(ranked: Ranked, found: dict[int, Evidence], hits: dict[int, float]) -> None:
    source = ranked.source
    updates = Updates(ranked)
    best = [doc for doc in hits if ranked.matches[doc]][:FOLLOWED]
    source.fetch([*best, *(other for doc in best for other in found[doc].then)])
    for doc in best:
        each = found[doc]
        stated = each.then[0] if source.is_assistant[doc] and each.then else doc
        for update, likelihood in updates.of(doc, stated).items():
            if likelihood >= LIKELY_UPDATE:
                each.first.append(update)
            elif (worth := each.worth * likelihood) >= MIN_WORTH:
                other = found.setdefault(update, Evidence(ranked, update, 0))
                other.worth += worth * (1 - other.worth)


def _neighbours(ranked: Ranked, turns: Turns, hits: dict[int, float]) -> Iterator[Evidence]:
    source = ranked.source
    for doc in [doc for doc in hits if ranked.matches[doc]][:WITH_NEIGHBOURS]:
        # An assistant's turn belongs with the user's turn before it, and with no other.
        before = -1 if source.is_user[doc] else turns.before[doc]
        after = -1 if source.is_assistant[doc] else turns.after[doc]
        for other in before, after:
            # "Sure" is a person's answer to a question.
            answers = other == after and source.feature("question", doc) > 0
            is_empty = source.feature("pleasantry", other) > 0
            if other >= 0 and (not is_empty or (answers and not source.is_assistant[other])):
                yield Evidence(ranked, other, hits[doc] * NEIGHBOUR, brought_by=doc)


def _add_amendments(source: Source, evidence: list[Evidence]) -> None:
    docs = {doc for each in evidence for doc in (each.doc, *each.first, *each.then)}
    amendments = Turns(source, np.fromiter(docs, np.int64)).amendments
    for each in evidence:
        stated = (each.doc, *each.first, *each.then)
        newer = {*each.first, *(later for doc in stated for later in amendments.get(doc, ()))}
        newer.discard(each.doc)
        each.first = source.latest_first(np.fromiter(newer, np.int64)).tolist() if newer else []
