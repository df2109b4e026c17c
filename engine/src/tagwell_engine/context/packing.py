"""Filling a token budget with lines."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache

from tagwell.contracts.context import Context
from tagwell.contracts.text import fold
from tagwell_engine.context.fitting import MAX_CHARACTERS_PER_TOKEN, that_fit
from tagwell_engine.context.formatting import (
    LONGEST_LABEL,
    MAX_LABELS,
    STANDING_HEADING,
    entry,
    heading,
    standing_entry,
)
from tagwell_engine.context.layout import Line, laid_out
from tagwell_engine.context.request import Request
from tagwell_engine.context.sentences import Sentence, Span, joined
from tagwell_engine.context.source import Source

# In a thread, a shorter text such as "Yes, I did." means something else each time it is said.
SHORTEST_REPEAT = 20
# Packing ends once this many records have not fitted.
MAX_MISFITS = 6
# A text with fewer characters than this for each token of its share is likely to fit.
USUAL_CHARACTERS_PER_TOKEN = 3


class Packer:
    """Takes lines, best first, for as long as they fit."""

    def __init__(self, request: Request) -> None:
        self.max_tokens = self.room = request.max_tokens
        self.repeats = self._misfits = self._left_out = 0
        self._count = request.count
        # The lines that were added together, which are also dropped together.
        self._batches: list[list[Line]] = []
        self._shown: dict[tuple[str, int, bool], Line] = {}
        self._by_wording: dict[tuple[bool, str], Line] = {}
        self._day = cache(_day)
        self._headings: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._batches)

    @property
    def is_full(self) -> bool:
        return self._misfits >= MAX_MISFITS

    def shown(self, source: Source, doc: int, *, standing: bool = False) -> Line | None:
        return self._shown.get((source.name, doc, standing))

    def whole(self, source: Source, doc: int, share: int) -> Line | None:
        """A line with all of a record, if that takes at most `share` tokens."""
        content = source.record(doc).row.content
        if len(content) > share * MAX_CHARACTERS_PER_TOKEN:
            return None
        if len(content) > share * USUAL_CHARACTERS_PER_TOKEN and self._count(content) > share:
            return None
        line = self._line(source, doc, [(0, len(content))], standing=False)
        return line if line.tokens <= share else None

    def cut(
        self,
        source: Source,
        doc: int,
        sentences: Iterable[Sentence],
        share: int,
        *,
        standing: bool = False,
        in_part: bool = True,
    ) -> Line | None:
        """A line of at most `share` tokens, from the best of a record's `sentences`.

        `in_part` allows part of a sentence, where the best is too long.
        """
        content, ranked = source.record(doc).row.content, list(sentences)
        room = share - self._count("[user] > … …\n")
        while spans := that_fit(content, ranked, room, self._count, in_part=in_part):
            line = self._line(source, doc, spans, standing=standing)
            if line.tokens <= share:
                return line
            # Labels and dates took more than was left for them.
            room = min(room, self._count(line.words)) - (line.tokens - share)
        return None

    def room_for(self, source: Source, doc: int) -> int:
        """The tokens that would be left for a record, after its heading."""
        return self.room - self._cost_of(self._heading(source, doc))

    def for_labels(self, source: Source, doc: int) -> int:
        """The tokens that a record's labels may take, apart from the first."""
        others = source.record(doc).row.property_list()[1:MAX_LABELS]
        return self._count("; ".join(each[:LONGEST_LABEL] for each in others)) if others else 0

    def note_misfit(self, *, is_for_room: bool) -> None:
        self._left_out += 1
        self._misfits += is_for_room

    def _line(self, source: Source, doc: int, spans: list[Span], *, standing: bool) -> Line:
        live = source.record(doc)
        record = live.row.to_record()
        words = joined(record.content, spans)
        mentions = source.annotations(doc).relative_dates if source.is_dated[doc] else ()
        mentions = [each for each in mentions if each.text in words]
        dates = source.pipeline.dates.resolve(mentions, record.written_at) if mentions else []
        title = STANDING_HEADING if standing else self._heading(source, doc)
        text = (standing_entry if standing else entry)(record, words, dates, self._day(source, doc))
        return Line(source, live, words, title, text, self._count(f"{text}\n"), standing)

    def _heading(self, source: Source, doc: int) -> str:
        thread, name = source.record(doc).row.thread, source.name if source.shared else None
        return heading(self._day(source, doc), thread, name)

    def _cost_of(self, title: str) -> int:
        # A blank line comes before a heading, and may come before any record.
        return self._count("\n") if title in self._headings else self._count(f"\n{title}\n")

    def add(self, lines: Sequence[Line], limit: int | None = None) -> bool:
        """Add all of `lines`, if they fit in the room that is left and in `limit`, or else none."""
        wordings = {line: _wording(line) for line in lines}
        new = [line for line in lines if not self._repeats(line, wordings[line])]
        cost = sum(line.tokens for line in new) + sum(map(self._cost_of, {e.title for e in new}))
        if cost > min(self.room, self.room if limit is None else limit):
            self.note_misfit(is_for_room=limit is None)
            return False
        self.room -= cost
        for line in lines:
            self._shown[line.source.name, line.live.doc, line.standing] = line
            if line not in new:
                self._by_wording[wordings[line]].repeat(line)
                self.repeats += 1
        for line in new:
            self._headings.add(line.title)
            self._by_wording[wordings[line]] = line
        if new:
            self._batches.append(new)
        return True

    def _repeats(self, line: Line, wording: tuple[bool, str]) -> bool:
        is_telling = line.standing or not line.live.row.thread or len(wording[1]) >= SHORTEST_REPEAT
        return wording in self._by_wording and is_telling

    def finish(self) -> Context:
        """Counts need not add up, so the whole text is counted, and cut from the worst record."""
        while self._batches:
            batches = sorted(self._batches, key=_is_lone_withdrawal)
            text, excerpts = laid_out([line for batch in batches for line in batch])
            if (tokens := self._count(text)) <= self.max_tokens:
                ids = list(dict.fromkeys((each.namespace, each.id) for each in excerpts))
                return Context(text, [key for _, key in ids], tokens, excerpts, self._left_out)
            dropped = max(int(len(self._batches) * (1 - self.max_tokens / tokens) / 2), 1)
            del self._batches[-dropped:]
            self._left_out += dropped
        return Context("", [], 0, [], self._left_out)


def _is_lone_withdrawal(batch: list[Line]) -> bool:
    """One that names no statement goes last, so that it is read after the one that it ends."""
    first = batch[0]
    return first.standing and bool(first.source.featuring("withdrawal")[first.live.doc])


def _day(source: Source, doc: int) -> date:
    """The day on which a record was written, where it was written."""
    return source.pipeline.dates.local(source.record(doc).row.written_moment()).date()


def _wording(line: Line) -> tuple[bool, str]:
    return line.standing, " ".join(fold(line.words if line.standing else line.text).split()).strip(
        "….! "
    )
