"""A fact has one current state, whatever is deleted, purged, merged or superseded twice."""

import io
import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from support.stores import ids, quiet

import tagwell


def live_in(memory, *cities):
    """Each is an id, or an id and the one that it supersedes."""
    for key, *old in map(str.split, cities):
        memory.add(f"I live in {key}", id=key, supersedes=old)


def current(memory):
    return ids(memory.search("live", limit=100))


def copied(memory, target):
    memory.export(archive := io.BytesIO())
    target.restore(io.BytesIO(archive.getvalue()))
    return target


@pytest.mark.parametrize("purge", [False, True])
@pytest.mark.parametrize("gone", [["berlin"], ["berlin", "oslo"], ["paris", "oslo"]])
def test_removing_the_middle_of_a_chain_revives_nothing(memory, new_location, gone, purge):
    live_in(memory, "paris", "berlin paris", "oslo berlin", "rome oslo")
    memory.delete(gone, purge=purge)
    with quiet(new_location()) as copy:
        assert current(memory) == current(copied(memory, copy)) == ["rome"]
    memory.delete("rome")
    assert len(current(memory)) == 1
    assert memory.check().problems == []


@pytest.mark.parametrize("purge", [False, True])
def test_the_later_of_two_successors_supersedes_the_earlier(memory, purge):
    live_in(memory, "paris", "berlin paris")
    before = datetime.now(UTC)
    live_in(memory, "rome paris")
    memory.update("berlin", "I live in Berlin, spelt properly")
    assert (current(memory), memory.get("berlin").superseded_by) == (["rome"], "rome")
    assert memory.get("berlin", as_of=before).superseded_by is None
    memory.delete("paris", purge=purge)
    assert current(memory) == ["rome"]
    live_in(memory, "madrid berlin")
    assert current(memory) == ["madrid"]
    memory.delete(["madrid", "rome"])
    assert current(memory) == ["berlin"]


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.slow
def test_any_changes_leave_what_a_restored_copy_works_out_afresh(memory, new_location):
    rng, keys = random.Random(13), [f"c{n}" for n in range(9)]
    for step in range(1, 201):
        key, roll = rng.choice(keys), rng.random()
        with suppress(tagwell.InputError, tagwell.NotFoundError):
            if roll < 0.7:
                live_in(memory, " ".join([key, *rng.sample(keys, rng.choice([0, 1, 1, 2]))]))
            else:
                memory.delete(key, purge=roll > 0.9)
        records = memory.get_many(keys)
        assert all(
            records[old].superseded_by
            for r in records.values()
            for old in r.supersedes
            if old in records and r.superseded_by is None
        )
        if step % 20 == 0:
            with quiet(new_location()) as copy:
                assert copied(memory, copy).get_many(keys) == records
