"""Installing, removing and inspecting the hooks, in a temporary home folder."""

import json
import os
import subprocess
import tomllib

import pytest
from support.coding_agent import event
from support.exports import write

import tagwell

THEIRS = {
    "model": "größer",
    "hooks": {
        "Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "prompt", "prompt": "Safe?"}]}],
    },
}


def handlers(path, name):
    return [h for group in json.loads(path.read_bytes())["hooks"][name] for h in group["hooks"]]


@pytest.mark.parametrize(
    ("indent", "newline", "encoding"), [(2, "\n", "utf-8"), ("\t", "\r\n", "utf-8-sig")]
)
def test_install_keeps_the_rest_and_uninstall_undoes_it(agent, indent, newline, encoding):
    path = agent.home / ".claude/settings.json"
    path.parent.mkdir()
    text = json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n"
    path.write_text(text, encoding, newline=newline)
    original = path.read_bytes()

    first = agent.json("install", "claude-code")
    installed = path.read_bytes()
    second = agent.json("install", "claude-code")

    assert (first["changed"], second["changed"], path.read_bytes()) == (True, False, installed)
    assert [handler["command"] for handler in handlers(path, "Stop")][:-1] == ["say done"]
    assert handlers(path, "UserPromptSubmit") == handlers(path, "Stop")[1:]
    assert agent.hooks("uninstall").status == 0
    assert path.read_bytes() == original
    assert not (agent.home / ".codex").exists()


def test_installing_with_another_store_replaces_our_entries(agent):
    for store in ("a.db", "b.db"):
        agent.hooks("install", "codex", "--store", store)

    (handler,) = handlers(agent.home / ".codex/hooks.json", "Stop")
    assert handler["command"].endswith(str(agent.project / "b.db"))
    assert type(handler["timeout"]) is int


def test_the_clients_variable_moves_its_settings_and_a_link_stays_a_link(agent, monkeypatch):
    target = agent.home / "dotfiles.json"
    target.write_text("")
    target.chmod(0o640)
    (agent.home / "hooks.json").symlink_to(target)
    monkeypatch.setenv("CODEX_HOME", str(agent.home))

    agent.hooks("install", "codex")

    assert len(handlers(target, "Stop")) == 1
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "content",
    [
        b'{"a": 1,}',
        b"// note\n{}",
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"Stop": {}}}',
        b"\xff\xfe",
    ],
)
@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_settings_that_cannot_be_parsed_are_left_alone(agent, command, content):
    path = agent.project / "settings.json"
    path.write_bytes(content)

    done = agent.hooks(command, "claude-code", "--settings", path)

    assert (done.status, path.read_bytes()) == (1, content)
    assert f"{path} was left as it is" in done.errors


def test_the_written_command_needs_no_path_and_carries_the_store(agent):
    store = agent.project / "it's my $store.db"
    agent.hooks("install", "claude-code", "--store", store.name, "--timeout", 600)
    (handler,) = handlers(agent.home / ".claude/settings.json", "UserPromptSubmit")
    elsewhere = agent.home / "other"
    elsewhere.mkdir()
    (elsewhere / "json.py").write_text("raise SystemExit(2)")

    done = subprocess.run(
        handler["command"],
        shell=True,
        input=event(elsewhere, prompt="Hello there"),
        capture_output=True,
        cwd=elsewhere,
        env=os.environ | {"PATH": ""},
    )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    with tagwell.Store(store, background=False) as opened:
        assert list(opened.namespaces().values()) == [1]


def test_status_shows_what_is_installed_and_the_last_error(agent):
    local = agent.project / ".claude/settings.local.json"
    agent.hooks("install", "claude-code", "--settings", local)
    assert "last error: none" in agent.hooks("status").output

    agent.hooks("run", "claude-code", stdin=b"not json")

    status = agent.json("status")
    assert [(e["client"], e["settings"]) for e in status["installed"]] == [
        ("claude-code", str(local))
    ]
    assert "the event is not JSON" in status["last_error"]["message"]
    assert "codex: not installed" in agent.hooks("status").output


SERVERS = {
    "claude-code": (
        ".claude.json",
        "mcpServers",
        '{\n  "mcpServers": {\n    "tagwell": {}\n  }\n}\n',
    ),
    "codex": (".codex/config.toml", "mcp_servers", '# Mine\nmodel = "x"  # fast\n'),
    "gemini": (".gemini/settings.json", "mcpServers", '{\n  "theme": "dark"\n}\n'),
}


@pytest.mark.parametrize("client", SERVERS)
def test_the_mcp_server_is_installed_on_the_same_memory_and_removed(agent, client):
    name, key, original = SERVERS[client]
    path = write(agent.home / name, original)

    agent.hooks("install", client, "--project")

    parse = tomllib.loads if client == "codex" else json.loads
    *theirs, ours = parse(path.read_text())[key].values()
    assert theirs == ([{}] if client == "claude-code" else [])
    assert ours["args"][3:7] == ["mcp", "--store", str(agent.store), "--project"]
    assert "--namespace" not in agent.json("status")["installed"][0]["command"]
    assert not agent.json("install", client)["changed"]
    agent.hooks("uninstall")
    assert path.read_text() == original


def test_nothing_is_installed_if_the_servers_file_cannot_be_edited(agent):
    write(agent.home / ".codex/config.toml", "model = ")

    done = agent.hooks("install", "codex")

    assert (done.status, "not valid TOML" in done.errors) == (1, True)
    assert not (agent.home / ".codex/hooks.json").exists()


def test_status_says_when_each_hook_last_ran(agent):
    agent.hooks("install", "codex")
    assert "UserPromptSubmit: has never run" in agent.hooks("status").output
    assert "/hooks" in agent.hooks("status").output

    agent.send(client="codex", prompt="Hello")

    ran = agent.json("status")["installed"][0]["last_ran"]
    assert [event for event, when in ran.items() if when] == ["UserPromptSubmit"]
