"""ChatGPT's data export: `conversations.json`, or its shards."""

import json
import re
from collections.abc import Iterator
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, paths_in, values_at
from tagwell_importers.chats.messages import (
    INJECTED,
    MALFORMED,
    REASONING,
    TOOL_USE,
    Entry,
    as_list,
    as_object,
    as_text,
    as_time,
    digest,
    message,
)

CONVERSATIONS_FILE = re.compile(r"conversations(-\d+)?\.json")
COMPANIONS = {"chat.html", "user.json", "export_manifest.json", "message_feedback.json"}
PRIVACY_PORTAL_ZIP = re.compile(r"Conversations__.*\.zip")
SHARDS = "logical_files.conversations.json.files"

# U+E200, a kind, then arguments that each follow U+E202, then U+E201.
MARKER = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
MARKER_REMAINS = re.compile("[\ue200-\ue206]|【[\\d:]+†[^【】]*】")

Node = dict[str, Any]


class ChatGpt(JsonImporter):
    """Reads the branch of each conversation that the user last saw."""

    def fits(self, head: str) -> bool:
        paths = paths_in(head)
        nodes = (
            path for path in paths if path.startswith(("*.mapping.", "conversations.*.mapping."))
        )
        return SHARDS in paths or any(path.endswith((".message", ".parent")) for path in nodes)

    def claims(self, folder: tagwell.Folder) -> bool:
        names = folder.names()
        is_zip = folder.name.endswith(".zip")
        if is_zip and any(map(PRIVACY_PORTAL_ZIP.fullmatch, names)):
            return True
        is_export = is_zip or not COMPANIONS.isdisjoint(names)
        return is_export and self.recognizes_any(folder, CONVERSATIONS_FILE)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        for found in values_at(source, "*", "conversations.*", SHARDS):
            if found.path == SHARDS:
                yield from _missing_shards(source, as_list(found.value))
            elif as_object(as_object(found.value).get("mapping")):
                yield from _conversation(found.value)
            else:
                yield MALFORMED


def _missing_shards(manifest: tagwell.Source, shards: list[Any]) -> Iterator[Entry]:
    for name in map(as_text, shards):
        if manifest.folder and name.rpartition("/")[2] not in manifest.folder.names():
            yield tagwell.Problem(manifest.label, f"it lists {name!r}, which the export lacks")


def _conversation(conversation: dict[str, Any]) -> Iterator[Entry]:
    nodes = {key: as_object(node) for key, node in conversation["mapping"].items()}
    title = as_text(conversation.get("title"))
    thread = as_text(conversation.get("conversation_id") or conversation.get("id"))
    thread = thread or digest(as_text(conversation.get("create_time")), next(iter(nodes)))
    branch = _active_branch(nodes, as_text(conversation.get("current_node")))
    if others := sum(bool(nodes[key].get("message")) for key in nodes.keys() - set(branch)):
        yield tagwell.Skipped("messages that were edited or regenerated", others)
    time = as_time(conversation.get("create_time"))
    for key in branch:
        if not (fields := as_object(nodes[key].get("message"))):
            continue
        time = as_time(fields.get("create_time")) or time
        role = as_text(as_object(fields.get("author")).get("role"))
        yield _noise(fields, role) or message(
            "chatgpt",
            # A chat that was branched off another repeats its message ids.
            f"{thread}:{as_text(fields.get('id')) or key}",
            _text(as_object(fields.get("content"))),
            thread=thread,
            time=time,
            speaker=role,
            conversation=title,
        )


def _active_branch(nodes: dict[str, Node], current: str) -> list[str]:
    """The keys from the root to the current node or, if that is missing, to the newest leaf."""
    parents = {key: as_text(node.get("parent")) for key, node in nodes.items()}
    if current not in nodes:
        inner = set(parents.values())
        leaves = [key for key in reversed(nodes) if key not in inner]
        current = max(leaves or nodes, key=lambda key: _seconds(nodes[key]))
    branch = []
    while current in parents:
        branch.append(current)
        current = parents.pop(current)  # popped, so that a cycle ends
    return branch[::-1]


def _seconds(node: Node) -> float:
    time = as_time(as_object(node.get("message")).get("create_time"))
    return time.timestamp() if time else 0


def _noise(fields: dict[str, Any], role: str) -> tagwell.Skipped | None:
    kind = as_object(fields.get("content")).get("content_type", "text")
    if role == "tool" or fields.get("recipient") not in (None, "all"):
        return TOOL_USE
    if kind in ("thoughts", "reasoning_recap"):
        return REASONING
    hidden = as_object(fields.get("metadata")).get("is_visually_hidden_from_conversation")
    if hidden or role not in ("user", "assistant") or kind not in ("text", "multimodal_text"):
        return INJECTED
    return None


def _text(content: dict[str, Any]) -> str:
    """Parts are strings, or objects: a voice transcript has `text`, and an image has none."""
    parts = (
        part if isinstance(part, str) else as_text(as_object(part).get("text"))
        for part in as_list(content.get("parts"))
    )
    return MARKER_REMAINS.sub("", MARKER.sub(_shown, "\n".join(filter(None, parts))))


def _shown(marker: re.Match[str]) -> str:
    """A marker for a name or a link is part of the sentence. A citation is not."""
    kind, _, arguments = marker[2].partition("\ue202")
    if kind == "url":
        return marker[1] + arguments.partition("\ue202")[0]
    if kind == "entity":
        try:
            return marker[1] + as_text(json.loads(arguments)[1])
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
    return ""
