"""LangGraph's `BaseStore` on a Tagwell store. Each LangGraph namespace is a Tagwell namespace."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    validate_op_namespace,
)

import tagwell
from tagwell_langgraph import items
from tagwell_langgraph.filters import namespace_matches, value_test

Labels = tuple[str, ...]
Entry = TypeVar("Entry")

_PAGE_GROWTH = 4
_LARGEST_PAGE = 5000


class _Found(NamedTuple):
    labels: Labels
    record: tagwell.Record
    score: float | None = None


class TagwellStore(BaseStore):
    """Long-term memory for LangGraph, whose `query` needs no embeddings.

    Args:
        store: An open store. Closing it is left to you.
        ttl: LangGraph's `default_ttl`, in minutes, and `refresh_on_read`.
    """

    supports_ttl = True

    def __init__(
        self, store: tagwell.Store | tagwell.AsyncStore, *, ttl: TTLConfig | None = None
    ) -> None:
        self.store = store.sync_store if isinstance(store, tagwell.AsyncStore) else store
        if not isinstance(self.store, tagwell.Store):
            given = type(store).__name__
            raise TypeError(f"expected a tagwell.Store, got {given}; a Memory has one as `.store`")
        self.ttl_config = ttl

    def memory(self, namespace: Labels) -> tagwell.Memory:
        """The Tagwell namespace that holds one LangGraph namespace's items.

        Args:
            namespace: Its labels, such as `("users", "42")`.
        """
        return self.store.namespace(items.namespace_name(namespace))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run operations. As in LangGraph's own stores, reads come first and the last put wins.

        Args:
            ops: The operations, whose results are returned in the same order.
        """
        results: list[Result] = []
        puts: dict[Labels, dict[str, PutOp]] = defaultdict(dict)
        for op in ops:
            validate_op_namespace(op)
            match op:
                case GetOp():
                    results.append(self._get(op))
                case SearchOp():
                    results.append(self._search(op))
                case ListNamespacesOp():
                    results.append(self._list_namespaces(op))
                case PutOp():
                    puts[tuple(op.namespace)][op.key] = op
                    results.append(None)
                case _:
                    raise ValueError(f"unknown operation: {type(op).__name__}")
        for labels, by_key in puts.items():
            _write(self.memory(labels), by_key.values())
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """`batch`, in a thread.

        Args:
            ops: The operations, whose results are returned in the same order.
        """
        return await asyncio.to_thread(self.batch, list(ops))

    def _get(self, op: GetOp) -> Item | None:
        record = _current(self.memory(op.namespace), op.key)
        if record is None:
            return None
        item = self._read(_Found(op.namespace, record), op.refresh_ttl)
        return Item(**{name: getattr(item, name) for name in Item.__slots__})

    def _search(self, op: SearchOp) -> list[SearchItem]:
        passes, namespaces = value_test(op.filter), self._namespaces(op.namespace_prefix)
        end = op.offset + op.limit

        def first_passing(found: Iterable[_Found]) -> list[_Found]:
            own = (each for each in found if items.is_item(each.record))
            return list(islice((each for each in own if passes(each.record.data["value"])), end))

        if op.query and op.query.strip():
            query, is_merged = op.query, len(namespaces) > 1
            best = (first_passing(self._hits(each, query, end, is_merged)) for each in namespaces)
            found = sorted((each for top in best for each in top), key=lambda f: -(f.score or 0))
        else:
            found = first_passing(item for each in namespaces for item in self._listed(each, end))
        return [self._read(each, op.refresh_ttl) for each in found[op.offset : end]]

    def _hits(self, labels: Labels, query: str, wanted: int, is_merged: bool) -> Iterator[_Found]:
        search = partial(self.memory(labels).search, query, explain=is_merged)
        for hit in _pages(search, wanted):
            yield _Found(labels, hit.record, _comparable_score(hit) if is_merged else hit.score)

    def _listed(self, labels: Labels, wanted: int) -> Iterator[_Found]:
        timeline = partial(self.memory(labels).timeline, by="written")
        return (_Found(labels, entry.record) for entry in _pages(timeline, wanted))

    def _read(self, found: _Found, refresh_ttl: bool) -> SearchItem:
        labels, record, score = found
        if refresh_ttl and record.data.get("ttl") is not None and not self.store.read_only:
            with suppress(tagwell.NotFoundError):  # It was deleted meanwhile.
                self.memory(labels).update(record.id, expires_at=items.expiry(record.data["ttl"]))
        return items.to_item(tuple(labels), record, score)

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Labels]:
        matching = (
            labels
            for labels in self._namespaces()
            if all(namespace_matches(labels, each) for each in op.match_conditions or ())
        )
        # A namespace's count includes expired records, so each one is looked into.
        listed = (
            start
            for start, group in groupby(matching, key=lambda labels: labels[: op.max_depth])
            if any(self.memory(labels).timeline(by="written", limit=1) for labels in group)
        )
        return list(islice(listed, op.offset, op.offset + op.limit))

    def _namespaces(self, prefix: Labels = ()) -> list[Labels]:
        """Those under `prefix` that have records, in order."""
        name = items.namespace_name(prefix)
        below = f"{name}." if prefix else name
        return sorted(
            items.labels_of(each)
            for each, records in self.store.namespaces().items()
            if records and (each == name or each.startswith(below))
        )


def _current(memory: tagwell.Memory, key: str) -> tagwell.Record | None:
    try:
        record = memory.get(items.record_id(key))
    except tagwell.NotFoundError:
        return None
    has_expired = record.expires_at is not None and record.expires_at <= datetime.now(UTC)
    return record if items.is_item(record) and not has_expired else None


def _write(memory: tagwell.Memory, puts: Iterable[PutOp]) -> None:
    records, deleted = [], []
    for op in puts:
        if op.value is None:
            deleted.append(items.record_id(op.key))
        else:
            earlier = _current(memory, op.key)
            records.append(items.to_record(op, op.value, earlier.written_at if earlier else None))
    if records:
        memory.add_many(records)
    if deleted:
        memory.delete(deleted)


def _pages(fetch: Callable[..., tagwell.Page[Entry]], wanted: int) -> Iterator[Entry]:
    """Read `wanted` entries, then ever larger pages for as long as a filter needs more."""
    arguments: dict[str, Any] = {"limit": min(wanted, _LARGEST_PAGE), "cursor": None}
    while True:
        page = fetch(**arguments)
        yield from page
        if page.next_cursor is None:
            return
        limit = min(arguments["limit"] * _PAGE_GROWTH, _LARGEST_PAGE)
        arguments = {"limit": limit, "cursor": page.next_cursor}


def _comparable_score(hit: tagwell.Hit) -> float:
    """The number of the query's words that it holds, plus its own score scaled to below 1.

    Each namespace has its own idf, so raw scores from different ones say little about each other.
    """
    words = {each.tag for each in hit.explanation if each.signal == "terms"}
    return len(words) + hit.score / (1 + hit.score)
