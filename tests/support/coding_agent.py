"""A stand-in for a coding agent: a temporary home, a project, and events that the test writes."""

import io
import json
from typing import NamedTuple

import tagwell
import tagwell_cli


class Done(NamedTuple):
    status: int
    output: str
    errors: str


def event(cwd, session="s1", **fields):
    name = "UserPromptSubmit" if "prompt" in fields else "Stop"
    common = {"hook_event_name": name, "session_id": session, "transcript_path": None}
    return json.dumps({**common, "cwd": str(cwd), **fields}).encode()


class Agent:
    def __init__(self, folder, monkeypatch, capsys):
        self.home, self.project, self.store = folder / "home", folder / "shop", folder / "memory.db"
        self._patch, self._capsys = monkeypatch, capsys
        self.home.mkdir()
        (self.project / ".git").mkdir(parents=True)
        monkeypatch.chdir(self.project)
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("TAGWELL_STORE", str(self.store))
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            monkeypatch.delenv(name, raising=False)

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
        assert (done.status, done.errors) == (0, "")
        return done.output and json.loads(done.output)["hookSpecificOutput"]["additionalContext"]

    def records(self):
        """Every record in the store, by namespace, oldest first."""
        with tagwell.Store(self.store, background=False) as store:
            timelines = {name: store.namespace(name).timeline() for name in store.namespaces()}
        return {name: [e.record for e in page] for name, page in timelines.items() if page}

    def texts(self):
        return [record.content for records in self.records().values() for record in records]
