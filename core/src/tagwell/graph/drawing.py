"""A walk as a tree of text, or as a Mermaid diagram."""

import re
from collections.abc import Iterator
from itertools import count

from tagwell.contracts.graph import Walk

LABEL_LENGTH = 80
NOT_PLAIN = re.compile(r"[^\w .,?!']|_")

Branches = dict[tuple[str, str], "Branches"]


def as_tree(walk: Walk) -> list[str]:
    """Lines of cues, their [tags], and records. Users' text is in them as it is."""
    lines = []
    for (_, cue), tags in _branches(walk).items():
        lines += [cue, *_indented(tags, "")]
    return lines


def as_mermaid(walk: Walk) -> list[str]:
    numbers = count()

    def draw(branches: Branches, parent: str) -> Iterator[str]:
        for (kind, text), children in branches.items():
            name = f"n{next(numbers)}"
            # Anything that Mermaid or HTML could act on is written as a character code.
            label = NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", text)
            shape = {"cue": '(["{}"])', "tag": '{{{{"{}"}}}}', "record": '["{}"]'}[kind]
            yield f"    {parent}{name}{shape.format(label)}"
            yield from draw(children, f"{name} --> ")

    return ["flowchart LR", *draw(_branches(walk), "")]


def _branches(walk: Walk) -> Branches:
    root: Branches = {}
    labels = {each.record.id: _label(each.record.id, each.record.content) for each in walk.reached}
    for reached in walk.reached:
        branches = root
        for step in reached.path:
            for key in (("cue", step.cue), ("tag", step.tag), ("record", labels[step.id])):
                branches = branches.setdefault(key, {})
    return root


def _label(record_id: str, content: str) -> str:
    text = " ".join(content[:LABEL_LENGTH].split())
    return f"{record_id}: {text}{'…' if len(content) > LABEL_LENGTH else ''}"


def _indented(branches: Branches, indent: str) -> Iterator[str]:
    for place, ((kind, text), children) in enumerate(branches.items(), 1):
        fork, stem = ("└─ ", "   ") if place == len(branches) else ("├─ ", "│  ")
        yield f"{indent}{fork}{f'[{text}]' if kind == 'tag' else text}"
        yield from _indented(children, indent + stem)
