"""The documents that an assistant writes and edits in a conversation: artifacts and canvases."""

from tagwell import limits
from tagwell_importers.chats.messages import Entry, storable


class Writings:
    """Each draft that was written whole is one record. Later small edits are applied to it."""

    def __init__(self) -> None:
        self._latest: dict[str, dict[str, str]] = {}

    def add(self, name: str, entry: Entry) -> Entry:
        """Note `entry` as the document's latest draft. It must be kept until all edits are in."""
        if isinstance(entry, dict):
            self._latest[name] = entry
        return entry

    def edit(self, name: str, old: str, new: str, *, everywhere: bool = False) -> bool:
        """Replace text in the latest draft. False if it has no such text."""
        draft = self._latest.get(name, {})
        if not old or not (found := draft.get("content", "").count(old)):
            return False
        count = found if everywhere else 1
        if not 0 < len(draft["content"]) + count * (len(new) - len(old)) <= limits.CONTENT_BYTES:
            return False
        draft["content"] = draft["content"].replace(old, storable(new), count)
        return True
