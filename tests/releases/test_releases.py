"""Each release is really built, and what it stored, exported and printed is held against today."""

import subprocess
import sys
from pathlib import Path

import pytest

RELEASES = ["74baef0"]

ROOT = Path(__file__).parents[2]
QUESTIONS = [
    ["get", "acme-renewal"],
    ["history", "acme-renewal"],
    ["timeline", "--about", "March 2027"],
    ["counts"],
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    """The Python of an environment that has only that release."""
    folder = tmp_path_factory.mktemp("release")
    run("tar", "-x", "-C", folder, input=run("git", "archive", request.param, cwd=ROOT))
    run(sys.executable, "-m", "venv", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", "-c", "constraints.txt", ".", cwd=folder)
    return python


def tagwell(python, store, *arguments):
    return run(python, "-m", "tagwell", *arguments, "--store", store, "--json")


def test_a_released_store_and_archive_give_the_same_answers(released, tmp_path):
    store, copy, archive = tmp_path / "old.db", tmp_path / "new.db", tmp_path / "archive.jsonl"
    tagwell(released, store, "import", ROOT / "examples" / "notes.jsonl")
    tagwell(released, store, "update", "acme-renewal", "-p", "tier:gold")
    tagwell(released, store, "export", archive)
    answers = [tagwell(released, store, *question) for question in QUESTIONS]

    tagwell(sys.executable, copy, "import", archive)

    for today in store, copy:
        assert [tagwell(sys.executable, today, *question) for question in QUESTIONS] == answers
