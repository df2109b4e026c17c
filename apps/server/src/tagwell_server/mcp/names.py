"""Stand-ins for ids, threads, cues, tags and cursors that are too long to show."""

import re
import threading
from collections import OrderedDict

from xxhash import xxh3_64_hexdigest

from tagwell.contracts.errors import InputError
from tagwell_server.mcp.tokens import clip

STAND_IN = re.compile(r"…#[0-9a-f]{16}\Z")
STAND_IN_TOKENS = 20
KEPT = 10_000


class Names:
    """A name that was merely cut could not be passed back, so the latest are kept whole here."""

    def __init__(self, tokens: int) -> None:
        self._tokens = tokens
        self._whole: OrderedDict[str, str] = OrderedDict()
        self._lock = threading.Lock()

    def short(self, name: str) -> str:
        if clip(name, self._tokens) == name and not STAND_IN.search(name):
            return name
        start = clip(name, self._tokens - STAND_IN_TOKENS)
        stand_in = f"{start}…#{xxh3_64_hexdigest(name.encode())}"
        with self._lock:
            self._whole[stand_in] = name
            self._whole.move_to_end(stand_in)
            if len(self._whole) > KEPT:
                self._whole.popitem(last=False)
        return stand_in

    def whole(self, name: str) -> str:
        if not STAND_IN.search(name):
            return name
        if whole := self._whole.get(name):
            return whole
        raise InputError(
            f"{name!r} stood for something longer, and has expired; "
            "repeat the call that gave it out"
        )
