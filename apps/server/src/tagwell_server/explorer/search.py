"""The search page: hits and why they ranked, or the context that an agent would be given."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from tagwell_server.explorer.facets import Facets
from tagwell_server.explorer.filters import CurrentFilters, FilterForm
from tagwell_server.explorer.pages import CurrentView, View

PAGE_SIZE = 15
MOST_TOKENS = 100_000
# Counting reads each record's properties, so a page counts this many unless asked for all.
RECORDS_COUNTED = 2000

router = APIRouter()


class Options(BaseModel):
    show: Literal["hits", "context"] = "hits"
    exact: bool = False
    max_tokens: int = Field(2000, ge=1, le=MOST_TOKENS)
    count_all: bool = False
    all: str = ""


@router.get("/")
def search(
    view: CurrentView, form: CurrentFilters, options: Annotated[Options, Query()]
) -> Response:
    found: dict[str, Any] = {}
    with view.showing_problems():
        found = _results(view, form, options) | _facets(view, form, options)
        found["times"] = form.readings()
    if not (found.get("hits") or found.get("latest")) and view.is_empty():
        return view.render("welcome.html")
    return view.render("search.html", form=form, options=options, **found)


def _results(view: View, form: FilterForm, options: Options) -> dict[str, Any]:
    memory, filters, query = view.memory, form.filters(), form.query
    page: dict[str, Any] = {"limit": PAGE_SIZE, "cursor": form.cursor}
    if query is None:
        return {"latest": memory.timeline(by="written", reverse=True, **page, **filters)}
    if options.show == "context":
        return {"context": memory.context(query, max_tokens=options.max_tokens, **filters)}
    hits = memory.search(query, explain=True, exact=options.exact, **page, **filters)
    # The total counts only records that match by themselves, and related ones may be on any page.
    is_whole = not (form.cursor or hits.next_cursor)
    has_related = len(hits) > (hits.total or 0) if is_whole else not options.exact
    return {"hits": hits, "has_related": has_related}


def _facets(view: View, form: FilterForm, options: Options) -> dict[str, Any]:
    count_all = options.count_all or view.memory.status().records <= RECORDS_COUNTED
    latest = None if count_all else RECORDS_COUNTED
    facets = Facets(view, form, latest, options.all)
    return {
        "properties": facets.of_properties(),
        "fields": facets.of_fields(),
        "records_counted": latest,
    }
