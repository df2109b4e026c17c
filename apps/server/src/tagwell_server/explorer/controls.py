"""A form's control for each key of `tagwell.Filters`, chosen by the key's type."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import tagwell

Kind = Literal["text", "list", "json", "flag", "number"]

# A short label and an example. A key that is not here is labelled with its name.
WORDING = {
    "about": ("Mentions the time", "March 2027"),
    "written": ("Written", "last week"),
    "without": ("Without the words", "draft, todo"),
    "filter": ("Condition", '{"priority": {"$gte": 3}}'),
    "include_past": ("Superseded and expired too", ""),
}
# Chips choose the first, and the browser gives the second.
WITHOUT_CONTROL = ("where", "timezone")
LIST_ITEM = re.compile(r'"([^"]+)"|([^\s,]+)')


@dataclass(frozen=True)
class Control:
    name: str
    kind: Kind
    label: str
    example: str
    description: str

    def read(self, text: str) -> Any:
        match self.kind:
            case "flag":
                return text.lower() not in ("0", "false")
            case "list":
                return [quoted or word for quoted, word in LIST_ITEM.findall(text)]
            case "json" | "number":
                return read_json(text, f"the {self.label.lower()}")
        return text


def controls() -> list[Control]:
    found = []
    for name, hint in get_type_hints(tagwell.Filters, include_extras=True).items():
        annotation, description = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        label, example = WORDING.get(name, (name.replace("_", " ").capitalize(), ""))
        if name not in WITHOUT_CONTROL:
            found.append(Control(name, _kind(annotation), label, example, description))
    return found


def read_json(text: str, what: str) -> Any:
    """The value of a form's JSON field, or None if it is blank."""
    try:
        return json.loads(text) if text.strip() else None
    except (ValueError, RecursionError) as error:
        raise tagwell.InputError(f"{what} is not JSON: {error}") from None


def _kind(annotation: Any) -> Kind:
    is_union = get_origin(annotation) in (Union, UnionType)
    first = get_args(annotation)[0] if is_union else annotation
    kinds: list[tuple[type | UnionType, Kind]] = [
        (bool, "flag"),
        (int | float, "number"),
        (str, "text"),
        (Mapping, "json"),
        (Iterable, "list"),
    ]
    base = get_origin(first) or first
    return next(
        (kind for cls, kind in kinds if isinstance(base, type) and issubclass(base, cls)), "text"
    )
