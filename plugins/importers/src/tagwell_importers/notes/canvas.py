"""Obsidian's canvases, in the open format JSON Canvas."""

import json
from typing import Any

from tagwell_importers.chats.messages import as_object, as_objects, as_text, storable
from tagwell_importers.notes.importers import Markdown
from tagwell_importers.problems import Unreadable
from tagwell_importers.sources.files import File


class Canvas(Markdown):
    """One note, of its cards from top to bottom and then the labels of its arrows."""

    suffixes = (".canvas",)

    def text_of(self, file: File) -> str:
        try:
            canvas = as_object(json.loads(super().text_of(file).strip() or "{}"))
        except (json.JSONDecodeError, RecursionError) as error:
            cause = "it is not a canvas, or is damaged or cut off"
            raise Unreadable(cause, getattr(error, "lineno", 0)) from None
        cards = sorted(as_objects(canvas.get("nodes")), key=_position)
        texts = map(_card_text, [*cards, *as_objects(canvas.get("edges"))])
        return storable("\n\n".join(filter(str.strip, texts)))


def _position(card: dict[str, Any]) -> list[float]:
    return [value if isinstance(value := card.get(axis), int | float) else 0 for axis in "yx"]


def _card_text(card: dict[str, Any]) -> str:
    if path := as_text(card.get("file")):
        return f"[[{path.removesuffix('.md')}]]"
    return as_text(card.get("text") or card.get("label") or card.get("url"))
