"""Folders that lie inside each other never store a note twice."""

import re

import pytest
from support.files import write_all
from support.syncing import counts, stored

from tagwell import InputError


def test_a_folder_leaves_a_synced_subfolder_to_its_own_sync(memory, vault):
    memory.sync(vault / "sub")
    [warning] = memory.sync(vault).problems
    assert str(vault / "sub") in warning.cause
    write_all(vault, {"sub/c.md": "Cherries", "subway.md": "Line 4"})
    memory.sync()
    assert stored(memory).keys() == {"a.md", "b.md", "c.md", "subway.md"}


def test_a_subfolder_is_refused_until_the_folder_above_excludes_it(memory, vault):
    memory.sync(vault)
    with pytest.raises(InputError, match=f"synced with {re.escape(str(vault))};"):
        memory.sync(vault / "sub")
    assert counts(memory.sync()) == {"unchanged": 2}
    memory.sync(vault, exclude=["/sub/"])
    memory.sync(vault / "sub")
    memory.sync(vault, reset=True)
    assert stored(memory).keys() == {"a.md", "b.md"}


def test_a_store_that_holds_a_note_from_both_folders_keeps_both_current(memory, vault):
    memory.sync(vault / "sub")
    states = [memory.state(scope) for scope in ("tagwell.files", "tagwell.folders")]
    entries = [dict(state.items()) for state in states]
    memory.sync(vault / "sub", forget=True)
    memory.sync(vault)
    for state, earlier in zip(states, entries, strict=True):
        state.update(earlier)
    write_all(vault, {"sub/b.md": "Berries", "sub/c.md": "Cherries"})
    assert counts(memory.sync()) == {"added": 1, "updated": 2, "unchanged": 1}
    assert stored(memory).keys() == {"a.md", "b.md", "sub/b.md", "c.md"}
