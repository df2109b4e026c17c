"""Calling the store for a request: on a thread, in its turn, and with its token's rights."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request, Response

import tagwell
from tagwell_server.http import limits
from tagwell_server.http.access import authorize_also_read
from tagwell_server.http.bodies import reply
from tagwell_server.http.errors import Refusal, naming_the_field
from tagwell_server.http.gate import current_token
from tagwell_server.http.scheduling import Lane, Scheduler

Result = TypeVar("Result")

Limit = Annotated[limits.PageSize, Query(description="The most results on this page.")]
Offset = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,9}$", description="The last page's `next_cursor`.")
]


def only_parameters(*known: str) -> Any:
    """A dependency that refuses any others. FastAPI would ignore `?dry_run=true`, and delete."""

    async def check(request: Request) -> None:
        for name in request.query_params:
            if name not in known:
                reason = "there is no such parameter; /openapi.json lists them"
                raise Refusal(422, f"{name}: {reason}", name)

    return Depends(check)


async def run(
    request: Request, namespace: str | None, lane: Lane, call: Callable[[], Result]
) -> Result:
    scheduler: Scheduler = request.state.scheduler
    if lane is Lane.READ:
        return await scheduler.run(namespace, lane, call)

    def call_if_still_allowed() -> Result:
        # The token may have been revoked while the body came or the call waited.
        current_token(request)
        return call()

    is_large = request.state.body_bytes > limits.BULK_BODY_BYTES
    return await scheduler.run(namespace, Lane.BULK if is_large else lane, call_if_still_allowed)


async def answer(
    request: Request,
    namespace: str | None,
    method: Callable[..., Any],
    arguments: dict[str, Any],
    lane: Lane = Lane.READ,
    status: int = 200,
) -> Response:
    """The reply is made on the thread too: a hit's snippet is worked out when it is read."""
    authorize_also_read(request, arguments.get("also_read", ()))
    with naming_the_field(arguments):
        return await run(request, namespace, lane, lambda: reply(method(**arguments), status))


def page_of(items: Sequence[Any], limit: int, cursor: str | None) -> tagwell.Page[Any]:
    """One page of a list that the store gives whole. The cursor is an offset."""
    start = int(cursor or 0)
    end = start + limit
    next_cursor = str(end) if end < len(items) else None
    return tagwell.Page(items[start:end], total=len(items), next_cursor=next_cursor)
