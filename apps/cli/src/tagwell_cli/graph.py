"""The graph's commands."""

from typing import Annotated

from tagwell import Graph, Memory
from tagwell_cli import terminal, views
from tagwell_cli.drawing import as_mermaid, as_tree
from tagwell_cli.opening import reading
from tagwell_cli.options import Common, Cursor, IncludePast, Limit, RecordId, defaults_of
from tagwell_cli.parameters import Argument, Group, Option, UsageError

NO_LINKS = "the graph is empty; links need a profile that makes them, such as 'graph'"

PAGE_SIZE, LINKS_PAGE_SIZE = defaults_of(Graph.tags)["limit"], defaults_of(Graph.links)["limit"]
WALK = defaults_of(Graph.walk)

Cue = Annotated[str, Argument(metavar="CUE", help="A name or a noun, in any case or form.")]
Tag = Annotated[str, Argument(metavar="TAG", help="An associative tag's label or id.")]


def tags(common: Common, cue: Cue, limit: Limit = PAGE_SIZE, cursor: Cursor = None) -> None:
    """List a cue's associative tags, commonest first."""
    with reading(common) as memory:
        page = memory.graph.tags(cue, limit=limit, cursor=cursor)
        terminal.show_table(
            page,
            {"records": lambda t: t.records, "tag": lambda t: t.tag, "id": lambda t: t.id},
            common.json,
        )
        views.note_page(page, _why_empty(memory, "no record has that cue"))


def contents(
    common: Common,
    cue: Cue,
    tag: Tag,
    limit: Limit = PAGE_SIZE,
    cursor: Cursor = None,
    include_past: IncludePast = False,
) -> None:
    """List the records that join a cue to an associative tag, latest first; "" is any cue."""
    with reading(common) as memory:
        page = memory.graph.contents(
            cue, tag, limit=limit, cursor=cursor, include_past=include_past
        )
        terminal.show_each(page, views.brief, common.json)
        views.note_page(page, _why_empty(memory, "no record joins that cue to that tag"))


def links(
    common: Common, record_id: RecordId, limit: Limit = LINKS_PAGE_SIZE, cursor: Cursor = None
) -> None:
    """List a record's cues, each with its tag."""
    with reading(common) as memory:
        page = memory.graph.links(record_id, limit=limit, cursor=cursor)
        terminal.show_table(
            page,
            {
                "cue": lambda link: link.cue,
                "tag": lambda link: link.tag,
                "made by": lambda link: f"{link.plugin} {link.plugin_version}",
            },
            common.json,
        )
        views.note_page(page, _why_empty(memory, "the record has no links"))


def tag(common: Common, tag: Tag, limit: Limit = PAGE_SIZE, cursor: Cursor = None) -> None:
    """Show an associative tag, with its cues."""
    with reading(common) as memory:
        node = memory.graph.tag(tag, limit=limit, cursor=cursor)
        title = f"{terminal.plain(node.tag)}  {node.id}  {terminal.counted(node.records, 'record')}"
        cues = terminal.table(["records", "cue"], [[cue.records, cue.cue] for cue in node.cues])
        terminal.show_each([node], lambda _: [title, *cues], common.json)
        views.note_page(node.cues, "no more cues")


def walk(
    common: Common,
    cues: Annotated[
        list[str] | None, Argument(metavar="CUE...", help="Cues to start from, or a question.")
    ] = None,
    question: Annotated[
        str,
        Option(
            metavar="TEXT",
            help="Prefer the tags that fit this; with no cue, start from its search hits.",
        ),
    ] = "",
    depth: Annotated[int, Option(metavar="N", min=1, help="At most this many hops.")] = WALK[
        "depth"
    ],
    cues_per_hop: Annotated[
        int, Option(metavar="N", min=1, help="Follow at most this many cues in a hop.")
    ] = WALK["cues_per_hop"],
    tags_per_cue: Annotated[
        int, Option(metavar="N", min=1, help="Follow at most this many of a cue's tags.")
    ] = WALK["tags_per_cue"],
    records_per_tag: Annotated[
        int, Option(metavar="N", min=1, help="Take at most this many records through a tag.")
    ] = WALK["records_per_tag"],
    limit: Limit = WALK["limit"],
    include_past: IncludePast = False,
    mermaid: Annotated[
        bool, Option("--mermaid", help="Print a Mermaid diagram instead of a tree.")
    ] = False,
) -> None:
    """Go from cues through tags to records, and on through their cues, within bounds."""
    if not (cues or question.strip()):
        raise UsageError("give a cue, or --question")
    if mermaid and common.json:
        raise UsageError("give --mermaid or --json, not both")
    with reading(common) as memory:
        walked = memory.graph.walk(
            cues or (),
            question=question,
            depth=depth,
            cues_per_hop=cues_per_hop,
            tags_per_cue=tags_per_cue,
            records_per_tag=records_per_tag,
            limit=limit,
            include_past=include_past,
        )
        if common.json:
            for reached in walked.reached:
                terminal.show_json(reached)
        else:
            terminal.show(*map(terminal.plain, (as_mermaid if mermaid else as_tree)(walked)))
        cut = [terminal.counted(n, kind[:-1]) for kind, n in walked.cut.to_json().items() if n]
        if cut:
            terminal.note(f"not followed: {', '.join(cut)}")
        if not (walked.cues or walked.reached):
            terminal.note(_why_empty(memory, "no record has any of those cues"))


def _why_empty(memory: Memory, otherwise: str) -> str:
    return NO_LINKS if memory.graph.is_empty() else otherwise


app = Group("Move between cues, associative tags and records.", tags, contents, links, tag, walk)
