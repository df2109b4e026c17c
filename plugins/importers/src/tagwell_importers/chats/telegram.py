"""Telegram Desktop's JSON export: `result.json`, for one chat or a whole account."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, paths_in, values_at
from tagwell_importers.chats.messages import (
    MALFORMED,
    NOTICE,
    Entry,
    as_list,
    as_object,
    as_text,
    as_time,
    message,
)

# Where a chat can be: at the top, or in one of an account's lists.
CHATS = ("", "chats.list.*.", "left_chats.list.*.")
RESULT_FILE = re.compile(r"result\.json")
EXPORT_FOLDER = re.compile(r"(Chat|Data)Export.*|.*\.zip")
MEDIA_FOLDERS = {
    "chats",
    "files",
    "photos",
    "profile_pictures",
    "stickers",
    "video_files",
    "voice_messages",
}


class Telegram(JsonImporter):
    """Reads messages and captions."""

    def fits(self, head: str) -> bool:
        paths = paths_in(head)
        # An account's contacts come first, and can fill the head.
        if {"about", "personal_information"} <= paths or {"about", "contacts.list"} <= paths:
            return True
        return any(
            f"{chat}messages.*.date_unixtime" in paths
            or {f"{chat}messages.*.{key}" for key in ("id", "type", "date", "text")} <= paths
            for chat in CHATS
        )

    def claims(self, folder: tagwell.Folder) -> bool:
        has_media = not MEDIA_FOLDERS.isdisjoint(folder.names())
        is_export = has_media or EXPORT_FOLDER.fullmatch(folder.name) is not None
        return is_export and self.recognizes_any(folder, RESULT_FILE)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        chats = _chats(source)
        for found in values_at(source, *(f"{chat}messages.*" for chat in CHATS)):
            chat = chats[found.path.removesuffix("messages.*"), found.indexes[:-1]]
            yield _message(as_object(found.value), chat)


def _chats(source: tagwell.Source) -> dict[tuple[str, tuple[int, ...]], dict[str, str]]:
    """Each chat's id and name, by its place. They can follow its messages, so this reads ahead."""
    chats: dict[tuple[str, tuple[int, ...]], dict[str, str]] = defaultdict(dict)
    # If the file is damaged, reading the messages will say so.
    with suppress(tagwell.InputError):
        for found in values_at(source, *(chat + key for chat in CHATS for key in ("id", "name"))):
            key = found.path.rpartition(".")[2]
            chats[found.path.removesuffix(key), found.indexes][key] = as_text(found.value)
    return chats


def _message(fields: dict[str, Any], chat: dict[str, str]) -> Entry:
    if fields.get("type") in ("service", "unsupported"):
        return NOTICE
    if not (key := as_text(fields.get("id"))):
        return MALFORMED
    chat_id = chat.get("id") or chat.get("name", "")
    blocks = as_object(fields.get("rich_message")).get("blocks")
    return message(
        "telegram",
        f"{chat_id}:{key}",
        _inline_text(fields.get("text")) or "\n".join(filter(None, _block_texts(blocks))),
        thread=f"telegram:{chat_id}",
        # `date` is the exporting computer's local time. Old exports have nothing else.
        time=as_time(fields.get("date_unixtime")) or as_time(fields.get("date")),
        speaker=as_text(fields.get("from") or fields.get("from_id")),
        conversation=chat.get("name", ""),
    )


def _inline_text(text: object) -> str:
    """Text is a string, an object with `text`, or a list of either."""
    if isinstance(text, list):
        return "".join(map(_inline_text, text))
    if isinstance(text, dict):
        return _inline_text(text.get("text") or text.get("texts"))
    return as_text(text)


def _block_texts(value: object) -> Iterator[str]:
    """The text of each paragraph, list item and table cell of a rich message."""
    for item in as_list(value):
        yield from _block_texts(item)
    for key, inner in as_object(value).items():
        if key in ("text", "title", "caption", "formula"):
            yield _inline_text(inner)
        else:
            yield from _block_texts(inner)
