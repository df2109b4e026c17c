"""The real Claude Code, Codex and Gemini CLI, each with a temporary home and no network.

They come only from the folder that `CODING_AGENTS` names, never from the PATH. Fill it with
`npm install --ignore-scripts --prefix FOLDER` and the packages that `.ci/run` names.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import fake_model

# Read on import, before a fixture can clear the environment.
FOLDER = os.getenv("CODING_AGENTS")
PROGRAMS = {
    "claude-code": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex-*/vendor/*/*/codex",
    "gemini": "@google/gemini-cli/bundle/gemini.js",
}
ISOLATED = ["unshare", "--net", *["--map-root-user"] * (os.getuid() != 0), "env", "-i"]
VARIABLES = {
    "claude-code": {
        "ANTHROPIC_BASE_URL": fake_model.URL,
        "ANTHROPIC_API_KEY": "dummy",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    },
    "codex": {"FAKE_KEY": "dummy"},
    "gemini": {
        "GOOGLE_GEMINI_BASE_URL": fake_model.URL,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    },
}
CODEX_SETTINGS = f"""\
model = "gpt-5.5"
model_provider = "fake"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.fake]
name = "fake"
base_url = "{fake_model.URL}/v1"
env_key = "FAKE_KEY"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}


class Run(NamedTuple):
    status: int
    output: str
    requests: list

    @property
    def sent(self):
        """All that the model was sent, as JSON."""
        return json.dumps(self.requests, ensure_ascii=False)


class RealClient:
    def __init__(self, name, home, project):
        self.name, self.home, self.project = name, home, project
        found = FOLDER and next(Path(FOLDER, "node_modules").glob(PROGRAMS[name]), None)
        if not found:
            pytest.skip(f"$CODING_AGENTS names no folder with {name}")
        if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
            pytest.skip("cannot make a network namespace")
        self._program = [shutil.which("node")] * (name == "gemini") + [str(found)]
        if name != "claude-code":
            path = home / (".codex/config.toml" if name == "codex" else ".gemini/settings.json")
            path.parent.mkdir(exist_ok=True)
            path.write_text(CODEX_SETTINGS if name == "codex" else json.dumps(GEMINI_SETTINGS))

    def ask(self, prompt, *replies, flags=()):
        """One turn, in which the model gives these replies."""
        words = {
            "claude-code": ["--allowedTools=Bash,Write,Edit,mcp__tagwell", *flags, "-p", prompt],
            # Trust is given by hand, in /hooks. This flag is for tests of one's own hooks.
            "codex": [
                "exec",
                "--dangerously-bypass-hook-trust",
                "-sworkspace-write",
                *flags,
                prompt,
            ],
            "gemini": ["-m", "gemini-2.5-flash", "--approval-mode=yolo", *flags, "-p", prompt],
        }
        return self.run(words[self.name], replies)

    def run(self, words, replies=()):
        variables = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", **VARIABLES[self.name]}
        job = {"command": [*self._program, *words], "env": variables, "cwd": str(self.project)}
        printed = subprocess.check_output(
            [*ISOLATED, sys.executable, "-I", fake_model.__file__],
            input=json.dumps({**job, "replies": replies}).encode(),
        )
        run = Run(**json.loads(printed))
        assert run.status == 0, run.output
        return run
