"""`AsyncStore`: the same methods, none of which holds up the event loop."""

import asyncio
import inspect
import sys

import pytest
from support.stores import ids, quiet

import tagwell

HELD = """
import threading, tagwell
entered, gate = threading.Event(), threading.Event()

class Held(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        if record.content == "slow":
            entered.set()
            assert gate.wait(60)
        return []
"""


def methods(cls):
    return {name: each for name, each in inspect.getmembers(cls, callable) if name[0] != "_"}


@pytest.mark.parametrize("name", ["Store", "Memory", "Graph"])
def test_every_method_has_an_awaited_twin(name):
    twins = methods(getattr(tagwell, f"Async{name}"))
    assert twins.keys() == methods(getattr(tagwell, name)).keys()
    plain = {name for name, twin in twins.items() if not inspect.iscoroutinefunction(twin)}
    assert plain <= {"namespace", "state", "health", "fence"}


def test_many_tasks_write_and_read(location):
    async def user(memory):
        await memory.add(f"apples of {memory.namespace}", id=memory.namespace)
        return ids(await memory.search("apples"))

    async def main():
        async with tagwell.AsyncStore(location) as store:
            found = await asyncio.gather(*(user(store.namespace(f"u{n}")) for n in range(12)))
            assert found == [[f"u{n}"] for n in range(12)]
            with pytest.raises(tagwell.NotFoundError):
                await store.namespace("u1").get("u2")
        with pytest.raises(tagwell.StoreError, match="closed"):
            await store.namespaces()

    asyncio.run(main())


def test_slow_writes_hold_up_no_read_and_cancelling_one_does_no_harm(location, distributions):
    distributions.install("held", HELD)

    async def main():
        async with tagwell.AsyncStore(location, profile={"plugins": ["wordnet", "held"]}) as store:
            memory, plugin = store.namespace(), sys.modules["tagwell_held"]
            await memory.add("apples", id="a")
            writes = [asyncio.create_task(memory.add("slow")) for _ in range(20)]
            await asyncio.to_thread(plugin.entered.wait, 60)
            assert ids(await memory.search("apples")) == ["a"]
            for write in writes:
                write.cancel()
            await asyncio.wait(writes)
            plugin.gate.set()

    asyncio.run(main())
    with quiet(location) as memory:
        assert memory.check().ok
        assert 1 < memory.status().records < 21, "writes that had not started are dropped"


def test_a_store_that_cannot_open_says_why(tmp_path):
    async def main():
        async with tagwell.AsyncStore(tmp_path / "absent.db", create=False):
            pass

    with pytest.raises(tagwell.NoStoreError):
        asyncio.run(main())
