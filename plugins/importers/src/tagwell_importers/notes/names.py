"""What a note's file name says: its title, and perhaps its date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from urllib.parse import unquote

from tagwell import InputError
from tagwell_importers.documents.base import stem_of
from tagwell_importers.notes.vaults import Vault
from tagwell_importers.sources.files import File
from tagwell_importers.times import TimeReader

NOTION_ID = re.compile(r" [0-9a-f]{32}$")
YEAR_FIRST = re.compile(
    r"(?<![^\W_])((?:1[89]|2[01])\d\d)([-_./ ]?)([01]\d)\2([0-3]\d)"
    r"(?:[T _-]?([0-2]\d)[-_.:]?([0-5]\d)(?:[-_.:]?([0-5]\d))?)?(?!\d)"
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DAY = r"\d\d?(?:st|nd|rd|th)?"
OTHER_DATE = re.compile(
    rf"\b(?:(?:{MONTH} {DAY}|{DAY} {MONTH}),? |\d\d?([-.])\d\d?\1)[12]\d{{3}}\b", re.IGNORECASE
)
MOMENT_TOKEN = re.compile(r"\[[^\]]*\]|YYYY|YY|MMMM|MMM|MM?|Do|DD?|dddd|ddd|.")
STRPTIME = {
    "YYYY": "%Y",
    "YY": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "Do": "%d",
    "DD": "%d",
    "D": "%d",
    "dddd": "%A",
    "ddd": "%a",
    "%": "%%",
}
ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")


def title_of(file: File, vault: Vault | None) -> str:
    stem = stem_of(file)
    if vault and vault.is_logseq:
        return unquote(stem.replace("___", "/"))
    return NOTION_ID.sub("", stem)


def journal_title(day: datetime, moment_format: str) -> str:
    ending = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    unpadded = {"Do": f"{day.day}{ending}", "D": str(day.day), "M": str(day.month)}
    tokens = MOMENT_TOKEN.findall(moment_format)
    return day.strftime("".join(unpadded.get(t) or STRPTIME.get(t, t) for t in tokens))


def time_in_name(file: File, vault: Vault | None, times: TimeReader) -> datetime | None:
    return next(_times_in_name(file, vault, times), None)


def _times_in_name(file: File, vault: Vault | None, times: TimeReader) -> Iterator[datetime]:
    stem = stem_of(file)
    if not any(map(str.isdigit, stem)):
        return
    folders = file.folder.location.parts if file.folder else ()
    if vault and vault.daily_format:
        with suppress(ValueError, re.error):
            yield times.place(_daily(vault.daily_format, [*folders, stem]))
    # A journal may keep its years and months as folders: 2026/03/04.md.
    for text in stem, "/".join([*folders[-2:], stem]) if len(stem) == 2 else "":
        for found in YEAR_FIRST.finditer(text):
            year, month, day, *clock = map(int, (n or 0 for n in found.group(1, 3, 4, 5, 6, 7)))
            for hour, minute, second in clock, (0, 0, 0):
                with suppress(ValueError):
                    yield times.place(datetime(year, month, day, hour, minute, second))  # noqa: DTZ001
    for found in OTHER_DATE.finditer(stem.replace("_", " ")):
        with suppress(InputError):
            yield times.read_any(found[0])


def _daily(moment_format: str, path: list[str]) -> datetime:
    """Read a daily note's name by the vault's format, which is in Moment's syntax."""
    pieces = moment_format.split("/")
    # strptime refuses a field that comes twice, as the year does in YYYY/MM/YYYY-MM-DD.
    depth = 1 if "YY" in pieces[-1] and "M" in pieces[-1] else len(pieces)
    tokens = MOMENT_TOKEN.findall("/".join(pieces[-depth:]))
    pattern = "".join(STRPTIME.get(token, token.strip("[]")) for token in tokens)
    return datetime.strptime(ORDINAL.sub("", "/".join(path[-depth:])), pattern)  # noqa: DTZ007
