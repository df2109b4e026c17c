"""Ids for rows that have none, made so that importing them again adds nothing."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from xxhash import xxh3_64_digest, xxh3_128_hexdigest

KEY_BYTES, COUNT_BYTES = 6, 4
# The name of an offset that neither the file nor the user gave.
ASSUMED_ZONE = "assumed"
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Tally:
    """A number for each id, in ten bytes an id where a dict would take a hundred."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)

    def swap(self, name: str, number: int) -> int:
        """Give `name` this number. Returns the one that it had, or 0."""
        digest = xxh3_64_digest(name.encode(errors="surrogatepass"))
        bucket, key = self._buckets[digest[0] << 5 | digest[1] >> 3], digest[-KEY_BYTES:]
        if (place := bucket.find(key)) < 0:
            bucket += key + number.to_bytes(COUNT_BYTES)
            return 0
        counter = slice(place + KEY_BYTES, place + KEY_BYTES + COUNT_BYTES)
        before = int.from_bytes(bucket[counter])
        bucket[counter] = number.to_bytes(COUNT_BYTES)
        return before

    def add(self, name: str) -> int:
        """Count `name` once more, and return its count."""
        if before := self.swap(name, 1):
            self.swap(name, before + 1)
        return before + 1


def id_from(fields: Mapping[str, Any], tally: Tally) -> str:
    """A hash of the row's content, thread, time and properties. Repeats get -2, -3 and so on.

    Stores hold these ids: a change to how they are made would duplicate rows on the next import.
    """
    written_at = fields.get("written_at")
    if written_at and written_at.tzname() == ASSUMED_ZONE:
        # The id must not depend on where the machine is.
        written_at = written_at.replace(tzinfo=UTC)
    micros = str((written_at - EPOCH) // MICROSECOND) if written_at else ""
    properties = {":".join(map(str.strip, each.split(":", 1))) for each in fields["properties"]}
    state = "\0".join([fields["content"], fields.get("thread", ""), micros, *sorted(properties)])
    digest = xxh3_128_hexdigest(state.encode(errors="surrogatepass"))[:20]
    count = tally.add(digest)
    return digest if count == 1 else f"{digest}-{count}"
