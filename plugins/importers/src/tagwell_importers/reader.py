"""One import's reading of its files: each row becomes a draft or a problem, in order."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from tagwell.contracts import limits
from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import Interval
from tagwell.contracts.times import to_micros
from tagwell_importers import documents
from tagwell_importers.columns import Columns
from tagwell_importers.documents import Document
from tagwell_importers.identity import Tally, id_from
from tagwell_importers.json_rows import json_rows, unwrapped
from tagwell_importers.layout import FIELDS, Format, Layout, spelling
from tagwell_importers.problems import Problem, Unreadable
from tagwell_importers.sources import HEAD_BYTES, SUFFIXES, OpenFile
from tagwell_importers.tables import Table, find_header, no_header
from tagwell_importers.text import Text
from tagwell_importers.times import TimeReader
from tagwell_importers.values import RawRow

REPEATED_ID = "its id came earlier in this import, so it replaces that record as a new version"
BINARY_SUFFIXES = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "save the sheet as CSV in UTF-8"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".pdf"), "save it as text or Markdown"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst", ".zip"), "unpack it, or pipe it to 'import -'"),
}
START_LENGTH = 8


class FileReader:
    def __init__(self, layout: Layout, when: Callable[[str], Interval]) -> None:
        self._layout = layout
        self._times = TimeReader(when, layout.time_format)
        self._tally = Tally()
        self._plan = lru_cache(maxsize=256)(self._plan_or_refusal)

    def read(self, file: OpenFile) -> Iterator[Draft | Document | Problem]:
        """A `Document` follows the drafts of a document that was read whole."""
        items = self._items(file)
        first = list(islice(items, 1))
        if not first or isinstance(first[0], Document):
            return chain([Problem(file.name, "it holds no records", refused=False)], first)
        return chain(first, items)

    def _items(self, file: OpenFile) -> Iterator[Draft | Document | Problem]:
        try:
            suffix = file.path.suffix.lower() if file.path else ""
            if suffix in BINARY_SUFFIXES and not self._layout.format:
                raise Unreadable(f"{suffix} files cannot be imported; {BINARY_SUFFIXES[suffix]}")
            text = Text(file, self._layout.encoding)
            if "\0" in text.head[:START_LENGTH]:
                raise Unreadable(text.not_text)
            match kind := self._layout.format or self._format(text, SUFFIXES.get(suffix)):
                case "json" | "jsonl":
                    yield from self._drafts(json_rows(text), file.name, trim=False)
                case "csv" | "tsv":
                    yield from self._table(text)
                case _:
                    yield from self._document(file, text, markdown=kind == "markdown")
        except Unreadable as fault:
            yield Problem(file.name, fault.cause, fault.line)
        except InputError as error:
            yield Problem(file.name, str(error))
        except UnicodeError:
            yield Problem(file.name, f"not {self._layout.encoding} text; the rest was not read")
        except OSError as error:
            yield Problem(file.name, f"cannot read it: {error.strerror}")

    def _format(self, text: Text, by_name: Format | None) -> Format:
        if by_name == "text" and self._is_tab_separated(text):
            return "tsv"
        if by_name:
            return by_name
        start = text.head.lstrip()
        if not start or start.startswith(("{", "[")) or '\n{"' in start:
            return "json"
        if find_header(text.head, self._layout):
            return "csv"
        raise Unreadable(
            "cannot tell its format; name it with --format jsonl, json, csv, tsv, text or markdown"
        )

    def _is_tab_separated(self, text: Text) -> bool:
        """Excel saves its tab-separated tables as .txt."""
        header = find_header(text.head, self._layout, "\t")
        if not header or len(header.names) == 1:
            return False
        return header.line == 1 or sum(bool(self._layout.role_of(n)) for n in header.names) > 1

    def _table(self, text: Text) -> Iterator[Draft | Problem]:
        if not (header := find_header(text.head, self._layout)):
            if not text.head.strip() and not text.read(HEAD_BYTES + 1).strip():
                return
            raise no_header(text.head, self._layout)
        if isinstance(plan := self._plan(header.names), str):
            raise Unreadable(plan, header.line)
        present = set(map(spelling, header.names))
        for column, role in self._layout.roles.items():
            if role in FIELDS and spelling(column) not in present:
                raise Unreadable(f"there is no column {column!r} to map to {role}", header.line)
        yield from self._drafts(Table(text, header).rows(), text.name, trim=True)

    def _drafts(
        self, rows: Iterator[RawRow | Problem], source: str, *, trim: bool
    ) -> Iterator[Draft | Problem]:
        """`trim` takes the space from around ids and threads, where no quotes show it is meant."""
        for row in rows:
            if isinstance(row, Problem):
                yield row
                continue
            try:
                if isinstance(plan := self._plan(row.names), str):
                    if not (inside := unwrapped(row, source, self._layout)):
                        raise InputError(plan)
                    yield from self._drafts(inside, source, trim=trim)
                    continue
                fields = plan.fields(row.values, self._times)
                if trim:
                    fields |= {key: fields[key].strip() for key in fields.keys() & ("id", "thread")}
                named = "id" in fields
                draft = self._draft(fields)
            except InputError as error:
                yield Problem(source, f"item {row.item}: " * bool(row.item) + str(error), row.line)
                continue
            if named and self._tally.add(fields["id"]) > 1:
                yield Problem(source, REPEATED_ID, row.line, refused=False)
            yield draft

    def _document(
        self, file: OpenFile, text: Text, *, markdown: bool
    ) -> Iterator[Draft | Document | Problem]:
        layout = self._layout
        body = documents.read_body(text, layout)
        fields: dict[str, Any] = {"properties": [], "thread": layout.thread}
        if markdown:
            given, body, warning = documents.take_front_matter(body, file.name, layout, self._times)
            fields |= given
            if warning:
                yield warning
        name = fields["id"] = fields.get("id") or documents.document_id(
            file.path, body, layout.root
        )
        if self._tally.add(name) > 1:
            raise Unreadable(f"an earlier file or row of this import has the same id, {name!r}")
        records = documents.records_of(body, fields, layout.part_size, markdown=markdown)
        count = 0
        for record in records:
            yield self._draft(record)
            count += 1
        yield Document(name, False, count) if layout.part_size else Document(name, bool(count), 0)

    def _draft(self, fields: dict[str, Any]) -> Draft:
        layout = self._layout
        if layout.properties:
            fields["properties"] = [*fields["properties"], *layout.properties]
        if layout.thread is not None:
            fields.setdefault("thread", layout.thread)
        if "id" not in fields:
            written_at = str(to_micros(fields["written_at"])) if "written_at" in fields else ""
            properties = sorted(
                {":".join(map(str.strip, p.split(":", 1))) for p in fields["properties"]}
            )
            state = [fields["content"], fields.get("thread", ""), written_at, *properties]
            fields["id"] = id_from(state, self._tally)
        return Draft.of(fields)

    def _plan_or_refusal(self, names: Sequence[str]) -> Columns | str:
        # Raised, not returned, so that the cache does not hold on to them.
        if len(names) > limits.COLUMNS:
            raise InputError(f"more than the limit of {limits.COLUMNS:,} fields or columns")
        if any(len(name) > limits.NAME_LENGTH for name in names):
            raise InputError(f"a field's name is longer than the limit of {limits.NAME_LENGTH}")
        try:
            return Columns.plan(names, self._layout)
        except InputError as error:
            return str(error)
