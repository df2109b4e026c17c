"""The tools that look records up."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Unpack

from tagwell import Context, Filters, Hit, Memory, Order, Page, PropertyCount, TimelineEntry
from tagwell_server.mcp.arguments import Count
from tagwell_server.mcp.replies import Json, Replies, present, span
from tagwell_server.mcp.sizes import cost

MENTION_TOKENS = 30
# Each new try at a context aims this far under the cap, so that few tries are needed.
SHRINK = 0.95


def context(
    memory: Memory,
    replies: Replies,
    query: str,
    max_tokens: Count | None = None,
    standing: bool = True,
    also_read: Sequence[str] = (),
    **filters: Unpack[Filters],
) -> Json:
    """Start here: the best evidence for a question, as dated text grouped by conversation, and
    the ids of its records. Superseded and expired records are left out.

    Args:
        standing: False leaves out the user's lasting preferences, which otherwise come first.
    """

    def pack(budget: int) -> Context:
        return memory.context(
            query, max_tokens=budget, standing=standing, also_read=also_read, **filters
        )

    return _within_cap(memory, replies, pack, max_tokens or replies.cap)


def brief(
    memory: Memory,
    replies: Replies,
    max_tokens: Count = 500,
    also_read: Sequence[str] = (),
    **filters: Unpack[Filters],
) -> Json:
    """For the start of a conversation: the user's lasting preferences and instructions, and where
    the latest conversations left off.
    """
    pack = partial(memory.brief, also_read=also_read, **filters)
    return _within_cap(memory, replies, pack, max_tokens)


def _within_cap(
    memory: Memory, replies: Replies, pack: Callable[[int], Context], max_tokens: int
) -> Json:
    budget = min(max_tokens, replies.cap)
    while True:
        found = pack(budget)
        reply = replies.reply(
            text=found.text,
            ids=[replies.short(each) for each in found.ids],
            shared=_shared_ids(memory, replies, found) or None,
            tokens=found.tokens,
            note=None if found.ids else untagged(memory),
        )
        if replies.fits(reply) or not found.ids:
            return reply
        # The ids count towards the cap too, so the text gets less.
        budget = max(int(found.tokens * SHRINK * replies.cap / cost(reply)), 1)


def _shared_ids(memory: Memory, replies: Replies, found: Context) -> dict[str, list[str]]:
    """The ids that `get` needs a namespace for, by that namespace."""
    shared: dict[str, list[str]] = {}
    for each in found.excerpts:
        if each.namespace != memory.namespace:
            shared.setdefault(replies.short(each.namespace), []).append(replies.short(each.id))
    return shared


def search(
    memory: Memory,
    replies: Replies,
    query: str,
    exact: bool = False,
    limit: Count = 10,
    cursor: str | None = None,
    also_read: Sequence[str] = (),
    **filters: Unpack[Filters],
) -> Json:
    """The best records for a question or keywords, in any word form. "a phrase" and prefix* work.
    matched:false marks a match's neighbour or a related topic; exact omits those.
    """
    return replies.page(
        lambda limit: memory.search(
            query, exact=exact, limit=limit, cursor=cursor, also_read=also_read, **filters
        ),
        limit,
        lambda hit: hit_view(memory, replies, hit),
        lambda: untagged(memory),
    )


def similar(
    memory: Memory, replies: Replies, text: str, limit: Count = 5, **filters: Unpack[Filters]
) -> Json:
    """The records that a new one with this text would repeat or contradict."""
    return replies.page(
        lambda limit: memory.similar(text, limit=limit, **filters),
        limit,
        lambda hit: hit_view(memory, replies, hit),
    )


def timeline(
    memory: Memory,
    replies: Replies,
    query: str | None = None,
    by: Order | None = None,
    reverse: bool = False,
    limit: Count = 50,
    cursor: str | None = None,
    also_read: Sequence[str] = (),
    **filters: Unpack[Filters],
) -> Json:
    """Records in time order: of the time they mention if about is given, else of writing.
    reverse puts the latest first.
    """

    def view(entry: TimelineEntry) -> Json:
        record, mention = entry.record, entry.mention
        words = [mention.text] if mention else []
        shown = replies.excerpt(
            record, lambda: memory.snippet(record.content, query or "", words), entry.namespace
        )
        if mention:
            shown["mention"] = present(
                **span(mention) or {},
                text=replies.clipped(mention.text, MENTION_TOKENS),
                ambiguous=mention.ambiguous or None,
            )
        return shown

    def fetch(limit: int) -> Page[TimelineEntry]:
        return memory.timeline(
            query=query,
            by=by,
            reverse=reverse,
            limit=limit,
            cursor=cursor,
            also_read=also_read,
            **filters,
        )

    return replies.page(fetch, limit, view, lambda: untagged(memory))


def counts(
    memory: Memory,
    replies: Replies,
    query: str | None = None,
    label: str | None = None,
    field: str | None = None,
    limit: Count = 20,
    **filters: Unpack[Filters],
) -> Json:
    """The commonest properties, or values of one label or of a derived field such as email or
    money, with counts of records. With neither, it also names the fields there are.
    """

    def fetch(limit: int) -> Page[PropertyCount]:
        return memory.counts(query, label=label, field=field, limit=limit, **filters)

    def view(count: PropertyCount) -> Json:
        name = replies.short(count.property)
        return present(property=name, unit=count.unit or None, records=count.records)

    found = () if label or field else memory.fields(query, **filters)
    fields = replies.some(list(dict.fromkeys(each.label for each in found)))
    return replies.page(fetch, limit, view, fields=fields or None)


def hit_view(memory: Memory, replies: Replies, hit: Hit) -> Json:
    file = memory.store.namespace(hit.namespace or memory.namespace).file_of(hit.record.id)
    return replies.excerpt(hit.record, lambda: hit.snippet, hit.namespace) | present(
        dates=replies.some([str(date) for date in hit.dates]) or None,
        score=float(f"{hit.score:.3g}"),
        matched=None if hit.matched else False,
        file=file.status if file and file.status != "current" else None,
    )


def untagged(memory: Memory) -> str | None:
    """A reason for an empty result, if some records cannot be found yet."""
    left = max((plugin.stale + plugin.failed for plugin in memory.status().plugins), default=0)
    return f"tags are not yet up to date for {left} of the records" if left else None
