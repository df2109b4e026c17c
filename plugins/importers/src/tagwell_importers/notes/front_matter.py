"""Front matter in YAML or TOML. Values stay text as typed: YAML would read `no` as false."""

import re
import tomllib
from collections.abc import Callable
from datetime import date, time
from typing import Any, NamedTuple

from tagwell import InputError, check_yaml
from tagwell_importers.colours import without_colours

LONGEST, MOST_VALUES, MOST_DOTS = 256 * 1024, 100_000, 1000
OPENING = re.compile(r"\s*+(---|\+\+\+)[ \t]*(?=\n)")
CLOSING = {
    "---": re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)"),
    "+++": re.compile(r"\n\+\+\+[ \t]*(?:\n|\Z)"),
}
# An entry goes on until the next line that is neither indented nor an item of a list.
ENTRY = re.compile(r".+(?:\n(?:[ \t\]}#-].*|(?=\n)))*")
KEY_AND_VALUE = {
    ":": re.compile(r"([^\s:][^:\n]*):(?!//)\s*(.*)", re.S),
    "=": re.compile(r"([\w-]+) *= *(.*)", re.S),
}
TAGS_ENTRY = re.compile(r"^tags?:.*(?:\n[ \t-].*)*", re.IGNORECASE | re.MULTILINE)
# YAML would take [[a link]] for nested lists, and a template's {{date}} for nested mappings.
NOT_YAML = re.compile(r"\[\[[^\[\]\n\"]{1,500}\]\]|\{\{[^{}\n\"]{1,200}\}\}")
TAB_INDENT = re.compile(r"^\t+", re.MULTILINE)
PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")

Entries = list[tuple[str, Any]]


class FrontMatter(NamedTuple):
    entries: Entries
    """A value is text, None, a list, or a tuple of pairs for a mapping."""
    rest: str
    warnings: list[str]


class _Invalid(Exception):
    pass


def take_front_matter(text: str) -> FrontMatter:
    opening = OPENING.match(text)
    if not opening or not (closing := CLOSING[opening[1]].search(text, opening.end())):
        return FrontMatter([], text, [])
    inside = without_colours(text[opening.end() + 1 : closing.start() + 1])
    rest = text[closing.end() :]
    parse, separator = (_yaml, ":") if opening[1] == "---" else (_toml, "=")
    warnings: list[str] = []
    try:
        if len(inside) > LONGEST:
            raise InputError(f"larger than the limit of {LONGEST >> 10} KiB")
        try:
            entries = parse(inside)
        except _Invalid as error:
            entries, warnings = _entry_by_entry(inside, parse, KEY_AND_VALUE[separator], error)
    except InputError as error:
        return FrontMatter([], text, [f"its front matter is kept as text: {error}"])
    # Text between two rules is not front matter, but an empty block is.
    return FrontMatter(entries, rest if entries or not inside.strip() else text, warnings)


def _entry_by_entry(
    inside: str, parse: Callable[[str], Entries], key_and_value: re.Pattern[str], error: _Invalid
) -> tuple[Entries, list[str]]:
    """Keep the good entries, and take the value of each bad one as it was typed."""
    entries, warnings, has_good = [], [], False
    for entry in ENTRY.findall(inside):
        try:
            parsed = parse(entry)
        except _Invalid:
            parsed = []
        has_good = has_good or bool(parsed)
        if parsed or entry.lstrip().startswith("#"):
            entries += parsed
        elif typed := key_and_value.match(entry):
            entries.append((typed[1].strip(), " ".join(typed[2].split())))
            warnings.append(f"in its front matter, {typed[1]!r} is not valid and is taken as typed")
        else:
            raise InputError(str(error))
    if not has_good:
        raise InputError(str(error))
    return entries, warnings


def _toml(source: str) -> Entries:
    # tomllib takes memory quadratic in the number of parts of a dotted key.
    if any(line.count(".") > MOST_DOTS for line in source.split("\n")):
        raise InputError(f"a line has more than the limit of {MOST_DOTS:,} dots")
    try:
        return list(_as_text(tomllib.loads(source)))
    except (ValueError, RecursionError) as error:
        raise _Invalid(f"not valid TOML: {error}") from None


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple((key, _as_text(item)) for key, item in value.items())
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def _yaml(source: str) -> Entries:
    import yaml

    hidden: list[str] = []

    def hide(found: re.Match[str]) -> str:
        hidden.append(found[0])
        return f"\ue000{len(hidden) - 1}\ue001"

    # YAML forbids indenting with tabs, which note editors do.
    source = TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), source)
    # YAML would take `tags: #a` for a comment.
    source = TAGS_ENTRY.sub(
        lambda entry: re.sub(r"#[^\s#,\]'\"]+", hide, entry[0]), NOT_YAML.sub(hide, source)
    )
    try:
        check_yaml(source, MOST_VALUES)
        value = _value_of(yaml.compose(source, yaml.CBaseLoader), hidden)
    except yaml.YAMLError as error:
        raise _Invalid(f"not valid YAML: {getattr(error, 'problem', None) or error}") from None
    return list(value) if isinstance(value, tuple) else []


def _value_of(node: Any, hidden: list[str]) -> Any:
    if node is None:
        return None
    if node.id == "scalar":
        return None if node.value in ("~", "null") else _revealed(node.value, hidden)
    if node.id == "sequence":
        return [_value_of(item, hidden) for item in node.value]
    pairs = tuple((_value_of(key, hidden), _value_of(item, hidden)) for key, item in node.value)
    if not all(isinstance(key, str) for key, _ in pairs):
        raise _Invalid("not valid YAML: a key is not text")
    return pairs


def _revealed(text: str, hidden: list[str]) -> str:
    def original(found: re.Match[str]) -> str:
        number = int(found[1][:9])
        return hidden[number] if number < len(hidden) else found[0]

    # Twice, since a hidden tag may hold a hidden link: #[[two words]].
    return PLACEHOLDER.sub(original, PLACEHOLDER.sub(original, text))
