"""Signing in, with the one-time link or a token, and signing out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from starlette.responses import RedirectResponse

from tagwell_server.explorer.pages import sign_in_page
from tagwell_server.http.gate import cookie_name
from tagwell_server.sessions import SESSION_LIFETIME

# One of this server's pages. Browsers take `//host` and `/\host` for another site.
OWN_PAGE = re.compile(r"/([a-z][a-z/-]*)?(\?.*)?")

router = APIRouter()


@router.get("/sign-in")
def follow_link(request: Request, code: str = "") -> Response:
    if not code:
        return sign_in_page("/")
    if session := request.state.sessions.redeem(code):
        return _signed_in(request, session, "/")
    return sign_in_page("/", "That link has been used, or has expired.")


@router.post("/sign-in")
def sign_in(
    request: Request, token: Annotated[str, Form()] = "", destination: Annotated[str, Form()] = "/"
) -> Response:
    if session := request.state.sessions.open(token.strip()):
        return _signed_in(request, session, destination if OWN_PAGE.fullmatch(destination) else "/")
    return sign_in_page(destination, "That token is unknown, or has been revoked.")


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.state.sessions.close(request.cookies.get(cookie_name(request), ""))
    response = RedirectResponse("/", 303)
    response.delete_cookie(cookie_name(request))
    return response


def _signed_in(request: Request, session: str, destination: str) -> Response:
    response = RedirectResponse(destination, 303)
    response.set_cookie(
        cookie_name(request),
        session,
        max_age=int(SESSION_LIFETIME.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response
