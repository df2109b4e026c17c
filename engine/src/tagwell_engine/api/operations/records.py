"""Writing records."""

from collections.abc import Iterable, Mapping
from types import EllipsisType
from typing import Any, Unpack

from tagwell.contracts.drafts import Properties
from tagwell.contracts.errors import InputError
from tagwell.contracts.filters import Filters
from tagwell.contracts.records import Record
from tagwell.contracts.reports import Imported
from tagwell.contracts.tags import When
from tagwell.contracts.text import checked_name
from tagwell_engine.api import copies, deleting
from tagwell_engine.api.operations.reading import ReadingOperations
from tagwell_engine.pipeline.executors import Executor, executor_for
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.store.records.current import missing
from tagwell_engine.writing.arguments import (
    NewRecord,
    checked_flag,
    checked_version,
    draft_of,
    puts,
    update_of,
)
from tagwell_engine.writing.edits import Edit, Put, PutOnce
from tagwell_engine.writing.renaming import note_former_ids, renaming
from tagwell_engine.writing.writer import counted


class RecordOperations(ReadingOperations):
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
        if_version: int | None = None,
    ) -> Record:
        """Store and tag a record.

        Args:
            content: The text.
            id: Its id; by default, a new one. One that exists gets a new version.
            properties: Your own labels, as label:value strings or a mapping.
            thread: The conversation or document that it is part of.
            written_at: When the text was written; by default, now. Its UTC offset is kept.
            data: Any JSON value to keep with it, which is neither tagged nor searched.
            supersedes: The ids of the records that it replaces.
            expires_at: When it stops being true.
            if_version: Raise `ConflictError` unless this is the id's last version, or 0 for none.
        """
        fields = {"content": content, "id": id, "properties": properties, "thread": thread}
        more = {"written_at": written_at, "expires_at": expires_at, "supersedes": supersedes}
        draft = draft_of({**fields, **more, "data": data}, self._pipeline.parser)
        return self._records([Put(draft, checked_version(if_version))])[0]

    def add_messages(
        self, messages: Iterable[Any], *, thread: str, properties: Properties = ()
    ) -> list[Record]:
        """Store what people and the assistant said in a chat, and return the turns that were new.

        Send the whole history, its last part or only the newest turns: none is stored twice, and
        none that was deleted comes back. System prompts, tool calls and reasoning are left out.

        Args:
            messages: As OpenAI, Anthropic, LangChain or the Vercel AI SDK hold them.
            thread: The conversation.
            properties: Labels for each new turn, besides its `speaker`.
        """
        from tagwell_engine.api.messages import drafts_of, new_drafts

        turns = drafts_of(
            messages, checked_name(thread, "thread"), properties, self._pipeline.parser
        )
        with self._storage.reading(self.namespace) as tables:
            edits = [PutOnce(draft) for draft in new_drafts(tables, thread, turns)]
        with self._writer() as writer:
            written = writer.write(edits)
            return [row.to_record() for effect, row in written if row and effect == "added"]

    def add_many(
        self, records: Iterable[NewRecord], *, jobs: int | None = 1, dask: str | None = None
    ) -> list[Record]:
        """`add` for each. All are validated before any is stored.

        Args:
            records: Strings, `Record`s, or mappings of `add`'s arguments.
            jobs: How many processes derive tags. None is one for each core.
            dask: The address of a Dask scheduler to derive tags on.
        """
        edits: list[Edit] = list(puts(records, self._pipeline.parser))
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
        with (
            self._writer(kind="bulk") as writer,
            executor_for(self._pipeline, jobs, dask) as executor,
        ):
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
        if_version: int | None = None,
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
            if_version: Raise `ConflictError` unless the record is at this version.
        """
        fields = {"content": content, "thread": thread, "written_at": written_at}
        given: dict[str, Any] = {k: value for k, value in fields.items() if value is not None}
        removable = {"data": data, "expires_at": expires_at}
        given |= {k: value for k, value in removable.items() if value is not ...}
        if supersedes is not None:
            given["supersedes"] = supersedes
        edit = update_of(id, given, properties, unset, self._pipeline.parser)
        edit.if_version = checked_version(if_version)
        return self._records([edit])[0]

    def rename(self, id: str, new_id: str) -> Record:
        """Give a record another id. Its history goes with it, and so does `supersedes` in others.

        Args:
            id: The record's id.
            new_id: An id that no live record has.
        """
        if checked_name(new_id, "new_id") == id:
            return self.get(id)
        with self._storage.reading(self.namespace) as tables:
            edits = renaming(tables, id, new_id)
        with self._writer() as writer:
            counted(writer.write_together(edits))
        with self._storage.writing(self.namespace, create=False) as tables:
            note_former_ids(tables, id, new_id)
        return self.get(new_id)

    def delete(
        self,
        id: str | Iterable[str] | None = None,
        *,
        purge: bool = False,
        dry_run: bool = False,
        if_version: int | Mapping[str, int] | None = None,
        **filters: Unpack[Filters],
    ) -> int:
        """Delete records by id, or all that pass some filters, and say how many.

        Args:
            id: A record's id, which must exist, or a list of ids, of which any may be missing.
            purge: Erase their history too, for good. Filters then reach deleted records as well.
            dry_run: Only count them.
            if_version: Raise `ConflictError` unless this is the last version of the one id.
                For a list of ids, their versions by id: any that has changed is left alone.
            filters: Which records to delete, past ones included; see `Filters`.
        """
        purge, dry_run = checked_flag(purge, "purge"), checked_flag(dry_run, "dry_run")
        if id is None and if_version is not None:
            raise InputError("if_version goes with ids, not with a condition")
        filters.setdefault("include_past", True)
        passing = RecordFilter.of(filters, self._pipeline.parser, deleting=True)
        narrowed = passing != self._filter({"include_past": passing.include_past})
        if (id is not None) == narrowed:
            raise InputError(
                "give either a record's id or a condition to delete by, such as a thread"
            )
        if id is not None:
            edits = deleting.by_id(id, if_version, purge=purge)
        else:
            with self._searching() as (tables, view):
                edits = deleting.by_filter(tables, view, passing, purge=purge)
                if purge and passing.include_past:
                    edits += deleting.deleted_earlier(tables, passing, self._pipeline, edits)
        if dry_run:
            with self._storage.reading(self.namespace) as tables:
                deleted = deleting.count(tables, edits, purge=purge)
        else:
            with self._writer() as writer:
                if purge:
                    deleted = deleting.purge(self._storage, self.namespace, writer, edits)
                else:
                    deleted = counted(writer.write(edits)).deleted
            if self.namespace.startswith(copies.PROJECT):
                copies.remove_orphans(self._runtime, lambda name: name == self.namespace)
        if isinstance(id, str) and not deleted:
            raise missing(id)
        return deleted

    def _records(self, edits: list[Edit], executor: Executor | None = None) -> list[Record]:
        """A bad `supersedes` shows only in the transaction, and must then undo all the edits."""
        with self._writer() as writer:
            as_one = len(edits) == 1 or any(edit.supersedes for edit in edits)
            written = (writer.write_together if as_one else writer.write)(edits, executor)
            return [row.to_record() for _, row in written if row]
