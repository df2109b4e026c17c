"""Reading records by id: as they are, as they were, and their tags."""

from collections.abc import Iterable

from tagwell.contracts.pages import Page, checked_count
from tagwell.contracts.records import Record, Version
from tagwell.contracts.tags import DerivedTag, When
from tagwell.contracts.text import checked_name, checked_texts
from tagwell_engine.api.operations.base import Operations
from tagwell_engine.api.versions import deleted_page, history_page
from tagwell_engine.lookups import record_at, tags_of
from tagwell_engine.pipeline.when import read_when
from tagwell_engine.search.around import records_around
from tagwell_engine.store.records import purges


class ReadingOperations(Operations):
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
        checked = _checked_ids(ids)
        with self._storage.reading(self.namespace) as tables:
            return tables.records.existing(checked)

    def get_many(self, ids: Iterable[str]) -> dict[str, Record]:
        """The records that these ids have, by id. An id that has none is left out.

        Args:
            ids: Any number of ids.
        """
        checked = _checked_ids(ids)
        with self._storage.reading(self.namespace) as tables:
            lives = tables.records.by_id(checked)
        return {key: lives[key].row.to_record() for key in checked if key in lives}

    def purged(self, ids: Iterable[str]) -> set[str]:
        """Which of these ids were purged and have not been used since. An import skips them.

        Args:
            ids: Any number of ids.
        """
        checked = _checked_ids(ids)
        with self._storage.reading(self.namespace) as tables:
            if not tables.namespace.purges:
                return set()
            marked = set(purges.by_id(tables.purges.of(checked), checked))
            return marked - tables.records.existing(marked) - tables.history.having_versions(marked)

    def history(
        self, id: str, *, limit: int | None = None, cursor: str | None = None, reverse: bool = False
    ) -> Page[Version]:
        """A record's versions, oldest first, deletions included.

        Args:
            id: The record's id.
            limit: The most to give; by default, all. With a limit, a page also ends at 16 MiB.
            cursor: The `next_cursor` of the page before.
            reverse: Newest first.
        """
        limit = None if limit is None else checked_count(limit)
        with self._storage.reading(self.namespace) as tables:
            return history_page(tables, checked_name(id, "id"), limit, cursor, reverse=reverse)

    def deleted(self, limit: int = 50, *, cursor: str | None = None) -> Page[Version]:
        """The records that are deleted but not purged, latest deletion first.

        Each is its last written version, with the time of its deletion as `changed_at`.

        Args:
            limit: The most to give. A page also ends at 16 MiB.
            cursor: The `next_cursor` of the page before.
        """
        with self._storage.reading(self.namespace) as tables:
            return deleted_page(tables, checked_count(limit), cursor)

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


def _checked_ids(ids: Iterable[str]) -> list[str]:
    return [checked_name(each, "id") for each in checked_texts(ids, "ids")]
