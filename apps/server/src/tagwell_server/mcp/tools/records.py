"""The tools that write records, and the one that reads a record whole."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Unpack

from pydantic import Field

from tagwell import Filters, InputError, Memory, NotFoundError, Record, limits
from tagwell_server.mcp.arguments import Whole
from tagwell_server.mcp.parts import Place, part, place_of
from tagwell_server.mcp.replies import RESULT_TOKENS, Json, Replies, present, span
from tagwell_server.mcp.sizes import most
from tagwell_server.mcp.tools.finding import hit_view

Properties = Sequence[str] | Mapping[str, Any]
Messages = Annotated[list[dict[str, Any]], Field(min_length=1)]

# What `update` sets a field to when clearing it. Clients send null to mean "no change".
CLEARED: Json = {"data": None, "supersedes": (), "expires_at": None}
SIMILAR_RECORDS = 3
IF_SIMILAR = (
    "if this repeats or replaces one of the similar records, "
    "add that one's id to this one's supersedes, with update"
)


def remember(
    memory: Memory,
    replies: Replies,
    content: str,
    thread: str | None = None,
    speaker: str | None = None,
    written_at: str | None = None,
    properties: Properties = (),
    id: str | None = None,
    supersedes: Sequence[str] = (),
    expires_at: str | None = None,
    data: Any = None,
) -> Json:
    """Store a fact, a note or a turn of a conversation. Give thread, speaker and written_at when
    you know them: they make it much easier to find. Tags are derived from content and cannot be
    set. The reply lists similar records that this one may repeat or replace.

    Args:
        thread: Its conversation or document.
        speaker: Who said it.
        written_at: When it was said; by default, now.
        properties: Your own labels: {"org": "Acme", "priority": 3} or ["org:Acme"].
        id: An existing id gets a new version.
        supersedes: Ids of the records that this one makes outdated.
        expires_at: When it stops being true.
        data: Kept with it, and never searched.
    """
    # Looked up first, so that a failure here cannot make a stored record seem refused.
    alike = memory.similar(content[: limits.QUERY_LENGTH], limit=SIMILAR_RECORDS + 1)
    record = memory.add(
        content,
        id=id,
        properties=_with_speaker(properties, speaker),
        thread=thread,
        written_at=written_at,
        supersedes=supersedes,
        expires_at=expires_at,
        data=data,
    )
    others = [hit for hit in alike if hit.record.id not in (record.id, *supersedes)]
    views = [hit_view(memory, replies, hit) for hit in others[:SIMILAR_RECORDS]]

    def reply(count: int) -> Json:
        similar = {"similar": views[:count], "note": IF_SIMILAR} if count else {}
        return _written(replies, record) | similar

    return reply(most(len(views), lambda count: replies.fits(reply(count))))


def add_messages(
    memory: Memory, replies: Replies, messages: Messages, thread: str, properties: Properties = ()
) -> Json:
    """Store a conversation's turns, each with a role and content. A turn that its thread already
    has is not stored again.
    """
    added = memory.add_messages(messages, thread=thread, properties=properties)
    return replies.reply(added=len(added), ids=replies.some([record.id for record in added]))


def update(
    memory: Memory,
    replies: Replies,
    id: str,
    content: str | None = None,
    properties: Properties = (),
    unset: Sequence[str] = (),
    thread: str | None = None,
    written_at: str | None = None,
    supersedes: Sequence[str] = (),
    expires_at: str | None = None,
    data: Any = None,
    clear: Sequence[str] = (),
) -> Json:
    """Correct a record; its history is kept. content replaces the whole text. properties replace
    those with the same labels; unset removes labels. The rest are as in remember.

    Args:
        supersedes: Replaces the whole list.
        clear: Fields to remove: data, supersedes or expires_at.
    """
    facts = present(supersedes=supersedes or None, expires_at=expires_at, data=data)
    for field in dict.fromkeys(clear):
        if field not in CLEARED:
            raise InputError(f"clear takes {', '.join(CLEARED)}, not {field[:80]!r}")
        if field in facts:
            raise InputError(f"give {field} or clear it, not both")
        facts[field] = CLEARED[field]
    record = memory.update(
        id,
        content,
        properties=properties,
        unset=unset,
        thread=thread,
        written_at=written_at,
        **facts,
    )
    return _written(replies, record)


def forget(
    memory: Memory,
    replies: Replies,
    id: str | None = None,
    purge: bool = False,
    dry_run: bool = False,
    **filters: Unpack[Filters],
) -> Json:
    """Delete one record by id, or all that pass the filters, such as a thread. dry_run only counts
    them. purge also erases the history, for ever.
    """
    deleted = memory.delete(id, purge=purge, dry_run=dry_run, **filters)
    return replies.reply(deleted=deleted, dry_run=dry_run or None)


def get(
    memory: Memory,
    replies: Replies,
    id: str,
    as_of: str | None = None,
    around: Whole = 0,
    offset: Whole = 0,
    cursor: str | None = None,
    namespace: str | None = None,
) -> Json:
    """Read a record in full, such as a truncated result, from the character at offset. as_of
    gives it as it stood at that time. around adds that many records of its thread on each side.

    Args:
        namespace: The result's own, if it names one.
    """
    memory = memory.store.namespace(namespace or memory.namespace)
    when = None if as_of is None else memory.when(as_of)
    record = memory.get(id, as_of=when)
    if offset >= len(record.content):
        raise InputError(f"offset is past the end of the {len(record.content)} characters")
    neighbours: tuple[list[Record], list[Record]] = [], []
    note = None
    if around and not cursor:
        try:
            neighbours = memory.around(id, min(around, replies.cap // RESULT_TOKENS))
            note = "its neighbours are shown as they are now" if when else None
        except NotFoundError:
            note = "it has since been deleted, so it has no neighbours"
    place = place_of(cursor, record) if cursor else Place(offset)
    return part(replies, record, place, neighbours, as_of=span(when), note=note)


def _with_speaker(properties: Properties, speaker: str | None) -> Properties:
    """The speaker goes first, because search gives the first property the most weight."""
    if speaker is None:
        return properties
    if isinstance(properties, Mapping):
        return {"speaker": speaker, **properties}
    return [f"speaker:{speaker}", *properties]


def _written(replies: Replies, record: Record) -> Json:
    return replies.reply(**replies.heading(record), version=record.version)
