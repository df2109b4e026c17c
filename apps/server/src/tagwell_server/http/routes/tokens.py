"""Making, listing and revoking tokens, all of which need an admin token."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import BaseModel, Field

import tagwell
from tagwell_server.http import limits, schemas
from tagwell_server.http.access import PercentEncoded, require_admin
from tagwell_server.http.bodies import body_of
from tagwell_server.http.calls import Limit, Offset, answer, only_parameters, page_of
from tagwell_server.http.scheduling import Lane
from tagwell_server.signatures import keywords
from tagwell_server.tokens import DEFAULT_NAMESPACE, Token, Tokens

if TYPE_CHECKING:
    Rights = BaseModel
else:
    Rights = body_of("Rights", Tokens.create, "namespace")


class TokenRequest(Rights):
    """A token to make. A namespace that is left out never stands for all of them."""

    namespace: str | None = Field(
        None,
        description=f"The namespace that it reads and writes; by default, {DEFAULT_NAMESPACE}.",
    )
    all_namespaces: bool | None = Field(None, description="Let it use every namespace.")


TokenName = Annotated[PercentEncoded, Path(description="The token's name, percent-encoded.")]

router = APIRouter(prefix="/v1/tokens", tags=["tokens"], dependencies=[Depends(require_admin)])


@router.post("", status_code=201, response_model=schemas.NewToken, dependencies=[only_parameters()])
async def create_token(request: Request, body: TokenRequest) -> Response:
    """Make a token. Its secret is in the reply's `token`, and cannot be had again."""

    def create(all_namespaces: bool = False, **rights: Any) -> dict[str, Any]:
        if all_namespaces and "namespace" in rights:
            raise tagwell.InputError("all_namespaces cannot be given with a namespace")
        is_for_all = all_namespaces or rights.get("admin")
        rights.setdefault("namespace", None if is_for_all else DEFAULT_NAMESPACE)
        token, secret = request.state.tokens.create(**rights)
        return {**token.to_json(), "token": secret}

    return await answer(request, None, create, keywords(body), Lane.WRITE, 201)


@router.get(
    "", response_model=schemas.page_of(Token), dependencies=[only_parameters("limit", "cursor")]
)
async def list_tokens(
    request: Request, limit: Limit = limits.PAGE_RESULTS, cursor: Offset = None
) -> Response:
    """The tokens that have not expired, oldest first, without their secrets."""
    tokens: Tokens = request.state.tokens
    return await answer(request, None, lambda: page_of(tokens.all(), limit, cursor), {})


@router.delete("/{name}", response_model=schemas.Revoked, dependencies=[only_parameters()])
async def revoke_token(request: Request, name: TokenName) -> Response:
    """Revoke a token. Every worker refuses it from the next request on."""

    def revoke() -> schemas.Revoked:
        request.state.tokens.revoke(name)
        return {"revoked": name}

    return await answer(request, None, revoke, {}, Lane.WRITE)
