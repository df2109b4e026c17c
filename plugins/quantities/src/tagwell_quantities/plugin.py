"""The plugin's settings and hooks. The patterns are loaded only when a text passes the gate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from tagwell import Field, Plugin, Record, Term, hookimpl
from tagwell_quantities import gate

MOST_PER_RECORD = 10_000


class Quantities(Plugin):
    """Money, percentages, measures, durations and sizes, as fields in one unit for each kind."""

    kinds = (Field, Term)
    output_version = 1

    @dataclass(frozen=True, kw_only=True)
    class Settings:
        dollar: str = "USD"
        """The ISO 4217 code of a plain "$" or "dollars"."""

        def __post_init__(self) -> None:
            if not re.fullmatch("[A-Za-z]{3}", self.dollar):
                raise ValueError(f"dollar: expected a code such as CAD, not {self.dollar!r}")
            object.__setattr__(self, "dollar", self.dollar.upper())

    settings: Settings

    @hookimpl
    def extract(self, record: Record) -> list[Field | Term]:
        fields = self._fields(record.content)
        return [*fields, *map(_term, fields)] if fields else []

    @hookimpl
    def extract_batch(self, records: Sequence[Record]) -> list[list[Field | Term]]:
        # Most records take less time than a call through the host does.
        return list(map(self.extract, records))

    @hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        return list(map(_term, self._fields(text)))

    def _fields(self, text: str) -> list[Field]:
        if starts := gate.number_starts(text):
            from tagwell_quantities.plain import counts_nothing

            starts = [start for start in starts if not counts_nothing(text, start)]
        if not starts:
            return []
        from tagwell_quantities.scanner import scan

        return list(islice(scan(text, starts, self.settings.dollar), MOST_PER_RECORD))


def _term(field: Field) -> Term:
    """One term for all the ways to write a quantity, so that a search for one finds the others."""
    return Term(f"{field.label}:{field.value}{field.unit}".lower())
