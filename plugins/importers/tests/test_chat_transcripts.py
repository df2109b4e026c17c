"""The transcripts of Claude Code, Codex and Gemini CLI."""

import json

import pytest
from support.exports import Read, codex_event, codex_line, jsonl, write
from support.exports import claude_code_line as line

from tagwell_importers.coding import importers as codex
from tagwell_importers.coding.projects import project_of
from tagwell_importers.coding.turns import Message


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

    assert got.texts == ["Log in with password=[REDACTED]", "And the docs", "Done."]
    assert got.speakers == ["user", "user", "assistant"]
    assert set(got.threads) == {"s1"}
    assert got.times[1] == "2026-03-01T10:00:05+00:00"
    assert got.skipped["narration between tool calls"] == 1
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
    lines = line("user", "Kept", "1"), line("user", "Hidden", "2", cwd=tmp_path / "private/src")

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


def called(name, arguments, output, id):
    given = (
        {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
    )
    return [
        codex_line("response_item", type="function_call", name=name, call_id=id, **given),
        codex_line("response_item", type="function_call_output", call_id=id, output=output),
    ]


def test_the_work_in_an_older_codex_rollout_is_read_from_its_calls(tmp_path):
    failed = json.dumps({"output": "sh: pytest: not found", "metadata": {"exit_code": 127}})
    plan = [{"step": "Fix", "status": "completed"}, {"step": "Document it", "status": "pending"}]
    lines = [
        codex_event("user_message", "Fix it"),
        codex_event("agent_message", "Running the tests."),
        *called("shell", {"command": ["bash", "-lc", "pytest"]}, failed, "1"),
        *called("exec_command", {"cmd": "tox"}, "Process exited with code 0\nOutput:\nok", "2"),
        *called("apply_patch", "*** Update File: a.py\n+x", "Exit code: 0\nOutput:\n", "3"),
        *called("apply_patch", "*** Update File: b.py\n+x", "verification failed", "4"),
        *called("update_plan", {"plan": plan}, "Plan updated", "5"),
        codex_event("agent_message", "Fixed."),
    ]

    assert Read(write(tmp_path / "r.jsonl", jsonl(meta(), *lines))).texts == [
        "Fix it",
        "To test: `tox` worked, after `pytest` failed with: sh: pytest: not found",
        "Changed a.py.",
        "Still to do: Document it",
        "Fixed.",
    ]


@pytest.mark.parametrize(("reply", "kept"), [("Implement the plan.", 1), ("No, simpler", 0)])
def test_a_codex_plan_is_kept_if_the_next_prompt_accepts_it(tmp_path, reply, kept):
    plan = codex_line("event_msg", type="item_completed", item={"type": "Plan", "text": "# Cache"})
    lines = completed("UserMessage", text("Plan")), plan, completed("UserMessage", text(reply))

    got = Read(write(tmp_path / "r.jsonl", jsonl(meta(), *lines)))

    assert got.texts == ["Plan", reply] + ["Accepted plan: Cache"] * kept


def test_a_codex_subagents_task_is_not_the_users(tmp_path):
    spawned = meta(source={"subagent": {"thread_spawn": {"parent_thread_id": "t0"}}})

    got = Read(write(tmp_path / "r.jsonl", jsonl(spawned, codex_event("user_message", "Look"))))

    assert (got.texts, got.skipped["subagents' messages"]) == ([], 1)


@pytest.mark.parametrize("suffix", ["jsonl", "json"])
def test_gemini_sessions_are_read_without_the_files_that_a_prompt_names(tmp_path, suffix):
    def call(name, output, **arguments):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"id": name, "name": name, "args": arguments, "status": "success", "result": result}

    plan = "/home/ana/.gemini/tmp/shop/plans/cache.md"
    calls = [
        call("write_file", "Wrote it", file_path=plan, content="Add a cache"),
        call("exit_plan_mode", f"Plan approved. It is stored at: {plan}"),
        call("replace", "Edited", file_path="src/a.py"),
    ]
    prompt = [{"text": "Fix @a.py"}, {"text": "\n--- Content from referenced files ---\nx = 1"}]
    messages = [
        {"id": "1", "type": "user", "content": prompt},
        {"id": "2", "type": "gemini", "content": "Looking.", "toolCalls": calls},
        {"id": "3", "type": "gemini", "content": "Fixed."},
    ]
    header = {"sessionId": "g1", "projectHash": "0"}
    rewound = {"id": "4", "type": "user", "content": "Oops"}, {"$rewindTo": "4"}
    content = jsonl(header, *messages, *rewound)
    folder = tmp_path / ".gemini/tmp/shop"
    write(folder / ".project_root", "/src/shop")
    write(folder / "logs.json", [{"content": "DB_PASSWORD=swordfish"}])
    whole = {**header, "messages": messages}
    write(folder / f"chats/session-1.{suffix}", content if suffix == "jsonl" else whole)

    got = Read(tmp_path / ".gemini")

    assert got.texts == ["Fix @a.py", "Accepted plan: Add a cache", "Changed src/a.py.", "Fixed."]
    assert set(got.threads) == {"g1"}


@pytest.mark.parametrize("folder", ["/src/shop", ""])
def test_what_was_deleted_or_reworded_is_not_imported_again_unasked(tmp_path, memory, folder):
    said = ["Gout", "Lupus", "Rest"]
    lines = [line("user", each, each, cwd=folder) for each in said]
    path = write(tmp_path / "s1.jsonl", jsonl(*lines))
    ids = Read(path).ids
    memory.import_files(path)
    memory.delete(ids[0])
    memory.update(ids[1], "Nothing")

    report = memory.import_files(path, properties=["from:laptop"])

    assert (report.added, report.updated, report.skipped) == (0, 1, 2)
    assert report.problems[0].options == ("restore_purged",)
    assert {each.content for each in memory.get_many(ids).values()} == {"Nothing", "Rest"}
    memory.import_files(path, restore_purged=True)
    assert [memory.get(id_).content for id_ in ids] == said


def test_a_turn_keeps_its_id_when_a_newer_rule_redacts_it(tmp_path, memory):
    said = ["Ann has lupus. password: hunter22", "Bo has gout. password: hunter33"]
    path = write(tmp_path / "s1.jsonl", jsonl(*(line("user", each, each[:2]) for each in said)))
    earlier = [Message("claude-code", Read(path).ids[0].split(":")[1], "user", x) for x in said]
    purged, kept = memory.add_many(each.fields() for each in earlier)
    memory.delete(purged.id, purge=True)

    report = memory.import_files(path)

    assert (report.added, report.updated, report.skipped) == (0, 1, 1)
    assert memory.get(kept.id).content == "Bo has gout. password: [REDACTED]"
