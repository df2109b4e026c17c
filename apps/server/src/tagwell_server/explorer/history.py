"""A record's versions, read a page at a time, since together they can be very large."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from itertools import dropwhile, islice
from typing import NamedTuple

import tagwell
from tagwell_server.explorer import differences
from tagwell_server.explorer.formatting import stamp

PAGE_SIZE = 12


class Change(NamedTuple):
    """A version, and the last one with content before it."""

    version: tagwell.Version
    previous: tagwell.Version | None

    def differences(self, zone: tzinfo) -> list[differences.Difference]:
        if self.version.deleted:
            return []
        return differences.between(self.previous or self.version, self.version, zone)


class History:
    """It is empty if the id was never used, or has been purged."""

    def __init__(self, memory: tagwell.Memory, id: str) -> None:
        self._memory, self._id = memory, id

    def newest_first(self, page_size: int = PAGE_SIZE) -> Iterator[tagwell.Version]:
        cursor = None
        with suppress(tagwell.NotFoundError):
            while True:
                page = self._memory.history(self._id, limit=page_size, cursor=cursor, reverse=True)
                yield from page
                if not (cursor := page.next_cursor):
                    return

    def latest(self) -> tagwell.Version | None:
        """It may be a deletion."""
        return next(self.newest_first(page_size=1), None)

    def last_written(self, at: str | None = None) -> tagwell.Version | None:
        """The last version with content, now or when the one with this stamp was the latest."""
        return _first_written(self.newest_first() if at is None else self._back_from(at))

    def change_at(self, at: str) -> Change:
        """What the version with this stamp did."""
        versions = self._back_from(at)
        if (version := next(versions, None)) is None or version.deleted:
            raise tagwell.NotFoundError("the record has no such version")
        return Change(version, _first_written(versions))

    def changes(self, skip: int, limit: int) -> list[Change]:
        """Newest first."""
        versions = self.newest_first()
        shown = list(islice(versions, skip, skip + limit))
        earlier = _first_written(versions)
        return [
            Change(version, _first_written(shown[n + 1 :]) or earlier)
            for n, version in enumerate(shown)
        ]

    def _back_from(self, at: str) -> Iterator[tagwell.Version]:
        return dropwhile(lambda version: stamp(version) != at, self.newest_first())


def _first_written(versions: Iterable[tagwell.Version]) -> tagwell.Version | None:
    return next((version for version in versions if not version.deleted), None)
