"""The search page: hits and why they ranked, or the context that an agent would be given."""

import json
from collections import defaultdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

import tagwell
from tagwell_server.explorer.pages import CurrentView

PAGE_SIZE = 15
# Counting reads each record's properties, so a page counts this many unless asked for all.
RECORDS_COUNTED = 2000
PROPERTIES_COUNTED = 200
FACET_LABELS, FACET_VALUES = 5, 6

router = APIRouter()


class FilterForm(BaseModel):
    """A query and its filters, as a form sends them: a field that is not used is empty."""

    q: str = ""
    where: list[str] = []
    filter: str = ""
    about: str = ""
    written: str = ""
    thread: str = ""
    without: str = ""
    include_past: bool = False
    cursor: str | None = None

    @property
    def query(self) -> str | None:
        return self.q.strip() or None

    def filters(self) -> tagwell.Filters:
        return tagwell.Filters(
            where=self.where,
            filter=read_json(self.filter, "the filter"),
            about=self.about.strip() or None,
            written=self.written.strip() or None,
            thread=self.thread or None,
            without=self.without.replace(",", " ").split(),
            include_past=self.include_past,
        )


class SearchForm(FilterForm):
    show: Literal["hits", "context"] = "hits"
    max_tokens: int = Field(2000, ge=1, le=100_000)
    count_all: bool = False


@router.get("/")
def search(view: CurrentView, form: Annotated[SearchForm, Query()]) -> Response:
    found: dict[str, Any] = {}
    with view.showing_problems():
        found = _find(view.memory, form)
    if not (found.get("hits") or found.get("latest")) and view.is_empty():
        return view.render("welcome.html")
    return view.render("search.html", form=form, **found)


def read_json(text: str, what: str) -> Any:
    """The value of a form's JSON field, or None if it is blank."""
    try:
        return json.loads(text) if text.strip() else None
    except (ValueError, RecursionError) as error:
        raise tagwell.InputError(f"{what} is not JSON: {error}") from None


def _find(memory: tagwell.Memory, form: SearchForm) -> dict[str, Any]:
    filters, query = form.filters(), form.query
    count_all = form.count_all or memory.status().records <= RECORDS_COUNTED
    latest = None if count_all else RECORDS_COUNTED
    counts = memory.counts(query, limit=PROPERTIES_COUNTED, latest=latest, **filters)
    found: dict[str, Any] = {"facets": _by_label(counts), "records_counted": latest}
    if query is None:
        found["latest"] = memory.timeline(
            by="written", reverse=True, limit=PAGE_SIZE, cursor=form.cursor, **filters
        )
    elif form.show == "context":
        found["context"] = memory.context(query, max_tokens=form.max_tokens, **filters)
    else:
        found["hits"] = memory.search(
            query, explain=True, limit=PAGE_SIZE, cursor=form.cursor, **filters
        )
    return found


def _by_label(counts: list[tagwell.PropertyCount]) -> dict[str, list[tagwell.PropertyCount]]:
    labels = defaultdict(list)
    for count in counts:
        labels[count.property.partition(":")[0]].append(count)
    return {label: labels[label][:FACET_VALUES] for label in list(labels)[:FACET_LABELS]}
