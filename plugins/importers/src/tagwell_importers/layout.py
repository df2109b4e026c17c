"""What the user has said about their files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from tagwell.contracts.text import fold

Format = Literal["jsonl", "json", "csv", "tsv", "text", "markdown"]
Extra = Literal["keep", "ignore"]

FIELDS = ("content", "id", "properties", "thread", "written_at")
SEPARATORS = re.compile(r"(?<=[^\s_-])[\s_-]+")


def spelling(name: str) -> str:
    """What `Written At`, `written-at` and `writtenAt` have in common."""
    return SEPARATORS.sub("", fold(name).replace("\ufeff", "").strip())


_FIELDS = {spelling(name): name for name in FIELDS}


def field_named(name: str) -> str | None:
    return _FIELDS.get(spelling(name))


@dataclass(frozen=True)
class Layout:
    format: Format | None = None
    encoding: str = "utf-8"
    roles: Mapping[str, str] = field(default_factory=dict)
    """For a column's name: the field that it fills, "keep" or "ignore"."""
    extra: Extra | None = None
    """The role of columns that have none. Without one they are refused."""
    delimiter: str | None = None
    time_format: str | None = None
    part_size: int | None = None
    """Split documents into parts of at most this many characters."""
    root: Path | None = None
    properties: Sequence[str] = ()
    thread: str | None = None

    def role_of(self, column: str) -> str | None:
        """The role that the user gave the column, or else that its name gives it."""
        return self._roles.get(spelling(column))

    @property
    def content_column(self) -> str:
        return next((name for name, role in self.roles.items() if role == "content"), "content")

    @cached_property
    def _roles(self) -> dict[str, str]:
        # A column loses its name's field to one that the user has mapped there.
        taken = set(self.roles.values()) - {"properties"}
        by_name = {key: name for key, name in _FIELDS.items() if name not in taken}
        return by_name | {spelling(column): role for column, role in self.roles.items()}
