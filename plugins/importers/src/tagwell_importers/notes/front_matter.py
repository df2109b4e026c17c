"""Front matter in YAML or TOML. Values stay text as typed: YAML would read `no` as false."""

import re
import tomllib
from collections.abc import Callable, Iterator
from datetime import date, time
from typing import Any, NamedTuple

from tagwell import InputError, limits
from tagwell_importers.rows.values import TOO_DEEP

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
    inside, rest = text[opening.end() + 1 : closing.start() + 1], text[closing.end() :]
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
        events = yaml.parse(source, yaml.CBaseLoader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        value = first and _Builder(events, hidden).build(first, 1)
        list(events)
    except yaml.YAMLError as error:
        raise _Invalid(f"not valid YAML: {getattr(error, 'problem', None) or error}") from None
    return list(value) if isinstance(value, tuple) else []


class _Builder:
    """Builds values from YAML's events, within limits that count each alias in full."""

    def __init__(self, events: Iterator[Any], hidden: list[str]) -> None:
        self._events, self._hidden = events, hidden
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0

    def build(self, event: Any, depth: int) -> Any:
        import yaml

        if depth > limits.NESTING_DEPTH:
            raise InputError(TOO_DEEP)
        before = self._count
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _Invalid(f"not valid YAML: there is no anchor for *{event.anchor}")
            value, size = self._anchors[event.anchor or ""]
        elif isinstance(event, yaml.ScalarEvent):
            value, size = self._revealed(event.value), 1 + len(event.value) // 100
            value = None if value in ("~", "null") else value
        else:
            value, size = [], 1
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                value.append(self.build(inner, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                if not all(isinstance(key, str) for key in value[::2]):
                    raise _Invalid("not valid YAML: a key is not text")
                value = tuple(zip(value[::2], value[1::2], strict=True))
        self._count += size
        if self._count > MOST_VALUES:
            raise InputError(f"more than the limit of {MOST_VALUES:,} values, counting aliases")
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _revealed(self, text: str) -> str:
        def original(found: re.Match[str]) -> str:
            number = int(found[1][:9])
            return self._hidden[number] if number < len(self._hidden) else found[0]

        # Twice, since a hidden tag may hold a hidden link: #[[two words]].
        return PLACEHOLDER.sub(original, PLACEHOLDER.sub(original, text))
