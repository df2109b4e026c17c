"""The graph page: a cue, its tags, one tag's records and their other cues, drawn in columns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from fastapi import APIRouter, Response

import tagwell
from tagwell_server.explorer.pages import CurrentView, View

TAGS_DRAWN, RECORDS_DRAWN, CUES_DRAWN = 12, 6, 12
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


@dataclass
class Node:
    kind: Kind
    label: str
    url: str
    count: int | None = None
    chosen: bool = False
    sources: list["Node"] = field(default_factory=list)
    """The nodes of the column before that an edge comes from."""
    x: int = 0
    y: int = 0
    """The middle of its left side."""
    width: int = 0
    height: int = 0


@router.get("/graph")
def graph(view: CurrentView, cue: str = "", tag: str = "", cursor: str | None = None) -> Response:
    operators, cue = view.memory.graph, cue.strip()
    tags = operators.tags(cue, limit=TAGS_DRAWN, cursor=cursor) if cue else None
    if not tags:
        if view.is_empty():
            return view.render("welcome.html")
        return view.render("graph.html", cue=cue, suggestions=_recent_cues(view.memory))
    chosen = operators.tag(tag, limit=1) if tag else tags[0]
    records = operators.contents(cue, chosen.id, limit=RECORDS_DRAWN)

    root = Node("cue", cue, view.url("/graph", cue=cue), chosen=True)
    tag_nodes = [
        Node(
            "tag",
            each.tag,
            view.url("/graph", cue=cue, tag=each.tag, cursor=cursor),
            count=each.records,
            chosen=each.id == chosen.id,
            sources=[root],
        )
        for each in tags
    ]
    through = [node for node in tag_nodes if node.chosen] or [root]
    record_nodes = [
        Node("record", record.content, view.url("/record", id=record.id), sources=through)
        for record in records
    ]
    columns = [[root], tag_nodes, record_nodes, _onward(view, cue, records, record_nodes)]
    return view.render(
        "graph.html",
        cue=cue,
        tags=tags,
        chosen=chosen,
        records=records,
        width=WIDTH,
        height=_lay_out(columns),
        nodes=[node for column in columns for node in column],
    )


def _onward(view: View, cue: str, records: list[tagwell.Record], nodes: list[Node]) -> list[Node]:
    """The records' other cues: those that most of them share, near the records they belong to."""
    onward: dict[str, Node] = {}
    for record, source in zip(records, nodes, strict=True):
        for other in dict.fromkeys(link.cue for link in view.memory.graph.links(record.id)):
            node = Node("onward", other, view.url("/graph", cue=other))
            onward.setdefault(other.casefold(), node).sources.append(source)
    onward.pop(cue.casefold(), None)
    shared = sorted(onward.values(), key=lambda node: -len(node.sources))[:CUES_DRAWN]
    return sorted(shared, key=lambda node: sum(map(nodes.index, node.sources)) / len(node.sources))


def _lay_out(columns: list[list[Node]]) -> int:
    """Centre each column on the tallest, and return the drawing's height."""
    height = max(len(nodes) * COLUMNS[nodes[0].kind][3] for nodes in columns if nodes)
    for nodes in columns:
        for row, node in enumerate(nodes):
            node.x, node.width, node.height, step = COLUMNS[node.kind]
            node.y = (height + (2 * row + 1 - len(nodes)) * step) // 2
    return height


def _recent_cues(memory: tagwell.Memory) -> list[tuple[str, int]]:
    """Somewhere to start: the commonest cues of the latest records."""
    if memory.graph.is_empty():
        return []
    latest = memory.timeline(reverse=True, limit=RECORDS_SAMPLED)
    cues = ({link.cue for link in memory.graph.links(entry.record.id)} for entry in latest)
    return Counter(cue for each in cues for cue in sorted(each)).most_common(CUES_SUGGESTED)
