"""The exports of ChatGPT and Claude, and the streaming of JSON that they share."""

import json
import random

import pytest
from support.exports import Read, write, write_zip

from tagwell_importers import json_cursor
from tagwell_importers.chats import json_stream

MARCH = 1772359200  # 2026-03-01T10:00:00Z


def node(parent, role, *parts, kind="text", time=MARCH, **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": time, **more}
    return {"parent": parent, "message": message}


def conversation(*texts, id="c1"):
    mapping = {"0": {"parent": None, "message": None}}
    for n, text in enumerate(texts):
        mapping[str(n + 1)] = node(str(n), ("user", "assistant")[n % 2], text, time=MARCH + n)
    return {"title": "Trip", "mapping": mapping, "current_node": str(len(texts)), "id": id}


def read(tmp_path, content):
    return Read(write(tmp_path / "download.json", content))


def test_chatgpt_messages_have_thread_speaker_and_time(tmp_path):
    got = read(tmp_path, [conversation("Where to?", "Lisbon."), {}, 7])

    assert got.texts == ["Where to?", "Lisbon."]
    assert (got.threads, got.speakers) == (["c1", "c1"], ["user", "assistant"])
    assert got.times == ["2026-03-01T10:00:00+00:00", "2026-03-01T10:00:01+00:00"]
    assert got.values("conversation") == ["Trip", "Trip"]
    assert got.skipped == {"malformed entries": 2}


@pytest.mark.parametrize(
    ("current", "answer"), [("2", "Lisbon."), ("gone", "Porto."), (None, "Porto.")]
)
def test_chatgpt_follows_the_current_branch_or_else_the_newest(tmp_path, current, answer):
    chat = conversation("Where to?", "Lisbon.") | {"current_node": current}
    chat["mapping"] = {"retry": node("1", "assistant", "Porto.", time=MARCH + 9), **chat["mapping"]}

    got = read(tmp_path, [chat])

    assert got.texts == ["Where to?", answer]
    assert got.skipped == {"messages that were edited or regenerated": 1}


def test_chatgpt_parents_that_form_a_cycle_are_read_once(tmp_path):
    chat = conversation("a", "b")
    chat["mapping"]["1"]["parent"] = "2"

    assert read(tmp_path, [chat]).texts == ["a", "b"]


def test_chatgpt_noise_is_counted_and_markup_removed(tmp_path):
    voice = {"content_type": "audio_transcription", "text": "Find a tram"}
    answer = (
        'Take \ue200entity\ue202["route","Tram 28"]\ue201 \ue203uphill\ue204.'
        " \ue200cite\ue202turn0search1\ue201【3†source】"
    )
    nodes = [
        node(None, "system", "You are ChatGPT"),
        node("0", "user", kind="user_editable_context"),
        node("1", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        node("2", "user", {"asset_pointer": "sediment://f"}, voice, kind="multimodal_text"),
        node("3", "assistant", kind="thoughts"),
        node("4", "assistant", "search(tram)", recipient="web.run"),
        node("5", "tool", "results"),
        node("6", "assistant", answer, recipient="all", time=None),
    ]
    mapping = {str(number): each for number, each in enumerate(nodes)}

    got = read(tmp_path, [{"conversation_id": "c1", "mapping": mapping, "current_node": "7"}])

    assert got.texts == ["Find a tram", "Take Tram 28 uphill."]
    assert got.times[1] == got.times[0]
    assert got.skipped == {
        "text that the app added": 3,
        "reasoning": 1,
        "tool calls and results": 2,
    }


def test_a_later_export_adds_only_what_is_new(tmp_path, memory):
    memory.import_files([write(tmp_path / "a.json", [conversation("Hi", "Hello")])])
    later = [conversation("Hi", "Hello", id="branch"), conversation("Hi", "Hello", "Bye")]

    report = memory.import_files([write(tmp_path / "b.json", later)])

    assert (report.added, report.updated, report.unchanged) == (3, 0, 2)


def test_chatgpt_shards_are_read_from_nested_zips_and_a_missing_one_is_named(tmp_path):
    shards = [f"conversations-00{n}.json" for n in range(3)]
    inner = {
        shards[0]: [conversation("first")],
        shards[1]: [conversation("second", id="c2")],
        "export_manifest.json": {"logical_files": {"conversations.json": {"files": shards}}},
        "chat.html": "<html><p>first</p></html>",
        "user.json": {"id": "u", "email": "ana@example.org"},
    }
    files = write_zip(tmp_path / "files.zip", {"upload.txt": "an upload"})
    outer = {
        "Conversations__1.zip": write_zip(tmp_path / "inner.zip", inner).read_bytes(),
        "Files__1.zip": files.read_bytes(),
    }

    got = Read(write_zip(tmp_path / "export.zip", outer))

    assert got.texts == ["first", "second", "an upload"]
    assert [p.cause for p in got.problems] == [f"it lists '{shards[2]}', which the export lacks"]


def test_notes_beside_a_lone_conversations_file_are_still_imported(tmp_path):
    write(tmp_path / "conversations.json", [conversation("chat")])
    write(tmp_path / "note.txt", "a note")

    assert Read(tmp_path).texts == ["chat", "a note"]


def test_a_download_that_was_cut_short_keeps_its_whole_conversations(tmp_path):
    got = read(tmp_path, json.dumps([conversation("kept"), conversation("lost", id="c2")])[:-40])

    assert got.texts == ["kept"]
    assert "damaged or cut short" in got.problems[0].cause


def test_escapes_survive_any_cut_between_chunks(tmp_path, monkeypatch):
    pieces = ["😀", "\\", "\\ud83d", "\ud83d ", " \ude00", "\ud83dé", "\0", "a", '"']
    chance = random.Random(0)
    texts = ["x" + "".join(chance.choices(pieces, k=30)) + "x" for _ in range(20)]
    expected = [text.translate(dict.fromkeys([0, 0xD83D, 0xDE00], "\ufffd")) for text in texts]
    for length in range(16, 30):
        monkeypatch.setattr(json_cursor, "CHUNK_LENGTH", length)
        assert read(tmp_path, [conversation(*texts)]).texts == expected


def test_the_size_limit_is_for_one_conversation_not_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(json_cursor, "CHUNK_LENGTH", 100)
    monkeypatch.setattr(json_stream, "ENTRY_LENGTH", 1000)
    small = [conversation("short", id=str(n)) for n in range(50)]

    got = read(tmp_path, [*small, conversation("long " * 400)])

    assert got.texts == ["short"] * 50
    assert "longer than the limit of 1,000" in got.problems[0].cause


def test_deep_nesting_is_refused(tmp_path):
    got = read(tmp_path, json.dumps([conversation("kept")])[:-1] + "," + "[" * 100_000)

    assert got.texts == ["kept"]
    assert "nested deeper than the limit" in got.problems[0].cause


def claude_message(uuid, sender, *blocks, text="flat", **more):
    fields = {"uuid": uuid, "sender": sender, "created_at": "2026-03-01T10:00:00.000000Z"}
    return {**fields, "text": text, "content": list(blocks), **more}


def claude_chat(*messages):
    return [{"uuid": "c1", "name": "Trip", "chat_messages": list(messages)}]


def block(text):
    return {"type": "text", "text": text}


def test_claude_keeps_text_blocks_pastes_and_every_branch(tmp_path):
    injected = {"type": "injected_prompt_block", "prompt": "Today is Sunday"}
    paste = [{"extracted_content": "Timetable"}]
    chat = claude_chat(
        claude_message("1", "human", injected, block("When?"), attachments=paste),
        claude_message("2", "assistant", {"type": "thinking"}, block("At"), block("nine.")),
        claude_message("3", "assistant", text="At ten.", parent_message_uuid="1"),
        claude_message("4", "assistant", {"type": "tool_use"}),
    )
    files = {"conversations.json": chat, "users.json": [{"uuid": "u"}], "projects/p.json": {}}

    got = Read(write_zip(tmp_path / "data.zip", files))

    assert got.texts == ["When?", "Timetable", "At\n\nnine.", "At ten."]
    assert got.speakers == ["user", "user", "assistant", "assistant"]
    assert (set(got.threads), set(got.times)) == ({"c1"}, {"2026-03-01T10:00:00+00:00"})
    assert got.skipped["reasoning"] == got.skipped["tool calls and results"] == 1
    assert got.problems == []


def test_a_message_that_a_later_claude_export_blanks_keeps_its_text(tmp_path, memory):
    paste = [{"extracted_content": "Timetable"}]
    for text in ("When?", ""):
        chat = claude_chat(claude_message("1", "human", block(text), attachments=paste))
        memory.import_files([write(tmp_path / "conversations.json", chat)])

    assert memory.get("claude:1").content == "When?"


def test_claudes_manifest_says_what_to_download(tmp_path):
    got = read(tmp_path, {"data_files": [{"export_url": "https://example.org/1"}]})

    assert "download conversations-000.zip" in got.problems[0].cause


def chain(*nodes):
    mapping = {str(n): each | {"parent": str(n - 1)} for n, each in enumerate(nodes)}
    return {"id": "c1", "mapping": mapping, "current_node": str(len(nodes) - 1)}


def test_chatgpt_s_canvases_reports_memories_and_instructions_are_kept(tmp_path):
    def canvas(tool, **call):
        return node(None, "assistant", json.dumps(call), recipient=f"canmore.{tool}_textdoc")

    state = json.dumps({"report_message": {"content": {"parts": ["Heat pumps compared"]}}})
    about = node(None, "user", metadata={"is_visually_hidden_from_conversation": True})
    about["message"]["content"] = {
        "content_type": "user_editable_context",
        "user_profile": "The user says:\n```I keep bees```",
    }
    chat = chain(
        about,
        canvas("create", name="Letter", content="Dear Sir. It leaks."),
        canvas("update", updates=[{"pattern": r"Sir\.", "replacement": "Madam."}]),
        canvas("update", updates=[{"pattern": "(a+)+$", "replacement": "Yours"}]),
        canvas("update", updates=[{"pattern": ".*", "replacement": "A new draft"}]),
        node(None, "tool", "", metadata={"chatgpt_sdk": {"widget_state": state}}),
        node(None, "tool", f"The latest state of the widget is: {state}"),
        node(None, "assistant", "Lives in Leeds", recipient="bio"),
    )

    got = read(tmp_path, [chat, chain(about) | {"id": "c2"}])

    assert got.texts == [
        "I keep bees",
        "Dear Madam. It leaks.",
        "Yours",
        "A new draft",
        "Heat pumps compared",
        "Lives in Leeds",
    ]
    assert (got.speakers, got.values("title")) == (["user", *["assistant"] * 5], ["Letter"])


def test_claude_s_artifacts_are_kept_and_its_thinking_is_not(tmp_path):
    def call(name, **arguments):
        return {"type": "tool_use", "name": name, "input": arguments}

    old = '<antThinking>Hm</antThinking>\n<antArtifact title="Poem">Roses</antArtifact>'
    chat = claude_chat(
        claude_message("1", "assistant", text=old),
        claude_message("2", "assistant", call("artifacts", id="a", content="The roof leaks")),
        claude_message("3", "assistant", call("artifacts", id="a", old_str="roof", new_str="tap")),
        claude_message("4", "assistant", call("create_file", path="/o/b.md", file_text="A plan")),
    )

    got = read(tmp_path, chat)

    assert (got.texts, got.values("title")) == (
        ["Poem\nRoses", "The tap leaks", "A plan"],
        ["b.md"],
    )


def test_claude_s_projects_and_memories(tmp_path):
    project = {"uuid": "p", "prompt_template": "Be brief", "docs": [{"content": "Style guide"}]}
    files = {
        "conversations.json": claude_chat(claude_message("1", "human", block("Hi"))),
        "memories.json": [{"conversations_memory": "Keeps bees"}],
        "projects/p.json": project,
    }

    got = Read(write_zip(tmp_path / "data.zip", files))

    assert got.texts == ["Hi", "Keeps bees", "Be brief", "Style guide"]


@pytest.mark.parametrize("options", [{}, {"extra": "keep"}, {"ignore": ["title"]}])
@pytest.mark.parametrize(
    "chat", [conversation("Hi"), claude_chat(claude_message("1", "human", block("Hi")))[0]]
)
def test_one_conversation_is_read_like_a_list_of_them(tmp_path, chat, options):
    one, listed = (Read(write(tmp_path / "a.json", each), **options) for each in (chat, [chat]))

    assert (one.texts, one.records) == (["Hi"], listed.records)
