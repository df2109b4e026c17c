"""Carrying warnings to the model: a call's own, and those that arose between calls."""

import logging
import threading
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from cachetools import LRUCache

import tagwell

WAITING_PER_NAMESPACE = 20
NAMESPACES = 1000


class Notices(logging.Handler):
    """A warning reaches only the namespace that it is about.

    One that names no namespace and arose outside a call is passed on only by a server that has
    an `only_namespace`, since another server cannot tell whose it is.
    """

    def __init__(self, only_namespace: str | None = None) -> None:
        super().__init__(logging.WARNING)
        self._only_namespace = only_namespace
        self._waiting: LRUCache[str, deque[str]] = LRUCache(NAMESPACES)
        self._waiting_lock = threading.Lock()
        self._of_call: ContextVar[list[str] | None] = ContextVar("notices", default=None)

    def listen(self) -> None:
        """For the rest of the process. Each warning is still shown as it was before."""
        show = warnings.showwarning

        def overhear(message: Warning | str, category: type[Warning], *rest: Any) -> None:
            if issubclass(category, tagwell.TagwellWarning):
                self._add(str(message), self._only_namespace)
            show(message, category, *rest)

        warnings.simplefilter("always", tagwell.TagwellWarning)
        warnings.showwarning = overhear  # type: ignore[assignment]
        logging.getLogger("tagwell").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._add(record.getMessage(), getattr(record, "namespace", self._only_namespace))

    @contextmanager
    def of_call(self, namespace: str) -> Iterator[list[str]]:
        """The namespace's waiting warnings, in a list that the call's own are added to."""
        with self._waiting_lock:
            notices = list(self._waiting.pop(namespace, ()))
        token = self._of_call.set(notices)
        try:
            yield notices
        finally:
            self._of_call.reset(token)

    def _add(self, message: str, namespace: str | None) -> None:
        message = tagwell.without_passwords(message)
        if (notices := self._of_call.get()) is not None:
            notices.append(message)
        elif namespace is not None:
            with self._waiting_lock:
                waiting = self._waiting.setdefault(namespace, deque(maxlen=WAITING_PER_NAMESPACE))
                waiting.append(message)
