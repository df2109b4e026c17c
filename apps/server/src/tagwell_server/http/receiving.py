"""Reading a request's body within limits on its size, its time, and its token's other bodies."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message, Receive

from tagwell_server.http import limits


class Bodies:
    """Each counter is by token name. Clients that have shown no token share the name ""."""

    def __init__(self) -> None:
        self._awaited: Counter[str] = Counter()
        self._bytes_held: Counter[str] = Counter()

    @contextmanager
    def reading(
        self, request: Request, name: str, most_bytes: int, *, in_memory: bool
    ) -> Iterator[Receive]:
        """The request's `receive`, within the limits, for as long as the request lasts."""
        request.state.body_bytes = held = 0
        seconds_left = float(limits.BODY_SECONDS)
        is_whole = False

        async def receive() -> Message:
            nonlocal held, seconds_left, is_whole
            if is_whole:  # The caller is only listening for a disconnection.
                return await request.receive()
            start = time.monotonic()
            message = await self._next_part(request, name, seconds_left)
            size, is_whole = len(message.get("body", b"")), not message.get("more_body")
            earned = size / limits.SLOWEST_BYTES_A_SECOND - (time.monotonic() - start)
            seconds_left = min(seconds_left + earned, limits.BODY_SECONDS)
            request.state.body_bytes += size
            _check_size(request.state.body_bytes, most_bytes)
            if in_memory:
                held += size
                self._bytes_held[name] += size
                if self._bytes_held[name] > limits.HELD_BYTES:
                    raise _too_many("this token's requests under way are too large in all")
            return message

        _check_size(int(request.headers.get("content-length", 0)), most_bytes)
        try:
            yield receive
        finally:
            _subtract(self._bytes_held, name, held)

    async def _next_part(self, request: Request, name: str, seconds: float) -> Message:
        if self._awaited[name] >= limits.UNFINISHED_BODIES:
            raise _too_many("too many of this token's bodies are still arriving")
        self._awaited[name] += 1
        try:
            async with asyncio.timeout(seconds):
                return await request.receive()
        except TimeoutError:
            raise _closing(408, "the body stalled, or came too slowly") from None
        finally:
            _subtract(self._awaited, name, 1)


def _subtract(counter: Counter[str], name: str, amount: int) -> None:
    counter[name] -= amount
    if not counter[name]:
        del counter[name]


# FastAPI reports any exception but an HTTPException as a body that it could not parse.
def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise HTTPException(413, f"the body is larger than the limit of {most_bytes:,} bytes")


def _too_many(cause: str) -> HTTPException:
    return _closing(429, cause, {"Retry-After": "1"})


def _closing(status: int, cause: str, headers: dict[str, str] | None = None) -> HTTPException:
    """The rest of the body may never come, so the connection is not kept for another request."""
    return HTTPException(status, cause, {"Connection": "close", **(headers or {})})
