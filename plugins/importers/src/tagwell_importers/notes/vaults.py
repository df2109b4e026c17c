"""What an Obsidian vault's or a Logseq graph's settings say about the notes in it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from tagwell_importers.sources.files import Directory

EDN_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|;.*')
EDN_HIDDEN = re.compile(r":hidden\s+\[([^\]]*)\]")
EDN_JOURNAL_FORMAT = re.compile(r':journal/file-name-format\s+"([^"]*)"')
EDN_JOURNAL_TITLE = re.compile(r':journal/page-title-format\s+"([^"]*)"')

_vaults: "WeakKeyDictionary[Directory, Vault | None]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Vault:
    is_logseq: bool
    internal: frozenset[Path]
    """Templates, backups and the like, which are not notes."""
    daily_format: str | None
    """How daily notes are named, such as `DD-MM-YYYY`."""
    journal_title: str | None = None
    """How links name a Logseq journal, such as `MMM Do, YYYY`."""

    def internal_names(self, folder: Directory) -> set[str]:
        names = {path.name for path in self.internal if path.parent == folder.location}
        return names | {"node_modules"}


def vault_of(folder: Directory | None) -> Vault | None:
    """The vault that `folder` is, or lies in."""
    if folder is None:
        return None
    if folder not in _vaults:
        _vaults[folder] = _logseq(folder) or _obsidian(folder) or vault_of(folder.parent)
    return _vaults[folder]


def _obsidian(folder: Directory) -> Vault | None:
    if not folder.has(".obsidian"):
        return None
    templates = [
        _setting(folder, ".obsidian/templates.json", "folder"),
        _setting(folder, ".obsidian/plugins/templater-obsidian/data.json", "templates_folder"),
    ]
    if daily_template := _setting(folder, ".obsidian/daily-notes.json", "template"):
        templates.append(f"{daily_template.removesuffix('.md')}.md")
    daily_format = _setting(folder, ".obsidian/daily-notes.json", "format")
    return Vault(False, _paths(folder, templates), daily_format or None)


def _logseq(folder: Directory) -> Vault | None:
    if not (folder.has("logseq") and folder.file("logseq/config.edn")):
        return None
    config = EDN_STRING_OR_COMMENT.sub(r"\1", _text(folder, "logseq/config.edn"))
    hidden = re.findall(r'"([^"]*)"', "".join(EDN_HIDDEN.findall(config)))
    daily_format = next(iter(EDN_JOURNAL_FORMAT.findall(config)), None)
    title = _as_moment(next(iter(EDN_JOURNAL_TITLE.findall(config)), "MMM do, yyyy"))
    internal = _paths(folder, ["logseq", *hidden])
    return Vault(True, internal, daily_format and _as_moment(daily_format), title)


def _as_moment(logseq_format: str) -> str:
    """A date format in the syntax of Moment, which Obsidian uses."""
    capitals = logseq_format.replace("y", "Y").replace("d", "D").replace("EEEE", "dddd")
    return re.sub("E+", "ddd", capitals)


def _paths(folder: Directory, names: list[str]) -> frozenset[Path]:
    return frozenset(folder.location / name.strip("/") for name in names if name.strip("/"))


def _text(folder: Directory, path: str) -> str:
    try:
        return file.head.decode("utf-8-sig", "replace") if (file := folder.file(path)) else ""
    except OSError:
        return ""


def _setting(folder: Directory, path: str, key: str) -> str:
    try:
        value: Any = json.loads(_text(folder, path))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value if isinstance(value, str) else ""
