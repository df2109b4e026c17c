"""Whether a document was purged, under this name or another."""

from tagwell import Memory, Record
from tagwell_importers.documents.base import PARTS_PROBED, Document, part_ids
from tagwell_importers.sealed import Sealed

# By a document's text, the ids that it has been read under.
TEXTS_SCOPE = "tagwell.texts"
IDS_KEPT = 8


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
