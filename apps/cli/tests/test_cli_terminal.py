"""What reaches the terminal, and how the process ends."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.commands import rows, run, spawn
from support.stores import wait_until

from tagwell.contracts import limits

HOSTILE = "soup [bold]x[/nope] \x1b]0;title\x07\x1b[2J \x9b1m \u202egnp.exe \r over"
OBEYED = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]")
URL = "postgresql://ann:hunter2@/memory"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", str(tmp_path / "memory.db"))
    monkeypatch.chdir(tmp_path)


def finish(process):
    with process:
        out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "NO_COLOR": ""}
    with spawn(*arguments, stdout=theirs, stderr=theirs, environment=environment):
        os.close(theirs)
        shown = b""
        # Linux reports the end of a terminal's output as an error.
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_users_text_prints_as_text():
    rows("add", HOSTILE, "--id", HOSTILE, "--thread", HOSTILE, "-p", f"a:{HOSTILE}")
    rows("add", "stew", "--namespace", HOSTILE)
    for command in [
        ["get", HOSTILE],
        ["history", HOSTILE],
        ["search", "soup"],
        ["timeline"],
        ["counts"],
        ["namespaces"],
        ["get", HOSTILE + "?"],
        ["import", HOSTILE],
        ["status", HOSTILE],
        ["status", "--store", HOSTILE],
    ]:
        for form in [], ["--json"]:
            printed = "".join(run(*command, *form)[1:])
            assert "[bold]x[/nope]" in printed, command
            assert not OBEYED.search(printed), command
    assert rows("get", HOSTILE)[0]["content"] == HOSTILE


def test_a_terminal_gets_colour_and_a_progress_bar_but_no_escape_of_the_users(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"content": HOSTILE, "id": "a"}) + "\n[/b]\n")
    imported = on_a_terminal("import", "a.jsonl")
    assert "Importing" in imported
    assert "a.jsonl, line 2" in imported
    shown = on_a_terminal("get", "a")
    assert "\x1b[36m\x1b[1ma\x1b[0m" in shown
    assert "\\x1b[2J" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        ["status", "--help"],
        ["status", URL],
        [URL],
        ["status", f"--stor={URL}"],
        ["status", "--store", "mysql://ann:hunter2@/memory"],
        ["status", "--store", "postgresql:/ann:hunter2@/memory"],
        ["status", "--store", "dbname=memory password=hunter2"],
        ["search", "x", "--limit", URL],
        ["extract", "x", "--profile", URL],
        ["import", URL],
    ],
)
def test_no_message_shows_a_password(arguments, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", URL)
    printed = "".join(run(*arguments)[1:])
    assert printed
    assert "hunter2" not in printed


@pytest.mark.parametrize("option", ["--store", "--profile"])
def test_a_path_in_the_home_of_nobody_is_refused(option):
    ran = run("status", option, "~no-such-user/file")
    assert (ran.status, "no-such-user" in ran.err) == (1, True)


ODD = st.text(st.sampled_from("a1 -.:=%'\"\\[]\n\x1b\udcffé猫"), max_size=6)
SLOTS = [
    *(["add", "text", option] for option in ("--id", "-p", "--thread", "--written-at")),
    *(["search", "text", option] for option in ("--where", "--about", "--cursor", "--thread")),
    *(["status", option] for option in ("--namespace", "--profile", "--store")),
    *([name] for name in ("add", "get", "history", "tags", "search", "counts", "delete")),
    *([name] for name in ("extract", "import", "export")),
    *(["import", "-", option] for option in ("--encoding", "--delimiter", "--map", "--root")),
    ["import", "-", "--time-format"],
    ["update", "a", "--unset"],
    ["counts", "--label"],
    ["plugins", "new"],
    [],
]


@pytest.mark.slow
@settings(
    derandomize=True,
    max_examples=120,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(SLOTS), ODD.filter(lambda text: text != ".."), st.booleans())
def test_no_argument_ends_in_a_traceback(slot, text, as_json):
    rows("add", "text", "--id", "a")
    ran = run(*slot, text, *["--json"] * as_json, stdin=b"content,written_at\ntext,2027\n")
    assert ran.status in (0, 1, 2)
    assert ran.status == 0 or ran.err
    assert not OBEYED.search(ran.out + ran.err)


def test_an_ascii_locale_and_bytes_that_are_not_text():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    rows("add", "café 猫", "--id", "a")
    assert b"caf\\xe9 \\u732b" in finish(spawn("get", "a", environment=ascii_only))[1]
    _, out, _ = finish(spawn("get", "a", "--json", environment=ascii_only))
    assert json.loads(out)["content"] == "café 猫"
    status, _, err = finish(spawn("add", b"caf\xe9"))
    assert (status, err[:7], err.count(b"\n")) == (1, b"error: ", 1)


def test_standard_input_past_the_limit_is_refused():
    for filler in "a", "猫":
        ran = run("add", "-", stdin=(filler * (limits.CONTENT_BYTES + 9)).encode())
        assert (ran.status, "limit of 16 MiB" in ran.err) == (1, True)


@pytest.mark.parametrize("command", [["get", "a"], ["timeline", "--json"], ["export", "-"]])
def test_a_closed_pipe_ends_quietly(command):
    rows("add", "soup " * 50_000, "--id", "a")
    with spawn(*command) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_output_that_cannot_be_written_is_one_error():
    rows("add", "soup", "--id", "a")
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        status, _, err = finish(spawn("get", "a", stdout=full))
    assert (status, err) == (1, b"error: No space left on device\n")


@pytest.mark.slow
def test_ctrl_c_in_an_import_ends_quietly_and_leaves_a_sound_store():
    process = spawn("import", "-", stdin=subprocess.PIPE)
    process.stdin.write(b'{"content": "Some soup for lunch."}\n' * 12_000)
    process.stdin.flush()
    wait_until(lambda: any(row["records"] for row in run("status", "--json").rows))
    process.send_signal(signal.SIGINT)
    assert finish(process) == (130, b"", b"")
    assert rows("check")[0]["ok"]


def test_the_shell_completes_commands_and_options():
    for words, expected in ("tagwell sea", b"search"), ("tagwell search --expl", b"--explain"):
        asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        environment = {"_TAGWELL_COMPLETE": "bash_complete", **asked}
        assert finish(spawn(environment=environment))[1] == b"plain,%s\n" % expected


def test_search_loads_nothing_that_it_does_not_need():
    rows("add", "soup")
    script = "import sys, tagwell_cli as c; c.main(['search', 'soup']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "tagwell_cli.finding" in loaded.split()
    heavy = {"distributed", "psycopg", "pydantic", "rich", "tagwell_importers", "typer"}
    assert heavy & set(loaded.split()) == set()
