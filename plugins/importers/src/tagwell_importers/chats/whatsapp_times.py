"""The start of a line in a WhatsApp export, which is written in the phone's own locale."""

import re
from collections.abc import Sequence
from datetime import date, time
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

# Exports that were joined have a byte-order mark at each joint.
MARK = "[\u200e\u200f\u202a-\u202e\ufeff]*"
WORDS = r"[^\d\[\]:–-]{0,20}?"
DAY = rf"(\d{{1,4}}){MARK}[./-] ?(\d\d?){MARK}[./-] ?(\d{{1,4}})"
CLOCK = r"(\d\d?)(?:[:.]| h )(\d\d)(?:[:.](\d\d))?"
# iOS: "[07.03.26, 21:22:39] ". Android: "2/4/23, 10:35 PM - ". A few locales put the time first.
# Older iOS: "14/05/2014 18:00:10: ". Older Android: "May 14, 2014, 6:00 PM - ".
END = r"(?(ios)\]\s?|(?:\s[-–]|:)\s)"
DAY_FIRST = re.compile(rf"{MARK}(?P<ios>\[)?{MARK}{DAY}(?!\d)({WORDS}){CLOCK}({WORDS}){END}")
CLOCK_FIRST = re.compile(rf"{MARK}(?P<ios>\[)?{MARK}{CLOCK}(?!\d)({WORDS}){DAY}({WORDS}){END}")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NAMED_DAY = rf"(?:(\d\d?) )?((?i:{'|'.join(MONTHS)}))[a-z]*(?: (\d\d?))?,? (\d{{4}})"
NAMED_MONTH = re.compile(rf"{MARK}(?P<ios>\[)?{NAMED_DAY}({WORDS}){CLOCK}({WORDS}){END}")

# Words for the parts of the day, without dots or spaces.
MORNING = re.compile("am|fm|vorm|morgens|manhã|madrugada|öö|πμ|上午|早上|清晨|凌晨|午前|오전|ص")
AFTERNOON = re.compile("pm|em|nachm|abends|tarde|ös|μμ|下午|傍晚|晚上|午後|오후|م")
NOON = re.compile("mittags|中午")
NIGHT = re.compile("nachts|noite|noche")

# WhatsApp came out in 2009, so an earlier year shows that the fields are in another order.
FIRST_YEAR = 2009
BUDDHIST_ERA = 543
ORDERS = ("dmy", "mdy", "ymd")
# A switch of order costs as much as a gap of this many days.
SWITCH_DAYS = 365

Day = tuple[int, int, int]
"""A date's numbers, in the order in which they are written."""


class Header(NamedTuple):
    day: Day
    clock: time
    layout: str
    """The sign that ends it: a bracket, a dash or a colon."""
    text: str


def header_of(line: str) -> Header | None:
    """The date and time that start a message, or None if the line continues one."""
    if match := DAY_FIRST.match(line):
        ios, first, second, third, words, hour, minute, seconds, more_words = match.groups("")
    elif match := CLOCK_FIRST.match(line):
        ios, hour, minute, seconds, words, first, second, third, more_words = match.groups("")
    elif match := NAMED_MONTH.match(line):
        ios, before, month, after, first, words, hour, minute, seconds, more_words = match.groups(
            ""
        )
        second, third = str(MONTHS.index(month.lower()) + 1), before or after or "0"
    else:
        return None
    period = "".join(filter(str.isalpha, words + more_words)).lower()
    try:
        clock = time(_hour(int(hour), period), int(minute), int(seconds or 0))
    except ValueError:
        return None
    layout = "]" if ios else ":" if match[0].rstrip().endswith(":") else "-"
    return Header((int(first), int(second), int(third)), clock, layout, match[0])


def _hour(hour: int, period: str) -> int:
    if hour > 12 or not period:
        return hour
    if NOON.search(period):
        return hour if hour >= 10 else hour + 12
    if NIGHT.search(period):
        return hour % 12 if hour % 12 < 6 else hour + 12
    if AFTERNOON.search(period):
        return hour % 12 + 12
    return hour % 12 if MORNING.search(period) else hour


def date_of(day: Day, order: str) -> date | None:
    """The date in that order of fields, if there is one."""
    year = day[order.index("y")]
    year += 2000 if year < 100 else -BUDDHIST_ERA if year > 2500 else 0
    try:
        found = date(year, day[order.index("m")], day[order.index("d")])
    except ValueError:
        return None
    return found if year >= FIRST_YEAR else None


def dates_of(days: Sequence[Day], order: str) -> list[date | None]:
    """Each day's date. One that `order` cannot read shows that the phone's settings changed.

    The order then switches as seldom as it can, where that keeps the dates closest together.
    """
    dates = [date_of(day, order) for day in days]
    if all(dates):
        return dates
    # Viterbi's algorithm, with the order as the state.
    best = {each: _Path(SWITCH_DAYS * (each != order), None, None) for each in ORDERS}
    for day in days:
        readings = {each: found for each in ORDERS if (found := date_of(day, each))}
        best = {
            each: min(
                (path.then(found, switches=was != each) for was, path in best.items()),
                key=attrgetter("cost"),
            )
            for each, found in readings.items()
        } or {each: _Path(path.cost, path.last, path) for each, path in best.items()}
    dates, path = [], min(best.values(), key=attrgetter("cost"))
    while path.before:
        dates.append(path.last)
        path = path.before
    return dates[::-1]


class _Path(NamedTuple):
    """A reading of the days so far. A day that no order can read repeats the date before it."""

    cost: int
    last: date | None
    before: "_Path | None"

    def then(self, found: date, *, switches: bool) -> "_Path":
        gap = abs((found - self.last).days) if self.last else 0
        return _Path(self.cost + gap + SWITCH_DAYS * switches, found, self)


def likeliest_orders(days: Sequence[Day], stated: str | None) -> list[str]:
    """The orders in which most of a file's days exist and, among those, most run forwards.

    An order that the user `stated` loses only to one in which more of the days exist.
    """

    def faults(order: str) -> tuple[int, bool, int]:
        dates = list(filter(None, (date_of(day, order) for day in days)))
        backwards = sum(later < earlier for earlier, later in pairwise(dates))
        return len(days) - len(dates), order != stated, backwards

    fewest = min(map(faults, ORDERS))
    return [order for order in ORDERS if faults(order) == fewest]
