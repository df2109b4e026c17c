"""A stand-in for a coding agent: a temporary home, a project, and events that the test writes."""

import io
import json
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from support.exports import claude_code_line, jsonl

import tagwell
import tagwell_cli

CLIENTS_VARIABLES = (
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
    "CLAUDE_CODE_STARTER_SAVES_NOTHING",
)


class Done(NamedTuple):
    status: int
    output: str
    errors: str


def event(cwd, session="s1", **fields):
    name = "UserPromptSubmit" if "prompt" in fields else "Stop"
    common = {"hook_event_name": name, "session_id": session}
    return json.dumps({**common, "cwd": str(cwd), **fields}).encode()


def tool(name, output="", failed=False, more=None, **arguments):
    """A call of one of Claude Code's tools, with its result."""
    return name, arguments, output, failed, more


def bash(command, error=None, output=""):
    return tool("Bash", f"Exit code 1\n{error}" if error else output, bool(error), command=command)


def refused(command, words):
    said = "The user doesn't want to proceed with this tool use. To tell you how to proceed, "
    note = "Note: The user's next message may contain a correction or preference."
    return tool("Bash", f"{said}the user said:\n{words}\n\n{note}", True, command=command)


class Chat:
    """A conversation in Claude Code, which writes its transcript and runs the hooks if `hooked`."""

    numbers = count()

    def __init__(self, agent, session, cwd=None, hooked=True):
        self.agent, self.session, self.hooked = agent, session, hooked
        self.cwd = cwd or agent.project
        self.path = agent.home / f".claude/projects/-shop/{session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def start(self, source="startup"):
        return self._send(hook_event_name="SessionStart", source=source)

    def turn(self, prompt, *steps, answer="Done.", cd=None):
        """Returns the prompt's context. With no answer, the user interrupts the turn."""
        turn = f"turn-{next(self.numbers)}"
        context = self._send(prompt=prompt, prompt_id=turn)
        self._write("user", prompt)
        self.cwd = cd or self.cwd
        self.go_on(*steps, answer=answer, turn=turn)
        return context

    def go_on(self, *steps, answer="Done.", turn=""):
        for name, arguments, output, failed, more in steps:
            call = f"toolu_{next(self.numbers)}"
            self._write("assistant", [{"type": "text", "text": "Now let me try this."}])
            use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
            self._write("assistant", [use])
            result = {"tool_use_id": call, "content": output, "is_error": failed}
            self._write("user", [{"type": "tool_result", **result}], toolUseResult=more)
        if answer:
            # The transcript lags behind the event.
            assert not self._send(last_assistant_message=answer, prompt_id=turn)
            self._write("assistant", [{"type": "text", "text": answer}])

    def _send(self, **fields):
        fields |= {"cwd": self.cwd, "transcript_path": str(self.path)}
        return self.hooked and self.agent.send(self.session, **fields)

    def _write(self, kind, content, **more):
        more["timestamp"] = datetime.now(UTC).isoformat()
        uuid = str(next(self.numbers))
        with self.path.open("a") as file:
            file.write(jsonl(claude_code_line(kind, content, uuid, self.session, self.cwd, **more)))


class Agent:
    def __init__(self, folder, monkeypatch, capsys):
        self.home, self.project, self.store = folder / "home", folder / "shop", folder / "memory.db"
        self._patch, self._capsys = monkeypatch, capsys
        self.home.mkdir()
        (self.project / ".git").mkdir(parents=True)
        monkeypatch.chdir(self.project)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("TAGWELL_STORE", str(self.store))
        for name in CLIENTS_VARIABLES:
            monkeypatch.delenv(name, raising=False)

    def chat(self, session, **options):
        return Chat(self, session, **options)

    def tagwell(self, *words, stdin=b""):
        self._patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Done(tagwell_cli.main(list(map(str, words))), *self._capsys.readouterr())

    def hooks(self, *words, stdin=b""):
        return self.tagwell("hooks", *words, stdin=stdin)

    def json(self, *words):
        return json.loads(self.hooks(*words, "--json").output)

    def send(self, session="s1", client="claude-code", cwd=None, flags=(), **fields):
        """Run a hook that must succeed, and return the context that it adds."""
        sent = event(cwd or self.project, session, **fields)
        done = self.hooks("run", client, "--timeout", 600, *flags, stdin=sent)
        assert (done.status, done.errors) == (0, ""), done.errors
        return done.output and json.loads(done.output)["hookSpecificOutput"]["additionalContext"]

    def records(self):
        """Every record in the store, by namespace, oldest first."""
        with tagwell.Store(self.store, background=False) as store:
            timelines = {
                name: store.namespace(name).timeline(limit=1000) for name in store.namespaces()
            }
        return {name: [e.record for e in page] for name, page in timelines.items() if page}

    def texts(self):
        return [record.content for records in self.records().values() for record in records]
