"""Filling a token budget with records, and laying them out by thread and time."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

from msgspec import Struct

from tagwell.contracts.context import Context, Excerpt
from tagwell.contracts.hits import Hit
from tagwell.contracts.text import fold
from tagwell.pipeline.resolved_dates import DateResolver
from tagwell_engine.context.formatting import entry, heading
from tagwell_engine.context.passages import match_in, passage
from tagwell_engine.store.records.current import Live

CountTokens = Callable[[str], int]

# Prose has fewer than this, so a longer text is cut before it is first counted.
MAX_CHARACTERS_PER_TOKEN = 8
SHORTEST_PASSAGE = 40
# After the first record, none is cut just to fill fewer tokens than this.
SHORTEST_CUT = 100
# In a thread, a shorter text such as "Yes, I did." means something else each time it is said.
SHORTEST_REPEAT = 20
# Packing ends once this many records have not fitted.
MAX_MISFITS = 8


class _Entry(Struct):
    live: Live
    previous: int
    """The doc before it in its thread, or -1."""
    day: date
    text: str
    excerpt: Excerpt
    times: int = 1


class Packer:
    """Takes records, best first, for as long as they fit."""

    def __init__(
        self, max_tokens: int, count_tokens: CountTokens, dates: DateResolver, namespace: str
    ) -> None:
        self._namespace = namespace
        self.max_tokens = self._room = max_tokens
        self.repeats = self._misfits = 0
        self._count = count_tokens
        self._dates = dates
        self._entries: dict[int, _Entry] = {}
        self._by_wording: dict[str, _Entry] = {}
        self._headings: set[str] = set()
        self._seen: set[int] = set()

    def __contains__(self, doc: int) -> bool:
        return doc in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def is_full(self) -> bool:
        return self._misfits >= MAX_MISFITS

    def add(self, live: Live, hit: Hit, previous: int, share: int, standing: bool = False) -> None:
        """Add a record if it fits. One of over `share` tokens is cut to its best passage."""
        if live.doc in self._seen:
            return
        self._seen.add(live.doc)
        record = hit.record
        day = self._dates.local(record.written_at).date()
        title = heading(day, record.thread)
        # A line break ends each line, and a blank line may come before it.
        overhead = self._count("\n") + (title not in self._headings) * self._count(f"{title}\n\n")
        if not self._entries or self._room - overhead >= SHORTEST_CUT:
            share = min(share, self._room - overhead)
        if not (fitted := self._fitted(hit, share)):
            self._misfits += 1
            return
        shown, text, tokens = fitted
        wording = " ".join(fold(text).split()).rstrip(".!")
        if wording in self._by_wording and (not record.thread or len(wording) >= SHORTEST_REPEAT):
            self._by_wording[wording].times += 1
            self.repeats += 1
        elif tokens + overhead <= self._room:
            self._room -= tokens + overhead
            self._headings.add(title)
            new = _Entry(
                live, previous, day, text, Excerpt(record.id, self._namespace, shown, standing)
            )
            self._entries[live.doc] = self._by_wording[wording] = new
        else:
            self._misfits += 1

    def finish(self) -> Context:
        """Counts need not add up, so the whole text is counted, and cut from the worst record."""
        while self._entries:
            text, excerpts = self._layout()
            if (tokens := self._count(text)) <= self.max_tokens:
                return Context(
                    text, [each.id for each in excerpts], tokens, excerpts, self._misfits
                )
            excess = 1 - self.max_tokens / tokens
            for _ in range(max(int(len(self._entries) * excess / 2), 1)):
                self._entries.popitem()
        return Context("", [], 0, [], self._misfits)

    def _fitted(self, hit: Hit, share: int) -> tuple[str, str, int] | None:
        content = hit.record.content
        width = max(share * MAX_CHARACTERS_PER_TOKEN, SHORTEST_PASSAGE)
        while width >= SHORTEST_PASSAGE:
            match = match_in(content, hit.snippet) if len(content) > width else 0
            shown = passage(content, match, width)
            text = entry(hit.record, shown, hit.dates)
            if (tokens := self._count(text)) <= share:
                return shown, text, tokens
            width = int(len(shown) * min(share / tokens, 0.9))
        return None

    def _layout(self) -> tuple[str, list[Excerpt]]:
        groups: dict[str | date, list[_Entry]] = defaultdict(list)
        for each in sorted(self._entries.values(), key=lambda each: each.live.position):
            groups[each.live.row.thread or each.day].append(each)
        lines: list[str] = []
        for group in groups.values():
            last = None
            for each in group:
                if not last or each.day != last.day:
                    lines += ["", heading(each.day, each.live.row.thread)]
                elif each.previous not in (-1, last.live.doc):
                    lines.append("")  # Turns are left out here.
                lines.append(f"[{each.times} times] {each.text}" if each.times > 1 else each.text)
                last = each
        return "\n".join(lines[1:]), [e.excerpt for group in groups.values() for e in group]
