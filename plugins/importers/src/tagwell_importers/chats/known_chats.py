"""Which chat an export belongs to, when some of its copies have a name and others have none."""

from collections.abc import MutableMapping
from typing import Any, NamedTuple

from tagwell_importers.sealed import Sealed

CHATS_SCOPE = "tagwell.chats"


class Chat(NamedTuple):
    thread: str
    name: str


class KnownChats:
    """Each chat is found by its name or by its first message."""

    def __init__(self, state: MutableMapping[str, Any]) -> None:
        self._chats = Sealed(state)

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
        return Chat(*fields) if (fields := self._chats.get(key)) else None

    def _set(self, key: str, chat: Chat) -> None:
        self._chats.set(key, chat)
        self._chats.save()
