"""The transcripts of Claude Code and Codex."""

import pytest
from support.exports import Read, codex_event, codex_line, jsonl, write
from support.exports import claude_code_line as line

from tagwell_importers.chats import codex
from tagwell_importers.coding.projects import project_of


def text(words, kind="text"):
    return [{"type": kind, "text": words}]


def test_claude_code_keeps_what_was_said_and_counts_the_rest(tmp_path):
    queued = {"type": "queued_command", "prompt": "And <pasted_content>the docs</pasted_content>"}
    transcript = jsonl(
        {"type": "summary", "summary": "Login", "leafUuid": "9"},
        ["not an object"],
        line("user", "<ide_selection>x = 1</ide_selection>\nLog in with password=hunter2", "1"),
        line("assistant", [{"type": "thinking", "thinking": "hm"}], "2"),
        line("assistant", text("Trying."), "3"),
        line("assistant", [{"type": "tool_use", "name": "Bash"}], "4"),
        line("user", [{"type": "tool_result", "content": "ok"}], "5"),
        {"type": "attachment", "attachment": queued, "timestamp": "2026-03-01T10:00:05Z"},
        line("assistant", text("Done."), "6"),
        line("assistant", text("Done."), "6"),
        line("user", "<command-name>/clear</command-name>\n<command-args></command-args>", "7"),
        line("user", "<local-command-stdout>bye</local-command-stdout>", "8"),
        line("user", "Caveat", "9", isMeta=True),
        line("user", "Summary", "10", isCompactSummary=True),
        line("user", text("[Request interrupted by user]"), "11"),
        line("user", "Look around", "12", isSidechain=True),
    )

    got = Read(write(tmp_path / "s1.jsonl", transcript + '{"type": "assist'))

    assert got.texts == ["Log in with password=[REDACTED]", "Trying.", "And the docs", "Done."]
    assert got.speakers == ["user", "assistant", "user", "assistant"]
    assert set(got.threads) == {"s1"}
    assert got.times[2] == "2026-03-01T10:00:05+00:00"
    assert got.skipped.total() == 13
    assert [(problem.line, problem.refused) for problem in got.problems] == [(17, False)]


def test_the_same_words_in_two_turns_are_two_records(tmp_path):
    lines = jsonl(line("user", "yes", "1"), line("user", "yes", "2"))

    assert len(set(Read(write(tmp_path / "s1.jsonl", lines)).ids)) == 2


def test_forked_and_resumed_sessions_add_only_their_own_messages(tmp_path, memory):
    origin = {"sessionId": "s1", "messageUuid": "1"}
    fork = line("user", "Start", "7", "s3", forkedFrom=origin), line("user", "Forked", "8", "s3")
    resumed = line("user", "Start", "1", "s2"), line("user", "Resumed", "2", "s2")
    first = write(tmp_path / "s1.jsonl", jsonl(line("user", "Start", "1")))

    together = memory.import_files([first, write(tmp_path / "s2.jsonl", jsonl(*resumed))])
    later = memory.import_files([write(tmp_path / "s3.jsonl", jsonl(*fork))])

    assert (together.added, later.added, later.unchanged) == (2, 1, 1)


@pytest.mark.parametrize("start", [".claude", ".claude/projects", ".claude/projects/-src-shop"])
def test_nothing_but_transcripts_is_read_from_claude_codes_folder(tmp_path, start):
    project = tmp_path / ".claude/projects/-src-shop"
    write(project / "s1.jsonl", jsonl(line("user", "Hello", "1")))
    write(project / "s1/subagents/agent-1.jsonl", jsonl(line("user", "Look", "2")))
    write(project / "s1/tool-results/1.txt", "DB_PASSWORD=swordfish")
    write(tmp_path / ".claude/history.jsonl", jsonl({"text": "DB_PASSWORD=swordfish"}))

    got = Read(tmp_path / start)

    assert (got.texts, got.problems) == (["Hello"], [])


def test_a_project_that_is_turned_off_is_left_out(tmp_path):
    write(tmp_path / "private/.tagwell-off", "")
    lines = line("user", "Hidden", "1", cwd=tmp_path / "private/src"), line("user", "Kept", "2")

    got = Read(write(tmp_path / "s1.jsonl", jsonl(*lines)))

    assert got.texts == ["Kept"]
    assert got.skipped == {"messages in projects that are turned off": 1}


def test_a_repository_with_its_subfolders_and_worktrees_is_one_project(tmp_path):
    (tmp_path / "a/shop/.git/worktrees/fix").mkdir(parents=True)
    write(tmp_path / "fix/.git", f"gitdir: {tmp_path}/a/shop/.git/worktrees/fix\n")
    names = [project_of(tmp_path / f).namespace for f in ("a/shop", "a/shop/src", "fix", "b/shop")]

    assert names[0] == names[1] == names[2] != names[3]
    assert names[0].startswith("project-shop-")


def meta(id="t1", **more):
    return codex_line("session_meta", id=id, cwd="/src/shop", **more)


def model_item(role, words):
    return codex_line("response_item", type="message", role=role, content=text(words, "input_text"))


def completed(kind, content, turn="", second=0):
    item = {"type": kind, "id": "item", "content": content}
    return codex_line("event_msg", second, type="item_completed", turn_id=turn, item=item)


PROMPT = "# Context from my IDE setup:\n## Open tabs: a.py\n## My request for Codex:\nFix it"
MODEL_ITEMS = [
    model_item("developer", "Be brief"),
    model_item("user", "<environment_context>/src</environment_context>"),
    model_item("user", PROMPT),
    codex_line("response_item", type="function_call", name="shell"),
    model_item("assistant", "Fixed."),
]
EVENTS = {
    "older": [codex_event("user_message", PROMPT), codex_event("agent_message", "Fixed.")],
    "newer": [
        completed("UserMessage", text(PROMPT)),
        completed("AgentMessage", text("Fixed.", "Text")),
    ],
    "none": [],
}


@pytest.mark.parametrize("events", EVENTS)
@pytest.mark.parametrize("compressed", [False, True])
def test_codex_rollouts_of_each_age_give_the_same_records(tmp_path, events, compressed):
    content = jsonl(meta(session_id="parent"), *MODEL_ITEMS, *EVENTS[events]).encode()
    path = tmp_path / ("rollout.jsonl" + ".zst" * compressed)

    got = Read(write(path, codex.zstd.compress(content) if compressed else content))

    assert (got.texts, got.speakers) == (["Fix it", "Fixed."], ["user", "assistant"])
    assert (got.threads, got.times[0]) == (["t1", "t1"], "2026-03-01T10:00:00+00:00")


def test_a_compressed_rollout_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(codex, "EXPANDED_BYTES", 100)
    content = codex.zstd.compress(jsonl(meta(), *MODEL_ITEMS).encode())

    assert "expands past the limit" in Read(write(tmp_path / "r.zst", content)).problems[0].cause


def test_turns_that_codex_rolled_back_are_left_out(tmp_path):
    events = [
        codex_event(kind, f"{kind} {turn}")
        for turn in range(3)
        for kind in ("user_message", "agent_message")
    ]
    back = codex_line("event_msg", type="thread_rolled_back", num_turns=2)

    got = Read(write(tmp_path / "r.jsonl", jsonl(meta(), *events, back)))

    assert got.texts == ["user_message 0", "agent_message 0"]
    assert got.skipped["messages that were rolled back"] == 4


def uuid7(milliseconds):
    return f"019c0000-{milliseconds:04x}-7000-8000-000000000000"


@pytest.mark.parametrize(
    ("old", "new", "with_parent"),
    [
        ({"turn": uuid7(1), "second": 5}, {"turn": uuid7(9)}, False),
        ({"second": 0}, {"second": 30}, False),
        ({"second": 5}, {"second": 30}, True),
    ],
    ids=["by turn id", "by timestamp", "by the parent's text"],
)
def test_a_codex_fork_leaves_out_its_parents_history(tmp_path, old, new, with_parent):
    copied = completed("UserMessage", text("Old"), **old)
    own = completed("UserMessage", text("New"), **new)
    write(tmp_path / "2.jsonl", jsonl(meta(uuid7(5), forked_from_id="t1"), meta(), copied, own))
    if with_parent:
        write(tmp_path / "1.jsonl", jsonl(meta(), copied))

    got = Read(tmp_path)

    expected = [("Old", "t1")] * with_parent + [("New", uuid7(5))]
    assert list(zip(got.texts, got.threads, strict=True)) == expected
