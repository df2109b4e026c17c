"""Text and Markdown files: one record each, or a thread of parts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from xxhash import xxh3_64_hexdigest

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError, NotFoundError, ProfileError
from tagwell.memory import Memory
from tagwell.pipeline.bounded_yaml import load_yaml
from tagwell_importers.columns import Columns
from tagwell_importers.layout import Layout, spelling
from tagwell_importers.problems import Problem, Unreadable
from tagwell_importers.splitting import split
from tagwell_importers.text import BOM, Text, undecoded
from tagwell_importers.times import TimeReader

FRONT_MATTER = re.compile(r"\n*+---[ \t]*\n(?=[^\s]).*?\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
DATES = ("date", "created")
# Leaves room for a part's number.
ID_LENGTH = limits.NAME_LENGTH - 12


class Document(NamedTuple):
    """A document that was read whole, and which records now hold it."""

    id: str
    whole: bool
    parts: int


def read_body(text: Text, layout: Layout) -> str:
    limit = limits.LINE_BYTES if layout.part_size else limits.CONTENT_BYTES
    body = text.read(limit + 1)
    if len(body) > limit or (len(body) > limit // 4 and len(body.encode(errors="replace")) > limit):
        advice = "" if layout.part_size else "; --split stores it in parts"
        raise Unreadable(f"larger than the limit of {limit >> 20} MiB{advice}")
    if bad := undecoded(body):
        raise Unreadable(text.not_text, body.count("\n", 0, bad.start()) + 1)
    if "\0" in body:
        raise Unreadable("it holds a NUL character", body.count("\n", 0, body.index("\0")) + 1)
    return body.lstrip(BOM)


def take_front_matter(
    body: str, name: str, layout: Layout, times: TimeReader
) -> tuple[dict[str, Any], str, Problem | None]:
    """The fields that it gives, the text after it, and a warning if it had to stay in the text."""
    if not (found := FRONT_MATTER.match(body)):
        return {}, body, None
    try:
        # Every value stays text as typed: YAML would read `no` as false and 1.10 as 1.1.
        source = found[0].rstrip()[:-3].encode()
        matter = load_yaml(source, yaml.CBaseLoader)
    except ProfileError as error:
        return {}, body, Problem(name, f"its front matter is kept as text: {error}", refused=False)
    if not isinstance(matter, dict):
        return {}, body, None
    matter = {key: value for key, value in matter.items() if value not in ("~", "null")}
    names, roles = list(matter), dict(layout.roles)
    if "written_at" not in map(layout.role_of, names):
        dates = [key for key in names if spelling(key) in DATES and not layout.role_of(key)]
        roles |= dict.fromkeys(dates[:1], "written_at")
    # A document's content is its text, whatever its front matter calls so.
    roles |= {key: "keep" for key in names if layout.role_of(key) == "content"}
    described = replace(layout, roles=roles, extra=layout.extra or "keep")
    fields = Columns.plan(names, described, content=False).fields(list(matter.values()), times)
    rest = body[found.end() :]
    return fields, rest if rest.strip() else body, None


def document_id(path: Path | None, body: str, root: Path | None) -> str:
    """The full path, so that the same file is known from any folder, and no other is."""
    if path is None or not path.is_file():
        return xxh3_64_hexdigest(body.strip().encode())
    path = path.resolve()
    if root:
        if not path.is_relative_to(root):
            raise InputError(f"it is not inside --root {root}")
        path = path.relative_to(root)
    name = os.fsencode(path.as_posix()).decode(errors="backslashreplace")
    if len(name) > ID_LENGTH:
        return f"{xxh3_64_hexdigest(name.encode())}...{name[20 - ID_LENGTH :]}"
    return name


def records_of(
    body: str, fields: dict[str, Any], size: int | None, *, markdown: bool
) -> Iterator[dict[str, Any]]:
    if size is None:
        if body.strip():
            yield {**fields, "content": body.rstrip().lstrip("\n")}
        return
    for number, part in enumerate(split(body, size, markdown=markdown), 1):
        section = [f"section:{part.section}"] if part.section else []
        yield {
            **fields,
            "id": f"{fields['id']}#{number}",
            "thread": fields.get("thread") or fields["id"],
            "properties": [*fields["properties"], *section],
            "content": part.text,
        }


def drop_stale_parts(memory: Memory, document: Document) -> int:
    """Delete what an earlier import made of the document and this one did not. Says how many."""
    prefix = f"{document.id}#"
    stale = [] if document.whole or not _exists(memory, document.id) else [document.id]
    number = document.parts + 1
    while _exists(memory, f"{prefix}{number}"):
        stale.append(f"{prefix}{number}")
        number += 1
    # A part that was deleted by hand leaves a gap; the thread shows those beyond it.
    for entry in memory.timeline(thread=document.id, limit=1 << 40):
        suffix = entry.record.id.removeprefix(prefix)
        if entry.record.id.startswith(prefix) and suffix.isdecimal() and int(suffix) > number:
            stale.append(entry.record.id)
    deleted = 0
    # Last first, so that an interrupted import leaves no gap either.
    for record_id in reversed(stale):
        with suppress(NotFoundError):
            deleted += memory.delete(record_id)
    return deleted


def _exists(memory: Memory, record_id: str) -> bool:
    try:
        return bool(memory.get(record_id))
    except (NotFoundError, InputError):
        return False
