"""PDF, through pypdf. No part spans two pages."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from tagwell import InputError, Source, limits
from tagwell_importers.documents.base import DocumentImporter, Parsed, needs_extra, stem_of
from tagwell_importers.documents.splitting import Block, Part, split
from tagwell_importers.problems import Unsupported
from tagwell_importers.sources.files import File

if TYPE_CHECKING:
    from pypdf import PdfReader

HYPHENATED = re.compile(r"(?<=[a-zß-ÿ])[-\xad] ?\n(?=[a-zß-ÿ])")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
PAGES_SHOWN = 10

# pypdf logs each small flaw that it works around, which Python would print to the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class Pdf(DocumentImporter):
    suffixes = (".pdf",)

    def recognizes(self, source: Source) -> bool:
        return source.head.startswith(b"%PDF-")

    def parse(self, file: File, *, has_id: bool) -> Parsed:
        with needs_extra("PDF"):
            import pypdf

        try:
            reader = pypdf.PdfReader(file.open())
            if reader.is_encrypted and not reader.decrypt(""):
                raise Unsupported("it is protected by a password; save a copy without one")
            pages = list(_page_texts(reader))
        except InputError:
            raise
        except Exception as error:
            # A damaged file can make pypdf raise nearly anything.
            raise InputError(f"it is not a PDF, or is damaged or cut off: {error}") from None
        if not any(pages):
            raise Unsupported("it has no text, and is probably a scan; run it through OCR first")
        parts = [
            Part(part.text, [f"page:{number}"])
            for number, text in enumerate(pages, 1)
            for part in split([Block(text)], self.settings.part_size)
        ]
        parsed = Parsed(parts, self.derived("title", [stem_of(file)]))
        with suppress(Exception):
            if (metadata := reader.metadata) and metadata.title:
                parsed.properties += self.derived("aliases", [UNSTORABLE.sub("", metadata.title)])
            if metadata and metadata.creation_date:
                parsed.fields["written_at"] = self.times.place(metadata.creation_date)
        if blank := [str(number) for number, text in enumerate(pages, 1) if not text]:
            shown = ", ".join(blank[:PAGES_SHOWN]) + " and more" * (len(blank) > PAGES_SHOWN)
            parsed.warnings.append(f"pages with no text, which may be scans: {shown}")
        return parsed


def _page_texts(reader: "PdfReader") -> Iterator[str]:
    length = 0
    for page in reader.pages:
        text = HYPHENATED.sub("", UNSTORABLE.sub("", page.extract_text())).strip()
        if (length := length + len(text)) > limits.LINE_BYTES:
            raise InputError(f"its text is larger than the limit of {limits.LINE_BYTES >> 20} MiB")
        yield text
