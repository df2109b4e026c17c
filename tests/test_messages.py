"""`add_messages`: the shapes that it reads, and what counts as new."""

import io
import json
import random
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import time_machine
from support.commands import rows
from support.stores import quiet

import tagwell

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def chat(*texts, first="user"):
    roles = ["user", "assistant"] if first == "user" else ["assistant", "user"]
    return [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]


def send(memory, messages):
    return [record.content for record in memory.add_messages(messages, thread="t")]


def thread_of(memory):
    return [entry.record.content for entry in memory.timeline(thread="t", limit=1000)]


SHAPES = {
    "openai": [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Q"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
        SimpleNamespace(role="assistant", content="A"),
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "Q"}]},
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "hm"}]},
        {"type": "function_call_output", "output": "42"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]},
    ],
    "anthropic": [
        {"role": "user", "content": "Q"},
        {"role": "assistant", "content": [{"type": "thinking"}, {"type": "tool_use"}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
        {"role": "assistant", "content": [SimpleNamespace(type="text", text="A")]},
    ],
    "langchain": [
        SimpleNamespace(type="system", content="Be brief."),
        {"type": "human", "data": {"content": "Q"}},
        SimpleNamespace(type="tool", content="42"),
        {"lc": 1, "id": ["langchain", "AIMessageChunk"], "kwargs": {"content": ["A"]}},
    ],
    "shorthand": [("system", "Be brief."), "Q", ("ai", "A")],
    "vercel": [
        {"id": "1", "role": "user", "parts": [{"type": "text", "text": "Q"}]},
        {
            "role": "assistant",
            "parts": [
                {"type": "reasoning", "text": "hm"},
                {"type": "tool-weather", "output": "42"},
                {"type": "text", "text": "A"},
            ],
        },
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": "Q"}]},
        {"role": "model", "parts": [{"text": "hm", "thought": True}, {"text": "A"}]},
    ],
}


@sqlite_only
def test_each_shape_gives_the_same_two_turns(memory):
    for name, messages in SHAPES.items():
        records = memory.add_messages(messages, thread=name, properties={"app": "demo"})
        assert [(r.content, r.properties, r.thread) for r in records] == [
            ("Q", ["speaker:user", "app:demo"], name),
            ("A", ["speaker:assistant", "app:demo"], name),
        ]


@sqlite_only
def test_a_message_keeps_its_own_time(memory):
    times = [{"createdAt": "2026-03-04T00:00:00Z"}, {"created_at": 1772582400}]
    times.append({"timestamp": 1772582400000})
    messages = [{**message, **time} for message, time in zip(chat(*"abc"), times, strict=True)]
    stored = memory.add_messages(messages, thread="t")
    assert [record.written_at for record in stored] == [datetime(2026, 3, 4, tzinfo=UTC)] * 3


@sqlite_only
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"content": "x"}, "message 2: it needs a role"),
        (5, "message 2: it needs a role"),
        ({"role": "user", "content": 5}, "message 2: content must be text or a list"),
        ({"role": "user", "content": "a\0"}, "message 2: content holds a NUL"),
    ],
)
def test_a_bad_message_is_named_and_nothing_is_stored(memory, bad, cause):
    with pytest.raises(tagwell.InputError, match=cause):
        send(memory, [*chat("hi"), bad])
    assert memory.status().records == 0


def test_a_history_a_window_and_the_newest_turns_store_only_what_is_new(memory):
    said = ["book it?", "which day", "yes", "done", "yes", "done", "thanks", "welcome", "yes", "ok"]
    assert send(memory, chat(*said[:4])) == said[:4]
    assert send(memory, chat(*said[:4])) == send(memory, chat(*said[:2])) == []
    assert send(memory, chat(*said[:6])) == ["yes", "done"]
    assert send(memory, chat(*said[4:8])) == ["thanks", "welcome"]
    assert send(memory, chat(*said[8:])) == ["yes", "ok"]
    assert send(memory, chat(*said)) == []
    assert thread_of(memory) == said


@sqlite_only
def test_any_mix_of_whole_histories_and_windows_gives_the_chat(memory):
    rng = random.Random(4)
    said = [rng.choice(["ok", "thanks", f"text {n}"]) if n % 2 else f"q{n}" for n in range(80)]
    end = 0
    while end < len(said):
        start, end = rng.choice([0, max(0, end - 4), end]), end + rng.choice([1, 2, 3])
        send(memory, chat(*said)[start:end])
    assert thread_of(memory) == said


@sqlite_only
def test_an_answer_made_again_adds_only_itself(memory):
    first = "Which trains go to Leeds?"
    send(memory, chat(first, "a1"))
    assert send(memory, chat(first, "a1 again")) == ["a1 again"]
    assert send(memory, chat(first, "a1 again", "q2", "a2")) == ["q2", "a2"]
    assert send(memory, chat(first, "a1 again", "q2", "a2 again", "q3")) == ["a2 again", "q3"]


@sqlite_only
def test_ids_tell_a_retry_from_the_same_words_said_again(memory):
    sent = [send(memory, [{"id": key, "role": "user", "content": "yes"}]) for key in "112"]
    assert sent == [["yes"], [], ["yes"]]


def test_a_resent_history_undoes_no_purge_or_deletion_even_in_a_copy(memory, new_location):
    history = chat("hello", "hi", "my PIN is 4417", "noted: 4417", "bye")
    stored = memory.add_messages(history, thread="t")
    memory.delete(stored[2].id, purge=True)
    memory.delete(stored[3].id)
    memory.export(archive := io.BytesIO())
    with quiet(new_location()) as copy:
        copy.restore(io.BytesIO(archive.getvalue()))
        for each in memory, copy:
            assert send(each, history) == send(each, history[2:]) == send(each, history[2:3]) == []
            assert send(each, [*history, *chat("soon", first="assistant")]) == ["soon"]
    memory.delete(thread="t", purge=True)
    assert send(memory, history) == []


@sqlite_only
def test_the_command_line_stores_messages_and_erases_by_prefix(location):
    store, history = ["--store", location], json.dumps(chat("hello", "hi"))
    for user in "users.ann", "users.anna":
        adding = ["add-messages", history, "--thread", "t", "--namespace", user, *store]
        assert [row["content"] for row in rows(*adding)] == ["hello", "hi"]
        assert rows(*adding) == []
    assert rows("erase", "--prefix", "users.", "--yes", *store) == [
        {"prefix": "users.", "namespaces": ["users.ann", "users.anna"], "erased": 4}
    ]


@sqlite_only
def test_times_tell_a_retry_from_the_same_words_said_again(memory):
    days = ["2026-03-04", "2026-03-04", "2026-03-05"]
    sent = [send(memory, [{"role": "user", "content": "Pill", "created_at": d}]) for d in days]
    assert sent == [["Pill"], [], ["Pill"]]


@sqlite_only
def test_new_ids_count_at_the_head_of_a_longer_batch(memory):
    def numbered(first, *texts):
        return [{**turn, "id": first + n} for n, turn in enumerate(chat(*texts))]

    send(memory, numbered(1, "hello", "hi", "yes", "done"))
    assert send(memory, numbered(5, "yes", "done", "more")) == ["yes", "done", "more"]


@sqlite_only
def test_the_same_exchange_hours_later_is_no_retry(memory):
    said = ["hello", "hi", "I took my pill", "Logged"]
    with time_machine.travel(datetime(2026, 3, 4, tzinfo=UTC)) as clock:
        send(memory, chat(*said))
        assert send(memory, chat(*said[2:])) == []
        clock.shift(timedelta(hours=8))
        assert send(memory, chat(*said)) == []
        assert send(memory, chat(*said[2:])) == said[2:]
        assert send(memory, chat(*said[2:])) == []
