"""The graph page: a cue, its tags, one tag's records and their other cues, drawn in columns."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from fastapi import APIRouter, Response

import tagwell
from tagwell_server.explorer.formatting import has_expired
from tagwell_server.explorer.pages import CurrentView, View

TAGS_DRAWN, RECORDS_DRAWN, CUES_DRAWN = 12, 6, 12
RECORDS_LISTED, LINKS_READ = 30, 500
RECORDS_SAMPLED, CUES_SUGGESTED = 60, 30

Kind = Literal["cue", "tag", "record", "onward"]
# Each column's left edge, its nodes' width and height, and the space that a node takes, in pixels.
COLUMNS: dict[Kind, tuple[int, int, int, int]] = {
    "cue": (4, 130, 44, 60),
    "tag": (190, 160, 30, 38),
    "record": (420, 300, 58, 72),
    "onward": (790, 150, 28, 38),
}
WIDTH = 944

router = APIRouter()


@dataclass(eq=False)
class Node:
    kind: Kind
    label: str
    url: str
    count: int | None = None
    chosen: bool = False
    is_past: bool = False
    sources: list["Node"] = field(default_factory=list)
    """The nodes of the column before that an edge comes from."""
    x: int = 0
    y: int = 0
    """The middle of its left side."""
    width: int = 0
    height: int = 0


@router.get("/graph")
def graph(
    view: CurrentView,
    cue: str = "",
    tag: str = "",
    tags_from: str | None = None,
    cursor: str | None = None,
) -> Response:
    operators, cue = view.memory.graph, cue.strip()
    tags = operators.tags(cue, limit=TAGS_DRAWN, cursor=tags_from) if cue else None
    if not tags:
        if view.is_empty():
            return view.render("welcome.html")
        return view.render("graph.html", cue=cue, suggestions=_recent_cues(view.memory))
    chosen = operators.tag(tag, limit=1) if tag else tags[0]
    # A tag's count includes past records, so they are listed too, each with its badge.
    records = operators.contents(
        cue, chosen.id, limit=RECORDS_LISTED, cursor=cursor, include_past=True
    )

    root = Node("cue", cue, view.url("/graph", cue=cue), chosen=True)
    tag_nodes = [
        Node(
            "tag",
            each.tag,
            view.changed(tag=each.tag),
            count=each.records,
            chosen=each.id == chosen.id,
            sources=[root],
        )
        for each in tags
    ]
    through = [node for node in tag_nodes if node.chosen] or [root]
    record_nodes = {
        record.id: Node(
            "record",
            record.content,
            view.url("/record", id=record.id),
            is_past=bool(record.superseded_by) or has_expired(record),
            sources=through,
        )
        for record in records[:RECORDS_DRAWN]
    }
    onward = _other_cues(view, cue, record_nodes)
    rows = list(record_nodes.values())
    beside_their_records = sorted(
        onward[:CUES_DRAWN], key=lambda node: fmean(map(rows.index, node.sources))
    )
    columns = [[root], tag_nodes, rows, beside_their_records]
    return view.render(
        "graph.html",
        cue=cue,
        tags=tags,
        chosen=chosen,
        records=records,
        totals={"tag": tags.total, "record": records.total, "onward": len(onward)},
        undrawn=onward[CUES_DRAWN:],
        width=WIDTH,
        height=_lay_out(columns),
        nodes=[node for column in columns for node in column],
    )


def _other_cues(view: View, cue: str, records: dict[str, Node]) -> list[Node]:
    """Speakers and names come before nouns, and then those that more of the records share."""
    nodes: dict[str, Node] = {}
    names = set()
    for id_, record in records.items():
        for link in view.memory.graph.links(id_, limit=LINKS_READ):
            new = Node("onward", link.cue, view.url("/graph", cue=link.cue))
            node = nodes.setdefault(link.cue.casefold(), new)
            if record not in node.sources:
                node.sources.append(record)
            if _is_name(link):
                names.add(node)
    nodes.pop(cue.casefold(), None)
    return sorted(nodes.values(), key=lambda node: (node not in names, -len(node.sources)))


def _is_name(link: tagwell.DerivedTag) -> bool:
    return link.plugin == "properties" or bool(link.cue != link.cue.lower())


def _lay_out(columns: list[list[Node]]) -> int:
    """Centre each column on the tallest, and return the drawing's height."""
    height = max(len(nodes) * COLUMNS[nodes[0].kind][3] for nodes in columns if nodes)
    for nodes in columns:
        for row, node in enumerate(nodes):
            node.x, node.width, node.height, step = COLUMNS[node.kind]
            node.y = (height + (2 * row + 1 - len(nodes)) * step) // 2
    return height


def _recent_cues(memory: tagwell.Memory) -> list[str]:
    """Somewhere to start: the commonest names of the latest records, and then nouns."""
    if memory.graph.is_empty():
        return []
    counts = Counter[tuple[bool, str]]()
    for entry in memory.timeline(reverse=True, limit=RECORDS_SAMPLED):
        links = memory.graph.links(entry.record.id)
        counts.update(sorted({(_is_name(link), link.cue) for link in links}))
    commonest = [each for each, _ in counts.most_common(CUES_SUGGESTED)]
    return [cue for _, cue in sorted(commonest, key=lambda each: not each[0])]
