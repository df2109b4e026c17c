"""Processes that work a store hard, and say what they saw. Run as a script: ROLE LOCATION NAME."""

import itertools
import random
import sys

import tagwell
from tagwell.store.index import merging


def content(key, serial):
    return f"token {key}v{serial}x met on {serial % 28 + 1} May 2027"


def write_until_killed(memory, name):
    """Print each record's serial number once its write has returned."""
    chance = random.Random(name)
    for serial in itertools.count(1):
        keys = [f"{name}k{n}" for n in chance.sample(range(40), chance.choice([1, 1, 15]))]
        memory.add_many({"id": key, "content": content(key, serial)} for key in keys)
        print(serial, *keys, ".", flush=True)


def write_and_verify(memory, name):
    """Each process owns its ids, so it knows the right answer whatever the others do."""
    chance, held = random.Random(name), {}
    print("ready", flush=True)
    input()
    for serial in range(1, 41):
        key = f"{name}k{chance.randrange(5)}"
        old = held.pop(key, None)
        if old and chance.random() < 0.2:
            memory.delete(key)
        else:
            held[key] = serial
            memory.add(content(key, serial), id=key, properties=[f"owner:{name}"])
        memory.update("shared", properties=[f"{name}:{serial}"])
        assert not memory.search(f"{key}v{old}x", exact=True), "a phantom hit"
        for query in ({"query": "token"}, {"query": "token", "about": "May 2027"}):
            hits = memory.search(**query, where=[f"owner:{name}"], exact=True)
            found = {hit.record.id: hit.record.content for hit in hits}
            assert found == {key: content(key, serial) for key, serial in held.items()}
        assert memory.search("anchor", exact=True).total == int(sys.argv[4])


if __name__ == "__main__":
    # Small enough that flushes, merges and sweeps happen every few writes.
    merging.TAIL_SIZE, merging.MERGE_WIDTH, merging.TOLERATED_TOMBSTONES = 300, 2, 20
    role, location, name = sys.argv[1:4]
    with tagwell.open(location) as opened:
        globals()[role](opened, name)
