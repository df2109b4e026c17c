"""A process that works a store hard, and checks what it sees. Run with LOCATION NAME ANCHORS."""

import random
import sys

import tagwell
from tagwell_engine.store.indexes.terms import merging


def content(key, serial):
    return f"token {key}v{serial}x met on {serial % 28 + 1} May 2027"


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
        assert memory.search("anchor", exact=True).total == int(sys.argv[3])


def merge_often():
    """Make the index flush, merge and sweep every few writes, for the rest of this process."""
    merging.TAIL_SIZE, merging.MERGE_WIDTH, merging.TOLERATED_TOMBSTONES = 300, 2, 20


if __name__ == "__main__":
    merge_often()
    with tagwell.open(sys.argv[1]) as opened:
        write_and_verify(opened, sys.argv[2])
