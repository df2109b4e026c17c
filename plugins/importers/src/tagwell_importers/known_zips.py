"""Knowing a zip under another name, so that the notes in it keep their ids."""

from collections import Counter
from functools import cached_property
from pathlib import Path

from tagwell import Memory
from tagwell_importers.origins import Fingerprints, fingerprint, key_of, printable
from tagwell_importers.sources.zips import Zip

ZIPS_SCOPE = "tagwell.zips"
# The path of the zip that a record came from. The key is the record's id, so a purge removes it.
PATHS_SCOPE = "tagwell.zip_paths"


class KnownZips:
    def __init__(self, memory: Memory) -> None:
        self._members = Fingerprints(memory, ZIPS_SCOPE)
        self._state = memory.state(PATHS_SCOPE)

    @cached_property
    def _paths(self) -> dict[str, str]:
        """By its key, each zip whose name is still known."""
        return {key_of(path): path for path in {path for _, path in self._state.items()}}

    def recognize(self, zip_: Zip) -> None:
        """Give a copy of an earlier zip that one's location."""
        members = [fingerprint(path, checksum) for path, checksum in zip_.checksums()]
        shared = Counter(key for member in members for key in self._members.holders(member))
        key = key_of(zip_.location)
        self._paths[key] = printable(zip_.location)
        alike = (each for each, count in shared.most_common() if 2 * count >= len(members))
        if copies := [each for each in alike if each in self._paths]:
            is_known = key in copies or (zip_.is_identified and self._members.has(key))
            key = key if is_known else copies[0]
            zip_.location, zip_.is_copy = Path(self._paths[key]), True
            # At only half, each changed note must itself resemble what it would replace.
            is_sure = 2 * shared[key] > len(members)
            zip_.is_identified = is_sure or (is_known and zip_.is_identified)
        self._members.add(key, members)

    def save(self, zips: dict[str, Zip]) -> None:
        """`zips` has, by id, the zip of each record that came from one."""
        if zips:
            self._state.update({id_: printable(each.location) for id_, each in zips.items()})
            self._members.save()
