"""Spanish, French and Chinese dates, through Microsoft's recognizers-text-date-time.

The library takes quadratic time and takes any four digits for a year. So it sees only a short
window around a month and its year, and a year alone is judged here.
"""

import re
import threading
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import tagwell
from tagwell_chrono.points import ImpossibleError, MisreadError, Point, midnight
from tagwell_chrono.resolving import Assumptions, resolve
from tagwell_chrono.site import Found

_REACH = 48
_YEAR = r"(?P<year>(?:1[0-9]|2[01])[0-9]{2})(?![0-9])"
_PLURAL_NOUN = r"(?!(?:nous|vous|elles|dans|tras|nosotros|ellos|ellas|\w+mos)\b)\w{3,}s\b"
_COUNTS_NOTHING = rf"(?![.,]?[0-9]|\s*[%€$]|\s+{_PLURAL_NOUN})"
_SPANISH_MONTH = r"\b(?:ene|feb|mar|abr|may|jun|jul|ago|sep|set|oct|nov|dic)[a-z]{0,7}[.,]?"
_FRENCH_MONTH = r"\b(?:jan|f[ée]v|mar|avr|mai|jui|ao[uû]|sep|oct|nov|d[ée]c)[a-z]{0,6}[.,]?"
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")


class _Culture(NamedTuple):
    month_and_year: str
    year_alone: str


_CULTURES = {
    "es-es": _Culture(
        rf"{_SPANISH_MONTH}\s(?:del?\s)?{_YEAR}",
        rf"\b(?:en|desde|hasta|durante|año) {_YEAR}{_COUNTS_NOTHING}",
    ),
    "fr-fr": _Culture(
        rf"{_FRENCH_MONTH}\s{_YEAR}",
        rf"\b(?:en|depuis|dès|avant|après|année) {_YEAR}{_COUNTS_NOTHING}",
    ),
    "zh-cn": _Culture(
        r"(?<![0-9])(?P<year>[12一二][0-9〇零一二三四五六七八九]{3}) ?年",
        r"(?!)",  # 年 marks every year, so the library reads those too.
    ),
}
_TIMEX = re.compile(
    r"(?P<year>\d{4})(?:-(?P<month>\d\d)(?:-(?P<day>\d\d))?|-W(?P<week>\d\d))?"
    r"(?:T(?P<hour>\d\d)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?)?"
)
# A window stops at what cannot be part of a date: other numbers near one mislead the library.
_NOISE = re.compile(r"[;!?|\n。，；]|[0-9]{5,}|[0-9]{3,}[-/.][0-9]+|[0-9]+/[0-9/]+")
_ARTICLES = ("", "el", "del", "de", "en", "le", "du")
_LOCK = threading.Lock()


def merge(english: list[Found], text: str, culture: str, assumed: Assumptions) -> list[Found]:
    """Add the culture's mentions. Of two that overlap, the earlier and then the longer stays."""
    candidates = [found for found in english if found.intervals]
    for start, end, timex in _mentions(text, culture):
        try:
            candidates.append(Found(start, end, _intervals(timex, text[start:end], assumed)))
        except (ImpossibleError, MisreadError):
            candidates.append(Found(start, end, []))
    kept: list[Found] = []
    for found in sorted(candidates, key=lambda found: (found.start, -found.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
    return kept


def read_whole(text: str, culture: str, assumed: Assumptions) -> list[tagwell.Interval]:
    for start, end, timex in _mentions(text, culture):
        if text[:start].lower().strip() in _ARTICLES and not text[end:].strip(". 。"):
            return _intervals(timex, text, assumed)
    return []


def _mentions(text: str, culture: str) -> Iterator[tuple[int, int, str]]:
    """Yield the place and the TIMEX value of each mention that holds a year."""
    patterns = _CULTURES[culture]
    for match in re.finditer(patterns.year_alone, text, re.IGNORECASE):
        yield match.start("year"), match.end("year"), match["year"]
    done = 0
    for candidate in re.finditer(patterns.month_and_year, text, re.IGNORECASE):
        if candidate.start() < done:
            continue
        before = _NOISE.split(text[max(done, candidate.start() - _REACH) : candidate.start()])[-1]
        after = _NOISE.split(text[candidate.end() : candidate.end() + _REACH])[0]
        offset = candidate.start() - len(before)
        year = int(candidate["year"].translate(_CHINESE_DIGITS))
        for start, end, timex in _recognize(before + candidate[0] + after, culture, year):
            if start <= candidate.start("year") - offset < end:
                done = offset + end
                yield offset + start, done, timex


@lru_cache(maxsize=4096)
def _recognize(window: str, culture: str, year: int) -> list[tuple[int, int, str]]:
    # The library loses a French year that a full stop follows, and its place after an İ.
    window = re.sub(r"(?<=[0-9]{4})\.(?![0-9])|İ", ";", window)
    with _LOCK:
        # A part with no year gets the year of the candidate, never the machine's.
        results = _model(culture).parse(window, midnight(year, 1, 1))
    return [
        (result.start, result.end + 1, result.resolution["values"][0].get("timex", ""))
        for result in results
        if result.resolution and result.resolution["values"]
    ]


@cache
def _model(culture: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Its source warns as it is compiled.
        from recognizers_date_time import DateTimeRecognizer

    return DateTimeRecognizer(culture).get_datetime_model()


def _intervals(timex: str, words: str, assumed: Assumptions) -> list[tagwell.Interval]:
    """Read a point, "2027-03-01T15", or a range with its length, "(2026-06-03,2026-06-07,P4D)"."""
    *ends, length = timex.strip("()").split(",") if "," in timex else (timex, "")
    if length == "PT0H":  # "a las 3 de la tarde" comes as an empty range.
        del ends[1:]
    points = [_point(end) for end in ends]
    if len(points) == 2 and length[-1] in "MY" and "T" not in length:
        first, last = points
        first.day = last.day = None
        if length.endswith("Y"):
            first.month = last.month = None
        elif not re.search("到|至|-|~|[0-9] (?:a|à|au|hasta|y|et) ", words):
            # The ends of one named period, such as a quarter, are already half-open.
            first.months = int(length[1:-1])
            del points[1:]
    return resolve(points, len(points) == 2, words, assumed)


def _point(timex: str) -> Point:
    match = _TIMEX.fullmatch(timex)
    if match is None:
        raise MisreadError("it could not be read")
    fields: dict[str, Any] = {name: int(part) for name, part in match.groupdict().items() if part}
    return Point(**fields)
