"""The SDK's `Session`: a thread of records, each with one whole item as its `data`."""

import asyncio
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from agents import SessionABC, SessionSettings, TResponseInputItem
from agents.memory import await_session_mutation, resolve_session_limit

import tagwell
from tagwell_openai_agents.messages import text_of

_ITEM = "session_item"
_NO_TEXT = "-"  # A record needs content. This gets no tags.
_PAGE = 500
_TICK = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class TagwellSession(SessionABC):
    """One conversation's history. Its messages can be searched like any other records.

    Args:
        session_id: The conversation's name, which is its records' thread.
        memory: The namespace to keep it in, such as one user's. Closing it is left to you.
        session_settings: The SDK's settings, whose `limit` is the default for `get_items`.
    """

    def __init__(
        self,
        session_id: str,
        memory: tagwell.Memory | tagwell.AsyncMemory,
        *,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self.memory = synchronous(memory)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """Return the items, oldest first.

        Args:
            limit: Only this many of the latest; by default, the settings' limit, or all.
        """
        records = await asyncio.to_thread(
            self._latest, resolve_session_limit(limit, self.session_settings)
        )
        return [record.data[_ITEM] for record in reversed(records)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Append items. If one cannot be stored, none is.

        Args:
            items: Messages, tool calls or any other items, as JSON values.
        """
        if items:
            await await_session_mutation(asyncio.to_thread(self._append, items))

    async def pop_item(self) -> TResponseInputItem | None:
        """Remove the latest item and return it, or return None if there is none."""
        return await await_session_mutation(asyncio.to_thread(self._pop))

    async def clear_session(self) -> None:
        """Remove every item. Other records in the same thread stay."""
        await await_session_mutation(asyncio.to_thread(self._clear))

    def _latest(self, limit: int | None) -> list[tagwell.Record]:
        """The records of the last `limit` items, newest first."""
        if limit is not None and limit <= 0:
            return []
        records = self._newest_first(min(limit or _PAGE, _PAGE))
        own = (each for each in records if isinstance(each.data, dict) and _ITEM in each.data)
        return list(islice(own, limit))

    def _newest_first(self, page_size: int) -> Iterator[tagwell.Record]:
        cursor = None
        while True:
            page = self.memory.timeline(
                thread=self.session_id,
                by="written",
                reverse=True,
                include_past=True,
                limit=page_size,
                cursor=cursor,
            )
            yield from (entry.record for entry in page)
            if (cursor := page.next_cursor) is None:
                return

    def _append(self, items: list[TResponseInputItem]) -> None:
        # Items are ordered by time, which must rise even if the clock is set back.
        now = datetime.now().astimezone()
        start = max([now, *(last.written_at + _TICK for last in self._latest(1))])
        self.memory.add_many(
            self._record(item, start + place * _TICK) for place, item in enumerate(items)
        )

    def _record(self, item: Mapping[str, Any], written_at: datetime) -> dict[str, Any]:
        record = {"thread": self.session_id, "written_at": written_at, "data": {_ITEM: item}}
        if text := text_of(item):
            return record | {"content": text, "properties": {"speaker": item["role"]}}
        # Stored as already expired, an item with no text stays out of searches and contexts.
        return record | {"content": _NO_TEXT, "expires_at": _EPOCH}

    def _pop(self) -> TResponseInputItem | None:
        while latest := self._latest(1):
            if self.memory.delete([latest[0].id]):  # Otherwise another caller took it first.
                item: TResponseInputItem = latest[0].data[_ITEM]
                return item
        return None

    def _clear(self) -> None:
        if ids := [record.id for record in self._latest(None)]:
            self.memory.delete(ids)


def synchronous(memory: tagwell.Memory | tagwell.AsyncMemory) -> tagwell.Memory:
    """Return the `Memory` for the same namespace."""
    if isinstance(memory, tagwell.AsyncMemory):
        return memory.store.sync_store.namespace(memory.namespace)
    return memory
