"""Slack's workspace export: a folder for each channel, with a JSON file for each day."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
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

CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
USER_LISTS = ("org_users.json", "users.json")
BOT_LISTS = ("integration_logs.json", "bots.json")
# Subtypes that nobody typed. Any other is read, such as a new topic or a reminder.
NOTICE_SUBTYPE = re.compile(
    r"(?:channel|group)_(?!topic|purpose).*|bot_(?!message).*|(?:un)?pinned_item|tombstone"
    r"|message_deleted|joiner_notification.*|app_conversation_.*|sh_room_.*|ekm_access_denied"
)
MARKUP = re.compile(r"<([@#!]|(?=[a-z]+:))([^<>|]+)(?:\|([^<>]*))?>")


class Slack(JsonImporter):
    """Reads messages. One with replies starts its own thread; the rest share the channel's."""

    exclusive = False

    @cached_property
    def _workspaces(self) -> dict[tuple[str, ...], "_Workspace"]:
        return {}

    def fits(self, head: str) -> bool:
        paths = paths_in(head)
        has_author = not paths.isdisjoint({"*.user", "*.bot_id", "*.subtype"})
        return has_author and {"*.ts", "*.text"} <= paths and "*.content" not in paths

    def claims(self, folder: tagwell.Folder) -> bool:
        lists = filter(None, map(folder.file, CHANNEL_LISTS))
        keys = {"*.members", "*.created", "*.name"}
        return any(
            "*.id" in paths and not keys.isdisjoint(paths)
            for paths in (paths_in(each.head_text) for each in lists)
        )

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        root = source.folder.parent if source.folder else None
        workspace = self._workspace(root)
        channel_id, channel = workspace.channel(source.folder.name if source.folder else "")
        for found in values_at(source, "*"):
            fields = as_object(found.value)
            # An edit wraps the message that it made.
            if fields.get("subtype") == "message_changed":
                fields = as_object(fields.get("message")) or fields
            if not (ts := as_text(fields.get("ts"))):
                yield MALFORMED
            elif NOTICE_SUBTYPE.fullmatch(as_text(fields.get("subtype"))):
                yield NOTICE
            else:
                thread_ts = as_text(fields.get("thread_ts"))
                yield message(
                    "slack",
                    f"{channel_id}:{ts}",
                    workspace.plain(_text(fields)),
                    thread=f"slack:{channel_id}" + (f":{thread_ts}" if thread_ts else ""),
                    time=as_time(ts),
                    speaker=workspace.speaker(fields),
                    conversation=channel,
                )

    def _workspace(self, root: tagwell.Folder | None) -> "_Workspace":
        """The export's lists of channels and users, read once for all of its days."""
        names = BOT_LISTS + USER_LISTS + CHANNEL_LISTS
        lists = list(filter(None, map(root.file, names))) if root else []
        key = tuple(each.label for each in lists)
        if key not in self._workspaces:
            self._workspaces[key] = _Workspace(lists)
        return self._workspaces[key]


class _Workspace:
    def __init__(self, lists: list[tagwell.Source]) -> None:
        self._names: dict[str, str] = {}
        """The name of each user, bot and channel, by id."""
        self._ids: dict[str, str] = {}
        """The id of each channel, by the name of its folder."""
        for source in lists:
            try:
                for found in values_at(source, "*"):
                    self._add(as_object(found.value), source.name)
            except tagwell.InputError as error:
                raise tagwell.InputError(f"cannot read {source.label}: {error}") from None

    def _add(self, entry: dict[str, Any], list_name: str) -> None:
        key, name = as_text(entry.get("id")), as_text(entry.get("name"))
        if list_name in BOT_LISTS:
            service = as_text(entry.get("service_type") or entry.get("app_type"))
            ids = [key, *(as_text(entry.get(each)) for each in ("bot_id", "service_id", "app_id"))]
            self._names |= dict.fromkeys(filter(None, ids), name or service)
            return
        if list_name in USER_LISTS:
            profile = as_object(entry.get("profile"))
            ids = [key, as_text(profile.get("bot_id")), as_text(profile.get("api_app_id"))]
            self._names |= dict.fromkeys(filter(None, ids), _person(profile) or _person(entry))
            return
        members = (
            self._names.get(each) or each for each in map(as_text, as_list(entry.get("members")))
        )
        self._names[key] = name or ", ".join(members)
        self._ids[unicodedata.normalize("NFC", name)] = key

    def channel(self, folder_name: str) -> tuple[str, str]:
        """The id and name of a folder's channel. A direct message's folder is named by its id."""
        name = unicodedata.normalize("NFC", folder_name)
        key = self._ids.get(name) or name
        return key, self._names.get(key) or name

    def speaker(self, fields: dict[str, Any]) -> str:
        # A comment on a file, and an old upload, name their author further in.
        holders = fields, as_object(fields.get("comment")), as_object(fields.get("file"))
        user = next(filter(None, (as_text(each.get("user")) for each in holders)), "")
        bot = as_text(fields.get("bot_id"))
        stated = as_text(fields.get("username")) or _person(as_object(fields.get("bot_profile")))
        if bot and stated:
            # Its other messages may not say.
            self._names.setdefault(bot, stated)
        services = (as_text(a.get("service_name")) for a in as_objects(fields.get("attachments")))
        return (
            self._names.get(user)
            or _person(as_object(fields.get("user_profile")))
            or stated
            or self._names.get(bot)
            or self._names.get(as_text(fields.get("app_id")))
            or (bot and next(filter(None, services), ""))
            or user
            or bot
        )

    def plain(self, text: str) -> str:
        # Entities last, so that a typed "<" is not taken for markup.
        return html.unescape(MARKUP.sub(self._shown, text))

    def _shown(self, markup: re.Match[str]) -> str:
        sigil, target, label = markup.groups("")
        if sigil in ("@", "#"):
            return sigil + (self._names.get(target) or label or target)
        if sigil == "!":
            return label or f"@{target}"
        return f"{label} ({target})" if not target.endswith(label) else label or target


def _person(profile: dict[str, Any]) -> str:
    return as_text(profile.get("real_name") or profile.get("display_name") or profile.get("name"))


def _text(fields: dict[str, Any]) -> str:
    """Bots may fill only `attachments` or `blocks`, and give a summary as their `text`."""
    text = as_text(as_object(fields.get("comment")).get("comment") or fields.get("text"))
    is_bot = bool(fields.get("bot_id"))
    # A rich_text block repeats the text.
    blocks = as_objects(fields.get("blocks"))
    more = [each for each in blocks if not text or (is_bot and each.get("type") != "rich_text")]
    parts = [text, *_block_texts(more), *_file_texts(fields, text)]
    for attachment in as_objects(fields.get("attachments")):
        # A person's attachments are link previews, unless they shared a message.
        if text and not (is_bot or attachment.get("is_share") or attachment.get("is_msg_unfurl")):
            continue
        if attachment.get("is_share") or attachment.get("is_msg_unfurl"):
            parts.append(as_text(attachment.get("author_name")))
        shown = [as_text(attachment.get(key)) for key in ("pretext", "title", "text")]
        shown += (
            f"{as_text(each.get('title'))}: {as_text(each.get('value'))}"
            for each in as_objects(attachment.get("fields"))
        )
        shown += _block_texts(attachment.get("blocks"))
        parts += shown if any(shown) else [as_text(attachment.get("fallback"))]
    return "\n".join(dict.fromkeys(filter(None, parts)))


def _file_texts(fields: dict[str, Any], text: str) -> Iterator[str]:
    """The title of each file that is not a picture, and the text of a snippet, post or mail."""
    for file in as_objects(fields.get("files")) or as_objects([fields.get("file")]):
        is_picture = as_text(file.get("mimetype")).startswith(("image/", "video/"))
        title, name = as_text(file.get("title")), as_text(file.get("name"))
        found = ["" if is_picture and title == name else title or name]
        if "comment" not in fields:
            transcript = as_object(as_object(file.get("transcription")).get("preview"))
            found += [
                as_text(as_object(file.get("initial_comment")).get("comment")),
                as_text(file.get("plain_text") or file.get("preview") or transcript.get("content")),
            ]
        yield from (each for each in found if each not in text)


def _block_texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in as_list(value):
        yield from _block_texts(item)
    if (block := as_object(value)) and block.get("type") != "actions":
        for key in ("text", "fields", "elements"):
            yield from _block_texts(block.get(key))
