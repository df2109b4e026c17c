"""The status page, and the page that switches between namespaces."""

from fastapi import APIRouter, Response

from tagwell_server.explorer.pages import CurrentView
from tagwell_server.http.access import visible_namespaces

NAMESPACES_SHOWN = 100

router = APIRouter()


@router.get("/status")
def status(view: CurrentView) -> Response:
    return view.render("status.html", status=view.memory.status())


@router.get("/namespaces")
def namespaces(view: CurrentView, q: str = "") -> Response:
    q = q.strip()
    sizes = visible_namespaces(view.request)
    found = [(name, size) for name, size in sizes.items() if q.casefold() in name.casefold()]
    found.sort(key=lambda each: -each[1])
    return view.render(
        "namespaces.html",
        q=q,
        found=found[:NAMESPACES_SHOWN],
        total=len(found),
        is_new=q not in sizes,
    )
