"""Handling a model that cannot be had: one warning, and no further attempt for a while."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import tagwell

RETRY_SECONDS = 60


class PassingError(tagwell.PluginError):
    """The model works, but not for this request."""


class Outage:
    """A circuit breaker around the use of one model."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._problem = ""
        self._retry_at = -math.inf

    @contextmanager
    def guard(self) -> Iterator[None]:
        if time.monotonic() < self._retry_at:
            raise tagwell.UnavailableError(self._problem)
        try:
            yield
        except PassingError:
            raise
        except Exception as error:
            reason = " ".join(str(error).split())[:300] or type(error).__name__
            has_warned = bool(self._problem)
            self._problem = f"the model {self._model} is not available: {reason}"
            self._retry_at = time.monotonic() + RETRY_SECONDS
            if not has_warned:
                message = f"{self._problem} (keyword search goes on without it)"
                warnings.warn(message, tagwell.TagwellWarning, stacklevel=1)
            raise tagwell.UnavailableError(self._problem) from None
        self._problem = ""
