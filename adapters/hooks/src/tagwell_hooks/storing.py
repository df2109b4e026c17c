"""Storing conversations without undoing what the user has changed, deleted, purged or erased."""

import time
from hashlib import blake2b
from typing import Any

import tagwell
from tagwell_importers.coding.known import has_history, names_more_files, was_stored

# Erasing a namespace leaves no trace in it. So the store's own state has, for each conversation,
# the id of a record that was stored. If there is no sign of that record, it was erased.
SCOPE = "hooks.conversations"

Fields = dict[str, Any]


def unseen(memory: tagwell.Memory, records: list[Fields]) -> list[Fields]:
    """The records whose ids the namespace has never had."""
    by_id = {record["id"]: record for record in reversed(records)}
    known = memory.existing(by_id.keys())
    known |= memory.purged(by_id.keys() - known)
    new = [record for key, record in reversed(by_id.items()) if key not in known]
    return [record for record in new if not has_history(memory, record["id"])]


def grown(memory: tagwell.Memory, records: list[Fields]) -> list[Fields]:
    """The records of edits that were stored in mid-turn, and now name more files."""
    edits = [record for record in records if "kind:edit" in record["properties"]]
    stored = memory.get_many(edit["id"] for edit in edits)
    return [
        edit
        for edit in edits
        if edit["id"] in stored and names_more_files(edit["properties"], stored[edit["id"]])
    ]


def note_stored(memory: tagwell.Memory, record: Fields) -> None:
    """Note that the namespace holds this record's conversation."""
    state, key = memory.store.state(SCOPE), _digest(record["thread"])
    note = state.get(key) or {"since": time.time()}
    if (namespace := _digest(memory.namespace)) not in note:
        state[key] = note | {namespace: record["id"]}


def was_erased(memory: tagwell.Memory, session: str) -> bool:
    """Whether the namespace held this conversation, and was then erased."""
    first = memory.store.state(SCOPE).get(_digest(session), {}).get(_digest(memory.namespace))
    return bool(first and not was_stored(memory, first))


def stored_since(store: tagwell.Store, session: str) -> float:
    """When the store first held something of this conversation, in Unix seconds, or infinity."""
    return float(store.state(SCOPE).get(_digest(session), {}).get("since", "inf"))


def _digest(name: str) -> str:
    return blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
