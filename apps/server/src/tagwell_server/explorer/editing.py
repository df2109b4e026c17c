"""Changing a record. A form may be sent twice, or from a page that is out of date."""

import secrets
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from xxhash import xxh3_64_hexdigest

import tagwell
from tagwell_server.explorer import differences
from tagwell_server.explorer.formatting import has_expired, stamp
from tagwell_server.explorer.history import History
from tagwell_server.explorer.pages import CurrentView, View
from tagwell_server.explorer.record_form import FIELDS, LISTS, RecordForm
from tagwell_server.explorer.records import record_page

router = APIRouter()


@router.get("/record/new")
def new_form(view: CurrentView, supersedes: str = "") -> Response:
    if supersedes and not view.memory.existing([supersedes]):
        return view.redirect("/record", id=supersedes)
    # Read first, so that a write between the two reads counts as unseen.
    seen = _stamp_with_successor(view, supersedes) if supersedes else ""
    old = view.memory.get(supersedes) if supersedes else None
    form = RecordForm.successor_of(old, view) if old else RecordForm()
    form.seen, form.nonce = seen, secrets.token_hex(8)
    return view.render("edit.html", form=form, old_has_expired=old and has_expired(old))


@router.post("/record/new")
def add(view: CurrentView, form: Annotated[RecordForm, Form()], supersedes: str = "") -> Response:
    form.nonce = form.nonce or secrets.token_hex(8)
    # The same form gives the same id, so sending it twice stores one record.
    new_id = xxh3_64_hexdigest(form.model_dump_json().encode())
    is_stale = supersedes and form.seen != _stamp_with_successor(view, supersedes)
    if is_stale and not view.memory.existing([new_id]):
        return _overtaken(view, supersedes, form, is_successor=True)
    with view.showing_problems():
        old = History(view.memory, supersedes).last_written() if supersedes else None
        fields = form.arguments(view, old)
        fields["written_at"] = fields["written_at"] or datetime.now(view.zone)
        with suppress(tagwell.ConflictError):
            view.memory.add(id=new_id, if_version=0, **fields)
        return view.redirect("/record", id=new_id)
    return view.render("edit.html", form=form)


@router.get("/record/edit")
def edit_form(view: CurrentView, id: str) -> Response:
    latest = History(view.memory, id).latest()
    if not latest or latest.deleted:
        return view.redirect("/record", id=id)
    form = RecordForm.of(latest, view)
    form.seen = stamp(latest)
    return view.render("edit.html", id=id, form=form)


@router.post("/record/edit")
def edit(view: CurrentView, id: str, form: Annotated[RecordForm, Form()]) -> Response:
    history = History(view.memory, id)
    if form.seen == _stamp_of(latest := history.latest()):
        with view.showing_problems(), suppress(tagwell.ConflictError):
            fields = form.arguments(view, history.last_written())
            view.memory.add(id=id, if_version=latest.version if latest else 0, **fields)
            return view.redirect("/record", id=id)
    if view.problem:
        return view.render("edit.html", id=id, form=form)
    return _overtaken(view, id, form)


@router.post("/record/restore")
def restore(
    view: CurrentView, id: str, at: Annotated[str, Form()], seen: Annotated[str, Form()]
) -> Response:
    history = History(view.memory, id)
    with view.showing_problems():
        version = history.change_at(at).version
        fields = {name: getattr(version, name) for name in FIELDS}
        present = view.memory.existing(version.supersedes)
        fields["supersedes"] = [each for each in version.supersedes if each in present]
        if (latest := history.latest()) and seen == stamp(latest):
            with suppress(tagwell.ConflictError):
                view.memory.add(id=id, if_version=latest.version, **fields)
        # As with deleting, the first of two clicks may have done it.
        now = view.memory.get_many([id]).get(id)
        if not now or any(getattr(now, name) != fields[name] for name in FIELDS):
            return view.redirect("/record", id=id, notice="unrestored")
        is_whole = fields["supersedes"] == version.supersedes
        return view.redirect("/record", id=id, notice=None if is_whole else "unlinked")
    return record_page(view, id)


@router.post("/record/delete")
def delete(
    view: CurrentView,
    id: str,
    seen: Annotated[str, Form()],
    purge: Annotated[bool, Form()] = False,
) -> Response:
    history = History(view.memory, id)
    if (latest := history.latest()) and seen == stamp(latest):
        with suppress(tagwell.ConflictError, tagwell.NotFoundError):
            view.memory.delete(id, purge=purge, if_version=latest.version)
    # What counts is the outcome, which the first of two clicks may have brought about.
    if not (latest := history.latest()):
        return view.redirect("/deleted", notice="erased")
    is_done = latest.deleted and not purge
    return view.redirect("/record", id=id, notice=None if is_done else "changed")


def _overtaken(view: View, id: str, form: RecordForm, *, is_successor: bool = False) -> Response:
    """The form again, merged with what another writer has done since it was drawn."""
    history = History(view.memory, id)
    latest, written = history.latest(), history.last_written()
    happened = "erased" if not latest else "deleted" if latest.deleted else "changed"
    seen = form.seen.partition("/")[0]
    shown: dict[str, Any] = {}
    if written:
        base = history.last_written(seen)
        drawn = RecordForm.successor_of if is_successor else RecordForm.of
        theirs, original = drawn(written, view), drawn(base or written, view)
        form = form.rebased(original, theirs)
        if happened == "changed" and not is_successor and not form.changed_from(theirs):
            return view.redirect("/record", id=id)
        both = set(form.changed_from(theirs)) & set(theirs.changed_from(original))
        shown["differences"] = differences.between(base or written, written, view.zone)
        shown["overwrites"] = not base or bool(both - set(LISTS))
    if is_successor:
        form.seen = _stamp_with_successor(view, id)
        if happened != "changed":
            form.stop_superseding(id)
        elif successor := _successor_of(view, id):
            shown["successor"] = view.memory.get(successor)
            happened = "superseded" if seen == _stamp_of(latest) else happened
    else:
        form.seen, shown["id"] = _stamp_of(latest), id
    view.problem = f"the record was {happened} while you were editing it, so nothing is saved yet"
    return view.render("edit.html", form=form, happened=happened, **shown)


def _stamp_of(latest: tagwell.Version | None) -> str:
    return stamp(latest) if latest else "none"


def _stamp_with_successor(view: View, id: str) -> str:
    """Being superseded makes no version. The id is hashed, as a form would alter a line break."""
    successor = xxh3_64_hexdigest((_successor_of(view, id) or "").encode())
    return f"{_stamp_of(History(view.memory, id).latest())}/{successor}"


def _successor_of(view: View, id: str) -> str | None:
    record = view.memory.get_many([id]).get(id)
    return record.superseded_by if record else None
