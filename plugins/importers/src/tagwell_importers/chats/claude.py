"""Claude's data export: `conversations.json`."""

import re
from collections.abc import Iterator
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

CONVERSATIONS_FILE = re.compile(r"conversations(-\d+)?\.json")
CONVERSATIONS_ZIP = re.compile(r"conversations-\d+\.zip")
COMPANIONS = {"users.json", "projects.json", "memories.json"}
COMPANION_ZIP = re.compile(r"[a-z_]+-\d{3}\.zip")
MANIFEST_LINK = "data_files.*.export_url"
NOISE = {
    "thinking": REASONING,
    "tool_use": TOOL_USE,
    "tool_result": TOOL_USE,
    "injected_prompt_block": INJECTED,
}


class Claude(JsonImporter):
    """Reads every branch of each conversation, because the export marks none as the active one."""

    def fits(self, head: str) -> bool:
        return not paths_in(head).isdisjoint({"*.chat_messages", MANIFEST_LINK})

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
        for found in values_at(source, "*"):
            if "chat_messages" in as_object(found.value):
                yield from _conversation(found.value)
            else:
                yield MALFORMED


def _conversation(conversation: dict[str, Any]) -> Iterator[Entry]:
    started, title = as_text(conversation.get("created_at")), as_text(conversation.get("name"))
    thread = as_text(conversation.get("uuid")) or digest(started, title)
    time = as_time(started)
    for position, fields in enumerate(as_objects(conversation["chat_messages"])):
        key = as_text(fields.get("uuid")) or f"{thread}:{position}"
        time = as_time(fields.get("created_at")) or time
        sender = as_text(fields.get("sender"))
        blocks = fields.get("content")
        kinds = (as_text(block.get("type")) for block in as_objects(blocks))
        yield from (NOISE[kind] for kind in kinds if kind in NOISE)
        # The flat `text` mixes in thinking and placeholders, so it is only for old exports.
        texts = {key: text_of_blocks(blocks or fields.get("text"), ("text", "voice_note"))}
        # Pastes are records of their own. A later export can blank a message and keep its pastes,
        # and the stored text must outlive that.
        for number, attachment in enumerate(as_objects(fields.get("attachments")), 1):
            texts[f"{key}#{number}"] = as_text(attachment.get("extracted_content"))
        if not any(texts.values()):
            yield EMPTY
        for part, text in texts.items():
            if text:
                yield message(
                    "claude",
                    part,
                    text,
                    thread=thread,
                    time=time,
                    speaker="user" if sender == "human" else sender,
                    conversation=title,
                )
