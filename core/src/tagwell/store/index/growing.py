"""Arrays that successive snapshots share, so that adding to the end copies nothing."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray


def with_room(size: int) -> int:
    return size + size // 16 + 16


class Growing:
    """`values` never changes. The room after it goes to whichever successor first asks."""

    def __init__(self, buffer: NDArray[Any], size: int) -> None:
        self._buffer = buffer
        self._room = threading.Lock()
        self.capacity = len(buffer)
        self.values = buffer[:size]

    def extended(self, size: int, *, copy: bool = False) -> "Growing":
        """With zeros up to `size`, for the caller to fill. After `copy`, it may change any."""
        if not copy and size <= self.capacity and self._room.acquire(blocking=False):
            return Growing(self._buffer, size)
        buffer = np.zeros(with_room(size), self._buffer.dtype)
        buffer[: len(self.values)] = self.values
        return Growing(buffer, size)
