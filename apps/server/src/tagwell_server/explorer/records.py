"""A record's page, and the forms that add, edit, supersede, delete and restore one."""

from contextlib import suppress
from typing import Annotated, Any, NamedTuple, Self

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, field_validator

import tagwell
from tagwell_server.explorer import differences
from tagwell_server.explorer.formatting import iso, pretty_json
from tagwell_server.explorer.pages import CurrentView, View
from tagwell_server.explorer.search import read_json

NEIGHBOURS = 3
VERSIONS_SHOWN = 10
SUPERSEDED_SHOWN = 20

router = APIRouter()


class Change(NamedTuple):
    """A version, its position in the history, and how it differs from the one before."""

    position: int
    version: tagwell.Version
    content: list[differences.Piece]
    fields: list[differences.Piece]


class RecordForm(BaseModel):
    """A record's fields as text. Lists have one item a line."""

    content: str = ""
    properties: str = ""
    thread: str = ""
    written_at: str = ""
    expires_at: str = ""
    supersedes: str = ""
    data: str = ""
    version: int = 0

    @field_validator("content", "properties", "supersedes", "data")
    @classmethod
    def _with_line_feeds(cls, text: str) -> str:
        """A browser sends every line break as CR LF."""
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @classmethod
    def of(cls, record: tagwell.Record) -> Self:
        return cls(
            content=record.content,
            properties="\n".join(record.properties),
            thread=record.thread or "",
            written_at=iso(record.written_at),
            expires_at=iso(record.expires_at) if record.expires_at else "",
            supersedes="\n".join(record.supersedes),
            data="" if record.data is None else pretty_json(record.data),
            version=record.version,
        )

    def arguments(self) -> dict[str, Any]:
        """For `Memory.add`."""
        return {
            "content": self.content,
            "properties": [line for line in self.properties.split("\n") if line.strip()],
            "thread": self.thread.strip() or None,
            "written_at": self.written_at.strip() or None,
            "expires_at": self.expires_at.strip() or None,
            "supersedes": [line.strip() for line in self.supersedes.split("\n") if line.strip()],
            "data": read_json(self.data, "data"),
        }


@router.get("/record")
def record_page(view: CurrentView, id: str, skip: Annotated[int, Query(ge=0)] = 0) -> Response:
    memory = view.memory
    history = memory.history(id)
    newest = range(len(history) - 1 - skip, -1, -1)
    shown: dict[str, Any] = {
        "id": id,
        "changes": [_change(history, index) for index in newest[:VERSIONS_SHOWN]],
        "versions": len(history),
        "older": skip + VERSIONS_SHOWN if len(newest) > VERSIONS_SHOWN else None,
    }
    if history[-1].deleted:
        return view.render("record.html", **shown)
    record = memory.get(id)
    before, after = memory.around(id, NEIGHBOURS)
    return view.render(
        "record.html",
        record=record,
        before=before,
        after=after,
        tags=memory.tags(id),
        superseded=_those_found(memory, record.supersedes[:SUPERSEDED_SHOWN]),
        successors=_those_found(memory, [record.superseded_by] if record.superseded_by else []),
        **shown,
    )


@router.get("/record/new")
def new_form(view: CurrentView, supersedes: str = "") -> Response:
    form = RecordForm()
    if supersedes:
        old = RecordForm.of(view.memory.get(supersedes))
        form = RecordForm(
            content=old.content, properties=old.properties, thread=old.thread, supersedes=supersedes
        )
    return view.render("edit.html", form=form)


@router.post("/record/new")
def add(view: CurrentView, form: Annotated[RecordForm, Form()]) -> Response:
    with view.showing_problems():
        return view.redirect("/record", id=view.memory.add(**form.arguments()).id)
    return view.render("edit.html", form=form)


@router.get("/record/edit")
def edit_form(view: CurrentView, id: str) -> Response:
    return view.render("edit.html", id=id, form=RecordForm.of(view.memory.get(id)))


@router.post("/record/edit")
def edit(view: CurrentView, id: str, form: Annotated[RecordForm, Form()]) -> Response:
    record = view.memory.get(id)
    with view.showing_problems():
        if form.version != record.version:
            form.version = record.version
            raise tagwell.InputError(
                "the record was changed while you were editing it; save again to overwrite that"
            )
        # A field that was not touched keeps its stored value, which its text may not spell exactly.
        shown = RecordForm.of(record)
        edited = {
            name: getattr(record, name) if getattr(form, name) == getattr(shown, name) else value
            for name, value in form.arguments().items()
        }
        return _saved(view, id, edited)
    return view.render("edit.html", id=id, form=form)


@router.post("/record/restore")
def restore(view: CurrentView, id: str, index: Annotated[int, Form(ge=0)]) -> Response:
    for version in view.memory.history(id)[index : index + 1]:
        fields = RecordForm.model_fields.keys() - {"version"}
        return _saved(view, id, {name: getattr(version, name) for name in fields})
    raise tagwell.NotFoundError("the record has no such version")


@router.post("/record/delete")
def delete(view: CurrentView, id: str, purge: Annotated[bool, Form()] = False) -> Response:
    view.memory.delete(id, purge=purge)
    return view.redirect("/") if purge else view.redirect("/record", id=id)


def _saved(view: View, id: str, fields: dict[str, Any]) -> Response:
    view.memory.add(id=id, **fields)
    return view.redirect("/record", id=id)


def _change(history: list[tagwell.Version], index: int) -> Change:
    version = history[index]
    if version.deleted:
        return Change(index, version, [], [])
    previous = next((each for each in reversed(history[:index]) if not each.deleted), version)
    content = differences.in_content(previous.content, version.content)
    return Change(index, version, content, differences.in_fields(previous, version))


def _those_found(memory: tagwell.Memory, ids: list[str]) -> list[tagwell.Record]:
    records = []
    for each in ids:
        with suppress(tagwell.NotFoundError):
            records.append(memory.get(each))
    return records
