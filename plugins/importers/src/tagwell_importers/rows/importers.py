"""The importers of JSON and of tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, cast

from tagwell import ImportOptions, InputError, Interval, Problem, Source, limits
from tagwell_importers.problems import BadColumns, quoted
from tagwell_importers.roles import FIELDS, spelling
from tagwell_importers.rows.columns import Columns
from tagwell_importers.rows.json_rows import json_rows
from tagwell_importers.rows.nesting import flattened, unwrapped
from tagwell_importers.rows.tables import Table, find_header, no_header
from tagwell_importers.rows.text import Text
from tagwell_importers.rows.values import RawRow, Row
from tagwell_importers.sources.files import HEAD_BYTES, File
from tagwell_importers.standard import StandardImporter
from tagwell_importers.times import order_shown


class RowImporter(StandardImporter):
    trims_names = False
    """Whether to take the space from around ids and threads: a cell does not show it is meant."""

    def __init__(self, options: ImportOptions, when: Callable[[str], Interval]) -> None:
        super().__init__(options, when)
        self._plan = lru_cache(maxsize=256)(self._plan_or_refusal)

    def resembles(self, file: File) -> bool:
        """Whether a file that nothing else identifies starts as this format does."""
        raise NotImplementedError

    def rows(self, file: File) -> Iterator[Row | Problem]:
        raise NotImplementedError

    def read(self, source: Source) -> Iterator[dict[str, Any] | Problem]:
        file = cast(File, source)
        self._check_named_columns(file)
        column_order = cache(lambda: order_shown(self._times_in(file)))

        def read_time(text: str) -> Any:
            return self.times.read(text, column_order)

        for row in self.rows(file):
            if not isinstance(row, RawRow):
                yield row
                continue
            try:
                if isinstance(plan := self._plan(row.names), str):
                    raise BadColumns(plan, row.names)
                fields = plan.fields(row.values, read_time)
            except InputError as error:
                cause = f"item {row.item}: {error}" if row.item else str(error)
                yield Problem(file.label, cause, row.line, columns=getattr(error, "columns", ()))
                continue
            if self.trims_names:
                fields |= {key: fields[key].strip() for key in fields.keys() & ("id", "thread")}
            fields["line"], fields["item"] = row.line, row.item
            yield fields

    def _scan(self, file: File) -> Iterator[RawRow]:
        """An extra pass over the rows. The main pass reports what is wrong with them."""
        with suppress(InputError):
            yield from (row for row in self.rows(file) if isinstance(row, RawRow))

    def _times_in(self, file: File) -> Iterator[str]:
        for row in self._scan(file):
            with suppress(InputError):
                if isinstance(plan := self._plan(row.names), Columns):
                    yield from plan.time_cells(row.values)

    def _check_named_columns(self, file: File) -> None:
        """Refuse a mistyped column before any row is stored without it."""
        roles = self.settings.roles
        missing = {spelling(column) for column, _ in roles.named}
        present: dict[str, str] = {}
        for names in self._column_names(file) if missing else ():
            if len(present) < limits.COLUMNS:
                present |= {spelling(name): name for name in names}
            keys = set(map(spelling, names))
            keys |= {key.rpartition(".")[0] for key in keys} & roles.parents
            self.columns_seen |= missing & keys
            if not (missing := missing - keys):
                return
        unused = [key for key, name in present.items() if not roles.of(name)]
        for column, role in roles.named if present else ():
            similar = get_close_matches(spelling(column), unused, 1, cutoff=0.75)
            # Another file of the import may have a column that is only kept or ignored.
            if spelling(column) in missing and (role in FIELDS or similar):
                self.columns_seen.add(spelling(column))
                purpose = f"map to {role}" if role in FIELDS else role
                hint = f"; did you mean {quoted(present[similar[0]])}?" if similar else ""
                others = f", only {', '.join(map(quoted, list(present.values())[:20]))}"
                cause = f"there is no column {column!r} to {purpose}{hint or others}"
                raise BadColumns(cause, list(present.values()))

    def _column_names(self, file: File) -> Iterator[Sequence[str]]:
        return (row.names for row in self._scan(file))

    def _plan_or_refusal(self, names: Sequence[str]) -> Columns | str:
        # These two are raised, not returned, so that the cache does not keep huge names.
        if len(names) > limits.COLUMNS:
            raise InputError(f"more than the limit of {limits.COLUMNS:,} fields or columns")
        if any(len(name) > limits.NAME_LENGTH for name in names):
            raise InputError(f"a field's name is longer than the limit of {limits.NAME_LENGTH}")
        try:
            return Columns.plan(names, self.settings.roles)
        except InputError as error:
            return str(error)


class Json(RowImporter):
    """JSON Lines, an array of objects, or one object that holds such an array."""

    suffixes = (".json", ".jsonl", ".ndjson")

    def resembles(self, file: File) -> bool:
        start = file.head_text.lstrip()
        return not start or start.startswith(("{", "[")) or '\n{"' in start

    def rows(self, file: File) -> Iterator[Row | Problem]:
        roles = self.settings.roles
        fast = not roles.named and not (self.settings.time_format or self.settings.timezone)
        for row in json_rows(Text(file), fast=fast):
            if not isinstance(row, RawRow) or (
                roles.content_column in row.names and not roles.parents
            ):
                yield row
                continue
            for inner in unwrapped(row, file.label, roles) or [row]:
                yield inner if isinstance(inner, Problem) else flattened(inner, roles)


class Csv(RowImporter):
    """A table with a header, whatever separates its cells."""

    suffixes = (".csv", ".tsv", ".tab")
    trims_names = True

    def recognizes(self, source: Source) -> bool:
        """Excel saves its tab-separated tables as .txt."""
        if not source.name.lower().endswith((".txt", ".text")) or b"\t" not in source.head:
            return False
        header = find_header(source.head_text, self.settings, "\t")
        if not header or len(header.names) == 1:
            return False
        return header.line == 1 or sum(bool(self.settings.roles.of(n)) for n in header.names) > 1

    def resembles(self, file: File) -> bool:
        return find_header(file.head_text, self.settings) is not None

    def rows(self, file: File) -> Iterator[Row | Problem]:
        text = Text(file)
        if not (header := find_header(text.head, self.settings)):
            if text.head.strip() or text.read(HEAD_BYTES + 1).strip():
                self.columns_seen |= {spelling(c) for c, _ in self.settings.roles.named}
                raise no_header(text.head, self.settings)
        elif isinstance(refusal := self._plan(header.names), str):
            raise BadColumns(refusal, header.names, header.line)
        else:
            yield from Table(text, header).rows()

    def _column_names(self, file: File) -> Iterator[Sequence[str]]:
        if header := find_header(file.head_text, self.settings):
            yield header.names
