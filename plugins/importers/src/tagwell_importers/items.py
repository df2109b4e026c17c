"""What a `Reader` yields, besides skips and problems."""

import json
from codecs import BOM_UTF8
from typing import Literal, NamedTuple

from tagwell import Draft, Problem, Skipped
from tagwell_importers.documents.base import Document
from tagwell_importers.sources.files import File
from tagwell_importers.sources.walk import Unread

ARCHIVE_KEY = "tagwell_archive"
ARCHIVE_MARK = b'"tagwell_checksums":"crc32","namespaces":['


class Archive(NamedTuple):
    """A file from `tagwell export`, which is restored rather than read."""

    file: File


class EntryDraft(NamedTuple):
    """A record that is neither a row nor a document, such as a message."""

    draft: Draft
    namespace: str | None
    """Where it belongs, if that namespace exists."""
    is_transcript: bool
    unredacted_id: str | None
    """The id of a transcript's turn, if it was stored before a rule redacted it."""


class DocumentDrafts(NamedTuple):
    document: Document
    drafts: list[Draft]
    file: File


class RowDraft(NamedTuple):
    """A row of a table. Its id, such as 1, may well belong to another table's row too."""

    draft: Draft
    file: File
    line: int
    repeats: Literal["this file", "an earlier file"] | None
    """Where in this import its id has come before."""


Item = EntryDraft | RowDraft | DocumentDrafts | Archive | Skipped | Unread | Problem


def is_archive(file: File) -> bool:
    header = file.head.removeprefix(BOM_UTF8).lstrip().partition(b"\n")[0]
    # A header that is cut off or damaged still counts, or old versions would be imported as rows.
    if header.startswith(f'{{"{ARCHIVE_KEY}"'.encode()) or ARCHIVE_MARK in header[:80]:
        return True
    try:
        return ARCHIVE_KEY.encode() in header and ARCHIVE_KEY in dict(json.loads(header))
    except (ValueError, TypeError, RecursionError):
        return False
