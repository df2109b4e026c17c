"""Web pages, through Beautiful Soup."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from tagwell import Source
from tagwell_importers.documents.base import (
    DocumentImporter,
    Parsed,
    needs_extra,
    read_whole,
    stem_of,
)
from tagwell_importers.documents.splitting import Block, split
from tagwell_importers.problems import Unsupported
from tagwell_importers.sources.files import File

if TYPE_CHECKING:
    from bs4 import BeautifulSoup
    from bs4.element import PageElement

START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
PARAGRAPHS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "details", "div", "dl"),
    *("fieldset", "figure", "footer", "form", "header", "hr", "main", "ol", "p", "pre"),
    *("section", "table", "ul"),
}
SEPARATORS = {
    **dict.fromkeys(("br", "dd", "dt", "figcaption", "li", "summary", "tr"), "\n"),
    **dict.fromkeys(("td", "th"), " "),
}
NOT_CONTENT = {"head", "nav", "noscript", "script", "select", "style", "svg", "template"}
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
SPACE, BLANK_LINES = re.compile(r"\s+"), re.compile(r"(?<! ) *+\n[ \n]*")


class Html(DocumentImporter):
    suffixes = (".html", ".htm", ".xhtml")

    def recognizes(self, source: Source) -> bool:
        """A note may well start with HTML, so a note's suffix wins."""
        is_note = source.name.lower().endswith((".md", ".markdown", ".txt", ".text"))
        return not is_note and bool(START.match(source.head_text))

    def parse(self, file: File, *, has_id: bool) -> Parsed:
        page = parse_html(read_whole(file), "HTML", self.options.get("encoding"))
        if not (parts := list(split(blocks_of(page), self.settings.part_size))):
            raise Unsupported("it has no text; a page that scripts draw must be saved as shown")
        title = page.head and page.head.title and SPACE.sub(" ", page.head.title.get_text()).strip()
        parsed = Parsed(parts, self.derived("title", [title or stem_of(file)]))
        if published := page.find("meta", property="article:published_time"):
            with suppress(ValueError):
                moment = datetime.fromisoformat(str(published.get("content")))
                parsed.fields["written_at"] = self.times.place(moment)
        return parsed


def parse_html(markup: bytes, kind: str, encoding: str | None) -> "BeautifulSoup":
    with needs_extra(kind):
        import bs4
        import lxml  # noqa: F401

    return bs4.BeautifulSoup(markup, "lxml", from_encoding=encoding)


def blocks_of(page: "BeautifulSoup") -> Iterator[Block]:
    """The text that a reader sees, without the menus."""
    from bs4.element import NavigableString, Tag

    texts: list[str] = []
    # A stack rather than recursion, since unclosed tags nest deeply. None ends a paragraph.
    pending: list[tuple[PageElement | None, str]] = [(None, ""), (page, "")]
    role = ""
    while pending:
        node, outer = pending.pop()
        if type(node) is NavigableString:
            texts.append(node if outer == "pre" else SPACE.sub(" ", node))
            role = outer if node.strip() else role
        elif node is None:
            text = "".join(texts)
            text = text.strip("\n") if role == "pre" else BLANK_LINES.sub("\n", text).strip()
            if text.strip():
                heading = SPACE.sub(" ", text).rstrip(" ¶") if role in HEADINGS else None
                yield Block(f"{text}\n\n", heading)
            texts, role = [], ""
        elif isinstance(node, Tag) and not _is_hidden(node.name, node.attrs):
            texts.append(SEPARATORS.get(node.name, ""))
            if node.name == "img" and (alt := node.get("alt")):
                texts.append(f" {SPACE.sub(' ', str(alt))} ")
            inner = node.name if node.name in HEADINGS or node.name == "pre" else outer
            ends = [(None, "")] * (node.name in PARAGRAPHS)
            pending += [*ends, *((child, inner) for child in reversed(node.contents)), *ends]


def _is_hidden(name: str, attributes: Mapping[str, object]) -> bool:
    return (
        name in NOT_CONTENT
        or "hidden" in attributes
        or attributes.get("role") == "navigation"
        # Some pages hide their whole body until a script has run.
        or (name != "body" and bool(HIDING_STYLE.search(str(attributes.get("style", "")))))
    )
