"""Org's syntax: keywords, drawers, the tags of headings, and links."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from tagwell_importers.notes import markup
from tagwell_importers.notes.front_matter import Entries

KEYWORD = re.compile(r"[ \t]*#\+(\w+):[ \t]*(.*)")
DRAWER = re.compile(r"[ \t]*:([\w-]+):[ \t]*")
PROPERTY = re.compile(r"[ \t]*:([^\s:]+?)\+?:(?:[ \t]+(.*))?")
HEADING = re.compile(r"\*+ +(.*)")
HEADING_TAGS = re.compile(r"[ \t]:((?:[\w@#%]++:)++)[ \t]*$")
BLOCK_EDGE = re.compile(r"[ \t]*#\+(begin|end)_(?:src|example|export)\b", re.IGNORECASE)
LINK = re.compile(r"\[\[([^\[\]\n]{1,500})\](?:\[([^\[\]]{1,500})\])?\]")
SCHEME = re.compile(r"[a-z][\w+-]*:(?! )")
WORD_OR_QUOTED = re.compile(r'"([^"]*)"|(\S+)')
# What Org logs by itself. A note that was typed into the logbook stays.
LOG_LINE = re.compile(r'[ \t]*(?:CLOCK:|- State ".*\][ \t]*$)')
# Keywords that set up the editor or an export.
SETTING = re.compile(r"setupfile|startup|options|bind|property|(?:hugo|latex|html|attr)_(?!tags).*")
IDS = ("id", "custom_id")
LABELS = {
    **{name: name for name in ("title", "alias", "date", "author", "category", "created")},
    **dict.fromkeys(("tags", "filetags", "roam_tags", "hugo_tags"), "tags"),
    **dict.fromkeys(("roam_alias", "roam_aliases"), "aliases"),
}


class Outline(NamedTuple):
    text: str
    """Without the drawers' bookkeeping, and with each link by id as its description."""
    top: Entries
    """What describes the whole note."""
    body: Entries
    """What describes one of its headings."""
    links: list[str]


def read_org(source: str, *, is_logseq: bool) -> Outline:
    top: Entries = []
    body: Entries = []
    lines: list[str] = []
    prose: list[str] = []
    entries, drawer, in_block = top, "", False
    for line in source.split("\n"):
        if (edge := BLOCK_EDGE.match(line)) or in_block:
            in_block = edge[1].lower() == "begin" if edge else True
            lines.append(line)
            continue
        if heading := HEADING.match(line):
            entries, drawer = body, ""
            if tags := HEADING_TAGS.search(heading[0]):
                body.append(_entry("tags", tags[1]))
        elif name := DRAWER.fullmatch(line):
            if drawer != "properties" or name[1].lower() == "end":
                drawer = "" if name[1].lower() == "end" else name[1].lower()
            continue
        elif drawer == "properties" and (found := PROPERTY.fullmatch(line)):
            entries += [_entry(found[1], found[2] or "")] * (found[1].lower() not in IDS)
            continue
        elif drawer == "logbook" and LOG_LINE.match(line):
            continue
        elif keyword := KEYWORD.match(line):
            if SETTING.fullmatch(keyword[1].lower()):
                continue
            top += [_entry(keyword[1], keyword[2])] * (keyword[1].lower() in LABELS)
        lines.append(line)
        prose.append(line)
    links = [name for link in LINK.finditer("\n".join(prose)) for name in _names(link, is_logseq)]
    return Outline(LINK.sub(_shown, "\n".join(lines)), top, body, links)


def _entry(key: str, value: str) -> tuple[str, str | list[str]]:
    key = key.lower()
    label, value = LABELS.get(key, key), LINK.sub(_shown, value.strip())
    if key.startswith(("roam_", "hugo_")) and label != key:
        return label, ["".join(each) for each in WORD_OR_QUOTED.findall(value)]
    return label, value.replace(":", ",") if label == "tags" else value


def _names(link: re.Match[str], is_logseq: bool) -> list[str]:
    """What a link calls the note that it leads to. A link to the web leads to none."""
    target, description = link[1].partition("::")[0], " ".join((link[2] or "").split())
    if target.startswith("id:"):
        return [description]
    if target.endswith((".org", ".md")) and "://" not in target:
        stem = PurePosixPath(target.removeprefix("file:")).stem
        return list({name.casefold(): name for name in (stem, description)}.values())
    target = target.removeprefix("roam:")
    if SCHEME.match(target) or target.startswith(("*", "#", "./", "/", "~")):
        return []
    return list(markup.links(f"[[{target}]]", namespaced=is_logseq))


def _shown(link: re.Match[str]) -> str:
    return link[2] if link[2] and link[1].startswith("id:") else link[0]
