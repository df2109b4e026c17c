"""What each column is for: a field of the record, a property ("keep"), or nothing ("ignore")."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

BASIC_FIELDS = ("content", "id", "properties", "thread", "written_at")
# With `extra`, a column of one of these names is an extra column like any other.
OPTIONAL_FIELDS = ("data", "supersedes", "expires_at")
FIELDS = BASIC_FIELDS + OPTIONAL_FIELDS
SEPARATORS = re.compile(r"(?<=[^\s_-])[\s_-]+")


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """What `Written At`, `written-at` and `writtenAt` have in common."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return SEPARATORS.sub("", folded.replace("\ufeff", "").strip())


_FIELD_BY_SPELLING = {spelling(name): name for name in FIELDS}


def field_named(name: str) -> str | None:
    return _FIELD_BY_SPELLING.get(spelling(name))


class Roles:
    """`mapped` holds pairs of a column and a field. A column may have several roles."""

    def __init__(
        self,
        mapped: Sequence[tuple[str, str]],
        kept: Sequence[str],
        ignored: Sequence[str],
        extra: str | None,
    ) -> None:
        self.mapped, self.kept, self.ignored, self.extra = mapped, kept, ignored, extra
        self.named = [*mapped, *((c, "keep") for c in kept), *((c, "ignore") for c in ignored)]
        self.content_column = next((c for c, role in mapped if role == "content"), "content")
        self.maps_fields = bool(mapped)
        self._given: dict[str, list[str]] = {}
        for column, role in self.named:
            roles = self._given.setdefault(spelling(column), [])
            if role not in roles:
                roles.append(role)
        # A column loses the field of its own name to a column that is mapped to that field.
        taken = {field for _, field in mapped} - {"properties"}
        self._by_name = {
            spelling(field): [field]
            for field in (BASIC_FIELDS if extra else FIELDS)
            if field not in taken
        }
        self.parents = {
            key[: dot.start()] for key in self._given for dot in re.finditer(r"\.", key)
        }
        """The keys that a dotted name reaches into, such as `a` and `a.b` for `a.b.c`."""

    def is_named(self, column: str) -> bool:
        return spelling(column) in self._given

    def of(self, column: str) -> list[str]:
        """The roles that the user gave the column, or else the one that its name gives it."""
        key = spelling(column)
        if roles := self._given.get(key) or self._by_name.get(key):
            return roles
        while (key := key.rpartition(".")[0]) in self.parents:
            if inherited := [r for r in self._given.get(key, ()) if r in ("keep", "ignore")]:
                return inherited
        return []
