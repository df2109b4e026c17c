"""A walk as a tree of text, or as a Mermaid diagram."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from tagwell import Walk

LABEL_LENGTH = 80
# Whatever Mermaid, its Markdown or HTML could act on. Even in quotes, "direction LR" is obeyed.
NOT_PLAIN = re.compile(r"[^\w ,?!']|_|(?<=direction) ")
SHAPES = {"cue": '(["{}"])', "tag": '{{{{"{}"}}}}', "record": '["{}"]'}


class Branch(NamedTuple):
    kind: str
    text: str
    children: dict[str, "Branch"]


class Line(NamedTuple):
    branch: Branch
    parent: int | None
    """The number of its parent's line."""
    is_last: bool


def as_tree(walk: Walk) -> list[str]:
    """Lines of cues, their [tags], and records. Users' text is in them as it is."""
    lines: list[str] = []
    indents: list[str] = []
    for (kind, text, _), parent, is_last in _depth_first(walk):
        ends = ("└─ ", "   ") if is_last else ("├─ ", "│  ")
        fork, stem = ("" if parent is None else indents[parent] + end for end in ends)
        lines.append(fork + (f"[{text}]" if kind == "tag" else text))
        indents.append(stem)
    return lines


def as_mermaid(walk: Walk) -> list[str]:
    lines = ["flowchart LR"]
    for number, ((kind, text, _), parent, _) in enumerate(_depth_first(walk)):
        arrow = "" if parent is None else f"n{parent} --> "
        label = NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", text)
        lines.append(f"    {arrow}n{number}{SHAPES[kind].format(label)}")
    return lines


def _depth_first(walk: Walk) -> Iterator[Line]:
    """With a stack of its own, because a walk can be deeper than Python's."""
    stack = _last_first(_roots(walk), None)
    numbers = count()
    while stack:
        yield (line := stack.pop())
        stack += _last_first(line.branch.children, next(numbers))


def _last_first(branches: dict[str, Branch], parent: int | None) -> list[Line]:
    return [Line(each, parent, n == 0) for n, each in enumerate(reversed(branches.values()))]


def _roots(walk: Walk) -> dict[str, Branch]:
    roots: dict[str, Branch] = {}
    records: dict[str, Branch] = {}
    for reached in walk.reached:
        *earlier, step = reached.path
        cues = records[earlier[-1].id].children if earlier else roots
        cue = cues.setdefault(step.cue, Branch("cue", step.cue, {}))
        tag = cue.children.setdefault(step.tag, Branch("tag", step.tag, {}))
        record = Branch("record", _label(step.id, reached.record.content), {})
        records[step.id] = tag.children[step.id] = record
    return roots


def _label(record_id: str, content: str) -> str:
    text = " ".join(content[:LABEL_LENGTH].split())
    return f"{record_id}: {text}{'…' if len(content) > LABEL_LENGTH else ''}"
