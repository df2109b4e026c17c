"""The server as a process: its streams, its warnings, its start and its end."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support.agents import connected
from support.commands import spawn
from support.stores import counts, quiet, sql, wait_until, write_profile

pytestmark = pytest.mark.slow

UNRULY = """
import atexit, os, sys, time
import tagwell

print("noise on import")
os.write(1, b"noise on the descriptor\\n")
atexit.register(print, "noise at exit")

class Unruly(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        print("noise at work")
        sys.stdout.buffer.write(b"noise in bytes\\n")
        if record.content == "hang":
            print("hanging", flush=True)
            time.sleep(600)
        if "fail" in record.content:
            raise RuntimeError("no reply from postgresql://ada:hunter2@db/x " + "and so on " * 999)
        return []
"""
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


@pytest.fixture
def unruly(tmp_path, distributions):
    distributions.install("unruly", UNRULY)
    return write_profile(tmp_path, "plugins: [wordnet, unruly]")


def send(server, method, params, **number):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **number}
    server.stdin.write(json.dumps(message).encode() + b"\n")
    server.stdin.flush()


def remember(server, content):
    send(server, "tools/call", {"name": "remember", "arguments": {"content": content}}, id=2)


@contextmanager
def started(location, *options):
    """Without the SDK's client, which would hide stray output and kill a server that lingers."""
    with spawn("mcp", "--store", location, *options, stdin=subprocess.PIPE) as server:
        try:
            send(server, "initialize", HELLO, id=1)
            assert json.loads(server.stdout.readline())["id"] == 1
            send(server, "notifications/initialized", {})
            yield server
        finally:
            server.kill()


def refusal(*arguments, **options):
    server = spawn("mcp", *arguments, stdin=subprocess.DEVNULL, **options)
    out, err = server.communicate(timeout=60)
    assert (server.returncode, out) == (1, b"")
    assert b"Traceback" not in err
    return err.decode()


def test_only_protocol_reaches_standard_output(location, unruly):
    with started(location, "--profile", unruly) as server:
        remember(server, "Hello.")
        assert json.loads(server.stdout.readline())["result"]["structuredContent"]["version"] == 1
        out, err = server.communicate(timeout=60)
    assert (server.returncode, out) == (0, b"")
    for when in ("on import", "on the descriptor", "at work", "in bytes", "at exit"):
        assert f"noise {when}" in err.decode()


def test_the_server_ends_with_its_client_though_a_plugin_hangs(location, unruly):
    with started(location, "--profile", unruly) as server:
        remember(server, "hang")
        assert b"hanging\n" in server.stderr
        server.stdin.close()
        assert server.wait(timeout=60) == 0


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("how", ["interrupted", "terminated", "unheard"])
def test_the_server_ends_quietly(location, how):
    with started(location) as server:
        if how == "unheard":
            server.stdout.close()
            remember(server, "Hello.")
            server.stdin.close()
        else:
            server.send_signal(signal.SIGINT if how == "interrupted" else signal.SIGTERM)
        server.wait(timeout=60)
        assert server.stderr.read() == b""


def test_a_plugins_failure_reaches_the_model_each_time_without_passwords(location, unruly):
    with connected(location, "--profile", unruly) as agent:
        stored = agent("remember", content="This will fail.")
        replies = [stored, agent("search", query="fail"), agent("search", query="fail")]
        for reply in replies:
            assert "plugin 'unruly' failed" in reply["warnings"][0]
            assert "ada:***@" in reply["warnings"][0]
            assert "hunter2" not in json.dumps(reply)
        assert replies[-1]["results"][0]["id"] == stored["id"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_background_failures_of_its_own_namespace_reach_the_model(location, tmp_path, unruly):
    profile = write_profile(tmp_path, "plugins: [{name: unruly, deferred: true}]", "later.yaml")
    with (
        quiet(location, profile=profile, namespace="theirs") as theirs,
        connected(location) as agent,
    ):
        theirs.add("This will fail, in another namespace.")
        wait_until(lambda: counts(theirs, "unruly") == (0, 0, 1))
        assert "warnings" not in agent("remember", content="This will fail.", id="a")
        wait_until(lambda: "failed on the record 'a'" in str(agent("get", id="a").get("warnings")))


@pytest.mark.parametrize("database", ["postgres"])
def test_a_broken_database_is_reported_without_its_password(location, postgres):
    with connected(location) as agent:
        sql(location, "DROP TABLE tw_records CASCADE")
        message = agent.refused("remember", content="Hello.")
    assert "the store at postgresql://" in message
    assert postgres.password not in message


def test_read_only_neither_creates_nor_migrates_a_store(tmp_path):
    path = tmp_path / "old.db"
    assert "no store" in refusal("--store", path, "--read-only")
    assert not path.exists()
    dump = Path(__file__).parents[3] / "tests" / "fixtures" / "format1" / "sqlite.sql"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    before = path.read_bytes()
    assert "tagwell migrate" in refusal("--store", path, "--read-only")
    assert path.read_bytes() == before


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['mcp'] = None")
    store = tmp_path / "new.db"
    assert "'mcp' extra" in refusal("--store", store, environment={"PYTHONPATH": str(tmp_path)})
    assert not store.exists()


def test_mcp_needs_none_of_the_server_extra(tmp_path, monkeypatch):
    hiding = "import sys; sys.modules['fastapi'] = sys.modules['jinja2'] = None"
    (tmp_path / "sitecustomize.py").write_text(hiding)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with connected(tmp_path / "new.db") as agent:
        assert agent("remember", content="Hello.")["version"] == 1
    _, err = spawn("serve", "--store", tmp_path / "new.db").communicate(timeout=60)
    assert b"'server' extra" in err
