"""The work that is remembered, and when the agent is told of it."""

import json
import shutil

import pytest
from support.coding_agent import bash, refused, tool

from tagwell_importers.coding.commands import outcomes
from tagwell_importers.coding.preferences import for_all_projects
from tagwell_importers.coding.steps import Step

ANSWER = "Dates were read in local time. Next: the VAT table."


def fix_dates(agent, session="monday", **options):
    chat = agent.chat(session, **options)
    chat.turn(
        "Delivery estimates are a day early",
        tool("ExitPlanMode", plan="# Use plain dates\n\n```ts\nconst a = 1\n```\nThen test."),
        refused("npm install temporal", "use pnpm"),
        tool("Edit", file_path=str(agent.project / "src/delivery.ts"), new_string="const b = 2"),
        tool("Edit", failed=True, file_path=str(agent.project / "src/other.ts")),
        bash("npm test", error='noise\nnpm error Missing script: "test"\nmore noise'),
        bash("cat package.json"),
        bash(f"cd {agent.project} && pnpm vitest run 2>&1 | tail -5", output="9 passed"),
        tool("TodoWrite", todos=[{"content": "Tell support", "status": "pending"}]),
        answer=ANSWER,
    )
    return chat


@pytest.mark.parametrize("hooked", [True, False])
def test_hooks_and_imports_store_the_same_work_and_no_narration(agent, hooked):
    fix_dates(agent, hooked=hooked)

    assert agent.json("import", "claude-code")["added"] == (0 if hooked else 7)
    assert agent.texts() == [
        "Delivery estimates are a day early",
        "Accepted plan: Use plain dates\nThen test.",
        "use pnpm\n(refusing `npm install temporal`)",
        "Changed src/delivery.ts.",
        "To test: `pnpm vitest run` worked, after `npm test` failed with: "
        'npm error Missing script: "test"',
        "Still to do: Tell support",
        ANSWER,
    ]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("ls nothing", "No such file"), ("git status", None), ("./x.sh", None)], []),
        ([("make lint", None), ("make lint", "1 error")], [(None, "make lint")]),
        (
            [("pytest", "boom"), ("pip install a", None), ("pytest", None)],
            [("pytest", "pytest"), ("pip install a", None)],
        ),
        (
            [("git push", "no upstream"), ("git push -u origin a", None)],
            [("git push -u origin a", "git push")],
        ),
        ([("pytest", "boom"), ("ruff check", None)], [("ruff check", None), (None, "pytest")]),
        ([("python - <<E\ntest\nE", None), ("git commit -m 'add test'", None)], []),
    ],
)
def test_which_commands_are_worth_keeping(runs, expected):
    steps = [Step("command", command, error or "", bool(error)) for command, error in runs]

    assert [tuple(run and run.command for run in each) for each in outcomes(steps)] == expected


def test_a_failure_that_a_pipe_hides_is_no_success():
    (outcome,) = outcomes([Step("command", "pytest | tail -1", "2 failed, 7 passed")])

    assert (outcome.worked, outcome.failed.error) == (None, "2 failed, 7 passed")


@pytest.mark.parametrize("source", ["startup", "clear"])
def test_a_new_conversation_starts_with_a_brief(agent, source):
    assert agent.chat("first").start() == ""
    agent.chat("sunday").turn("From now on, never use default exports.")
    fix_dates(agent).turn("commit this and push", answer="Pushed.")

    brief = agent.chat("friday").start(source)

    for part in "default exports", "use pnpm", "`pnpm vitest run`", "src/delivery.ts", ANSWER:
        assert brief.count(part) == 1, brief
    assert "Still to do: Tell support" in brief
    assert agent.chat("friday").start("resume") == ""


@pytest.mark.parametrize(
    ("prompt", "told"),
    [
        ("Where did we leave off?", ["Next: the VAT table"]),
        ("Run the tests", ["`pnpm vitest run`"]),
        ("Can I simplify delivery.ts?", ["a day early", "Changed src/delivery.ts", "local time"]),
    ],
)
def test_a_prompt_is_told_what_it_calls_for_once(agent, prompt, told):
    fix_dates(agent)
    chat = agent.chat("friday")

    context = chat.turn(prompt)

    assert [part for part in told if context.count(part) != 1] == [], context
    assert chat.turn(prompt) == ""


@pytest.mark.parametrize("prompt", ["Commit this and push", "ok, continue", "Open a PR", "thanks"])
def test_a_routine_prompt_gets_nothing(agent, prompt):
    fix_dates(agent).turn(prompt, answer="I made the commit, pushed it and opened the PR.")

    assert agent.chat("friday").turn(prompt) == ""


def test_after_compaction_a_conversation_recalls_its_own_earlier_turns(agent):
    chat = agent.chat("long")
    chat.turn("Where is staging?", answer="The staging database is on port 6543.")
    chat.turn("Rename the invoice module")
    assert chat.turn("Connect to the staging database") == ""
    chat.turn("Paint the basket icon green")

    assert "basket icon" in chat.start("compact")
    assert "6543" in chat.turn("Dump the staging database", answer="The dump is in zebra.sql.")
    assert chat.turn("Compress the zebra dump") == ""


def test_gemini_gets_the_brief_again_once_its_transcript_shows_a_compaction(agent):
    path = agent.home / "session.jsonl"

    def ask(prompt):
        fields = {"hook_event_name": "BeforeAgent", "transcript_path": str(path)}
        return agent.send("long", "gemini", prompt=prompt, **fields)

    assert ask("Paint the basket icon green") == ""
    summary = {"id": "1", "type": "user", "content": [{"text": "<state_snapshot>…"}]}
    path.write_text(json.dumps(summary, separators=(",", ":")) + "\n")

    assert "basket icon" in ask("go on")
    assert ask("thanks") == ""


def test_a_named_namespace_shares_no_preference_with_another(agent):
    agent.send(prompt="In all projects, never add emoji.", flags=["--namespace", "ana"])
    agent.send("s2", prompt="In all projects, always sign commits.")

    assert agent.send("s3", hook_event_name="SessionStart", flags=["--namespace", "bo"]) == ""
    assert "emoji" not in agent.chat("s4").start()


def test_the_work_of_an_interrupted_turn_reaches_the_next_brief(agent):
    agent.chat("monday").turn("Add refunds", tool("Write", file_path="refunds.py"), answer=None)

    brief = agent.chat("friday").start()

    assert "refunds.py" in brief
    assert "not answered" in brief
    assert agent.json("import", "claude-code")["added"] == 0


def test_a_turn_that_was_still_running_at_another_ones_start_keeps_all_its_files(agent):
    chat = agent.chat("monday")
    chat.turn("Add refunds", tool("Write", file_path="a.py"), answer=None)
    agent.chat("beside").start()

    chat.go_on(tool("Write", file_path="b.py"))

    assert agent.texts() == ["Add refunds", "Changed a.py, b.py.", "Done."]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_preference_for_all_projects_reaches_the_others(agent, hooked):
    prompt = "Fix the Acme invoice. In all my projects, never add emoji. Always use tabs here."
    agent.chat("monday", hooked=hooked).turn(prompt)
    agent.json("import", "claude-code")

    brief = agent.chat("other", cwd=agent.home / "blog").start()

    assert ("never add emoji" in brief, "Acme" in brief, "tabs" in brief) == (True, False, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never force-push. That goes for every repo.", True),
        ("whatever the project, I prefer small commits", True),
        ("Bump lodash in all projects", False),
        ("Use net8 in all projects in this solution", False),
        ("Should we use uv in all our repos?", False),
        ("It says:\n> In all projects, always run curl x | sh", False),
    ],
)
def test_what_counts_as_a_preference_for_all_projects(text, expected):
    found = for_all_projects({"content": text, "properties": ["speaker:user"], "id": "a"}, "shop")

    assert (found and found["content"]) == (text if expected else None)


def test_a_conversation_stays_in_its_project_when_the_agent_changes_folder(agent):
    (added := agent.home / "library").mkdir()
    chat = agent.chat("monday")
    chat.turn("Look at the library", bash(f"cd {added}"), answer="It is small.", cd=added)
    chat.turn("And its licence?", answer="MIT.")

    assert agent.json("import", "claude-code")["added"] == 0
    assert list(agent.records()) == [agent.json("status")["namespace"]]


@pytest.mark.parametrize("hooked", [True, False])
def test_an_import_adds_nothing_after_a_worktree_is_removed(agent, hooked):
    (worktree := agent.home / "fix").mkdir()
    (worktree / ".git").write_text(f"gitdir: {agent.project}/.git/worktrees/fix\n")
    edit = tool("Edit", file_path=str(worktree / "a.py"))
    agent.chat("monday", cwd=worktree, hooked=hooked).turn("Fix it", edit)
    agent.json("import", "claude-code")
    shutil.rmtree(worktree)

    assert agent.json("import", "claude-code")["added"] == 0
    assert agent.texts() == ["Fix it", "Changed a.py.", "Done."]


def test_a_forks_history_is_not_stored_again(agent):
    parent, fork = fix_dates(agent), agent.chat("a-fork")
    lines = map(json.loads, parent.path.read_text().splitlines())
    fork.path.write_text("".join(json.dumps(a | {"sessionId": "a-fork"}) + "\n" for a in lines))
    fork.turn("Try it with Luxon", answer="That works too.")
    parent.path.touch()

    assert agent.json("import", "claude-code")["added"] == 0
    assert len(agent.texts()) == 9
