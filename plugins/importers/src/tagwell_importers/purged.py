"""Whether a document or a row was purged, under this id or another."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from xxhash import xxh3_64_digest

from tagwell import Memory, Record
from tagwell_importers.documents.base import PARTS_PROBED, Document, part_ids
from tagwell_importers.identity import DIGEST_BYTES, made_id
from tagwell_importers.sealed import Sealed

# By a document's text, the ids that it has been read under.
TEXTS_SCOPE = "tagwell.texts"
IDS_KEPT = 8
# For each row that has no id of its own, a hash of its key and then an id that it has been given.
# They are packed in shards, since to read an entry for each row would take longer than its import.
ROWS_SCOPE = "tagwell.rows"
SHARDS = 1024
REPEAT_BYTES = 4


class PurgedDocuments:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._ids_by_text = Sealed(memory.state(TEXTS_SCOPE))

    def check(self, document: Document, stored: dict[str, Record], other_ids: list[str]) -> bool:
        """Whether any of it was purged. An edit moves text between parts, so none can be trusted.

        Its text is noted too, so that a copy is known if it is purged later.
        """
        if not document.records:
            return False
        # Splitting changes only the spacing.
        text = "".join("".join(record["content"].split()) for record in document.records)
        earlier_ids = self._ids_by_text.get(text) or []
        if document.id not in earlier_ids and len(earlier_ids) < IDS_KEPT:
            self._ids_by_text.set(text, [*earlier_ids, document.id])
        ids = [record["id"] for record in document.records]
        if stored.keys().isdisjoint(ids):
            # It may have had another id, or been whole where it is split now, or the reverse.
            for id_ in {document.id, *other_ids, *earlier_ids}:
                ids += [id_, *part_ids(id_, PARTS_PROBED)]
        absent = [id_ for id_ in ids if id_ not in stored]
        return bool(absent and self._memory.purged(absent))

    def save(self) -> None:
        self._ids_by_text.save()


class PurgedRows:
    """An id that is made for a row changes with its properties, thread and time zone."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._state = memory, memory.state(ROWS_SCOPE)
        self._saved = cache(self._shard)
        self._new: defaultdict[str, bytearray] = defaultdict(bytearray)

    def among(self, keys: Mapping[str, str]) -> set[str]:
        """Those that were purged under an earlier id. `keys` has each row's key, by its id."""
        earlier = [(old, id_) for id_, key in keys.items() for old in self._ids(key)]
        purged = self._memory.purged(old for old, _ in earlier) if earlier else set()
        return {id_ for old, id_ in earlier if old in purged}

    def note(self, id_: str, key: str) -> None:
        shard, mark = _place(key)
        digest, _, repeat = id_.partition("-")
        entry = mark + bytes.fromhex(digest) + int(repeat or 1).to_bytes(REPEAT_BYTES)
        if entry not in self._saved(shard):
            self._new[shard] += entry

    def save(self) -> None:
        # Read again, as another import may have added to them.
        joined = ((shard, self._shard(shard) + new) for shard, new in self._new.items())
        if self._new:
            self._state.update({shard: b64encode(whole).decode() for shard, whole in joined})

    def _shard(self, name: str) -> bytes:
        return b64decode(self._state.get(name, ""))

    def _ids(self, key: str) -> Iterator[str]:
        shard, mark = _place(key)
        for rest in self._saved(shard).split(mark)[1:]:
            digest, repeat = rest[:DIGEST_BYTES], int.from_bytes(rest[DIGEST_BYTES:][:REPEAT_BYTES])
            yield made_id(digest.hex(), repeat)


def _place(key: str) -> tuple[str, bytes]:
    """Its shard, and the bytes that mark its entries there."""
    mark = xxh3_64_digest(key.encode())
    # No record is likely to have this name as its id, whose purge would remove the shard.
    return f"{ROWS_SCOPE}/{int.from_bytes(mark) % SHARDS}", mark
