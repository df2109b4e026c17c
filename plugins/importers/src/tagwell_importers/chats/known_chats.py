"""Which chat an export belongs to, when some of its copies have a name and others have none."""

import hashlib
import json
from collections.abc import MutableMapping
from typing import Any, NamedTuple

from tagwell_importers.chats.messages import digest

CHATS_SCOPE = "tagwell.chats"


class Chat(NamedTuple):
    thread: str
    name: str


class KnownChats:
    """Each chat is found by its name or by its first message.

    An entry is encrypted with what it is found by, so no name outlives the purge of its chat.
    """

    def __init__(self, state: MutableMapping[str, Any]) -> None:
        self._state = state

    def identify(self, name: str, opening: str) -> Chat:
        """`name` is "" if the export has none. `opening` is a key made of its first message."""
        same_start = self._get(opening)
        if not name:
            chat = same_start or Chat(opening, "")
        elif same_name := self._get(name):
            chat = same_name
        else:
            # One message can be sent to two people at once, so a chat that has a name keeps it.
            is_unnamed = same_start and not same_start.name
            chat = Chat(same_start.thread if same_start and is_unnamed else name, name)
            self._set(name, chat)
        if not same_start or (chat.thread == same_start.thread and chat != same_start):
            self._set(opening, chat)
        return chat

    def _get(self, key: str) -> Chat | None:
        sealed = self._state.get(digest(key))
        return Chat(*json.loads(_masked(bytes.fromhex(sealed), key))) if sealed else None

    def _set(self, key: str, chat: Chat) -> None:
        self._state[digest(key)] = _masked(json.dumps(chat).encode(), key).hex()


def _masked(data: bytes, key: str) -> bytes:
    mask = hashlib.shake_128(key.encode(errors="replace")).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))
