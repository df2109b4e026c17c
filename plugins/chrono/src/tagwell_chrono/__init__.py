"""Tagwell's date plugin: days, months, years and ISO 8601 stamps as intervals."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

import pydantic

import tagwell

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
DAYS = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?:(?: to |-)(?P<last>\d\d?))?"
YEAR = r"(?P<year>(?:19|20)\d\d)"
CLOCK = r"(?:[T ](?P<clock>\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?))?"
FORMS = [
    rf"{YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d){CLOCK})?",
    rf"{DAYS} {MONTH},? {YEAR}",
    rf"{MONTH} {DAYS},? {YEAR}",
    rf"{MONTH},? {YEAR}",
    rf"(?:^|(?<=in )|(?<=since )){YEAR}",
]


def interval(match: re.Match[str]) -> tagwell.Interval:
    parts = match.groupdict()
    year, name = int(parts["year"]), parts.get("month") or "1"
    month = int(name) if name.isdigit() else MONTHS.index(name.lower()) + 1
    start = datetime(year, month, int(parts.get("day") or 1), tzinfo=UTC)
    if clock := parts.get("clock"):
        start = datetime.fromisoformat(f"{start.date()}T{clock}")
        end = start + timedelta(seconds=1 if clock[5:6] == ":" else 60)
    elif parts.get("day"):
        end = start.replace(day=int(parts.get("last") or start.day)) + timedelta(days=1)
    elif parts.get("month"):
        end = (start + timedelta(days=31)).replace(day=1)
    else:
        end = start.replace(year=year + 1)
    return tagwell.Interval(start, end, match[0])


def find(text: str) -> list[tagwell.Interval]:
    found = []
    for form in FORMS:
        pattern = re.compile(rf"\b{form}\b", re.IGNORECASE)
        for match in pattern.finditer(text):
            try:
                found.append(interval(match))
            except ValueError:
                continue
        text = pattern.sub("|", text)
    return found


class Chrono(tagwell.Plugin):
    kinds = (tagwell.Interval,)

    class Settings(pydantic.BaseModel):
        relative: Literal["ignore", "anchor"] = "ignore"

    @property
    def reads_written_at(self) -> bool:
        return bool(self.settings.relative == "anchor")

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Interval]:
        return find(record.content)

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Interval]:
        return find(text)

    @tagwell.hookimpl
    def read_when(self, text: str, now: datetime) -> tagwell.Interval | None:
        return next((found for found in find(text) if found.text == text.strip()), None)
