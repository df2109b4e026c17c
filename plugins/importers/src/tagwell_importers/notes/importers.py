"""The importers of plain text and of Markdown."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import ClassVar

from tagwell import limits
from tagwell_importers.colours import without_colours
from tagwell_importers.documents.base import DocumentImporter, Parsed
from tagwell_importers.documents.splitting import split
from tagwell_importers.notes import markup
from tagwell_importers.notes.front_matter import take_front_matter
from tagwell_importers.notes.metadata import Metadata
from tagwell_importers.notes.names import journal_title, time_in_name, title_of
from tagwell_importers.notes.org import read_org
from tagwell_importers.notes.structure import blocks_of, org_blocks, without_code
from tagwell_importers.notes.vaults import Vault, vault_of
from tagwell_importers.problems import Unreadable, not_text
from tagwell_importers.rows.text import undecoded
from tagwell_importers.sources.files import BOM, File

CHUNK = 1 << 16
FIRST_HEADING = re.compile(r"\s*+# +(\S.{0,199})$", re.MULTILINE)
WORD = re.compile(r"[^\W\d_]{3,}")
# File names that say nothing about a note.
GENERIC_WORDS = {"index", "readme", "note", "notes", "post", "page", "untitled"}
# Fields in the first block, or right under a first heading, describe the whole note.
PAGE_FIELDS = re.compile(r"\s*+(?:# .*+\s*+|- )?(?:[ \t]*[\w-]+::(?: .*)?(?:\n|\Z))++")
LOGSEQ_BOOKKEEPING = re.compile(
    r"^[ \t]*+(?:(?:collapsed|heading|id|logseq\.[\w.-]+):: .*"
    r"|:LOGBOOK:(?:\n\s*+CLOCK:.*)*+\s*:END:)\n?",
    re.MULTILINE,
)
EMPTY_OUTLINE = re.compile(r"[\s*-]*+")
# Excalidraw ends a note with its drawing, which may be megabytes of JSON or Base64.
DRAWING = re.compile(r"^(?:%%\n)?#+ Drawing\n```(?:compressed-)?json\n.*", re.MULTILINE | re.DOTALL)


class Text(DocumentImporter):
    """Plain text, with a title and a date from the file's name."""

    suffixes: ClassVar[Sequence[str]] = (".txt", ".text", ".org")
    is_markdown = False

    def parse(self, file: File, *, has_id: bool) -> Parsed:
        vault = vault_of(file.folder)
        metadata = Metadata(self, has_id=has_id, namespaced=bool(vault and vault.is_logseq))
        whole = self.text_of(file)
        if vault and vault.is_logseq and EMPTY_OUTLINE.fullmatch(whole):
            # Logseq saves a page that was only opened as one bare bullet.
            whole = ""
        text = self._describe(file, whole, metadata, vault)
        self._add_titles(metadata, title_of(file, vault), text)
        if whole.strip() and not text.strip():
            # The note is only front matter, which the properties hold.
            text = next(iter(metadata.values_of("title")), whole)
        if time := time_in_name(file, vault, self.times):
            metadata.fields.setdefault("written_at", time)
            if vault and vault.journal_title and file.folder and file.folder.name == "journals":
                title = journal_title(self.times.on_the_clock(time), vault.journal_title)
                metadata.properties += self.derived("aliases", [title])
        properties = metadata.properties + self.derived("link", metadata.links)
        parsed = Parsed(text, properties, metadata.fields, metadata.warnings, text)
        if self.settings.split:
            is_org = file.suffix == ".org"
            blocks = org_blocks(text) if is_org else blocks_of(text, markdown=self.is_markdown)
            parsed.body = split(blocks, self.settings.part_size)
        return parsed

    def _describe(self, file: File, text: str, metadata: Metadata, vault: Vault | None) -> str:
        """Fill in `metadata`, and return the text that remains."""
        if file.suffix == ".org":
            text, top, body, links = read_org(text, is_logseq=bool(vault and vault.is_logseq))
            metadata.add(top, "top")
            metadata.add(body, "body")
            metadata.links += links
        return text

    def _add_titles(self, metadata: Metadata, name: str, text: str) -> None:
        """The file's name and the first heading are aliases, where they say more than the title."""
        if not metadata.values_of("title"):
            metadata.properties[:0] = self.derived("title", [name])
        heading = FIRST_HEADING.match(text) if self.is_markdown else None
        for other in name, markup.unlinked(heading[1], namespaced=False) if heading else "":
            known = " ".join(metadata.values_of("title") + metadata.values_of("aliases"))
            if _words(other) - _words(known) - GENERIC_WORDS:
                metadata.properties += self.derived("aliases", [other])

    def text_of(self, file: File) -> str:
        limit = limits.LINE_BYTES if self.settings.split else limits.CONTENT_BYTES
        with file.open_text("surrogateescape") as stream:
            text = "".join(islice(iter(lambda: stream.read(CHUNK), ""), limit // CHUNK + 1))
        if len(text) > limit // 4 and len(text.encode(errors="replace")) > limit:
            advice = "" if self.settings.split else "; --split stores it in parts"
            raise Unreadable(f"larger than the limit of {limit >> 20} MiB{advice}")
        if "\0" in text[:8]:
            raise Unreadable(not_text(file.encoding))
        if bad := undecoded(text):
            raise Unreadable(not_text(file.encoding), text.count("\n", 0, bad.start()) + 1)
        if "\0" in text:
            raise Unreadable("it holds a NUL character", text.count("\n", 0, text.index("\0")) + 1)
        return text.lstrip(BOM)


class Markdown(Text):
    """Markdown, with front matter and what Obsidian and Logseq add."""

    suffixes: ClassVar[Sequence[str]] = (".md", ".markdown")
    is_markdown = True

    def _describe(self, file: File, text: str, metadata: Metadata, vault: Vault | None) -> str:
        is_logseq = bool(vault and vault.is_logseq)
        entries, text, warnings = take_front_matter(text)
        metadata.warnings += warnings
        if is_logseq:
            text = LOGSEQ_BOOKKEEPING.sub("", text)
        if any(key == "excalidraw-plugin" for key, _ in entries):
            text = DRAWING.sub("", text)
        prose = without_code(text) if any(sign in text for sign in ("#", "[", "::")) else ""
        prose = without_colours(prose)
        page = PAGE_FIELDS.match(prose)
        top = page.end() if page else 0
        metadata.add(entries, "front matter")
        metadata.add(_fields(prose[:top], is_logseq), "top")
        metadata.add(_fields(prose[top:], is_logseq), "body")
        metadata.properties += self.derived("tags", markup.with_parents(markup.tags(prose)))
        metadata.links += markup.links(prose, namespaced=is_logseq)
        return text


def _fields(text: str, is_logseq: bool) -> list[tuple[str, str]]:
    """The `key:: value` fields, less `id`, which names a block. Logseq folds its keys."""
    return [
        (key.lower().replace("_", "-") if is_logseq else key, value)
        for key, value in markup.fields(text)
        if key.lower() != "id"
    ]


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))
