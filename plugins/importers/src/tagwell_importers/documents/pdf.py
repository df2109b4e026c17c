"""PDF, through PDFium. No part spans two pages."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from typing import Any

from tagwell import InputError, Source, limits
from tagwell_importers.documents.base import DocumentImporter, Parsed, needs_extra, stem_of
from tagwell_importers.documents.pdf_annotations import annotation_texts
from tagwell_importers.documents.pdf_bidi import in_reading_order
from tagwell_importers.documents.splitting import Block, Part, split
from tagwell_importers.problems import Unsupported
from tagwell_importers.sources.files import File
from tagwell_importers.sources.zips import open_seekable

# PDFium puts U+FFFE or U+0002 where a hyphen broke a word at the end of a line.
NOT_TEXT = re.compile("[\0\2\r\ud800-\udfff\ufffe]")
DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
PAGES_SHOWN = 10

# PDFium must not be called from two threads at once, even for different documents.
_pdfium_lock = threading.Lock()


class Pdf(DocumentImporter):
    suffixes = (".pdf",)

    def recognizes(self, source: Source) -> bool:
        return source.head.startswith(b"%PDF-")

    def parse(self, file: File, *, has_id: bool) -> Parsed:
        pages, metadata = _read(file)
        if not any(text for text, _ in pages):
            raise Unsupported("it has no text, and is probably a scan; run it through OCR first")
        parts = [
            Part(part.text, [f"page:{number}"])
            for number, (text, _) in enumerate(pages, 1)
            for part in split([Block(text)], self.settings.part_size)
        ]
        # A PDF's own title is often its template's, so it is only an alias.
        alias = NOT_TEXT.sub("", metadata.get("Title", ""))
        titles = self.derived("title", [stem_of(file)]) + self.derived("aliases", [alias])
        parsed = Parsed(parts, titles)
        if created := DATE.match(metadata.get("CreationDate", "")):
            day, clock, *zone = created.groups("")
            with suppress(ValueError):
                moment = datetime.fromisoformat(f"{day}T{clock}{''.join(zone)}")
                parsed.fields["written_at"] = self.times.place(moment)
        if scans := [str(number) for number, (_, is_scan) in enumerate(pages, 1) if is_scan]:
            shown = ", ".join(scans[:PAGES_SHOWN]) + " and more" * (len(scans) > PAGES_SHOWN)
            parsed.warnings.append(f"pages with pictures and no text, which may be scans: {shown}")
        return parsed


def _read(file: File) -> tuple[list[tuple[str, bool]], dict[str, str]]:
    with needs_extra("PDF"):
        import pypdfium2

    with open_seekable(file) as stream, _pdfium_lock:
        try:
            with closing(pypdfium2.PdfDocument(stream)) as document:
                metadata = {}
                if document.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                    document.init_forms()
                with suppress(UnicodeError):
                    metadata = document.get_metadata_dict()
                return list(_pages(document)), metadata
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise Unsupported(
                    "it is protected by a password; save a copy without one"
                ) from None
            raise InputError("it is not a PDF, or is damaged or cut off") from None


def _pages(document: Any) -> Iterator[tuple[str, bool]]:
    """Each page's text with its form and comments, and whether the page has only pictures."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    length = 0
    for page in document:
        with closing(page):
            text = NOT_TEXT.sub("", in_reading_order(page.get_textpage())).strip()
            is_scan = not text and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
            added = NOT_TEXT.sub("", "\n".join(dict.fromkeys(annotation_texts(page))))
        text = f"{text}\n\n{added}".strip()
        if (length := length + len(text)) > limits.LINE_BYTES:
            raise InputError(f"its text is larger than the limit of {limits.LINE_BYTES >> 20} MiB")
        yield text, is_scan
