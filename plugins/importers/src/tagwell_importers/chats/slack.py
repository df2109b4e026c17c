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
# Other subtypes are notices, such as channel_join.
SPOKEN_SUBTYPES = (
    None,
    "bot_message",
    "file_comment",
    "file_share",
    "me_message",
    "reply_broadcast",
    "thread_broadcast",
)
MARKUP = re.compile(r"<([@#!]|(?=[a-z]+:))([^<>|]+)(?:\|([^<>]*))?>")


class Slack(JsonImporter):
    """Reads messages. One with replies starts its own thread; the rest share the channel's."""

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
            if not (ts := as_text(fields.get("ts"))):
                yield MALFORMED
            elif fields.get("subtype") not in SPOKEN_SUBTYPES:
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
        lists = list(filter(None, map(root.file, USER_LISTS + CHANNEL_LISTS))) if root else []
        key = tuple(each.label for each in lists)
        if key not in self._workspaces:
            self._workspaces[key] = _Workspace(lists)
        return self._workspaces[key]


class _Workspace:
    def __init__(self, lists: list[tagwell.Source]) -> None:
        self._names: dict[str, str] = {}
        """The name of each user and channel, by id."""
        self._ids: dict[str, str] = {}
        """The id of each channel, by the name of its folder."""
        for source in lists:
            try:
                for found in values_at(source, "*"):
                    self._add(as_object(found.value), is_user=source.name in USER_LISTS)
            except tagwell.InputError as error:
                raise tagwell.InputError(f"cannot read {source.label}: {error}") from None

    def _add(self, entry: dict[str, Any], *, is_user: bool) -> None:
        key, name = as_text(entry.get("id")), as_text(entry.get("name"))
        if is_user:
            self._names[key] = _person(as_object(entry.get("profile"))) or _person(entry)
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
        user = as_text(fields.get("user"))
        return (
            self._names.get(user)
            or _person(as_object(fields.get("user_profile")))
            or as_text(fields.get("username"))
            or _person(as_object(fields.get("bot_profile")))
            or user
            or as_text(fields.get("bot_id"))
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
    """Bots may fill only `attachments` or `blocks`. A person's attachments are link previews."""
    text = as_text(fields.get("text"))
    if text and not fields.get("bot_id"):
        return text
    parts = [text] if text else list(_block_texts(fields.get("blocks")))
    for attachment in as_objects(fields.get("attachments")):
        shown = [as_text(attachment.get(key)) for key in ("pretext", "title", "text")]
        shown += (
            f"{as_text(each.get('title'))}: {as_text(each.get('value'))}"
            for each in as_objects(attachment.get("fields"))
        )
        shown += _block_texts(attachment.get("blocks"))
        parts += shown if any(shown) else [as_text(attachment.get("fallback"))]
    return "\n".join(dict.fromkeys(filter(None, parts)))


def _block_texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in as_list(value):
        yield from _block_texts(item)
    if (block := as_object(value)) and block.get("type") != "actions":
        for key in ("text", "fields", "elements"):
            yield from _block_texts(block.get(key))
