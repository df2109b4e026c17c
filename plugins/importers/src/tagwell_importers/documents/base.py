"""A file that becomes one record, or a thread of parts."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, cast

from xxhash import xxh3_64_hexdigest

from tagwell import InputError, Problem, Source, install_advice, limits
from tagwell_importers.colours import without_colours
from tagwell_importers.documents.splitting import Part
from tagwell_importers.origins import printable
from tagwell_importers.problems import Unsupported
from tagwell_importers.roles import spelling
from tagwell_importers.sources.files import File
from tagwell_importers.standard import StandardImporter

# Leaves room for a part's number.
ID_LENGTH = limits.NAME_LENGTH - 12
# Leaves room for a part's section, and for the properties that the user gives every record.
MOST_PROPERTIES = limits.PROPERTIES_PER_RECORD - 1
# How many parts a document may have had when it was stored with other options.
PARTS_PROBED = 64
# The properties that can put a record among the user's standing statements.
CLAIMS = {("standing", "true"), ("speaker", "user"), ("speaker", "assistant")}


@dataclass
class Parsed:
    """What a file says. `body` is the whole text, or its parts."""

    body: str | Iterable[Part]
    properties: list[str]
    fields: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    text: str = ""
    """The text that the parts were cut from, if there is one."""


class Document(NamedTuple):
    id: str
    records: list[dict[str, Any]]
    has_own_time: bool
    """False if its time is only the file's."""
    is_named_by_path: bool
    """Whether its id is a full path, which no other file can have."""
    warnings: list[str]


class DocumentImporter(StandardImporter):
    def parse(self, file: File, *, has_id: bool) -> Parsed:
        """With `has_id`, an id that the file gives itself is only a property."""
        raise NotImplementedError

    def read(self, source: Source) -> Iterator[dict[str, Any] | Problem]:
        document = self.document(cast(File, source), None)
        yield from (Problem(source.label, cause, refused=False) for cause in document.warnings)
        yield from document.records

    def document(self, file: File, given_id: str | None) -> Document:
        """`given_id` is the path from a synced folder."""
        parsed = self.parse(file, has_id=given_id is not None)
        folders = PurePosixPath(given_id or "").parents[-2::-1]
        in_folders = self.derived("folder", map(str, folders)) if given_id else []
        properties = list(dict.fromkeys([*self._trusted(parsed), *in_folders]))
        most = MOST_PROPERTIES - len(self.settings.properties)
        if len(properties) > most:
            parsed.warnings.append(f"only its first {most:,} properties are kept")
        fields = {"properties": properties[:most], "thread": self.settings.thread, **parsed.fields}
        body = parsed.body if isinstance(parsed.body, str) else list(parsed.body)
        id_ = given_id or fields.get("id") or self._id_of(file, parsed, body)
        has_own_time = "written_at" in fields
        by_path = file.is_identified and not (given_id or fields.get("id") or self.settings.root)
        if file.modified:
            fields.setdefault("written_at", file.modified.replace(microsecond=0))
        records: list[dict[str, Any]]
        if isinstance(body, str):
            records = [{**fields, "id": id_, "content": body.rstrip().lstrip("\n")}]
            records *= bool(body.strip())
            return Document(id_, records, has_own_time, by_path, parsed.warnings)
        records = [
            {
                **fields,
                "id": f"{id_}#{number}",
                "thread": fields["thread"] or id_,
                "properties": [*fields["properties"], *part.properties],
                "content": part.text,
            }
            for number, part in enumerate(body, 1)
        ]
        return Document(id_, records, has_own_time, by_path, parsed.warnings)

    def _trusted(self, parsed: Parsed) -> Iterator[str]:
        """Its properties. Anyone may have written a file, so it cannot speak for the user."""
        for text in parsed.properties:
            label, _, value = map(spelling, text.partition(":"))
            if (label, value) in CLAIMS and "keep" not in self.settings.roles.of(label):
                parsed.warnings.append(f"{text} is left out; if you wrote it, give --keep {label}")
            else:
                yield text

    def derived(self, label: str, values: Iterable[str]) -> list[str]:
        """Properties that Tagwell works out, unless the user leaves that label out."""
        roles = self.settings.roles
        if given := roles.of(label):
            self.columns_seen.add(label)
        if given == ["ignore"] or (not given and roles.extra == "ignore"):
            return []
        room = limits.PROPERTY_LENGTH - len(label) - 1
        texts = (without_colours(value).strip() for value in values)
        return [f"{label}:{text[:room]}" for text in texts if text]

    def _id_of(self, file: File, parsed: Parsed, body: str | list[Part]) -> str:
        """The full path, so that the same file is known from any folder, and no other is."""
        if (path := file.location) is None:
            text = body if isinstance(body, str) else parsed.text or "".join(p.text for p in body)
            return xxh3_64_hexdigest(text.strip().encode(errors="replace"))
        if self.settings.root and path.is_absolute():
            if not path.is_relative_to(self.settings.root):
                raise InputError(f"it is not inside --root {self.settings.root}")
            path = path.relative_to(self.settings.root)
        return id_from_path(path.as_posix())


def id_from_path(path: str) -> str:
    name = printable(path)
    if len(name) > ID_LENGTH:
        return f"{xxh3_64_hexdigest(name.encode())}...{name[20 - ID_LENGTH :]}"
    return name


def part_ids(id_: str, count: int) -> list[str]:
    return [f"{id_}#{number}" for number in range(1, count + 1)]


def stem_of(file: File) -> str:
    """The file's name as a title. macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", printable(Path(file.name).stem))


def read_whole(file: File) -> bytes:
    with file.open() as stream:
        if (file.size or 0) > limits.LINE_BYTES or (
            len(data := stream.read(limits.LINE_BYTES + 1)) > limits.LINE_BYTES
        ):
            raise InputError(f"larger than the limit of {limits.LINE_BYTES >> 20} MiB")
    return data


@contextmanager
def needs_extra(kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise Unsupported(f"{kind} needs a library; {install_advice('documents')}") from None
