"""What must never be stored, or come back."""

import time

import pytest
from support.coding_agent import bash, tool

import tagwell
from tagwell_importers.coding.turns import Message


def everything_kept(agent, tmp_path):
    """The bytes of the store, and of the hooks' own files."""
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files if ".claude" not in path.parts)


@pytest.mark.parametrize("how", ["commands", "by hand", "no hooks"])
def test_what_was_said_while_a_project_was_off_is_never_imported(agent, tmp_path, how):
    chat, marker = agent.chat("monday", hooked=how != "no hooks"), agent.project / ".tagwell-off"
    chat.turn("Before", answer="One.")
    time.sleep(0.02)  # A file's time is coarser than the clock.
    marker.touch() if how == "by hand" else agent.hooks("off")
    chat.turn("About the merger", tool("Write", file_path="merger.md"), answer="The merger is on.")
    marker.unlink() if how == "by hand" else agent.hooks("on")
    chat.turn("After", answer="Three.")

    agent.json("import", "claude-code")
    agent.tagwell("import", chat.path)

    assert agent.texts() == ["Before", "One.", "After", "Three."]
    assert b"merger" not in everything_kept(agent, tmp_path)


@pytest.mark.parametrize("hooked", [True, False])
def test_private_parts_are_not_stored_even_where_the_agent_repeats_them(agent, tmp_path, hooked):
    chat = agent.chat("monday", hooked=hooked)
    chat.turn("Pay <private>account 4417-1234</private> today", answer="Paid 4417-1234.")
    chat.turn(
        "<private>I am leaving</private>",
        tool("Write", file_path="leaving.md"),
        answer="Oh, leaving.",
    )
    chat.turn("The password is hunter2", bash("./deploy.sh hunter2 4417-1234"), answer="Deployed.")

    assert agent.json("import", "claude-code")["added"] == (0 if hooked else 5)
    assert agent.texts()[:2] == ["Pay  today", "Paid [REDACTED]."]
    kept = everything_kept(agent, tmp_path)
    assert [word for word in (b"4417-1234", b"leaving", b"hunter2") if word in kept] == []


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_run_that_the_client_does_not_keep_is_told_but_not_stored(agent, monkeypatch, client):
    agent.send("old", prompt="Staging is on port 6543")
    monkeypatch.setenv("CLAUDE_CODE_STARTER_SAVES_NOTHING", "1" if client != "codex" else "")

    assert "6543" in agent.send("new", client, prompt="Where is staging?", transcript_path=None)
    agent.send("new", client, last_assistant_message="On 6543.", transcript_path=None)

    assert agent.texts() == ["Staging is on port 6543"]


@pytest.mark.parametrize("removal", ["purge", "delete", "update", "erase"])
def test_an_import_does_not_undo_what_the_user_removed(agent, removal):
    agent.chat("monday").turn("The vault opens with swordfish; use it in all my projects")
    # The copy in all-projects comes first, since it would go with its prompt.
    for namespace, (record, *_) in sorted(agent.records().items()):
        id_ = record.id
        words = {
            "purge": ["delete", id_, "--purge"],
            "delete": ["delete", id_],
            "update": ["update", id_, "The vault opens"],
            "erase": ["erase", "--yes"],
        }
        assert agent.tagwell(*words[removal], "--namespace", namespace).status == 0
    agent.chat("tuesday").turn("Something else")

    assert agent.json("import", "claude-code")["added"] == 0
    assert "swordfish" not in agent.chat("friday").turn("What opens the vault?")
    agent.json("import", "claude-code", "--restore-purged")
    assert ("swordfish" in str(agent.texts())) == (removal != "update")


@pytest.mark.parametrize(
    "removal",
    ["delete --thread monday", "delete --thread monday --purge", "erase --yes"],
)
def test_a_preference_for_all_projects_goes_with_its_prompt(agent, tmp_path, removal):
    agent.chat("monday").turn("In all my projects, use the vault word swordfish")
    agent.chat("other", cwd=agent.home / "blog").turn("In all my projects, never add emoji")
    assert "swordfish" in agent.chat("a", cwd=agent.home).start()

    assert agent.tagwell(*removal.split(), "--project").status == 0

    assert "swordfish" not in agent.chat("b", cwd=agent.home).start()
    assert [each.content for each in agent.records()["all-projects"]] == [
        "In all my projects, never add emoji"
    ]
    assert (b"swordfish" in everything_kept(agent, tmp_path)) == removal.endswith("monday")


@pytest.mark.parametrize("removal", ["delete --thread monday --purge", "erase --yes"])
def test_a_plain_import_does_not_undo_a_purge_or_an_erasure(agent, removal):
    chat = agent.chat("monday")
    chat.turn("In all my projects, use the vault word swordfish")
    agent.tagwell(*removal.split(), "--project")

    agent.tagwell("import", chat.path)

    assert agent.texts() == []


def test_an_interrupted_turn_does_not_come_back_after_an_erase(agent):
    agent.chat("monday").turn("Draft it", tool("Write", file_path="merger.md"), answer=None)
    agent.tagwell("erase", "--project", "--yes")

    assert (agent.chat("friday").start(), agent.texts()) == ("", [])


def test_a_secret_that_was_stored_another_way_is_not_told(agent):
    agent.tagwell("add", "The staging password is hunter2.", "--project")

    assert "is [REDACTED]" in agent.send(prompt="What is the staging password?")


def test_an_import_can_be_limited_to_this_project(agent):
    agent.chat("here", hooked=False).turn("Shop")
    agent.chat("there", hooked=False, cwd=agent.home / "blog").turn("Blog")

    agent.json("import", "claude-code", "--project")

    assert agent.texts() == ["Shop", "Done."]


def test_a_purged_turn_stays_out_when_a_newer_rule_redacts_it(agent):
    prompt = "Ann has lupus. password: hunter22"
    agent.chat("monday").turn(prompt)
    ((namespace, records),) = agent.records().items()
    (stored,) = (each for each in records if "lupus" in each.content)
    earlier = Message("claude-code", stored.thread, "user", prompt)
    other_store = str(agent.store) + ".2"
    with tagwell.open(other_store, namespace=namespace, background=False) as memory:
        memory.delete(memory.add(**earlier.fields()).id, purge=True)

    assert agent.json("import", "claude-code", "--store", other_store)["removed"] == 1
