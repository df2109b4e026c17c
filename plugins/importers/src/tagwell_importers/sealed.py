"""State that only someone who has an entry's key can read, so that no name outlives a purge."""

import hashlib
import json
from collections.abc import MutableMapping
from typing import Any


class Sealed:
    """Each value is masked with its key, of which only a hash is stored."""

    def __init__(self, state: MutableMapping[str, Any]) -> None:
        self._state = state
        self._unsaved: dict[str, str] = {}

    def get(self, key: str) -> Any:
        name = _hash(key)
        sealed = self._unsaved.get(name) or self._state.get(name)
        return json.loads(_masked(bytes.fromhex(sealed), key)) if sealed else None

    def set(self, key: str, value: Any) -> None:
        self._unsaved[_hash(key)] = _masked(json.dumps(value).encode(), key).hex()

    def save(self) -> None:
        if self._unsaved:
            self._state.update(self._unsaved)
            self._unsaved = {}


def _hash(key: str) -> str:
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()


def _masked(data: bytes, key: str) -> bytes:
    mask = hashlib.shake_128(key.encode(errors="replace")).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))
