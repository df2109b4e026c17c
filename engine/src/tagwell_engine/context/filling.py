"""Packing evidence, with a share of the budget for each long record that follows its worth."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tagwell_engine.context.evidence import Choice
from tagwell_engine.context.packing import Packer
from tagwell_engine.context.ranked import Ranked

CHOICES_PER_READ = 20
# A record's share of the budget goes with this power of its worth.
SHARPNESS = 2
# In tokens, the least that a long record may take; and the least if it is an aside.
MIN_SHARE, MIN_ASIDE_SHARE = 90, 55
# Below these worths a record is an aside: a person's turn, and a reply that was not asked for.
ASIDE_WORTH, REPLY_WORTH = 0.45, 0.6
# Of any but the best hit, a sentence is shown only if it scores this share of the record's best.
MIN_SENTENCE = 0.3
# A passage of fewer characters, with less of the query's idf, tells nothing: "Hey Jon! …".
LONGEST_STUB, STUB_SHARE = 40, 0.15


class Filler:
    def __init__(self, packer: Packer, choices: Sequence[Choice]) -> None:
        self._packer = packer
        self._total = sum(each.worth**SHARPNESS for each in choices)

    def add(self, choices: Iterable[Choice]) -> None:
        packer, remaining = self._packer, iter(choices)
        while not packer.is_full and (batch := list(islice(remaining, CHOICES_PER_READ))):
            turns = [each.evidence.with_its_turns(each.doc) for each in batch]
            _read(batch, turns)
            for (evidence, chosen, worth), docs in zip(batch, turns, strict=True):
                for doc in () if packer.is_full else docs:
                    if not self._show(evidence.ranked, doc, worth if doc == chosen else 0):
                        break

    def _show(self, ranked: Ranked, doc: int, worth: float) -> bool:
        """False if the record does not fit."""
        packer, source = self._packer, ranked.source
        if packer.shown(source, doc) or self._is_told_by_its_statement(ranked, doc):
            return True
        if source.is_assistant[doc]:
            is_aside = worth < REPLY_WORTH and not ranked.asks_for_assistant
        else:
            is_aside = 0 < worth < ASIDE_WORTH and ranked.is_person[doc]
        share = int(packer.max_tokens * worth**SHARPNESS / self._total)
        room = packer.room_for(source, doc)
        least = (MIN_ASIDE_SHARE if is_aside else MIN_SHARE) + packer.for_labels(source, doc)
        share = min(max(share, least), room)
        line = packer.whole(source, doc, share)
        # After the first record, none is cut just to fill a gap.
        if not line and (room >= MIN_ASIDE_SHARE or not packer):
            sentences = ranked.best_sentences(doc, MIN_SENTENCE if worth < 1 else 0)
            in_part = worth >= 1 or not packer or (share < room and not is_aside)
            line = packer.cut(source, doc, sentences, share, in_part=in_part)
            if line and 0 < worth < 1 and _is_stub(ranked, line.words):
                line = None
        if not line:
            packer.note_misfit(is_for_room=share == room)
        return bool(line and packer.add([line]))

    def _is_told_by_its_statement(self, ranked: Ranked, doc: int) -> bool:
        """Whether a record's standing statement is shown, and has all its words of the query."""
        if not (statement := self._packer.shown(ranked.source, doc, standing=True)):
            return False
        content = ranked.source.record(doc).row.content
        return ranked.words_in(content) <= ranked.words_in(statement.words)


def _is_stub(ranked: Ranked, passage: str) -> bool:
    return len(passage) < LONGEST_STUB and ranked.share_in(passage) < STUB_SHARE


def _read(batch: list[Choice], turns: list[list[int]]) -> None:
    for source in {each.evidence.source for each in batch}:
        pairs = zip(batch, turns, strict=True)
        docs = [doc for each, own in pairs if each.evidence.source is source for doc in own]
        source.fetch(docs)
        source.annotate(doc for doc in docs if source.is_dated[doc])
