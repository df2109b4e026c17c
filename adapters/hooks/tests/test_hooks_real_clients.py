"""The real clients against a scripted model: what is stored, and what the model is then sent."""

import json
import subprocess

import pytest
from support.real_clients import RealClient

pytestmark = pytest.mark.slow

PASSWORD = "Blue-Heron-42"
ANSWER = "Invoices were rounded twice. Next: the credit notes."
NOTE = "The warehouse printer is called Gutenberg."


@pytest.fixture
def client(agent, request, monkeypatch):
    subprocess.run(["git", "init", "--quiet", agent.project], check=True)
    # The clients do not get this variable, so their hooks use the home's own data folder.
    monkeypatch.delenv("XDG_DATA_HOME")
    client = RealClient(request.param, agent.home, agent.project)
    assert agent.hooks("install", client.name, "--timeout", 120).status == 0
    return client


def shell(client, command):
    names = {"claude-code": "Bash", "codex": "exec_command", "gemini": "run_shell_command"}
    return [names[client.name], {"cmd" if client.name == "codex" else "command": command}]


def write_file(client, name):
    if client.name == "codex":
        return ["apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+CONTENTS\n*** End Patch\n"]
    tool = "Write" if client.name == "claude-code" else "write_file"
    return [tool, {"file_path": str(client.project / name), "content": "CONTENTS"}]


def remember(client, content):
    names = {"claude-code": "mcp__tagwell__", "codex": "mcp__tagwell.", "gemini": "mcp_tagwell_"}
    return [f"{names[client.name]}remember", {"content": content}]


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"], indirect=True)
def test_the_next_conversation_gets_the_brief_the_recall_and_no_secret(agent, client):
    (agent.project / "test.sh").write_text("#!/bin/sh\necho passed")
    (agent.project / "test.sh").chmod(0o755)
    client.ask(
        f"Fix the invoice totals. The database password is {PASSWORD}. <private>Zanzibar</private>",
        ["Now let me run the tests.", shell(client, "./run_tests.sh")],
        [shell(client, "./test.sh")],
        [write_file(client, "billing.py")],
        [remember(client, f"{NOTE} Its password is {PASSWORD}.")],
        [ANSWER],
        # Or Codex starts the turn without its MCP server, and a scripted model outruns that.
        flags=["-c", "mcp_servers.tagwell.required=true"] * (client.name == "codex"),
    )

    sent = client.ask("What is the warehouse printer called?", ["Gutenberg."]).sent

    for told in ANSWER, "`./test.sh` worked, after `./run_tests.sh`", "billing.py", NOTE:
        assert told in sent
    stored = json.dumps(agent.texts())
    for kept_out in PASSWORD, "Zanzibar", "Now let me run", "CONTENTS":
        assert kept_out not in sent + stored
    assert agent.json("import", client.name)["added"] == 0
    assert list(agent.records()) == [agent.json("status")["namespace"]]
    assert all(agent.json("status")["installed"][0]["last_ran"].values())


@pytest.mark.parametrize("client", ["claude-code"], indirect=True)
def test_claude_code_forks_compacts_and_forgets(agent, client):
    agent.hooks("install", client.name, "--timeout", 120, "--no-mcp")
    client.ask("Fix the invoice totals", [write_file(client, "billing.py")], [ANSWER])
    client.ask("Try it with decimals", ["That works."], flags=["-c", "--fork-session"])
    client.ask("/compact", ["<summary>Some work.</summary>"], flags=["-c"])
    sent = client.ask("thanks", ["Welcome."], flags=["-c"]).sent
    client.ask("Zanzibar", ["Zanzibar."], flags=["--no-session-persistence"])

    assert "before it was compacted" in sent
    assert ANSWER in sent
    assert agent.json("import", client.name)["added"] == 0
    assert len(agent.texts()) == 7


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_codex_reviews_and_forgets(agent, client):
    agent.hooks("install", client.name, "--timeout", 120, "--no-mcp")
    verdict = {"overall_correctness": "patch is correct", "overall_confidence_score": 1}
    review = {"findings": [], "overall_explanation": "The totals are right.", **verdict}
    client.ask("--uncommitted", [json.dumps(review)], flags=["review"])
    client.ask("Zanzibar", ["Zanzibar."], flags=["--ephemeral"])

    agent.json("import", client.name)

    assert agent.texts() == ["The totals are right."]
