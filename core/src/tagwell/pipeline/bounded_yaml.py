"""Loading YAML within the stated limits, however its aliases multiply."""

from dataclasses import dataclass, field

import yaml

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError

# Causes of bad YAML that are hard to see, or that come with pasting it.
HINTS = [
    (b"\t", "indent with spaces, not tabs"),
    ("\N{NO-BREAK SPACE}".encode(), "there is a no-break space near it"),
    (b"```", "remove the Markdown code fence"),
]


@dataclass
class _OpenCollection:
    anchor: str | None
    values_before: int
    keys: set[str] | None
    children: int = 0
    height: int = 0


@dataclass
class _Meter:
    """Measures a document from its events, as it would be with every alias written out."""

    most_values: int
    unique_keys: bool
    values: int = 0
    nest: list[_OpenCollection] = field(default_factory=list)
    anchors: dict[str | None, tuple[int, int]] = field(default_factory=dict)

    def feed(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionStartEvent):
            has_keys = self.unique_keys and isinstance(event, yaml.MappingStartEvent)
            keys = set[str]() if has_keys else None
            self.nest.append(_OpenCollection(event.anchor, self.values, keys))
            self._count(values=1, height=0)
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self.nest.pop()
            self.anchors[done.anchor] = (self.values - done.values_before, done.height + 1)
            self._add_child(values=0, height=done.height + 1)
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == collection.anchor for collection in self.nest):
                raise InputError(f"the alias *{event.anchor} is inside its own anchor")
            self._add_child(*self.anchors.get(event.anchor, (1, 0)))
        elif isinstance(event, yaml.ScalarEvent):
            self._refuse_repeated_key(event.value)
            weight = 1 + len(event.value) // 100
            self.anchors[event.anchor] = (weight, 0)
            self._add_child(weight, height=0)

    def _refuse_repeated_key(self, text: str) -> None:
        parent = self.nest[-1] if self.nest else None
        if parent and parent.keys is not None and parent.children % 2 == 0:
            if text in parent.keys:
                raise InputError(f"the key {text!r} appears twice")
            parent.keys.add(text)

    def _add_child(self, values: int, height: int) -> None:
        self._count(values, height)
        if self.nest:
            self.nest[-1].children += 1
            self.nest[-1].height = max(self.nest[-1].height, height)

    def _count(self, values: int, height: int) -> None:
        self.values += values
        if self.values > self.most_values:
            raise InputError(
                f"more than the limit of {self.most_values:,} values, counting aliases in full"
            )
        if len(self.nest) + height > limits.NESTING_DEPTH:
            raise InputError(f"nested deeper than the limit of {limits.NESTING_DEPTH} levels")


def check_yaml(
    text: str | bytes, most_values: int = limits.PROFILE_VALUES, *, unique_keys: bool = False
) -> None:
    """Raise an `InputError` for YAML that is too large or too deep to load safely.

    YAML that is not valid raises PyYAML's own error.

    Args:
        text: The YAML.
        most_values: How many values it may have, with every alias written out.
        unique_keys: Also refuse a key that appears twice in one mapping.
    """
    meter = _Meter(most_values, unique_keys)
    for event in yaml.parse(text, yaml.CSafeLoader):
        meter.feed(event)


def load_yaml(data: bytes) -> object:
    """A profile's document."""
    if len(data) > limits.PROFILE_BYTES:
        raise InputError(f"larger than the limit of {limits.PROFILE_BYTES >> 10} KiB")
    try:
        check_yaml(data, limits.PROFILE_VALUES, unique_keys=True)
        return yaml.load(data, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        # The parser may notice a fault only on the line after it.
        near = b"".join(data.splitlines()[max(0, mark.line - 1) : mark.line + 1] if mark else [])
        hint = next((f" ({advice})" for sign, advice in HINTS if sign in near), "")
        place = f"line {mark.line + 1}: " if mark else ""
        raise InputError(f"{place}not valid YAML: {error.problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"not UTF-8 or UTF-16 text: {error.reason}") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"not valid YAML: {error}") from None
