"""Claude's data export: `conversations.json`, its projects and its memories."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, paths_in, values_at
from tagwell_importers.chats.messages import (
    EMPTY,
    INJECTED,
    MALFORMED,
    REASONING,
    TOOL_USE,
    Entry,
    as_object,
    as_objects,
    as_text,
    as_time,
    digest,
    message,
    text_of_blocks,
)
from tagwell_importers.chats.writings import Writings

CONVERSATIONS_FILE = re.compile(r"conversations(-\d+)?\.json")
CONVERSATIONS_ZIP = re.compile(r"conversations-\d+\.zip")
COMPANIONS = {"users.json", "projects.json", "memories.json"}
COMPANION_ZIP = re.compile(r"[a-z_]+-\d{3}\.zip")
MANIFEST_LINK = "data_files.*.export_url"
NOISE = {
    "thinking": REASONING,
    "redacted_thinking": REASONING,
    "tool_use": TOOL_USE,
    "tool_result": TOOL_USE,
    "injected_prompt_block": INJECTED,
}
# Any of these keys marks a conversation, a project or the memories.
KEYS = ("chat_messages", "prompt_template", "conversations_memory", "memory_files")
# Until 2024, thinking and artifacts were marked up in a reply's text.
THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", re.DOTALL | re.IGNORECASE)
ARTIFACT_TAG = re.compile(r"<antArtifact\b[^<>]*>\n?|</antArtifact>", re.IGNORECASE)
TITLE = re.compile(r'\btitle="([^"]*)"')
UNSUPPORTED = "```\nThis block is not supported on your current device yet.\n```"
WRITING_TOOLS = {
    *("artifacts", "create_file", "str_replace", "Write", "Edit", "visualize:show_widget"),
}


class Claude(JsonImporter):
    """Reads every branch of each conversation, because the export marks none as the active one."""

    exclusive = False

    def fits(self, head: str) -> bool:
        keys = {path.removeprefix("*.") for path in paths_in(head)}
        # A table of prompts may well have a column `prompt_template`.
        if "prompt_template" in keys and not {"uuid", "docs"} <= keys:
            keys.remove("prompt_template")
        return not keys.isdisjoint({*KEYS, MANIFEST_LINK})

    def claims(self, folder: tagwell.Folder) -> bool:
        names = folder.names()
        if any(map(CONVERSATIONS_ZIP.fullmatch, names)):
            others = (name for name in names if not name.startswith((".", "manifest-")))
            return all(map(COMPANION_ZIP.fullmatch, others))
        is_export = folder.name.endswith(".zip") or not COMPANIONS.isdisjoint(names)
        return is_export and self.recognizes_any(folder, CONVERSATIONS_FILE)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        if MANIFEST_LINK in paths_in(source.head_text):
            names = source.folder.names() if source.folder else ()
            if not any(map(CONVERSATIONS_ZIP.fullmatch, names)):
                raise tagwell.InputError(
                    "this is the list of a Claude export's downloads; "
                    "download conversations-000.zip from its link, and import that"
                )
            return
        for found in values_at(source, "*" if "*" in paths_in(source.head_text) else ""):
            fields = as_object(found.value)
            if "chat_messages" in fields:
                yield from list(_conversation(fields))
            elif "prompt_template" in fields:
                yield from _project(fields)
            else:
                yield from list(_memories(fields)) or [MALFORMED]


def _conversation(conversation: dict[str, Any]) -> Iterator[Entry]:
    started, title = as_text(conversation.get("created_at")), as_text(conversation.get("name"))
    thread = as_text(conversation.get("uuid")) or digest(started, title)
    time, writings = as_time(started), Writings()
    for position, fields in enumerate(as_objects(conversation["chat_messages"])):
        key = as_text(fields.get("uuid")) or f"{thread}:{position}"
        time = as_time(fields.get("created_at")) or time
        sender = as_text(fields.get("sender"))
        speaker = "user" if sender == "human" else sender
        said = partial(
            message, "claude", thread=thread, time=time, speaker=speaker, conversation=title
        )
        blocks = fields.get("content")
        # The flat `text` mixes in thinking and placeholders, so it is only for old exports.
        kinds = {as_text(block.get("type")) for block in as_objects(blocks)} - NOISE.keys()
        text = text_of_blocks(blocks or fields.get("text"), tuple(kinds))
        if speaker != "user":
            text, thoughts = THINKING.subn("", text.replace(UNSUPPORTED, ""))
            text = ARTIFACT_TAG.sub(_title_line, text)
            yield from [REASONING] * thoughts
        entries = [said(key, text)] if text.strip() else []
        # Pastes are records of their own. A later export can blank a message and keep its pastes,
        # and the stored text must outlive that.
        for number, attachment in enumerate(as_objects(fields.get("attachments")), 1):
            if pasted := as_text(attachment.get("extracted_content")):
                name = as_text(attachment.get("file_name"))
                entries.append(said(f"{key}#{number}", pasted, title=name))
        for number, block in enumerate(as_objects(blocks), 1):
            kind = as_text(block.get("type"))
            if kind == "tool_use" and as_text(block.get("name")) in WRITING_TOOLS:
                call = as_object(block.get("input"))
                entries += _writing(f"{key}#artifact-{number}", call, writings, said)
            elif kind in NOISE:
                yield NOISE[kind]
        yield from entries or [EMPTY]


def _writing(
    key: str, call: dict[str, Any], writings: Writings, said: Callable[..., Entry]
) -> list[Entry]:
    """The record that a call which writes or edits an artifact or a file adds, if any."""
    name = _first(call, "id", "path", "file_path", "title")
    title = _first(call, "title", "path", "file_path").rpartition("/")[2]
    if text := _first(call, "content", "file_text", "widget_code"):
        return [writings.add(name, said(key, text, title=title))]
    old, new = _first(call, "old_str", "old_string"), _first(call, "new_str", "new_string")
    if writings.edit(name, old, new, everywhere=bool(call.get("replace_all"))):
        return []
    return [said(key, new, title=title) if new else TOOL_USE]


def _project(project: dict[str, Any]) -> Iterator[Entry]:
    if project.get("is_starter_project"):
        yield INJECTED
        return
    name = as_text(project.get("name"))
    thread = as_text(project.get("uuid")) or digest(name)
    about = "\n\n".join(as_text(project.get(key)) for key in ("description", "prompt_template"))
    time = as_time(project.get("created_at"))
    yield message("claude", thread, about, thread=thread, time=time, conversation=name)
    for doc in as_objects(project.get("docs")):
        title = as_text(doc.get("filename"))
        yield message(
            "claude",
            as_text(doc.get("uuid")) or digest(thread, title),
            as_text(doc.get("content")),
            thread=thread,
            time=as_time(doc.get("created_at")) or time,
            conversation=name,
            title=title,
        )


def _memories(fields: dict[str, Any]) -> Iterator[Entry]:
    """What Claude remembers of the user: in general, for each project, and in files."""
    texts = {"": fields.get("conversations_memory"), **as_object(fields.get("project_memories"))}
    for file in as_objects(fields.get("memory_files")):
        texts[as_text(file.get("path"))] = file.get("content")
    for name, text in texts.items():
        if as_text(text):
            key = f"memory:{digest(as_text(fields.get('account_uuid')), name)}"
            yield message("claude", key, as_text(text), speaker="assistant", conversation="Memory")


def _first(fields: dict[str, Any], *keys: str) -> str:
    return next(filter(None, (as_text(fields.get(key)) for key in keys)), "")


def _title_line(tag: re.Match[str]) -> str:
    return "".join(f"{title}\n" for title in TITLE.findall(tag[0]))
