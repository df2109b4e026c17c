import asyncio
import io
import random
from datetime import UTC, datetime

import pytest
from agents import Session, SessionSettings, SQLiteSession

import tagwell
from tagwell_openai_agents import TagwellSession

ITEMS = [
    {"role": "user", "content": "Where is the kayak?"},
    {"role": "user", "content": " "},
    {"role": "user", "content": "a\0b  \r\n🛶"},
    {"role": "user", "content": [{"type": "input_image", "image_url": "data:image/png;base64,AA"}]},
    {"type": "function_call", "call_id": "1", "name": "locate", "arguments": '{"what": "kayak"}'},
    {"type": "function_call_output", "call_id": "1", "output": "kayak: boathouse"},
    {"type": "reasoning", "id": "r", "summary": [], "content": [{"text": "kayak"}]},
    {
        "type": "message",
        "id": "m",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "In the shed.", "annotations": []}],
    },
]


def numbered(count):
    return [{"role": "user", "content": f"message {number}"} for number in range(count)]


def test_random_operations_agree_with_the_sdks_own_session(memory):
    async def compare():
        dice = random.Random(0)
        pairs = [(TagwellSession(name, memory), SQLiteSession(name)) for name in ("a", "A")]
        for _ in range(120):
            ours, reference = dice.choice(pairs)
            method, *arguments = dice.choices(
                [
                    ("add_items", dice.choices(ITEMS, k=dice.randrange(5))),
                    ("get_items", dice.choice([None, 0, 1, 3, 1000])),
                    ("pop_item",),
                    ("clear_session",),
                ],
                [5, 5, 4, 1],
            )[0]
            expected = await getattr(reference, method)(*arguments)
            assert await getattr(ours, method)(*arguments) == expected
        for _, reference in pairs:
            reference.close()

    asyncio.run(compare())
    assert isinstance(TagwellSession("a", memory), Session)


def test_messages_are_searched_and_tool_calls_are_not(memory):
    asyncio.run(TagwellSession("trip", memory).add_items(ITEMS))
    (asked,) = memory.search("kayak", exact=True)
    assert (asked.record.content, asked.record.thread) == ("Where is the kayak?", "trip")
    (answer,) = memory.search("shed", where=["speaker:assistant"])
    assert answer.record.content == "In the shed."
    assert not memory.search("boathouse function call")


def test_a_long_session_keeps_its_order_through_an_archive(tmp_path):
    items, archive = numbered(600), io.BytesIO()
    with tagwell.open(tmp_path / "a.db") as first, tagwell.open(tmp_path / "b.db") as second:
        asyncio.run(TagwellSession("s", first).add_items(items))
        first.export(archive)
        second.restore(io.BytesIO(archive.getvalue()))
        session = TagwellSession("s", second, session_settings=SessionSettings(limit=2))
        assert asyncio.run(session.get_items()) == items[-2:]
        assert asyncio.run(session.get_items(2000)) == items


def test_order_survives_a_clock_that_is_set_back(memory):
    session, (first, second) = TagwellSession("s", memory), numbered(2)
    asyncio.run(session.add_items([first]))
    memory.update(memory.timeline()[0].record.id, written_at=datetime(2200, 1, 1, tzinfo=UTC))
    asyncio.run(session.add_items([second]))
    assert asyncio.run(session.get_items()) == [first, second]


def test_each_item_is_popped_by_one_caller_only(location):
    async def pop_all():
        async with tagwell.AsyncStore(location) as store:
            await TagwellSession("s", store.namespace("ann")).add_items(numbered(6))
            sessions = [TagwellSession("s", store.namespace("ann")) for _ in range(7)]
            return await asyncio.gather(*(session.pop_item() for session in sessions))

    assert sorted(asyncio.run(pop_all()), key=str) == [None, *numbered(6)]


def test_other_records_in_the_thread_are_left_alone(memory):
    session = TagwellSession("s", memory)
    asyncio.run(session.add_items(numbered(2)))
    note = memory.add("A summary.", thread="s")
    assert asyncio.run(session.get_items(1)) == numbered(2)[1:]
    asyncio.run(session.clear_session())
    assert [entry.record.id for entry in memory.timeline()] == [note.id]


def test_an_item_that_is_not_json_refuses_its_whole_batch(memory):
    session = TagwellSession("s", memory)
    with pytest.raises(tagwell.InputError, match="not a JSON value"):
        asyncio.run(session.add_items([*numbered(1), {"role": "user", "content": b"bytes"}]))
    assert asyncio.run(session.get_items()) == []
