"""What uvicorn leaves undone for a connection: time limits, and spreading them over workers."""

import asyncio
import random

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tagwell_server.http import limits

# Each request under way past this many adds to the chance that a reply ends its connection.
BUSY_REQUESTS = 8
CHANCE_PER_REQUEST = 0.004
LARGEST_CHANCE = 0.25


class Connection(HttpToolsProtocol):
    """It is closed if a request's headers, or the rest of a refused body, take too long."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_after(limits.BODY_SECONDS)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is None or self.cycle.response_complete:
            self._close_after(limits.BODY_SECONDS)

    def on_headers_complete(self) -> None:
        self._keep_open()
        super().on_headers_complete()
        if self.config.workers > 1 and self.cycle and self._should_move():
            self.cycle.keep_alive = False

    def connection_lost(self, exc: Exception | None) -> None:
        self._keep_open()
        super().connection_lost(exc)

    def _should_move(self) -> bool:
        """One worker may accept all of a client's connections, and keep them while others idle.

        The busier it is, the more of them it ends, and the client's next goes to any worker.
        """
        waiting = len(self.tasks) - BUSY_REQUESTS
        return random.random() < min(waiting * CHANCE_PER_REQUEST, LARGEST_CHANCE)

    def _close_after(self, seconds: float) -> None:
        self._deadline = self._deadline or self.loop.call_later(seconds, self.transport.close)

    def _keep_open(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
