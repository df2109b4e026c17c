"""Writing records, and reading them by id."""

from collections.abc import Iterable
from types import EllipsisType
from typing import Any, Unpack

from tagwell.contracts.drafts import Properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.pages import checked_count
from tagwell.contracts.records import Record, Version
from tagwell.contracts.reports import Imported
from tagwell.contracts.tags import DerivedTag, When
from tagwell.contracts.text import checked_name, checked_texts
from tagwell.pipeline.executors import Executor, executor_for
from tagwell.pipeline.when import read_when
from tagwell_engine.api import deleting
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.lookups import record_at, tags_of, versions_of
from tagwell_engine.search.around import records_around
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.records.current import missing
from tagwell_engine.writing.arguments import NewRecord, draft_of, puts, update_of
from tagwell_engine.writing.edits import Edit, Put
from tagwell_engine.writing.writer import counted


class RecordOperations(Operations):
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

    def _records(self, edits: Iterable[Edit], executor: Executor | None = None) -> list[Record]:
        with self._writer() as writer:
            return [row.to_record() for _, row in writer.write(edits, executor, strict=True) if row]
