"""What every page shares: its namespace, its links and its templates."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import unquote, urlencode
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import jinja2
from fastapi import Depends, Request
from starlette.responses import HTMLResponse, RedirectResponse

import tagwell
from tagwell_server.explorer.formatting import FILTERS, in_zone
from tagwell_server.http.access import memory_for
from tagwell_server.http.errors import Refusal
from tagwell_server.http.limits import UPLOAD_BYTES
from tagwell_server.tokens import Token

# The script sets it to the name of the browser's time zone.
ZONE_COOKIE = "tagwell-zone"

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(FILTERS)
templates.globals["UPLOAD_BYTES"] = UPLOAD_BYTES


class View:
    """One request for a page. Any method but GET needs a token that may write."""

    def __init__(self, request: Request, namespace: str = "") -> None:
        self.request = request
        self.namespace = namespace or request.state.token.default_namespace
        self.memory = memory_for(request, self.namespace, write=request.method != "GET")
        self.token: Token = request.state.token
        self.may_write = self.token.may_write(self.namespace)
        self.zone = _zone_named(unquote(request.cookies.get(ZONE_COOKIE, "")))
        self.problem: str | None = None

    def url(self, path: str, /, **parameters: Any) -> str:
        """A link that names this namespace, so that it means the same under any token."""
        parameters = {"namespace": self.namespace, **parameters}
        query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
        return f"{path}?{query}"

    def changed(self, **changes: Any) -> str:
        """A link to this page with some parameters changed, back at its first results."""
        given = self.request.query_params
        kept = {name: [value for value in given.getlist(name) if value] for name in given}
        return self.url(self.request.scope["path"], **kept | {"cursor": None} | changes)

    def local(self, time: datetime) -> datetime:
        return in_zone(time, self.zone)

    def when(self, text: str) -> tagwell.Interval:
        """A time that the viewer typed, read in their zone."""
        return self.memory.when(text, timezone=self.zone.key)

    def is_empty(self) -> bool:
        return not self.memory.timeline(limit=1, include_past=True)

    @contextmanager
    def showing_problems(self) -> Iterator[None]:
        """A refused input is shown on the page, beside what was typed, and ends the block."""
        try:
            yield
        except (tagwell.InputError, tagwell.NotFoundError) as error:
            self.problem = str(error)

    def render(self, template: str, **values: Any) -> HTMLResponse:
        page = templates.get_template(template).render(view=self, **values)
        return HTMLResponse(page, 422 if self.problem else 200)

    def redirect(self, path: str, /, **parameters: Any) -> RedirectResponse:
        return RedirectResponse(self.url(path, **parameters), 303)


CurrentView = Annotated[View, Depends()]


def refusal_page(request: Request, refusal: Refusal) -> HTMLResponse:
    if refusal.status == 401:
        wanted = f"{request.scope['path']}?{request.url.query}" if request.method == "GET" else "/"
        return sign_in_page(wanted.removesuffix("?"))
    # The way out stays in the namespace, unless that may be what was refused.
    namespace = request.query_params.get("namespace") if refusal.status == 404 else None
    page = templates.get_template("refusal.html").render(refusal=refusal, namespace=namespace)
    return HTMLResponse(page, refusal.status, refusal.headers)


def sign_in_page(destination: str, problem: str | None = None) -> HTMLResponse:
    page = templates.get_template("sign_in.html").render(destination=destination, problem=problem)
    return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})


def _zone_named(name: str) -> ZoneInfo:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return ZoneInfo("UTC")
