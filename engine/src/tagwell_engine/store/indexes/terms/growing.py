"""Arrays that successive snapshots share, so that adding to the end copies nothing."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray


def with_room(size: int) -> int:
    return size + size // 16 + 16


class Growing:
    """Only its maker writes to `values`, and only before any reader has it."""

    def __init__(self, buffer: NDArray[Any], size: int) -> None:
        self._buffer = buffer
        # Never released: the room after `values` goes to the first successor that acquires it.
        self._room = threading.Lock()
        self.capacity = len(buffer)
        self.values = buffer[:size]

    def extended(self, size: int, *, copy: bool = False) -> "Growing":
        """A successor with zeros up to `size`. Without `copy`, only those may be written to."""
        if not copy and size <= self.capacity and self._room.acquire(blocking=False):
            return Growing(self._buffer, size)
        buffer = np.zeros(with_room(size), self._buffer.dtype)
        buffer[: len(self.values)] = self.values
        return Growing(buffer, size)
