"""A note on disk, and its text as it was read or stored."""

from typing import NamedTuple

from tagwell import Record
from tagwell_importers.documents.base import Document, DocumentImporter, part_ids
from tagwell_importers.sources.files import DiskFile


class Note(NamedTuple):
    file: DiskFile
    importer: DocumentImporter
    stamp: str | None


def stored_text(key: str, stored: dict[str, Record]) -> str:
    ids = [key, *part_ids(key, len(stored))]
    return "\n\n".join(stored[id_].content for id_ in ids if id_ in stored)


def read_text(document: Document) -> str:
    return "\n\n".join(record["content"] for record in document.records)
