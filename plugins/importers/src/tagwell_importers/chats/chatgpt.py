"""ChatGPT's data export: `conversations.json`, or its shards."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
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
    as_objects,
    as_text,
    as_time,
    digest,
    message,
)
from tagwell_importers.chats.writings import Writings

CONVERSATIONS_FILE = re.compile(r"conversations(-\d+)?\.json")
COMPANIONS = {"chat.html", "user.json", "export_manifest.json", "message_feedback.json"}
PRIVACY_PORTAL_ZIP = re.compile(r"Conversations__.*\.zip")
SHARDS = "logical_files.conversations.json.files"

# U+E200, a kind, then arguments that each follow U+E202, then U+E201.
MARKER = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
MARKER_REMAINS = re.compile("[\ue200-\ue206]|【[\\d:]+†[^【】]*】")

# A canvas is edited by regular expressions. These match all of it.
WHOLE_CANVAS = re.compile(r"(?:\(\?s\))?\^?\(?(?:\.|\[\\s\\S\])[*+]\)?\$?")
WIDGET_STATE = "The latest state of the widget is:"
# Kinds of content that the app or a tool supplies.
PLUMBING = re.compile(r".*_context|tether_.*|sonic_.*|system_error|execution_output")

Node = dict[str, Any]


class ChatGpt(JsonImporter):
    """Reads the branch of each conversation that the user last saw."""

    exclusive = False

    @cached_property
    def _instructions(self) -> set[str]:
        """Custom instructions that have been read. Each conversation repeats them."""
        return set()

    def fits(self, head: str) -> bool:
        paths = paths_in(head)
        places = ("*.mapping.", "conversations.*.mapping.", "mapping.")
        nodes = (path for path in paths if path.startswith(places))
        return SHARDS in paths or any(path.endswith((".message", ".parent")) for path in nodes)

    def claims(self, folder: tagwell.Folder) -> bool:
        names = folder.names()
        is_zip = folder.name.endswith(".zip")
        if is_zip and any(map(PRIVACY_PORTAL_ZIP.fullmatch, names)):
            return True
        is_export = is_zip or not COMPANIONS.isdisjoint(names)
        return is_export and self.recognizes_any(folder, CONVERSATIONS_FILE)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        is_single = "mapping" in paths_in(source.head_text)
        for found in values_at(source, *[""] if is_single else ["*", "conversations.*", SHARDS]):
            if found.path == SHARDS:
                yield from _missing_shards(source, as_list(found.value))
            elif as_object(as_object(found.value).get("mapping")):
                yield from list(_conversation(found.value, self._instructions))
            else:
                yield MALFORMED


def _missing_shards(manifest: tagwell.Source, shards: list[Any]) -> Iterator[Entry]:
    for name in map(as_text, shards):
        if manifest.folder and name.rpartition("/")[2] not in manifest.folder.names():
            yield tagwell.Problem(manifest.label, f"it lists {name!r}, which the export lacks")


def _conversation(conversation: dict[str, Any], instructions_read: set[str]) -> Iterator[Entry]:
    nodes = {key: as_object(node) for key, node in conversation["mapping"].items()}
    title = as_text(conversation.get("title"))
    thread = as_text(conversation.get("conversation_id") or conversation.get("id"))
    thread = thread or digest(as_text(conversation.get("create_time")), next(iter(nodes)))
    branch = _active_branch(nodes, as_text(conversation.get("current_node")))
    if others := sum(bool(nodes[key].get("message")) for key in nodes.keys() - set(branch)):
        yield tagwell.Skipped("messages that were edited or regenerated", others)
    time, canvases, reports = as_time(conversation.get("create_time")), Writings(), set()
    for node in branch:
        if not (fields := as_object(nodes[node].get("message"))):
            continue
        time = as_time(fields.get("create_time")) or time
        role = _role(fields)
        # A chat that was branched off another repeats its message ids.
        key = f"{thread}:{as_text(fields.get('id')) or node}"
        said = partial(message, "chatgpt", thread=thread, time=time, conversation=title)
        content = as_object(fields.get("content"))
        if as_text(fields.get("recipient")).startswith("canmore."):
            yield from _canvas(key, _json(_raw(content)), canvases, said) or [TOOL_USE]
        elif (instructions := _instructions(content)) and instructions not in instructions_read:
            instructions_read.add(instructions)
            yield said(f"instructions:{digest(instructions)}", instructions, speaker="user")
        else:
            yield _noise(fields, role) or said(key, _text(content), speaker=role)
        if (report := _report(fields)) and report not in reports:
            reports.add(report)
            yield said(f"{key}#report", report, speaker="assistant")


def _canvas(
    key: str, call: dict[str, Any], canvases: Writings, said: Callable[..., Entry]
) -> list[Entry]:
    """The records that a call to the canvas adds. It edits the canvas that was written last."""
    if text := as_text(call.get("content")):
        title = as_text(call.get("name"))
        return [canvases.add("", said(key, text, speaker="assistant", title=title))]
    entries, loose = [], [as_text(each.get("comment")) for each in as_objects(call.get("comments"))]
    for number, update in enumerate(as_objects(call.get("updates")), 1):
        pattern, text = as_text(update.get("pattern")), as_text(update.get("replacement"))
        # A file's patterns are not run, since one could take for ever. Most are escaped text.
        literal = re.sub(r"\\(\W)", r"\1", pattern).replace("\\n", "\n")
        if WHOLE_CANVAS.fullmatch(pattern):
            entries.append(canvases.add("", said(f"{key}#{number}", text, speaker="assistant")))
        elif not canvases.edit("", literal, text, everywhere=bool(update.get("multiple"))):
            loose.append(text)
    if any(loose):
        entries.append(said(key, "\n\n".join(loose), speaker="assistant"))
    return entries


def _report(fields: dict[str, Any]) -> str:
    """A research report, which comes as a task's result or in the state of a widget."""
    sdk = as_object(as_object(fields.get("metadata")).get("chatgpt_sdk"))
    response = as_object(sdk.get("tool_response_metadata"))
    states = [sdk.get("widget_state"), response.get("venus_widget_state"), response]
    content = as_object(fields.get("content"))
    if as_object(fields.get("metadata")).get("is_async_task_result_message"):
        return _text(content) if _noise(fields, _role(fields)) else ""
    if (raw := _raw(content)).startswith(WIDGET_STATE):
        states.append(raw.removeprefix(WIDGET_STATE))
    reports = (as_object(_json(state).get("report_message")) for state in states)
    return next(filter(None, (_text(as_object(each.get("content"))) for each in reports)), "")


def _instructions(content: dict[str, Any]) -> str:
    """The user's custom instructions. The app puts its own words around them, and a fence."""
    texts = (as_text(content.get(key)) for key in ("user_profile", "user_instructions"))
    return "\n\n".join(text.split("```", 1)[-1].strip("`\n ") for text in texts if text)


def _json(value: object) -> dict[str, Any]:
    """An object, which may have been written out as text."""
    try:
        return as_object(json.loads(value, strict=False) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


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


def _role(fields: dict[str, Any]) -> str:
    return as_text(as_object(fields.get("author")).get("role"))


def _noise(fields: dict[str, Any], role: str) -> tagwell.Skipped | None:
    kind = as_text(as_object(fields.get("content")).get("content_type"))
    # What the assistant sends to `bio` is its memory of the user.
    if role == "tool" or fields.get("recipient") not in (None, "all", "bio"):
        return TOOL_USE
    if kind in ("thoughts", "reasoning_recap"):
        return REASONING
    hidden = as_object(fields.get("metadata")).get("is_visually_hidden_from_conversation")
    if hidden or role not in ("user", "assistant") or PLUMBING.fullmatch(kind):
        return INJECTED
    return None


def _raw(content: dict[str, Any]) -> str:
    """Parts are strings, or objects: a voice transcript has `text`, and an image has none."""
    parts = (
        part if isinstance(part, str) else as_text(as_object(part).get("text"))
        for part in as_list(content.get("parts"))
    )
    return "\n".join(filter(None, parts)) or as_text(content.get("text"))


def _text(content: dict[str, Any]) -> str:
    return MARKER_REMAINS.sub("", MARKER.sub(_shown, _raw(content)))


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
