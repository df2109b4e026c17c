"""The command line and stale tags, with really installed plugins."""

import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support.commands import PROGRAM, rows, run, spawn
from support.stores import sql, wait_until, words_plugin, write_profile

FAILS = """
import tagwell

class Fails(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        raise RuntimeError("no \\x1b[31m luck")
"""


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(autouse=True)
def store(location, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", location)
    return location


@pytest.fixture
def profile(distributions, tmp_path):
    """Two namespaces, each with a record that version 1.0 of `words` has tagged."""
    distributions.install("words", words_plugin("old-"))
    path = write_profile(tmp_path, "plugins: [words]")
    for namespace in "default", "other":
        rows("add", "soup", "--id", "a", "--profile", path, "--namespace", namespace)
    return path


@pytest.fixture
def upgraded(profile, distributions):
    distributions.upgrade("words", words_plugin("new-"), "2.0")


def stale(namespace="default"):
    [status] = rows("status", "--namespace", namespace)
    return sum(plugin["stale"] for plugin in status["plugins"])


@contextmanager
def worker(*options):
    with spawn("worker", *options) as process:
        try:
            assert b"keeping" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def test_a_short_command_answers_from_old_tags_and_then_catches_up(upgraded):
    assert len(rows("search", "old-soup")) == 1
    assert (stale(), stale("other")) == (0, 1)
    assert len(rows("search", "new-soup")) == 1


def test_a_locked_store_still_answers_and_says_what_is_left(upgraded, store):
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN IMMEDIATE")
        with spawn("search", "old-soup") as process:
            out, err = process.communicate(timeout=60)
    assert (process.returncode, b"soup" in out) == (0, True)
    assert b"words has 1 stale record" in err


def test_a_store_that_cannot_be_written_still_answers(upgraded, store):
    # Root ignores a file's permissions unless it gives up the right to.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if humble and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    Path(store).chmod(0o400)
    Path(store).parent.chmod(0o500)
    try:
        found, added = (
            subprocess.run([*humble, *PROGRAM, command, "old-soup"], capture_output=True, text=True)
            for command in ("search", "add")
        )
    finally:
        Path(store).parent.chmod(0o700)
    assert (found.returncode, "soup" in found.stdout) == (0, True)
    assert "words has 1 stale record" in found.stderr
    assert (added.returncode, "readonly" in added.stderr) == (1, True)


def test_commands_that_only_look_change_nothing(upgraded, profile):
    for command in ["status"], ["check"], ["export", "-"], ["get", "a", "--profile", profile]:
        assert run(*command).status == 0
    assert "+ new-soup\n    - old-soup" in run("retag", "--dry-run").out
    assert "words 1.0" in run("status").out
    assert stale() == 1


def test_only_a_switch_drops_a_plugin(profile):
    rows("search", "soup", "--profile", "chat")
    assert rows("status")[0]["profile"] == str(profile)
    assert "lacks words" in run("update", "a", "soups", "--profile", "chat").err
    assert rows("status")[0]["profile"] == str(profile)
    rows("retag", "--profile", "chat", "--switch")
    assert rows("status")[0]["profile"] == "chat"
    assert "words 1.0 has left the profile" in run("status", "--namespace", "other").out
    assert rows("retag", "--prune")[0]["pruned"] >= 1
    assert rows("status", "--namespace", "other")[0]["retired"] == []


def test_retag_covers_all_namespaces_unless_one_is_named(upgraded):
    assert rows("retag", "--namespace", "other")[0]["derived"] == 1
    assert (stale(), stale("other")) == (1, 0)
    assert rows("retag", "--force")[0]["derived"] == 2


def test_a_deferred_plugin_is_left_for_later(profile, tmp_path):
    later = write_profile(tmp_path, "plugins: [wordnet, {name: words, deferred: true}]", "l.yaml")
    ran = run("add", "stew", "--profile", later)
    assert (ran.status, "left to tag: words has" in ran.err) == (0, True)
    rows("retag")
    assert stale() == 0


def test_a_failing_plugin_is_shown_and_costs_no_record(distributions, tmp_path):
    distributions.install("fails", FAILS)
    path = write_profile(tmp_path, "plugins: [wordnet, fails]")
    added = run("add", "soups", "--id", "a", "--profile", path)
    assert added[:2] == (0, "a\n")
    assert added.err.startswith("warning: plugin 'fails' failed on the record 'a'")
    assert "no \\x1b[31m luck" in run("status").out
    assert run("retag").status == 1
    extracted = run("extract", "soups", "--profile", path, "--json")
    assert (extracted.status, extracted.rows[0]["tags"][0]["term"]) == (1, "soup")
    assert "plugin 'fails' failed" in extracted.err


def test_check_fails_until_the_index_is_repaired(store):
    rows("add", "It is due on 1 March 2027.")
    sql(store, "DELETE FROM tw_intervals")
    assert (run("check").status, run("check", "--repair").status, run("check").status) == (1, 0, 0)


def test_plugins_lists_what_is_selected_and_what_is_broken(profile, distributions):
    distributions.install("broken", "import no_such_module\nclass Broken: ...")
    listed = {row["name"]: row for row in rows("plugins")}
    assert [name for name, row in listed.items() if row["selected"]] == ["words"]
    assert [name for name, row in listed.items() if row["error"]] == ["broken"]
    assert listed["words"]["version"] == "1.0"
    distributions.uninstall("words")
    assert "'words', which is not installed" in run("plugins").err


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
@pytest.mark.slow
def test_the_worker_restarts_itself_when_a_plugin_is_upgraded(profile, distributions):
    with worker() as process:
        distributions.upgrade("words", words_plugin("new-"), "2.0")
        wait_until(lambda: stale() == stale("other") == 0)
        assert rows("tags", "a")[0]["term"] == "new-soup"
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert b"restarting with words 2.0" in process.stderr.read()


def test_the_worker_follows_the_store_to_another_profile(profile):
    with worker() as process:
        rows("retag", "--profile", "default", "--switch", "--namespace", "default")
        wait_until(lambda: stale("other") == 0)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_worker_with_its_own_profile_does_not_take_the_store_back(profile):
    with worker("--profile", str(profile)) as process:
        rows("retag", "--profile", "default", "--switch")
        assert b"adopted another profile" in process.stderr.readline()
        assert rows("status")[0]["profile"] == "default"


def test_the_worker_keeps_to_a_namespace_that_is_named(upgraded):
    with worker("--namespace", "other") as process:
        wait_until(lambda: stale("other") == 0)
        process.terminate()
        process.wait(60)
    assert stale() == 1


def test_the_worker_keeps_cues_findable(tmp_path):
    later = write_profile(tmp_path, "plugins: [wordnet, {name: links, deferred: true}]")
    rows("add", "Acme renewed the contract.", "--profile", later)
    with worker():
        wait_until(lambda: rows("status")[0]["plugins"][1]["stale"] == 0)
        assert "renew" in [row["tag"] for row in rows("graph", "tags", "acme")]
