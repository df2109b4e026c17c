"""The calls that are under way on a store.

Threads share one interpreter, so a busy one slows every statement of the others. Bulk writes and
background work therefore go in steps, and let short calls finish between them.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Literal

from tagwell_engine.store.databases.pool import after_fork
from tagwell_engine.store.databases.turns import LockTimeout, Turns

LULL_SECONDS = 0.005
# Long work waits no longer than this for a lull, or steady calls would starve it.
LONGEST_WAIT_SECONDS = 0.25
# For this long after another thread's short call, a bulk write expects more of them.
SHARED_SECONDS = 30.0
# A call that has lasted longer than this is held up by something else, so nobody waits for it.
QUICK_SECONDS = 2.0
TURN_SECONDS = 10.0

Kind = Literal["short", "bulk", "retag"]


@dataclass(eq=False)
class Call:
    kind: Kind
    thread: int = field(default_factory=threading.get_ident)
    began: float = field(default_factory=time.monotonic)
    takes_turns: bool = True


class Traffic:
    def __init__(self) -> None:
        self._turns = Turns()
        self._forget()
        after_fork(self._forget)

    def _forget(self) -> None:
        self._calls: list[Call] = []
        self._last_short: Call | None = None
        self._last_ended = 0.0

    @contextmanager
    def call(self, kind: Kind = "short") -> Iterator[None]:
        calls, call = self._calls, Call(kind)
        calls.append(call)
        try:
            yield
        finally:
            calls.remove(call)
            self._last_ended = time.monotonic()
            if call.kind == "short":
                self._last_short = call

    def is_shared(self) -> bool:
        """Whether other threads are making short calls."""
        last, me = self._last_short, threading.get_ident()
        recent = last and last.thread != me and time.monotonic() - last.began < SHARED_SECONDS
        return bool(recent or self._others_short())

    @contextmanager
    def batch(self, *, first: bool) -> Iterator[None]:
        """Around each batch of a write. One that has a second batch is a bulk write.

        Bulk writes go one batch at a time, so that a short call has at most one ahead of it.
        """
        own = [call for call in self._calls.copy() if call.thread == threading.get_ident()]
        if not own or (first and own[-1].kind == "short"):
            yield
            return
        call = own[-1]
        call.kind = "bulk"
        with ExitStack() as turn:
            if call.takes_turns and self.is_shared():
                try:
                    turn.enter_context(self._turns.take(None, time.monotonic() + TURN_SECONDS))
                except LockTimeout:  # The one ahead may hang for ever.
                    call.takes_turns = False
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            while time.monotonic() < deadline and self._others_short(QUICK_SECONDS):
                time.sleep(LULL_SECONDS)
            yield

    def wait_for_lull(self, stopped: threading.Event) -> bool:
        """For background work, which never runs beside a retag. False once `stopped` is set."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        # Even when idle here, pause long enough for another process to take the write lock.
        while not stopped.wait(LULL_SECONDS):
            now, kinds = time.monotonic(), {call.kind for call in self._calls.copy()}
            lull = not kinds and now - self._last_ended >= LULL_SECONDS
            if lull or (now >= deadline and "retag" not in kinds):
                return True
        return False

    def count_stuck(self, seconds: float) -> int:
        """How many short calls have lasted this long."""
        since = time.monotonic() - seconds
        return sum(call.kind == "short" and call.began < since for call in self._calls.copy())

    def _others_short(self, younger_than: float = SHARED_SECONDS) -> bool:
        me, since = threading.get_ident(), time.monotonic() - younger_than
        return any(
            call.kind == "short" and call.thread != me and call.began > since
            for call in self._calls.copy()
        )
