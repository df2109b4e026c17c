"""`fill STORE` writes what this release added to a store. `read STORE` notes what an archive holds
too, and `resume STORE` goes on from what only the store holds."""

import asyncio
import json
import shlex
import subprocess
import sys
import warnings
from pathlib import Path

from servers import serving
from transcript import RECORDS, command, finish, note

import tagwell
from tagwell_langgraph import TagwellStore
from tagwell_openai_agents import TagwellSession

DATA = {"list": [1, 2.5, None, True, "契約"], "big": 2**62, "": {}}
NOTE = "---\ncreated: 2026-03-04\n---\n# Oslo\n\nStaying with [[Ann]].\n\n# Costs\n\nAbout 900.\n"
TURNS = [
    ("user", "Why can't the tests reach staging?"),
    ("assistant", "The staging database moved to port 6543."),
]
ITEMS = [
    {"role": "user", "content": "I am allergic to walnuts."},
    {"type": "function_call", "call_id": "1", "name": "look", "arguments": "{}"},
]
PROJECT = Path("shop").absolute()


def succeed(*arguments):
    status, out, err = command(*arguments)
    assert not status, err
    return out


def hook(name, session, **fields):
    """Run the command that the release installed, with this Python in place of its own."""
    (entry,) = json.loads(Path("settings.json").read_bytes())["hooks"][name]
    words = [sys.executable, *shlex.split(entry["hooks"][0]["command"])[1:]]
    event = {"hook_event_name": name, "session_id": session, "cwd": str(PROJECT), **fields}
    return subprocess.check_output(words, input=json.dumps(event), text=True)


def converse(location):
    """One conversation reaches the store by the hooks, and another by its transcript."""
    (PROJECT / ".git").mkdir(parents=True)
    (folder := Path(".claude/projects/shop")).mkdir(parents=True)
    install = "hooks install claude-code --settings settings.json --timeout 120"
    succeed(*install.split(), "--store", location)
    for session in "monday", "tuesday":
        lines = [
            {
                "type": role,
                "uuid": f"{session}-{role}",
                "sessionId": session,
                "cwd": str(PROJECT),
                "timestamp": f"2026-03-02T09:0{minute}:00Z",
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
            for minute, (role, text) in enumerate(TURNS)
        ]
        (folder / f"{session}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    hook("UserPromptSubmit", "monday", prompt=TURNS[0][1])
    hook("Stop", "monday", last_assistant_message=TURNS[1][1])
    succeed("hooks", "import", "claude-code", "--store", location)


def fill(location):
    Path("vault").mkdir()
    for name in "Trip.md", "Leaving.md", "Private.md":
        Path("vault", name).write_text(f"{NOTE}\n{name}\n")
    with tagwell.Store(location, profile="agent", background=False) as store:
        facts = store.namespace("facts")
        facts.add_many(RECORDS)
        facts.add("Ann lives in Paris.", id="paris", data=DATA)
        facts.add("Ann lives in Berlin.", id="berlin", supersedes=["paris"], data="text")
        facts.add("Ann lives in Rome.", id="rome", supersedes=["berlin"], expires_at="2999-01-01")
        facts.add("Ann lives in a hotel.", id="hotel", expires_at="2026-03-08")
        facts.update("berlin", data=None)
        facts.state("app")["cursor"] = DATA
        store.state("app")["ключ"] = [1]
        store.namespace("notes").sync("vault", split=True, exclude=["Private.md"])
        store.namespace("erased").add("Gone for good.")
        store.erase("erased")
        TagwellStore(store).put(("users", "ann"), "diet", {"text": "No walnuts", "sure": 0.9})
        asyncio.run(TagwellSession("monday", store.namespace("user-42")).add_items(ITEMS))
    converse(location)
    token = succeed(
        "tokens", "create", "t", "--namespace=facts", "--read-only", f"--store={location}"
    )
    Path("token").write_text(token.strip())
    with tagwell.open(location, background=False) as memory:
        memory.export("archive.jsonl", all_namespaces=True)


def restore(location):
    with tagwell.open(location, profile="agent") as memory:
        memory.restore("archive.jsonl", all_namespaces=True)


def read(location):
    with tagwell.Store(location, background=False) as store:
        note("namespaces", store.namespaces())
        for name in store.namespaces():
            memory = store.namespace(name)
            memory.retag()
            records = [entry.record for entry in memory.timeline(include_past=True)]
            answers = {
                "records": {record.id: record for record in records},
                "history": {record.id: memory.history(record.id) for record in records},
                "current": sorted(entry.record.id for entry in memory.timeline()),
                "check": memory.check(),
            }
            note(name, answers)
        items = TagwellStore(store).search(("users",), query="walnut")
        note("LangGraph", [{**item.dict(), "score": None} for item in items])
        session = TagwellSession("monday", store.namespace("user-42"))
        note("session", asyncio.run(session.get_items()))


def resume(location):
    with tagwell.Store(location, background=False) as store:
        assert dict(store.namespace("facts").state("app")) == {"cursor": DATA}
        assert dict(store.state("app")) == {"ключ": [1]}
        Path("vault/Leaving.md").unlink()
        notes = store.namespace("notes")
        report = notes.sync("vault", split=True, exclude=["Private.md"])
        assert (report.added, report.updated, report.deleted, report.refused) == (0, 0, 2, 0), (
            report
        )
        assert [entry.record.id for entry in notes.timeline()] == ["Trip.md#1", "Trip.md#2"]
    imported = json.loads(succeed("hooks", "import", "claude-code", "--store", location, "--json"))
    assert imported["added"] == 0, imported
    told = hook("UserPromptSubmit", "friday", prompt="Connect to the staging database")
    assert "port 6543" in told, told
    token = Path("token").read_text()
    with serving("--store", location) as request:
        asked = [
            ("GET", "facts/records/rome"),
            ("DELETE", "facts/records/rome"),
            ("GET", "notes/status"),
        ]
        statuses = [
            request(method, f"/v1/namespaces/{path}", token=token)[0] for method, path in asked
        ]
    assert statuses == [200, 403, 403], statuses


warnings.simplefilter("error", tagwell.TagwellWarning)
*actions, location = sys.argv[1:]
for action in actions:
    {"fill": fill, "restore": restore, "read": read, "resume": resume}[action](location)
finish()
