"""Reading a record: its page, one version of it in full, and the list of deleted records."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from tagwell_server.explorer.differences import as_texts
from tagwell_server.explorer.history import History
from tagwell_server.explorer.pages import CurrentView

NEIGHBOURS = 3
VERSIONS_SHOWN = 10
SUPERSEDED_SHOWN = 20
DELETED_SHOWN = 30

router = APIRouter()


@router.get("/record")
def record_page(
    view: CurrentView, id: str, skip: Annotated[int, Query(ge=0, lt=1 << 31)] = 0
) -> Response:
    memory = view.memory
    newest = memory.history(id, limit=1, reverse=True)
    shown: dict[str, Any] = {
        "id": id,
        "latest": newest[0],
        "changes": History(memory, id).changes(skip, VERSIONS_SHOWN),
        "versions": newest.total,
        "older": skip + VERSIONS_SHOWN,
    }
    if newest[0].deleted:
        return view.render("record.html", **shown)
    record = memory.get(id)
    before, after = memory.around(id, NEIGHBOURS)
    return view.render(
        "record.html",
        record=record,
        before=before,
        after=after,
        tags=memory.tags(id),
        superseded=memory.get_many(record.supersedes[:SUPERSEDED_SHOWN]).values(),
        successors=memory.get_many(filter(None, [record.superseded_by])).values(),
        **shown,
    )


@router.get("/record/version")
def version_page(view: CurrentView, id: str, at: str, changes: bool = False) -> Response:
    history = History(view.memory, id)
    change = history.change_at(at)
    return view.render(
        "version.html",
        id=id,
        version=change.version,
        latest=history.latest(),
        is_first=change.previous is None,
        texts=as_texts(change.version, view.zone),
        differences=change.differences(view.zone) if changes else None,
    )


@router.get("/deleted")
def deleted_page(view: CurrentView, cursor: str | None = None) -> Response:
    deleted = view.memory.deleted(limit=DELETED_SHOWN, cursor=cursor)
    return view.render("deleted.html", deleted=deleted)
