"""LangGraph's `BaseStore` on a Tagwell store. Each LangGraph namespace is a Tagwell namespace."""

import asyncio
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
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
from tagwell_langgraph import expiry, items
from tagwell_langgraph.filters import namespace_matches, value_test

Labels = tuple[str, ...]
Entry = TypeVar("Entry")

_PAGE_GROWTH = 4
_LARGEST_PAGE = 5000
_SWEEP_MINUTES = 5


class _Found(NamedTuple):
    namespace: str
    record: tagwell.Record
    score: float | None = None


class TagwellStore(BaseStore):
    """Long-term memory for LangGraph, whose `query` needs no embeddings.

    Args:
        store: An open store. Closing it is left to you.
        index: LangGraph's `fields`: the paths that a query can find, unless a put names its own.
            `embed` is never called, because the store's profile says how text is searched.
        ttl: LangGraph's `default_ttl`, `refresh_on_read` and `sweep_interval_minutes`.
    """

    supports_ttl = True

    def __init__(
        self,
        store: tagwell.Store | tagwell.AsyncStore,
        *,
        index: IndexConfig | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        self.store = store.sync_store if isinstance(store, tagwell.AsyncStore) else store
        if not isinstance(self.store, tagwell.Store):
            given = type(store).__name__
            raise TypeError(f"expected a tagwell.Store, got {given}; a Memory has one as `.store`")
        if index and "embed" in index:
            advice = "to search by meaning, open the store with profile='semantic'"
            warnings.warn(f"index's embed is not used; {advice}", tagwell.TagwellWarning, 2)
        self.index_config = index
        self.ttl_config = ttl
        self._sweeper: expiry.Sweeper | None = None

    def memory(self, namespace: Labels) -> tagwell.Memory:
        """The Tagwell namespace that holds one LangGraph namespace's items.

        Args:
            namespace: Its labels, such as `("users", "42")`.
        """
        return self.store.namespace(items.namespace_name(namespace))

    def erase(self, namespace_prefix: Labels) -> int:
        """Remove a namespace and all those under it for good, and say how many records they had.

        Args:
            namespace_prefix: Its labels, such as `("users", "42")`.
        """
        if isinstance(namespace_prefix, str) or not namespace_prefix:
            raise ValueError("give the labels of a namespace to erase, such as ('users', '42')")
        validate_op_namespace(SearchOp(namespace_prefix))
        name = items.namespace_name(namespace_prefix)
        return self.store.erase(name) + self.store.erase(prefix=f"{name}.")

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
            self._write(self.memory(labels), list(by_key.values()))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """`batch`, in a thread.

        Args:
            ops: The operations, whose results are returned in the same order.
        """
        return await asyncio.to_thread(self.batch, list(ops))

    def sweep_ttl(self) -> int:
        """Remove the items that have expired for good, with their history, and say how many."""
        swept = 0
        for name in self._names():
            records = (found.record for found in self._latest_first([name], _LARGEST_PAGE))
            swept += expiry.sweep(self.store.namespace(name), filter(items.is_item, records))
        return swept

    def start_ttl_sweeper(self, sweep_interval_minutes: float | None = None) -> Future[None]:
        """Call `sweep_ttl` on a thread, until the future that this returns is cancelled.

        Args:
            sweep_interval_minutes: The time between sweeps; by default, that of `ttl`, or 5.
        """
        if self._sweeper is None or self._sweeper.done.done():
            configured = (self.ttl_config or {}).get("sweep_interval_minutes")
            minutes = sweep_interval_minutes or configured or _SWEEP_MINUTES
            self._sweeper = expiry.Sweeper(self.sweep_ttl, minutes)
        return self._sweeper.done

    def stop_ttl_sweeper(self, timeout: float | None = None) -> bool:
        """Stop the sweeper, and say whether it has stopped.

        Args:
            timeout: The most seconds to wait for a sweep that is under way.
        """
        return self._sweeper is None or self._sweeper.stop(timeout)

    def _get(self, op: GetOp) -> Item | None:
        memory, key = self.memory(op.namespace), items.record_id(op.key)
        record = memory.get_many([key]).get(key)
        if record is None or not self._is_live(found := _Found(memory.namespace, record)):
            return None
        (item,) = self._read([found], op.refresh_ttl)
        return Item(**{name: getattr(item, name) for name in Item.__slots__})

    def _search(self, op: SearchOp) -> list[SearchItem]:
        passes, names = value_test(op.filter), self._names(op.namespace_prefix)
        end = op.offset + op.limit
        if not names:
            return []
        if op.query and op.query.strip():
            candidates = self._best_first(names, op.query, end)
        else:
            candidates = self._latest_first(names, end)
        live = filter(self._is_live, candidates)
        passing = (each for each in live if passes(each.record.data["value"]))
        return self._read(list(islice(passing, op.offset, end)), op.refresh_ttl)

    # Both include past records, because only `_is_live` knows of renewals.
    def _best_first(self, names: Sequence[str], query: str, wanted: int) -> Iterator[_Found]:
        first, *others = names
        search = self.store.namespace(first).search
        for hit in _pages(partial(search, query, also_read=others, include_past=True), wanted):
            yield _Found(hit.namespace or first, hit.record, hit.score)

    def _latest_first(self, names: Sequence[str], wanted: int) -> Iterator[_Found]:
        first, *others = names
        timeline = partial(self.store.namespace(first).timeline, by="written", reverse=True)
        for entry in _pages(partial(timeline, also_read=others, include_past=True), wanted):
            yield _Found(entry.namespace or first, entry.record)

    def _is_live(self, found: _Found) -> bool:
        memory = self.store.namespace(found.namespace)
        return items.is_item(found.record) and not expiry.has_expired(memory, found.record)

    def _read(self, found: list[_Found], refresh_ttl: bool) -> list[SearchItem]:
        if refresh_ttl and not self.store.read_only:
            for name in {each.namespace for each in found}:
                records = (each.record for each in found if each.namespace == name)
                expiry.renew(self.store.namespace(name), records)
        return [items.to_item(*each) for each in found]

    def _write(self, memory: tagwell.Memory, puts: list[PutOp]) -> None:
        fields = (self.index_config or {}).get("fields") or None
        earlier = memory.get_many(items.record_id(op.key) for op in puts)
        records, deleted = [], []
        for op in puts:
            key = items.record_id(op.key)
            if op.value is None:
                deleted.append(key)
                continue
            is_overwrite = key in earlier and self._is_live(_Found(memory.namespace, earlier[key]))
            created_at = items.created_at(earlier[key]) if is_overwrite else None
            records.append(items.to_record(op, op.value, created_at, fields))
        if records:
            memory.add_many(records)
        if deleted:
            memory.delete(deleted)

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Labels]:
        def has_items(labels: Labels) -> bool:
            return any(map(self._is_live, self._latest_first([items.namespace_name(labels)], 1)))

        matching = (
            labels
            for labels in sorted(map(items.labels_of, self._names()))
            if all(namespace_matches(labels, each) for each in op.match_conditions or ())
        )
        groups = groupby(matching, key=lambda labels: labels[: op.max_depth])
        listed = (start for start, group in groups if any(map(has_items, group)))
        return list(islice(listed, op.offset, op.offset + op.limit))

    def _names(self, prefix: Labels = ()) -> list[str]:
        """The Tagwell namespaces at or under `prefix` that have records."""
        name = items.namespace_name(prefix)
        below = f"{name}." if prefix else name
        return [
            each
            for each, records in self.store.namespaces(name).items()
            if records and (each == name or each.startswith(below))
        ]


def _pages(fetch: Callable[..., tagwell.Page[Entry]], wanted: int) -> Iterator[Entry]:
    """Read `wanted` entries, then ever larger pages for as long as a filter needs more."""
    arguments: dict[str, Any] = {"limit": min(max(wanted, 1), _LARGEST_PAGE), "cursor": None}
    while True:
        page = fetch(**arguments)
        yield from page
        if page.next_cursor is None:
            return
        limit = min(arguments["limit"] * _PAGE_GROWTH, _LARGEST_PAGE)
        arguments = {"limit": limit, "cursor": page.next_cursor}
