"""What an Obsidian vault's or a Logseq graph's settings say about the notes in it."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from tagwell import InputError
from tagwell_importers.patterns import bounded_pattern
from tagwell_importers.problems import quoted
from tagwell_importers.sources.files import Directory, DiskFolder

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
    root: Path = Path()
    excluded: tuple[re.Pattern[str], ...] = ()
    """Obsidian's "Excluded files", as patterns for a path from `root`."""

    def is_internal(self, folder: Directory, name: str) -> bool:
        return name == "node_modules" or folder.location / name in self.internal

    def excludes(self, folder: Directory, name: str) -> bool:
        """The name of a subfolder ends in a slash."""
        if not self.excluded or not folder.location.is_relative_to(self.root):
            return False
        path = "/".join([*folder.location.relative_to(self.root).parts, name])
        return any(each.search(unicodedata.normalize("NFC", path)) for each in self.excluded)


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
    filters = _value(folder, ".obsidian/app.json", "userIgnoreFilters")
    given = [each for each in filters if isinstance(each, str)] if type(filters) is list else []
    excluded = tuple(_filter(folder, each.strip()) for each in given if each.strip())
    internal = _paths(folder, templates)
    return Vault(False, internal, daily_format or None, root=folder.location, excluded=excluded)


def _filter(folder: Directory, text: str) -> re.Pattern[str]:
    """Obsidian takes /this/ as a regular expression, and anything else as the start of a path."""
    text = unicodedata.normalize("NFC", text)
    if not (len(text) > 2 and text[0] == text[-1] == "/"):
        return re.compile(f"^{re.escape(text)}", re.IGNORECASE)
    if isinstance(folder, DiskFolder):
        with suppress(re.error):
            return re.compile(text[1:-1], re.IGNORECASE)
    # A zip may be a stranger's upload, so its patterns must be quick to match.
    if not (pattern := bounded_pattern(text[1:-1], re.IGNORECASE)):
        # To read the vault without it would store what the user has excluded.
        raise InputError(
            f"{folder.label} excludes {quoted(text)}, which is invalid or too intricate; "
            "simplify it in Obsidian's settings, under Excluded files"
        )
    return pattern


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


def _value(folder: Directory, path: str, key: str) -> Any:
    try:
        return json.loads(_text(folder, path))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _setting(folder: Directory, path: str, key: str) -> str:
    return value if isinstance(value := _value(folder, path, key), str) else ""
