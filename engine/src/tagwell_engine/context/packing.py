"""Filling a token budget with lines."""

from collections.abc import Iterable, Sequence

from tagwell.contracts.context import Context
from tagwell.contracts.text import fold
from tagwell_engine.context.formatting import STANDING_HEADING, entry, heading, standing_entry
from tagwell_engine.context.layout import Line, laid_out
from tagwell_engine.context.request import Request
from tagwell_engine.context.sentences import Span, around, joined
from tagwell_engine.context.source import Source

# Prose has fewer than this, so a longer text cannot fit and is not counted.
MAX_CHARACTERS_PER_TOKEN = 8
# In characters. No sentence is cut shorter.
SHORTEST_PART = 40
# In a thread, a shorter text such as "Yes, I did." means something else each time it is said.
SHORTEST_REPEAT = 20
# Packing ends once this many records have not fitted.
MAX_MISFITS = 8
# Choosing a record's sentences ends once this many have not fitted.
MAX_SKIPPED = 3


class Packer:
    """Takes lines, best first, for as long as they fit."""

    def __init__(self, request: Request) -> None:
        self.max_tokens = self.room = request.max_tokens
        self.repeats = self.misfits = 0
        self._count = request.count
        # The lines that were added together, which are also dropped together.
        self._batches: list[list[Line]] = []
        self._shown: dict[tuple[str, int, bool], Line] = {}
        self._by_wording: dict[tuple[bool, str], Line] = {}
        self._headings: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._batches)

    @property
    def is_full(self) -> bool:
        return self.misfits >= MAX_MISFITS

    def shown(self, source: Source, doc: int, *, standing: bool = False) -> Line | None:
        return self._shown.get((source.name, doc, standing))

    def line(
        self,
        source: Source,
        doc: int,
        spans: Sequence[Span],
        *,
        standing: bool = False,
        later: bool = False,
    ) -> Line:
        live, dates = source.record(doc), source.pipeline.dates
        record = live.row.to_record()
        words, day = joined(record.content, spans), dates.local(record.written_at).date()
        resolved = dates.resolve(source.mentions(doc))
        if standing:
            title, text = (
                STANDING_HEADING,
                standing_entry(record, words, resolved, day, later=later),
            )
        else:
            title = heading(day, record.thread, source.name if source.shared else None)
            text = entry(record, words, resolved)
        return Line(
            source, live, list(spans), words, title, text, self._count(f"{text}\n"), standing
        )

    def cut(
        self,
        source: Source,
        doc: int,
        sentences: Iterable[tuple[Span, int]],
        share: int,
        *,
        standing: bool = False,
    ) -> Line | None:
        """A line of at most `share` tokens: the record, or else the best of its `sentences`."""
        content = source.record(doc).row.content
        if len(content) <= share * MAX_CHARACTERS_PER_TOKEN // 2:
            whole = self.line(source, doc, [(0, len(content))], standing=standing)
            if whole.tokens <= share:
                return whole
        spans = self._that_fit(content, sentences, share - self._count("[assistant] > ……\n"))
        while spans:
            line = self.line(source, doc, spans, standing=standing)
            if line.tokens <= share:
                return line
            if len(spans) > 1:
                spans.pop()
            else:
                spans = self._that_fit(
                    content,
                    [(spans[0], sum(spans[0]) // 2)],
                    self._count(content[slice(*spans[0])]) - (line.tokens - share) - 1,
                )
        return None

    def _that_fit(
        self, content: str, sentences: Iterable[tuple[Span, int]], room: int
    ) -> list[Span]:
        spans: list[Span] = []
        skipped = 0
        for span, match in sentences:
            if not spans:
                # Part of the best sentence tells more than the whole of a worse one.
                width = room * MAX_CHARACTERS_PER_TOKEN
                while width >= SHORTEST_PART:
                    part = around(content, span, match, width)
                    if (tokens := self._count(content[slice(*part)])) <= room:
                        break
                    width = int((part[1] - part[0]) * min(room / tokens, 0.9))
                else:
                    return []
                if part != span:
                    return [part]
            elif span[1] - span[0] > room * MAX_CHARACTERS_PER_TOKEN:
                tokens = room + 1
            else:
                tokens = self._count(f" {content[slice(*span)].rstrip()}")
            if tokens <= room:
                spans.append(span)
                room -= tokens
            elif (skipped := skipped + 1) >= MAX_SKIPPED:
                break
        return spans

    def overhead(self, source: Source, doc: int) -> int:
        """What a record's heading would cost."""
        row = source.record(doc).row
        day = source.pipeline.dates.local(row.to_record().written_at).date()
        return self._cost_of(heading(day, row.thread, source.name if source.shared else None))

    def _cost_of(self, title: str) -> int:
        # A blank line comes before a heading, and may come before any record.
        return self._count("\n") if title in self._headings else self._count(f"\n{title}\n")

    def add(self, lines: Sequence[Line], limit: int | None = None) -> bool:
        """Add all of `lines`, if they fit in the room that is left and in `limit`, or else none."""
        new = [line for line in lines if not self._repeats(line)]
        cost = sum(line.tokens for line in new) + sum(map(self._cost_of, {e.title for e in new}))
        if cost > min(self.room, self.room if limit is None else limit):
            self.misfits += cost > self.room
            return False
        self.room -= cost
        for line in lines:
            self._shown[line.source.name, line.live.doc, line.standing] = line
            if line not in new:
                self._by_wording[_wording(line)].repeat(line)
                self.repeats += 1
        for line in new:
            self._headings.add(line.title)
            self._by_wording[_wording(line)] = line
        if new:
            self._batches.append(new)
        return True

    def _repeats(self, line: Line) -> bool:
        wording = _wording(line)
        is_telling = not line.live.row.thread or len(wording[1]) >= SHORTEST_REPEAT
        return wording in self._by_wording and is_telling

    def finish(self) -> Context:
        """Counts need not add up, so the whole text is counted, and cut from the worst record."""
        while self._batches:
            text, excerpts = laid_out([line for batch in self._batches for line in batch])
            if (tokens := self._count(text)) <= self.max_tokens:
                ids = list(dict.fromkeys((each.namespace, each.id) for each in excerpts))
                return Context(text, [key for _, key in ids], tokens, excerpts, self.misfits)
            dropped = max(int(len(self._batches) * (1 - self.max_tokens / tokens) / 2), 1)
            del self._batches[-dropped:]
            self.misfits += dropped
        return Context("", [], 0, [], self.misfits)


def _wording(line: Line) -> tuple[bool, str]:
    return line.standing, " ".join(fold(line.text).split()).rstrip(".!")
