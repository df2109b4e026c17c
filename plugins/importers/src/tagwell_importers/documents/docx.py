"""Word documents, which mammoth turns into HTML."""

import os
import zipfile
from typing import IO

from tagwell import InputError, Source, limits
from tagwell_importers.documents.base import DocumentImporter, Parsed, needs_extra, stem_of
from tagwell_importers.documents.html import blocks_of, parse_html
from tagwell_importers.documents.splitting import split
from tagwell_importers.problems import Unsupported
from tagwell_importers.sources.files import File
from tagwell_importers.sources.zips import Allowance, open_seekable

STYLES = "p[style-name='Title'] => h1:fresh"


class Docx(DocumentImporter):
    suffixes = (".docx",)

    def recognizes(self, source: Source) -> bool:
        """Its first members have these names. A zip that merely holds a DOCX has others first."""
        first_member = source.head[30:50]
        return (
            source.head.startswith(b"PK\3\4")
            and first_member.startswith((b"[Content_Types].xml", b"_rels/", b"docProps/", b"word/"))
            and b"word/" in source.head
        )

    def parse(self, file: File, *, has_id: bool) -> Parsed:
        page = parse_html(f"<body>{_as_html(file)}</body>".encode(), "DOCX", "utf-8")
        if not (parts := list(split(blocks_of(page), self.settings.part_size))):
            raise Unsupported("it has no text; if it holds scans, run them through OCR first")
        return Parsed(parts, self.derived("title", [stem_of(file)]))


def _as_html(file: File) -> str:
    with needs_extra("DOCX"):
        import mammoth

    with open_seekable(file) as stream:
        try:
            _check_size(stream)
            converted = mammoth.convert_to_html(
                stream,
                style_map=STYLES,
                include_embedded_style_map=False,
                convert_image=lambda _: [],
            )
        except InputError:
            raise
        except Exception as error:
            # A damaged file can make mammoth raise nearly anything.
            cause = f"it is not a DOCX, or is damaged or protected by a password: {error}"
            raise InputError(cause) from None
    return str(converted.value)


def _check_size(stream: IO[bytes]) -> None:
    """The XML is parsed in memory, so it has a lower limit than a zip has."""
    with zipfile.ZipFile(stream) as archive:
        Allowance(stream.seek(0, os.SEEK_END)).spend(archive)
        markup = (each for each in archive.infolist() if "/media/" not in each.filename)
        if sum(member.file_size for member in markup) > limits.LINE_BYTES:
            raise InputError(f"it expands past the limit of {limits.LINE_BYTES >> 20} MiB")
