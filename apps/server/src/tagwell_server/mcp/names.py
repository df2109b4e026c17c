"""Stand-ins for ids, threads, cues, tags and cursors that are too long to show."""

import re
import threading

from cachetools import LRUCache
from xxhash import xxh3_64_hexdigest

import tagwell
from tagwell_server.mcp.sizes import clip

STAND_IN = re.compile(r"…#[0-9a-f]{16}\Z")
STAND_IN_TOKENS = 20
KEPT = 10_000


class StandIns:
    """A name that was merely cut could not be passed back, so the latest are kept whole here."""

    def __init__(self) -> None:
        self._whole: LRUCache[tuple[str, str], str] = LRUCache(KEPT)
        self._lock = threading.Lock()

    def short(self, namespace: str, name: str, tokens: int) -> str:
        if clip(name, tokens) == name and not STAND_IN.search(name):
            return name
        stand_in = f"{clip(name, tokens - STAND_IN_TOKENS)}…#{xxh3_64_hexdigest(name.encode())}"
        with self._lock:
            self._whole[namespace, stand_in] = name
        return stand_in

    def whole(self, namespace: str, name: str) -> str:
        if not STAND_IN.search(name):
            return name
        with self._lock:
            if whole := self._whole.get((namespace, name)):
                return whole
        raise tagwell.InputError(
            f"{name!r} stood for something longer, and has expired; "
            "repeat the call that gave it out"
        )
