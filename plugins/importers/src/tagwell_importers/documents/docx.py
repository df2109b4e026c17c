"""Word documents, which mammoth turns into HTML."""

import io
import os
import re
import zipfile
from contextlib import suppress
from datetime import datetime
from typing import IO, Any, NamedTuple

from tagwell import InputError, Source, limits
from tagwell_importers.documents.base import DocumentImporter, Parsed, needs_extra, stem_of
from tagwell_importers.documents.docx_equations import WORD, replace_equations
from tagwell_importers.documents.html import blocks_of, parse_html
from tagwell_importers.documents.splitting import Block, split
from tagwell_importers.problems import Unsupported
from tagwell_importers.sources.files import File
from tagwell_importers.sources.zips import Allowance, open_seekable

STYLES = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"
HEADER_OR_FOOTER = re.compile(r"word/(?:header|footer)\d*\.xml")
DETAILS = "docProps/core.xml"
# python-docx gives every document the date of its own template.
TEMPLATE_DATE = "2013-12-23T23:15:00Z"


class _Contents(NamedTuple):
    html: str
    margins: list[str]
    """The lines of its headers and footers."""
    details: dict[str, str]
    """Such as `title` and `created`."""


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
        html, margins, details = _read(file)
        page = parse_html(f"<body>{html}</body>".encode(), "DOCX", "utf-8")
        blocks = [*blocks_of(page), *(Block(f"{line}\n") for line in dict.fromkeys(margins))]
        if not (parts := list(split(blocks, self.settings.part_size))):
            raise Unsupported("it has no text; if it holds scans, run them through OCR first")
        aliases = self.derived("aliases", [details.get("title", "")])
        parsed = Parsed(parts, self.derived("title", [stem_of(file)]) + aliases)
        if (created := details.get("created", "")) != TEMPLATE_DATE:
            with suppress(ValueError):
                parsed.fields["written_at"] = self.times.place(datetime.fromisoformat(created))
        return parsed


def _read(file: File) -> _Contents:
    with needs_extra("DOCX"):
        import lxml.etree  # noqa: F401
        import mammoth  # noqa: F401

    with open_seekable(file) as stream:
        try:
            _check_size(stream)
            with zipfile.ZipFile(stream) as archive:
                margins = filter(HEADER_OR_FOOTER.fullmatch, archive.namelist())
                lines = [line for name in margins for line in _lines(_xml(archive.read(name)))]
                return _Contents(_as_html(archive), lines, _details(archive))
        except InputError:
            raise
        except Exception as error:
            # A damaged file can make mammoth raise nearly anything.
            cause = f"it is not a DOCX, or is damaged or protected by a password: {error}"
            raise InputError(cause) from None


def _as_html(archive: zipfile.ZipFile) -> str:
    """mammoth is given a copy that has text in the place of equations, and no pictures."""
    import mammoth
    from lxml import etree

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as plain:
        for name in dict.fromkeys(archive.namelist()):
            data = b"" if "/media/" in name else archive.read(name)
            if name.endswith(".xml") and b"oMath" in data:
                replace_equations(root := _xml(data))
                data = etree.tostring(root)
            plain.writestr(name, data)
    converted = mammoth.convert_to_html(
        copy, style_map=STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    )
    return str(converted.value)


def _lines(root: Any) -> list[str]:
    """Its paragraphs, less those that are only a page's number."""
    paragraphs = root.iter(f"{WORD}p")
    lines = ("".join(each.itertext(f"{WORD}t", with_tail=False)).strip() for each in paragraphs)
    return [line for line in lines if any(map(str.isalpha, line))]


def _details(archive: zipfile.ZipFile) -> dict[str, str]:
    with suppress(KeyError, SyntaxError):
        root = _xml(archive.read(DETAILS))
        return {str(each.tag).rpartition("}")[2]: (each.text or "").strip() for each in root}
    return {}


def _xml(data: bytes) -> Any:
    from lxml import etree

    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def _check_size(stream: IO[bytes]) -> None:
    """The XML is parsed in memory, so it has a lower limit than a zip has."""
    with zipfile.ZipFile(stream) as archive:
        Allowance(stream.seek(0, os.SEEK_END)).spend(archive)
        markup = (each for each in archive.infolist() if "/media/" not in each.filename)
        if sum(member.file_size for member in markup) > limits.LINE_BYTES:
            raise InputError(f"it expands past the limit of {limits.LINE_BYTES >> 20} MiB")
