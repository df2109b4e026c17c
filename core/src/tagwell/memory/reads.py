"""The methods of `Memory` that find records."""

from collections.abc import Iterable

from tagwell.contracts.derivations import Tags
from tagwell.contracts.drafts import checked_properties
from tagwell.contracts.errors import InputError, NotFoundError
from tagwell.contracts.hits import Hit, PropertyCount
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.records import Record, Version
from tagwell.contracts.rows import PURGED, WRITTEN
from tagwell.contracts.tags import DerivedTag
from tagwell.contracts.text import checked_name
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry
from tagwell.contracts.times import iso, now, to_micros
from tagwell.memory.opened import Opened
from tagwell.pipeline.query_parser import readable
from tagwell.pipeline.when import When
from tagwell.search.around import records_around
from tagwell.search.counts import count_properties
from tagwell.search.engine import Request, search
from tagwell.search.filters import Filters
from tagwell.store.records import Live
from tagwell.store.tables import Tables
from tagwell.timeline.histogram import histogram
from tagwell.timeline.listing import Listing, Selection
from tagwell.writing.edits import missing


class Reads(Opened):
    def get(self, id: str, *, as_of: When | None = None) -> Record:
        """The record now, or as it stood at the end of `as_of`. Raises `NotFoundError`."""
        if as_of is None:
            with self._store.reading(self.namespace) as tables:
                return _live(tables, id).row.to_record()
        end = self.when(as_of).end
        with self._store.reading(self.namespace) as tables:
            live = tables.records.by_id([checked_name(id, "id")]).get(id)
            if live and live.row.changed_at < to_micros(end):
                return live.row.to_record()
            row = tables.records.version_at(id, to_micros(end))
        if not row or row.action != WRITTEN:
            raise NotFoundError(f"there was no record with the id {id!r} at {iso(end)}")
        return row.to_record()

    def history(self, id: str) -> list[Version]:
        """Every version, oldest first, deletions included."""
        with self._store.reading(self.namespace) as tables:
            rows = tables.records.history([checked_name(id, "id")]).get(id, [])
            rows += [live.row for live in tables.records.by_id([id]).values()]
        if versions := [row.to_version() for row in rows if row.action != PURGED]:
            return versions
        raise missing(id)

    def around(self, id: str, count: int = 2) -> tuple[list[Record], list[Record]]:
        """Up to `count` records before this one in its thread, and after it."""
        with self._store.reading(self.namespace) as tables:
            return records_around(tables, _live(tables, id), checked_count(count, "count", 0))

    def tags(self, id: str) -> list[DerivedTag]:
        """What the profile's plugins derived from the record's content."""
        with self._store.reading(self.namespace) as tables:
            registry = tables.registry
            plugins = registry.numbers(self._plugin_names)
            derivations = tables.derivations.of([_live(tables, id).doc], plugins)
        return [
            DerivedTag(tag, version.name, version.version)
            for derivation in sorted(derivations, key=lambda each: plugins.index(each.plugin))
            for version in [registry.taggers[derivation.maker].version]
            for tag in Tags.unpack(derivation.tags).of_content()
        ]

    def search(
        self,
        query: str,
        *,
        where: Iterable[str] = (),
        about: When | None = None,
        written: When | None = None,
        thread: str | None = None,
        limit: int = 10,
        cursor: str | None = None,
        exact: bool = False,
        explain: bool = False,
        around: int = 0,
    ) -> Page[Hit]:
        """The best records for any string. `exact` leaves out those that only context brought."""
        with self._background.giving_way():
            request = Request(
                query=self._pipeline.parser.query(query, now()),
                filters=self._filters(where, about, written, thread),
                limit=checked_count(limit),
                cursor=cursor,
                exact=exact,
                explain=explain,
                around=checked_count(around, "around", 0),
            )
            with self._searching() as (tables, view):
                return search(tables, view, self._pipeline, request)

    def timeline(
        self,
        *,
        about: When | None = None,
        written: When | None = None,
        where: Iterable[str] = (),
        query: str | None = None,
        thread: str | None = None,
        by: Order | None = None,
        reverse: bool = False,
        limit: int = 50,
        cursor: str | None = None,
    ) -> Page[TimelineEntry]:
        """Records in time order: of the time mentioned if `about` is given, else of writing."""
        selection = self._selection(self._filters(where, about, written, thread), query, by)
        limit = checked_count(limit)
        with self._background.giving_way():
            if selection.needs_view:
                with self._searching() as (tables, view):
                    listing = Listing(tables, view, view.plugins, selection)
                    return listing.page(limit, cursor, reverse=reverse)
            with self._store.reading(self.namespace) as tables:
                plugins = tables.registry.numbers(self._plugin_names)
                return Listing(tables, None, plugins, selection).page(
                    limit, cursor, reverse=reverse
                )

    def histogram(
        self,
        unit: str = "month",
        *,
        about: When | None = None,
        written: When | None = None,
        where: Iterable[str] = (),
        query: str | None = None,
        thread: str | None = None,
        by: Order | None = None,
    ) -> Page[Bucket]:
        """The same timeline's records counted by hour, day, week, month or year."""
        filters = self._filters(where, about, written, thread)
        selection = self._selection(filters, query, by)
        with self._searching() as (tables, view):
            buckets = histogram(tables, view, selection, unit)
        return Page(buckets, total=len(buckets), about=filters.about, written=filters.written)

    def counts(
        self,
        query: str | None = None,
        *,
        label: str | None = None,
        where: Iterable[str] = (),
        about: When | None = None,
        written: When | None = None,
        thread: str | None = None,
        limit: int = 20,
    ) -> Page[PropertyCount]:
        """The commonest properties, or values of `label`, among the records that match."""
        filters = self._filters(where, about, written, thread)
        selection = self._selection(filters, query, "written")
        label = None if label is None else readable(label, "the label")
        with self._searching() as (tables, view):
            counts = count_properties(tables, selection.mask(tables, view), label)
        shown = counts[: checked_count(limit)]
        return Page(shown, total=len(counts), about=filters.about, written=filters.written)

    def _filters(
        self, where: Iterable[str], about: When | None, written: When | None, thread: str | None
    ) -> Filters:
        return Filters(
            where=tuple(checked_properties(where or ())),
            about=None if about is None else self.when(about),
            written=None if written is None else self.when(written),
            thread=None if thread is None else checked_name(thread, "thread"),
        )

    def _selection(self, filters: Filters, query: str | None, by: Order | None) -> Selection:
        if by not in (None, "mentioned", "written"):
            raise InputError(f"the order must be 'mentioned' or 'written', not {by!r}")
        return Selection(
            filters=filters,
            query=None if query is None else self._pipeline.parser.query(query, now()),
            by_mention=by == "mentioned" if by else filters.about is not None,
        )


def _live(tables: Tables, record_id: str) -> Live:
    if live := tables.records.by_id([checked_name(record_id, "id")]).get(record_id):
        return live
    raise missing(record_id)
