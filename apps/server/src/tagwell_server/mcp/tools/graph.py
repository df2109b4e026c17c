"""The tools that move through the graph, from cues through tags to records."""

from collections.abc import Sequence

from tagwell import InputError, Memory, Page, Reached, Record
from tagwell_server.mcp.arguments import Count
from tagwell_server.mcp.cursors import digest, from_cursor, to_cursor
from tagwell_server.mcp.replies import Json, Replies, present
from tagwell_server.mcp.tools.finding import untagged

NO_LINK_PLUGIN = (
    "the graph is empty because no plugin in this profile makes links; use search, "
    "or ask the user to start the server with --profile graph"
)
LONGEST_WALK = 1000


def graph_tags(
    memory: Memory, replies: Replies, cue: str, limit: Count = 20, cursor: str | None = None
) -> Json:
    """What is said of a cue (a name or noun, such as "Acme"): its tags, with counts of records.
    Choose the few that fit the question, then call graph_contents.
    """
    return replies.page(
        lambda limit: memory.graph.tags(cue, limit=limit, cursor=cursor),
        limit,
        lambda tag: {"tag": replies.short(tag.tag), "records": tag.records},
        lambda: _why_empty(memory, "no record has that cue; try one name or noun, or search"),
    )


def graph_contents(
    memory: Memory,
    replies: Replies,
    cue: str,
    tag: str,
    limit: Count = 20,
    cursor: str | None = None,
) -> Json:
    """The records that join a cue to one of its tags, latest first. If they do not answer the
    question, call graph_links on the most promising.
    """
    return replies.page(
        lambda limit: memory.graph.contents(cue, tag, limit=limit, cursor=cursor),
        limit,
        lambda record: _linked(memory, replies, record, f"{cue} {tag}"),
        lambda: _why_empty(memory, "no record joins that cue to that tag; see graph_tags"),
    )


def graph_links(
    memory: Memory, replies: Replies, id: str, limit: Count = 50, cursor: str | None = None
) -> Json:
    """A record's (cue, tag) pairs. Follow new cues with graph_tags; stop when none is new."""
    return replies.page(
        lambda limit: memory.graph.links(id, limit=limit, cursor=cursor),
        limit,
        lambda link: {"cue": replies.short(link.cue), "tag": replies.short(link.tag)},
        lambda: _why_empty(memory, "the record has no links"),
    )


def walk(
    memory: Memory,
    replies: Replies,
    cues: Sequence[str] = (),
    question: str = "",
    depth: Count | None = None,
    cues_per_hop: Count | None = None,
    tags_per_cue: Count | None = None,
    records_per_tag: Count | None = None,
    limit: Count | None = None,
    cursor: str | None = None,
) -> Json:
    """The graph loop in one call, from cues or a question, choosing tags by the question's
    words. via says how each record was reached; cut counts what was not followed.
    """
    if not (cues or question.strip()):
        raise InputError("give cues, a question, or both")
    bounds = present(
        depth=depth,
        cues_per_hop=cues_per_hop,
        tags_per_cue=tags_per_cue,
        records_per_tag=records_per_tag,
        limit=limit and min(limit, LONGEST_WALK),
    )
    walked = memory.graph.walk(cues, question=question, **bounds)
    return replies.page(
        lambda limit: _page_of_walk(walked.reached, limit, cursor),
        LONGEST_WALK,
        lambda reached: _reached(memory, replies, reached),
        lambda: _why_empty(memory, "no record has any of those cues; try search"),
        note=None if memory.graph.makes_links else NO_LINK_PLUGIN,
        cues=replies.some(walked.cues),
        cut=walked.cut.to_json(),
    )


def _linked(memory: Memory, replies: Replies, record: Record, words: str) -> Json:
    return replies.excerpt(record, lambda: memory.snippet(record.content, words, []))


def _reached(memory: Memory, replies: Replies, reached: Reached) -> Json:
    """Only the last step: the rest of the path is that of the record it came from."""
    *earlier, step = reached.path
    via = {"cue": replies.short(step.cue), "tag": replies.short(step.tag)}
    if earlier:
        via["from"] = replies.short(earlier[-1].id)
    return _linked(memory, replies, reached.record, f"{step.cue} {step.tag}") | {"via": via}


def _why_empty(memory: Memory, otherwise: str) -> str:
    if not memory.graph.makes_links:
        return NO_LINK_PLUGIN
    return "; ".join(filter(None, [otherwise, untagged(memory)]))


def _page_of_walk(reached: list[Reached], limit: int, cursor: str | None) -> Page[Reached]:
    """Each page walks again, so the cursor holds a digest of the records already shown."""

    def shown(count: int) -> str:
        return digest([each.record.id for each in reached[:count]])

    state, (start,) = from_cursor(cursor, 1) if cursor else (shown(0), [0])
    if state != shown(start):
        raise InputError("the walk has changed since that cursor; start again without it")
    end = start + limit
    onward = to_cursor(shown(end), end) if end < len(reached) else None
    return Page(reached[start:end], total=len(reached), next_cursor=onward)
