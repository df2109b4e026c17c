"""Builds each release from the repository's history, in an environment of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from uv import find_uv_bin

# Oldest first, each with the extras that its programs need.
RELEASES = {
    "74baef0": "llm,mcp,postgres,testing",
    "d771c08": "langgraph,languages,llm,openai-agents,postgres,server,testing",
}

HERE = Path(__file__).parent
PROGRAMS = HERE / "programs"
FASTER = {"PYTHONDONTWRITEBYTECODE": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
AGENT_FOLDERS = {"CLAUDE_CONFIG_DIR", "CODEX_HOME"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, (done.stdout[-2000:] + done.stderr).decode()
    return done.stdout


@dataclass
class Installation:
    """A Python that has Tagwell, with a release's source and its example plugin."""

    python: Path
    commit: str
    source: Path

    def run(self, *arguments, cwd):
        cwd.mkdir(parents=True, exist_ok=True)
        inherited = {name: os.environ[name] for name in os.environ.keys() - AGENT_FOLDERS}
        path = os.pathsep.join(map(str, [self.source / "plugin-site", PROGRAMS]))
        environment = inherited | FASTER | {"PYTHONPATH": path, "HOME": str(cwd), "TZ": "UTC"}
        return run(self.python, *arguments, cwd=cwd, env=environment)

    def answers(self, program, *arguments, cwd):
        """Run one of programs/, and return the JSON that it prints."""
        return json.loads(self.run(program, *arguments, cwd=cwd))

    def programs(self, name):
        """Those of that name that were written for this release, or for an earlier one."""
        commits = list(RELEASES)[: list(RELEASES).index(self.commit) + 1]
        return [path for commit in commits for path in PROGRAMS.glob(f"{commit}/{name}.py")]


@pytest.fixture(scope="session", params=RELEASES)
def released(request, tmp_path_factory):
    commit = request.param
    known = subprocess.run(["git", "cat-file", "-e", commit], cwd=HERE, capture_output=True)
    if known.returncode and not os.environ.get("CI"):
        pytest.skip(f"this copy's git history lacks the release {commit}")
    source = tmp_path_factory.mktemp("release")
    run("tar", "-x", "-C", source, input=run("git", "archive", commit, cwd=HERE.parents[1]))
    uv, python = find_uv_bin(), source / "venv" / "bin" / "python"
    run(uv, "venv", "--python", sys.executable, "venv", cwd=source)
    install = [uv, "pip", "install", "--python", python, "--constraints", "constraints.txt"]
    run(*install, f".[{RELEASES[commit]}]", cwd=source)
    run(*install, "--no-deps", "--target", "plugin-site", "./examples/tagwell-money", cwd=source)
    return Installation(python, commit, source)


@pytest.fixture(scope="session")
def today(released):
    return replace(released, python=Path(sys.executable))
