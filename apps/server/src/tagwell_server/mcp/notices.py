"""Carrying warnings to the model: a call's own, and those that arose between calls."""

import logging
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.passwords import without_passwords

WAITING = 20


class Notices(logging.Handler):
    def __init__(self, namespace: str) -> None:
        super().__init__(logging.WARNING)
        self._namespace = namespace
        self._waiting: deque[str] = deque(maxlen=WAITING)
        self._of_call: ContextVar[list[str]] = ContextVar("notices")

    def listen(self) -> None:
        """For the rest of the process. Standard error still gets each warning too."""
        show = warnings.showwarning

        def overhear(message: Warning | str, category: type[Warning], *rest: Any) -> None:
            if issubclass(category, TagwellWarning):
                self._add(str(message))
            show(message, category, *rest)

        warnings.simplefilter("always", TagwellWarning)
        warnings.showwarning = overhear  # type: ignore[assignment]
        log = logging.getLogger("tagwell")
        log.addHandler(self)
        # The SDK gives the root logger a handler, which would print each line again, unscrubbed.
        log.propagate = False

    def emit(self, record: logging.LogRecord) -> None:
        # Re-tagging covers the whole store, but other namespaces are not this model's to see.
        if getattr(record, "namespace", self._namespace) == self._namespace:
            self._add(record.getMessage())

    @contextmanager
    def of_call(self) -> Iterator[None]:
        """A call takes over the warnings that were waiting for a reply to go out with."""
        notices: list[str] = []
        with suppress(IndexError):
            while True:
                notices.append(self._waiting.popleft())
        token = self._of_call.set(notices)
        try:
            yield
        finally:
            self._of_call.reset(token)

    def so_far(self) -> list[str]:
        """The latest first, so a call's own come before those that it took over."""
        return list(dict.fromkeys(reversed(self._of_call.get())))

    def _add(self, message: str) -> None:
        notices: list[str] | deque[str] = self._of_call.get(self._waiting)
        notices.append(without_passwords(message))
