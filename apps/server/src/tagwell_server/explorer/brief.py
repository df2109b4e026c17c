"""The brief: what an agent is told before any question, with a switch for each line."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from starlette.responses import RedirectResponse

import tagwell
from tagwell_server.explorer.filters import CurrentFilters
from tagwell_server.explorer.history import History
from tagwell_server.explorer.pages import CurrentView
from tagwell_server.explorer.search import MOST_TOKENS

OFF, ON = "standing:false", "standing:true"
SWITCHED_OFF_SHOWN = 30

router = APIRouter()


@router.get("/brief")
def brief(
    view: CurrentView,
    form: CurrentFilters,
    max_tokens: Annotated[int, Query(ge=1, le=MOST_TOKENS)] = 500,
) -> Response:
    if view.is_empty():
        return view.render("welcome.html")
    found: dict[str, Any] = {}
    with view.showing_problems():
        filters = form.filters()
        found["brief"] = given = view.memory.brief(max_tokens=max_tokens, **filters)
        found["records"] = view.memory.get_many(given.ids)
        filters["where"] = [*form.where, OFF]
        found["switched_off"] = view.memory.timeline(
            by="written", reverse=True, limit=SWITCHED_OFF_SHOWN, cursor=form.cursor, **filters
        )
    return view.render("brief.html", form=form, max_tokens=max_tokens, **found)


@router.post("/brief")
def switch(
    view: CurrentView,
    id: Annotated[str, Form()],
    seen: Annotated[int, Form()],
    on: Annotated[bool, Form()] = False,
) -> Response:
    with suppress(tagwell.ConflictError, tagwell.NotFoundError):
        if on and _was_there_by_itself(History(view.memory, id)):
            view.memory.update(id, unset=[OFF], if_version=seen)
        else:
            view.memory.update(id, properties=[ON if on else OFF], if_version=seen)
    # What counts is the outcome, which the first of two clicks may have brought about.
    record = view.memory.get_many([id]).get(id)
    if not record or on == (OFF in map(str.casefold, record.properties)):
        return view.redirect("/record", id=id, notice="unswitched")
    return RedirectResponse(view.changed(), 303)


def _was_there_by_itself(history: History) -> bool:
    """If so, `ON` would go too far: it would make the end of a thread a standing statement."""
    written = (version for version in history.newest_first() if not version.deleted)
    labels = ({each.casefold() for each in version.properties} for version in written)
    return next((ON not in each for each in labels if OFF not in each), False)
