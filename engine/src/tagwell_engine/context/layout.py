"""The order of a context's lines: standing statements, then everything else from old to new."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from tagwell.contracts.context import Excerpt
from tagwell_engine.context.source import Source
from tagwell_engine.store.records.current import Live


class Line(Struct, eq=False):
    """One record as it is shown. It takes several lines of text if its content does."""

    source: Source
    live: Live
    words: str
    """What is shown of its content."""
    title: str
    """The heading that it stands under."""
    text: str
    tokens: int
    standing: bool
    times: int = 1

    def repeat(self, other: "Line") -> None:
        """Stand for another record with the same words too, at the place of the later one."""
        self.times += 1
        if other.live.position > self.live.position:
            self.source, self.live = other.source, other.live
            self.title, self.text = other.title, other.text


def laid_out(lines: list[Line]) -> tuple[str, list[Excerpt]]:
    groups: dict[tuple[str, str | None], list[Line]] = defaultdict(list)
    for line in sorted((e for e in lines if not e.standing), key=lambda line: line.live.position):
        groups[line.title, line.live.row.thread].append(line)
    # By their last lines, so that the text ends with what was said last.
    ordered = sorted(groups.values(), key=lambda group: group[-1].live.position)
    if statements := [line for line in lines if line.standing]:
        ordered.insert(0, statements)
    excerpts = [
        Excerpt(line.live.row.id, line.source.name, line.words, line.standing)
        for group in ordered
        for line in group
    ]
    return "\n\n".join(map(_group_text, ordered)), excerpts


def _group_text(group: list[Line]) -> str:
    first, texts = group[0], [group[0].title]
    docs = [line.live.doc for line in group]
    before = docs
    if len(group) > 1 and first.live.row.thread and not first.standing:
        before = first.source.view.threads.neighbours(np.array(docs[1:]))[0].tolist()
    for place, line in enumerate(group):
        if place and before[place - 1] != docs[place - 1]:
            texts.append("")  # Turns are left out here.
        texts.append(f"[{line.times} times] {line.text}" if line.times > 1 else line.text)
    return "\n".join(texts)
