"""Telegram Desktop's JSON export: `result.json`, for one chat or a whole account."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import JsonImporter, paths_in, values_at
from tagwell_importers.chats.messages import (
    MALFORMED,
    NOTICE,
    Entry,
    as_list,
    as_object,
    as_objects,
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
DETAILS = {
    "contact_information": ("first_name", "last_name", "phone_number"),
    "location_information": ("latitude", "longitude"),
    "invoice_information": ("title", "description"),
}
QUARTER_HOUR = timedelta(minutes=15)


class Telegram(JsonImporter):
    """Reads messages, captions, polls, checklists, places and contacts."""

    exclusive = False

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
    blocks = as_object(fields.get("rich_message")).get("blocks")
    texts = [_inline_text(fields.get("text")), *_block_texts(blocks), *_attached(fields)]
    text = "\n".join(filter(str.strip, texts))
    if not text and fields.get("type") in ("service", "unsupported"):
        return NOTICE
    if not (key := as_text(fields.get("id"))):
        return MALFORMED
    chat_id = chat.get("id") or chat.get("name", "")
    sender = as_text(fields.get("from") or fields.get("from_id") or fields.get("actor"))
    # The key is there, with null, if the author has hidden or deleted their account.
    is_forward = "forwarded_from" in fields
    return message(
        "telegram",
        f"{chat_id}:{key}",
        text,
        thread=f"telegram:{chat_id}",
        time=_time(fields),
        speaker=as_text(fields["forwarded_from"]) if is_forward else sender,
        forwarded_by=sender if is_forward else "",
        author=as_text(fields.get("author")),
        conversation=chat.get("name", ""),
    )


def _time(fields: dict[str, Any]) -> datetime | None:
    """`date` is the exporting computer's local time. Old exports have nothing else."""
    moment, clock = as_time(fields.get("date_unixtime")), as_time(fields.get("date"))
    if moment and clock:
        with suppress(ValueError, OverflowError):
            offset = clock.replace(tzinfo=UTC) - moment
            return moment if offset % QUARTER_HOUR else moment.astimezone(timezone(offset))
    return moment or clock


def _attached(fields: dict[str, Any]) -> Iterator[str]:
    """The words in what a message holds besides its text."""
    for kind, heading in ("poll", "question"), ("todo_list", "title"):
        listing = as_object(fields.get(kind))
        yield _inline_text(listing.get(heading))
        yield from map(_item, as_objects(listing.get("answers")))
    # Tasks that were added to a checklist later.
    yield from map(_item, as_objects(fields.get("items")))
    for key in "place_name", "address", "game_title", "game_description", "gift_text":
        yield _inline_text(fields.get(key))
    for key, names in DETAILS.items():
        details = as_object(fields.get(key))
        yield " ".join(filter(None, (as_text(details.get(name)) for name in names)))
    if fields.get("media_type") == "audio_file":
        yield " ".join(as_text(fields.get(key)) for key in ("performer", "title"))
    elif "media_type" not in fields:
        yield as_text(fields.get("file_name"))


def _item(answer: dict[str, Any]) -> str:
    votes = f" ({as_text(answer['voters'])} voted)" if "voters" in answer else ""
    return f"- {_inline_text(answer.get('text'))}{votes}"


def _inline_text(text: object) -> str:
    """Text is a string, an object with `text`, or a list of either."""
    if isinstance(text, list):
        return "".join(map(_inline_text, text))
    if isinstance(text, dict):
        shown = _inline_text(text.get("text") or text.get("texts") or text.get("source"))
        address = as_text(text.get("href"))
        return f"{shown} ({address})" if address and address != shown else shown
    return as_text(text)


def _block_texts(value: object) -> Iterator[str]:
    """The text of each paragraph, list item and table cell of a rich message."""
    for item in as_list(value):
        yield from _block_texts(item)
    for key, inner in as_object(value).items():
        if key in ("text", "title", "caption", "formula", "description"):
            yield _inline_text(inner)
        else:
            yield from _block_texts(inner)
