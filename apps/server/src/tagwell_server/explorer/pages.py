"""What every page shares: its namespace, its links and its templates."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import Depends, Request
from starlette.responses import HTMLResponse, RedirectResponse, StreamingResponse

import tagwell
from tagwell_server.explorer.formatting import FILTERS
from tagwell_server.http.access import authorize, store_of
from tagwell_server.http.errors import Refusal

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(FILTERS)


class View:
    """One request for a page. Any method but GET needs a token that may write."""

    def __init__(self, request: Request, namespace: str = "") -> None:
        self.request = request
        self.namespace = namespace or request.state.token.default_namespace
        self.token = authorize(request, self.namespace, write=request.method != "GET")
        self.memory = store_of(request).sync_store.namespace(self.namespace)
        self.problem: str | None = None

    def url(self, path: str, /, **parameters: Any) -> str:
        """A link that stays in this namespace. Empty parameters are left out."""
        if self.namespace != self.token.default_namespace:
            parameters = {"namespace": self.namespace, **parameters}
        query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
        return f"{path}?{query}" if query else path

    def changed(self, **changes: Any) -> str:
        """A link to this page with some parameters changed, back at its first results."""
        given = self.request.query_params
        kept = {name: [value for value in given.getlist(name) if value] for name in given}
        return self.url(self.request.scope["path"], **kept | {"cursor": None} | changes)

    def is_empty(self) -> bool:
        return not self.memory.timeline(limit=1, include_past=True)

    @contextmanager
    def showing_problems(self) -> Iterator[None]:
        """A refused input is shown on the page, beside what was typed, and ends the block."""
        try:
            yield
        except tagwell.InputError as error:
            self.problem = str(error)

    def render(self, template: str, **values: Any) -> HTMLResponse:
        page = templates.get_template(template).render(view=self, **values)
        return HTMLResponse(page, 422 if self.problem else 200)

    def stream(self, template: str, **values: Any) -> StreamingResponse:
        """A page that is sent while its values, which may be generators, are still being made."""
        parts = templates.get_template(template).generate(view=self, **values)
        return StreamingResponse(parts, media_type="text/html", headers={"X-Accel-Buffering": "no"})

    def redirect(self, path: str, /, **parameters: Any) -> RedirectResponse:
        return RedirectResponse(self.url(path, **parameters), 303)


CurrentView = Annotated[View, Depends()]


def refusal_page(request: Request, refusal: Refusal) -> HTMLResponse:
    if refusal.status == 401:
        wanted = f"{request.scope['path']}?{request.url.query}" if request.method == "GET" else "/"
        return sign_in_page(wanted.removesuffix("?"))
    page = templates.get_template("refusal.html").render(refusal=refusal)
    return HTMLResponse(page, refusal.status, refusal.headers)


def sign_in_page(destination: str, problem: str | None = None) -> HTMLResponse:
    page = templates.get_template("sign_in.html").render(destination=destination, problem=problem)
    return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})
