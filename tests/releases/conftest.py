"""Builds each release from the repository's history, in an environment of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from uv import find_uv_bin

RELEASES = [
    "74baef0",
]

HERE = Path(__file__).parent
FASTER = {"PYTHONDONTWRITEBYTECODE": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, (done.stdout[-2000:] + done.stderr).decode()
    return done.stdout


@dataclass
class Installation:
    """A Python that has Tagwell, and the release's example plugin on its path."""

    python: Path
    plugin_site: Path
    source: Path

    def run(self, *arguments, cwd):
        cwd.mkdir(exist_ok=True)
        environment = os.environ | {"PYTHONPATH": str(self.plugin_site), **FASTER}
        return run(self.python, *arguments, cwd=cwd, env=environment)

    def program(self, name, *arguments, cwd):
        """Run one of programs/, and return the JSON that it prints."""
        return json.loads(self.run(HERE / "programs" / f"{name}.py", *arguments, cwd=cwd))


@pytest.fixture(scope="session", params=RELEASES)
def released(request, tmp_path_factory):
    commit = request.param
    known = subprocess.run(["git", "cat-file", "-e", commit], cwd=HERE, capture_output=True)
    if known.returncode and not os.environ.get("CI"):
        pytest.skip(f"this copy's git history lacks the release {commit}")
    source = tmp_path_factory.mktemp("release")
    run("tar", "-x", "-C", source, input=run("git", "archive", commit, cwd=HERE.parents[1]))
    uv, python, site = find_uv_bin(), source / "venv" / "bin" / "python", source / "plugin-site"
    run(uv, "venv", "--python", sys.executable, "venv", cwd=source)
    install = [uv, "pip", "install", "--python", python, "--constraints", "constraints.txt"]
    run(*install, ".[llm,mcp,postgres,testing]", cwd=source)
    run(*install, "--no-deps", "--target", site, "./examples/tagwell-money", cwd=source)
    return Installation(python, site, source)


@pytest.fixture(scope="session")
def today(released):
    return Installation(Path(sys.executable), released.plugin_site, released.source)
