"""The records that a note no longer has. A purge of its first record takes their history too."""

import time
from collections.abc import Iterable

from tagwell import Memory

# By the id of a note's first record, each id that the note has lost, and when, in microseconds.
# `Memory.delete` reads it.
PARTS_SCOPE = "tagwell.former_parts"


def note_former_parts(memory: Memory, losses: Iterable[tuple[str, str]]) -> None:
    """Each loss is the id of a note's first record, and an id that the note no longer has."""
    state, now = memory.state(PARTS_SCOPE), time.time_ns() // 1000
    entries: dict[str, dict[str, int]] = {}
    former_firsts = []
    for first, lost in losses:
        if first not in entries:
            entries[first] = state.get(first, {})
        # A note that was whole and is now split, or the reverse, has another first record.
        if inherited := state.get(lost, {}):
            former_firsts.append(lost)
        entries[first] |= {**inherited, lost: now}
    if entries:
        state.update(entries)
        state.discard(former_firsts)


def rename_part(memory: Memory, old_id: str, new_id: str) -> None:
    state = memory.state(PARTS_SCOPE)
    if lost := state.get(old_id):
        state[new_id] = state.get(new_id, {}) | lost
    memory.rename(old_id, new_id)
    if lost:
        state.discard([old_id])
