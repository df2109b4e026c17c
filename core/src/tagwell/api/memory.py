"""`Memory`: one namespace of a store. Each method documents an operation and hands it on.

Modules that a search does not need are imported where they are used, to keep start-up short.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from types import EllipsisType
from typing import IO, TYPE_CHECKING, Any, Self, Unpack

from tagwell.api import deleting
from tagwell.contracts.context import Context
from tagwell.contracts.drafts import Properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.hits import Hit, PropertyCount, Snippet
from tagwell.contracts.importing import File, ImportOptions, ImportReport, Problem
from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.records import Record, Version
from tagwell.contracts.reports import Checked, Exported, Imported, Migrated, Retagged, Status
from tagwell.contracts.tags import DerivedTag, Interval, When
from tagwell.contracts.text import checked_name, checked_texts
from tagwell.contracts.timeline import Bucket, Order, TimelineEntry
from tagwell.contracts.times import now
from tagwell.graph.operators import Graph
from tagwell.lookups import record_at, tags_of, versions_of
from tagwell.pipeline.executors import Executor, executor_for
from tagwell.pipeline.query_parser import readable
from tagwell.pipeline.when import read_when
from tagwell.search.around import records_around
from tagwell.search.counts import count_properties
from tagwell.search.engine import Request, search
from tagwell.search.filters import RecordFilter
from tagwell.search.highlights import query_snippet
from tagwell.search.words import words_in
from tagwell.store.index.view import IndexView
from tagwell.store.records import missing
from tagwell.store.state import State
from tagwell.store.tables import Tables
from tagwell.timeline.listing import Listing, Selection
from tagwell.upkeep.adoption import adopt
from tagwell.upkeep.retag import Retag
from tagwell.upkeep.status import status
from tagwell.writing.arguments import NewRecord, draft_of, puts, update_of
from tagwell.writing.edits import Edit, Put
from tagwell.writing.writer import Writer, counted

if TYPE_CHECKING:
    from tagwell.api.store import Store


class Memory:
    """One namespace of a store, from `Store.namespace` or `tagwell.open`. Threads may share it."""

    def __init__(self, store: "Store", namespace: str, *, owns_store: bool = False) -> None:
        self.store = store
        self.namespace = namespace
        self._owns_store = owns_store
        self._storage, self._pipeline, self._worker = store._storage, store._pipeline, store._worker

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.namespace!r} in {self.store.label}>"

    def close(self) -> None:
        """Close the store if it came from `tagwell.open`. A shared `Store` stays open."""
        if self._owns_store:
            self.store.close()

    @property
    def graph(self) -> Graph:
        """The cue-tag-content graph of this namespace."""
        return Graph(self._storage, self.namespace, self._pipeline, self.search)

    @property
    def migrated(self) -> Migrated | None:
        """What opening did to a store of an older format, if it was one."""
        return self.store.migrated

    def add(
        self,
        content: str,
        *,
        id: str | None = None,
        properties: Properties = (),
        thread: str | None = None,
        written_at: When | None = None,
        data: Any = None,
        supersedes: Iterable[str] = (),
        expires_at: When | None = None,
    ) -> Record:
        """Store and tag a record.

        Args:
            content: The text.
            id: Its id; by default, a new one. One that exists gets a new version.
            properties: Your own labels, as label:value strings or a mapping.
            thread: The conversation or document that it is part of.
            written_at: When the text was written; by default, now.
            data: Any JSON value to keep with it, which is neither tagged nor searched.
            supersedes: The ids of the records that it replaces.
            expires_at: When it stops being true.
        """
        fields = {"content": content, "id": id, "properties": properties, "thread": thread}
        more = {"written_at": written_at, "expires_at": expires_at, "supersedes": supersedes}
        draft = draft_of({**fields, **more, "data": data}, self._pipeline.parser)
        return self._records([Put(draft)])[0]

    def add_many(
        self, records: Iterable[NewRecord], *, jobs: int | None = 1, dask: str | None = None
    ) -> list[Record]:
        """`add` for each. All are validated before any is stored.

        Args:
            records: Strings, `Record`s, or mappings of `add`'s arguments.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
        """
        edits = list(puts(records, self._pipeline.parser))
        with executor_for(self._pipeline, jobs, dask) as executor:
            return self._records(edits, executor)

    def ingest(
        self, records: Iterable[NewRecord], *, jobs: int | None = 1, dask: str | None = None
    ) -> Imported:
        """`add` for each of a stream of any length. A bad record stops it; earlier ones stay.

        Args:
            records: Strings, `Record`s, or mappings of `add`'s arguments.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
        """
        with self._writer() as writer, executor_for(self._pipeline, jobs, dask) as executor:
            return counted(writer.write(puts(records, self._pipeline.parser), executor))

    def update(
        self,
        id: str,
        content: str | None = None,
        *,
        properties: Properties = (),
        unset: Iterable[str] = (),
        thread: str | None = None,
        written_at: When | None = None,
        data: Any = ...,
        supersedes: Iterable[str] | None = None,
        expires_at: When | EllipsisType | None = ...,
    ) -> Record:
        """Make a new version of a record, in which only what you name differs.

        Args:
            id: The record's id.
            content: New text, in place of all the old.
            properties: Properties that replace those with the same labels.
            unset: Labels, or whole label:value pairs, to remove.
            thread: The conversation or document to move it to.
            written_at: When the text was written.
            data: A JSON value, in place of the old. None removes it.
            supersedes: The ids of the records that it replaces, in place of the old list.
            expires_at: When it stops being true. None removes the time.
        """
        fields = {"content": content, "thread": thread, "written_at": written_at}
        given: dict[str, Any] = {k: value for k, value in fields.items() if value is not None}
        removable = {"data": data, "expires_at": expires_at}
        given |= {k: value for k, value in removable.items() if value is not ...}
        if supersedes is not None:
            given["supersedes"] = supersedes
        return self._records([update_of(id, given, properties, unset, self._pipeline.parser)])[0]

    def delete(
        self,
        id: str | Iterable[str] | None = None,
        *,
        purge: bool = False,
        dry_run: bool = False,
        **filters: Unpack[Filters],
    ) -> int:
        """Delete records by id, or all that pass some filters, and say how many.

        Args:
            id: A record's id, which must exist, or a list of ids, of which any may be missing.
            purge: Erase their history too, for good.
            dry_run: Only count them.
            filters: Which records to delete, past ones included; see `Filters`.
        """
        filters.setdefault("include_past", True)
        passing = RecordFilter.of(filters, self._pipeline.parser, deleting=True)
        narrowed = passing != self._filter({"include_past": passing.include_past})
        if (id is not None) == narrowed:
            raise InputError(
                "give either a record's id or a condition to delete by, such as a thread"
            )
        if id is not None:
            edits = deleting.by_id(id, purge=purge)
        else:
            whole_thread = self._filter({"thread": passing.thread, "include_past": True})
            with self._searching() as (tables, view):
                edits = deleting.by_filter(tables, view, passing, purge=purge)
                if purge and passing.thread and passing == whole_thread:
                    edits += deleting.deleted_earlier(tables, passing.thread)
        if dry_run:
            with self._storage.reading(self.namespace) as tables:
                deleted = deleting.count(tables, edits, purge=purge)
        else:
            with self._writer() as writer:
                deleted = counted(writer.write(edits)).deleted
            if purge and not deleted:  # Finishes a purge that was killed after its commit.
                self._storage.scrub()
        if isinstance(id, str) and not deleted:
            raise missing(id)
        return deleted

    def get(self, id: str, *, as_of: When | None = None) -> Record:
        """One record. Raises `NotFoundError` if there is none.

        Args:
            id: The record's id.
            as_of: Give it as it stood at the end of this time.
        """
        end = None if as_of is None else read_when(as_of, self._pipeline.parser, "as_of").end
        with self._storage.reading(self.namespace) as tables:
            return record_at(tables, id, end) if end else tables.records.get(id).row.to_record()

    def existing(self, ids: Iterable[str]) -> set[str]:
        """Which of these ids have a record.

        Args:
            ids: Any number of ids.
        """
        checked = [checked_name(each, "id") for each in checked_texts(ids, "ids")]
        with self._storage.reading(self.namespace) as tables:
            return tables.records.existing(checked)

    def history(self, id: str) -> list[Version]:
        """Every version of a record, oldest first, deletions included.

        Args:
            id: The record's id.
        """
        with self._storage.reading(self.namespace) as tables:
            return versions_of(tables, id)

    def around(
        self, id: str, count: int = 2, *, include_past: bool = False
    ) -> tuple[list[Record], list[Record]]:
        """The records before this one in its thread, and those after it.

        Args:
            id: The record's id.
            count: The most to give on each side.
            include_past: Include superseded and expired records.
        """
        count = checked_count(count, "count", 0)
        with self._storage.reading(self.namespace) as tables:
            return records_around(tables, tables.records.get(id), count, include_past=include_past)

    def tags(self, id: str) -> list[DerivedTag]:
        """What the profile's plugins derived from a record's content.

        Args:
            id: The record's id.
        """
        with self._storage.reading(self.namespace) as tables:
            return tags_of(tables, id, self._pipeline.names)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        cursor: str | None = None,
        exact: bool = False,
        explain: bool = False,
        around: int = 0,
        **filters: Unpack[Filters],
    ) -> Page[Hit]:
        """The records that best match a query.

        Args:
            query: Words, dates or a whole question. Any string is valid.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            exact: Leave out records that only their thread's context brought.
            explain: Say what each signal and tag added to each score.
            around: Also give this many records of the thread on each side of a hit.
            filters: Which records to consider; see `Filters`.
        """
        request = Request(
            query=self._pipeline.parser.query(query, now()),
            filters=self._filter(filters),
            limit=checked_count(limit),
            cursor=cursor,
            exact=exact,
            explain=explain,
            around=checked_count(around, "around", 0),
        )
        with self._searching() as (tables, view):
            return search(tables, view, self._pipeline, request)

    def context(
        self,
        query: str,
        *,
        max_tokens: int = 2000,
        exclude_thread: str | None = None,
        count_tokens: Callable[[str], int] | None = None,
        keep: Callable[[Hit], bool] | None = None,
        **filters: Unpack[Filters],
    ) -> Context:
        """The best evidence for a query, as text for a prompt. Empty if nothing is relevant.

        Args:
            query: Words, dates or a whole question. Any string is valid.
            max_tokens: The most tokens that the text may take.
            exclude_thread: Leave out this thread, such as the one that is already in the prompt.
            count_tokens: Counts a text's tokens; by default, an estimate that errs high.
            keep: Is given each hit, and returns false to leave it out.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell.context.building import ContextRequest, build_context

        parsed, passing = self._pipeline.parser.query(query, now()), self._filter(filters)
        request = ContextRequest(parsed, passing, max_tokens, exclude_thread, count_tokens, keep)
        with self._searching() as (tables, view):
            return build_context(tables, view, self._pipeline, request)

    def similar(self, text: str, *, limit: int = 5, **filters: Unpack[Filters]) -> Page[Hit]:
        """The records that a new one with this text would repeat or contradict, likeliest first.

        Args:
            text: The content of the new record.
            limit: The most to give.
            filters: Which records to consider; see `Filters`.
        """
        from tagwell.context.similar import similar_hits

        search = partial(self.search, exact=True, **filters)
        return similar_hits(text, checked_count(limit), self._pipeline.parser, search)

    def timeline(
        self,
        *,
        query: str | None = None,
        by: Order | None = None,
        reverse: bool = False,
        limit: int = 50,
        cursor: str | None = None,
        **filters: Unpack[Filters],
    ) -> Page[TimelineEntry]:
        """Records in time order.

        Args:
            query: Only records that match this.
            by: The time to order by; by default, mentioned if `about` is given, else written.
            reverse: Latest first.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            filters: Which records to list; see `Filters`.
        """
        selection, limit = self._selection(filters, query, by), checked_count(limit)
        if selection.needs_view:
            with self._searching() as (tables, view):
                listing = Listing(tables, view, view.plugins, selection)
                return listing.page(limit, cursor, reverse=reverse)
        with self._worker.giving_way(), self._storage.reading(self.namespace) as tables:
            plugins = tables.registry.numbers(self._pipeline.names)
            return Listing(tables, None, plugins, selection).page(limit, cursor, reverse=reverse)

    def histogram(
        self,
        unit: str = "month",
        *,
        query: str | None = None,
        by: Order | None = None,
        **filters: Unpack[Filters],
    ) -> Page[Bucket]:
        """The timeline's records, counted by a unit of time.

        Args:
            unit: hour, day, week, month or year, in UTC.
            query: Only records that match this.
            by: The time to count by; by default, mentioned if `about` is given, else written.
            filters: Which records to count; see `Filters`.
        """
        from tagwell.timeline.histogram import histogram

        selection = self._selection(filters, query, by)
        with self._searching() as (tables, view):
            buckets = histogram(tables, view, selection, unit)
        about, written = selection.filters.about, selection.filters.written
        return Page(buckets, total=len(buckets), about=about, written=written)

    def counts(
        self,
        query: str | None = None,
        *,
        label: str | None = None,
        limit: int = 20,
        latest: int | None = None,
        **filters: Unpack[Filters],
    ) -> Page[PropertyCount]:
        """The commonest properties, each with its number of records.

        Args:
            query: Count only records that match this.
            label: Count only this label's values.
            limit: The most to give.
            latest: Count only this many records, the last to be added, which bounds the time.
            filters: Which records to count; see `Filters`.
        """
        latest = None if latest is None else checked_count(latest, "latest")
        selection, limit = self._selection(filters, query, "written"), checked_count(limit)
        label = None if label is None else readable(label, "the label")
        with self._searching() as (tables, view):
            counts = count_properties(tables, selection.mask(tables, view), label, latest)
        about, written = selection.filters.about, selection.filters.written
        return Page(counts[:limit], total=len(counts), about=about, written=written)

    def snippet(self, content: str, query: str = "", phrases: Iterable[str] = ()) -> Snippet:
        """The stretch of a text that best shows a query's words, as on a hit.

        Args:
            content: The text.
            query: Words to mark in any of their forms.
            phrases: Words to mark as they are spelt.
        """
        if not isinstance(content, str):
            raise InputError(f"content must be text, not {type(content).__name__}")
        parser = self._pipeline.parser
        parsed = parser.query(query, now(), terms_only=True)
        words = [(word.forms, weight) for word, weight in words_in(parsed).items()]
        return query_snippet(content, parser, parsed, words, checked_texts(phrases, "phrases"))

    def when(self, when: When) -> Interval:
        """The interval that the profile takes a time for.

        Args:
            when: A time such as "2027-03", "March 2027" or "2026-01..2026-06".
        """
        return read_when(when, self._pipeline.parser)

    def state(self, scope: str) -> State:
        """Your own bookkeeping for this namespace.

        Args:
            scope: A name that keeps your keys apart from other programs'.
        """
        return State(self._storage, self.namespace, scope, owner=self)

    def status(self) -> Status:
        """How many records there are, and how current each plugin's tags are."""
        return status(self._storage, self.namespace, self._pipeline)

    def namespaces(self) -> dict[str, int]:
        """Each namespace of the store, with its number of records."""
        return self.store.namespaces()

    def retag(
        self,
        *,
        force: bool = False,
        prune: bool = False,
        dry_run: bool = False,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Retagged:
        """Derive every stale or failed tag now, those of deferred plugins included.

        Args:
            force: Derive every tag again, even over a newer plugin's.
            prune: Drop the tags of plugins that have left the profile.
            dry_run: Only report what would change.
            all_namespaces: Cover the whole store.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Called with the records done and their total.
        """
        if not dry_run:
            self._storage.require_writable()
            if force:
                adopt(self._storage, self._pipeline, chosen=self.store._chose_profile, force=True)
        retag = Retag(self._storage, self._pipeline, self._covered(all_namespaces), force, dry_run)
        with (
            self._worker.giving_way(wholly=True),
            executor_for(self._pipeline, jobs, dask) as executor,
        ):
            report = retag.run(executor, progress)
            report.pruned = retag.prune() if prune else 0
        if report.left:
            self._worker.survey()
        return report

    def catch_up(self, seconds: float = 1.0) -> Retagged:
        """Derive some of the inline plugins' stale tags: for a process that ends soon.

        Args:
            seconds: About how long to spend.
        """
        self._storage.require_writable()
        with self._worker.giving_way(wholly=True):
            return Retag(self._storage, self._pipeline, [self.namespace]).run_briefly(seconds)

    def check(self, *, repair: bool = False, all_namespaces: bool = False) -> Checked:
        """Look for damage, and compare the indexes with the records.

        Args:
            repair: Build the indexes again.
            all_namespaces: Cover the whole store.
        """
        from tagwell.upkeep.check import check

        report = check(self._storage, None if all_namespaces else self.namespace, repair=repair)
        if report.repaired:
            retag = Retag(self._storage, self._pipeline, self._covered(all_namespaces))
            retag.run(Executor(self._pipeline), deferred=False)
        return report

    def export(
        self, archive: str | os.PathLike[str] | IO[bytes], *, all_namespaces: bool = False
    ) -> Exported:
        """Write records and their history, without tags, from one snapshot.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Cover the whole store.
        """
        from tagwell.archive.export import export

        return export(self._storage, None if all_namespaces else self.namespace, archive)

    def restore(
        self,
        archive: str | os.PathLike[str] | IO[bytes],
        *,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Imported:
        """Restore an archive into this namespace, or merge it with what is here.

        Args:
            archive: A path, or a file that is open in binary mode.
            all_namespaces: Put each record in the namespace that it was exported from.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Called with the number of records read so far.
        """
        from tagwell.archive.restore import restore

        namespace = None if all_namespaces else self.namespace
        with executor_for(self._pipeline, jobs, dask) as executor:
            return restore(archive, namespace, self._writer, executor, progress)

    def import_files(
        self,
        paths: File | Iterable[File],
        *,
        name: str | None = None,
        all_namespaces: bool = False,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int | None, int], None] | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **options: Unpack[ImportOptions],
    ) -> ImportReport:
        """Store the records in files. Bad rows are reported; importing again adds no duplicates.

        Args:
            paths: Files, folders, zips, `-` for standard input, or files open in binary mode.
            name: The name of an open file, which gives a document its format and its id.
            all_namespaces: Let records go to the namespaces that they came from, as an archive's.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
            progress: Is given the bytes read, their total if it is known, and the records so far.
            on_problem: Is given each refusal and warning as it arises.
            options: How to read the files; see `ImportOptions`.
        """
        from tagwell.files import implementation

        how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
        return implementation().import_files(
            self, paths, name, options, all_namespaces=all_namespaces, **how
        )

    def sync(
        self,
        folder: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        allow_empty: bool = False,
        watch: bool | threading.Event = False,
        on_sync: Callable[[ImportReport], None] | None = None,
        jobs: int | None = 1,
        dask: str | None = None,
        progress: Callable[[int, int | None, int], None] | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        **options: Unpack[ImportOptions],
    ) -> ImportReport:
        """Mirror a folder's notes and documents. Only records that came from it are deleted.

        Args:
            folder: It is never written to. A note's id is its path from here.
            dry_run: Only count what would change.
            allow_empty: Delete the records even if the folder looks unmounted.
            watch: Sync again after each change, for ever, or until this event is set.
            on_sync: Is given the report of each round.
            jobs: As for `import_files`.
            dask: As for `import_files`.
            progress: As for `import_files`.
            on_problem: As for `import_files`.
            options: How to read the files, and which to `exclude`; see `ImportOptions`.
        """
        from tagwell.files import implementation

        how = {"jobs": jobs, "dask": dask, "progress": progress, "on_problem": on_problem}
        mode = {"dry_run": dry_run, "allow_empty": allow_empty, "watch": watch, "on_sync": on_sync}
        return implementation().sync(self, folder, options, **mode, **how)

    @contextmanager
    def _writer(self, namespace: str | None = None) -> Iterator[Writer]:
        with self._worker.giving_way():
            name = namespace or self.namespace
            yield Writer(self._storage, name, self._pipeline, self._worker.notify)

    def _records(self, edits: Iterable[Edit], executor: Executor | None = None) -> list[Record]:
        with self._writer() as writer:
            return [row.to_record() for _, row in writer.write(edits, executor, strict=True) if row]

    @contextmanager
    def _searching(self) -> Iterator[tuple[Tables, IndexView]]:
        with (
            self._worker.giving_way(),
            self._storage.searching(self.namespace, self._pipeline.names) as snapshot,
        ):
            yield snapshot

    def _filter(self, filters: Filters) -> RecordFilter:
        return RecordFilter.of(filters, self._pipeline.parser)

    def _selection(self, filters: Filters, query: str | None, by: Order | None) -> Selection:
        if by not in (None, "mentioned", "written"):
            raise InputError(f"the order must be 'mentioned' or 'written', not {by!r}")
        passing = self._filter(filters)
        return Selection(
            filters=passing,
            query=None if query is None else self._pipeline.parser.query(query, now()),
            by_mention=by == "mentioned" if by else passing.about is not None,
            pipeline=self._pipeline,
        )

    def _covered(self, all_namespaces: bool) -> list[str]:
        return list(self.namespaces()) if all_namespaces else [self.namespace]
