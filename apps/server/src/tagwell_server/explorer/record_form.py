"""A record's fields as the text of a form, and back, without changing what was not touched."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, field_validator

import tagwell
from tagwell_server.explorer.controls import read_json
from tagwell_server.explorer.formatting import has_expired, pretty_json
from tagwell_server.explorer.pages import View

LINE_BREAK = re.compile(r"\r\n|\r|\n")
FIELDS = ("content", "properties", "thread", "written_at", "expires_at", "supersedes", "data")
LISTS = ("properties", "supersedes")


class RecordForm(BaseModel):
    """Lists have one item a line."""

    content: str = ""
    properties: str = ""
    thread: str = ""
    written_at: str = ""
    expires_at: str = ""
    supersedes: str = ""
    data: str = ""
    seen: str = ""
    """The stamp of the record that is edited or superseded, as it was when the form was drawn."""
    nonce: str = ""
    """Tells a new record's form that is sent twice from two forms with the same text."""

    @field_validator(*FIELDS)
    @classmethod
    def _with_line_feeds(cls, text: str) -> str:
        """A browser sends every line break as CR LF, whatever it was given."""
        return LINE_BREAK.sub("\n", text)

    @classmethod
    def of(cls, record: tagwell.Record, view: View) -> Self:
        def time(moment: datetime | None) -> str:
            return view.local(moment).isoformat(" ", "seconds") if moment else ""

        return cls(
            content=record.content,
            properties=_as_lines(record.properties),
            thread=LINE_BREAK.sub("", record.thread or ""),
            written_at=time(record.written_at),
            expires_at=time(record.expires_at),
            supersedes=_as_lines(record.supersedes),
            data="" if record.data is None else pretty_json(record.data),
        )

    @classmethod
    def successor_of(cls, old: tagwell.Record, view: View) -> Self:
        """A copy to be written now. An expiry that has passed would hide it from the start."""
        form = cls.of(old, view)
        form.written_at, form.supersedes = "", _as_lines([old.id])
        if has_expired(old):
            form.expires_at = ""
        return form

    def stop_superseding(self, id: str) -> None:
        self.supersedes = _as_lines(each for each in _from_lines(self.supersedes) if each != id)

    def changed_from(self, other: Self) -> list[str]:
        return [name for name in FIELDS if getattr(self, name) != getattr(other, name)]

    def arguments(self, view: View, original: tagwell.Record | None) -> dict[str, Any]:
        """For `Memory.add`. A field that reads as the original's does keeps its exact value."""

        def moment(text: str) -> datetime | None:
            return view.local(view.when(text).start) if text.strip() else None

        readers: dict[str, Callable[[str], Any]] = {
            "content": lambda text: _with_line_breaks(text, original.content if original else ""),
            "properties": _from_lines,
            "thread": lambda text: text.strip() or None,
            "written_at": moment,
            "expires_at": moment,
            "supersedes": _from_lines,
            "data": lambda text: read_json(text, "data"),
        }
        typed = self.changed_from(self.of(original, view)) if original else FIELDS
        return {
            name: readers[name](getattr(self, name)) if name in typed else getattr(original, name)
            for name in FIELDS
        }

    def rebased(self, base: Self, latest: Self) -> Self:
        """`latest`, with the changes that this form makes to `base`. Lists merge by the line."""
        mine = {name: getattr(self, name) for name in self.changed_from(base)}
        for name in mine.keys() & LISTS:
            old, own, theirs = (getattr(each, name).split("\n") for each in (base, self, latest))
            kept = [line for line in theirs if line in own or line not in old]
            added = [line for line in own if line not in old and line not in kept]
            mine[name] = "\n".join(filter(None, kept + added))
        return latest.model_copy(update=mine | {"nonce": self.nonce})


def _as_lines(items: Iterable[str]) -> str:
    """An item that a plain line would not give back is written as a JSON string."""
    return "\n".join(
        item if _from_lines(LINE_BREAK.sub("\n", item)) == [item] else pretty_json(item)
        for item in items
    )


def _from_lines(text: str) -> list[str]:
    return [_unquoted(line.strip()) for line in text.split("\n") if line.strip()]


def _unquoted(line: str) -> str:
    if line.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(line))
    return line


def _with_line_breaks(typed: str, original: str) -> str:
    """Each line ends as it did in the original, and a new line as most of those do."""
    breaks = LINE_BREAK.findall(original)
    usual = Counter(breaks).most_common(1)[0][0] if breaks else "\n"
    endings = dict(zip(LINE_BREAK.split(original), breaks, strict=False))
    *lines, last = typed.split("\n")
    return "".join(line + endings.get(line, usual) for line in lines) + last
