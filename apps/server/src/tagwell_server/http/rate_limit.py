"""A token bucket for each access token."""

import math
import time

from cachetools import TTLCache

from tagwell_server.http.errors import Refusal

# A bucket holds this many seconds' worth of requests, so that a burst passes.
BURST_SECONDS = 2


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        # A bucket that has been left for that long is full again, and need not be kept.
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(math.inf, BURST_SECONDS)

    def spend(self, name: str) -> None:
        """Count one request of the token with this name, or refuse it."""
        if not self._per_second:
            return
        now, capacity = time.monotonic(), self._per_second * BURST_SECONDS
        left, counted_at = self._buckets.get(name, (capacity, now))
        left = min(left + (now - counted_at) * self._per_second, capacity)
        if left < 1:
            message = f"this token has passed its limit of {self._per_second:,} requests a second"
            raise Refusal(429, message, headers={"Retry-After": "1"})
        self._buckets[name] = left - 1, now
