"""Finds mentions in windows around the gate's clues, or reads a whole text as one."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime

import tagwell
from tagwell_chrono import automaton, context
from tagwell_chrono.automaton import Reading, State
from tagwell_chrono.grammar.mentions import MENTION, WHEN
from tagwell_chrono.points import DAY, ImpossibleError, MisreadError, Point
from tagwell_chrono.resolving import Setting, resolve
from tagwell_chrono.site import Found, Site
from tagwell_chrono.tokens import Lexer, Token
from tagwell_chrono.zones import zone_named

# A mention is sought this many characters each side of a clue, and has at most so many tokens.
# Both bounds keep the time linear, and the window's bound keeps the memory flat.
_REACH = 120
_LONGEST_MENTION = 64
_LONGEST_WINDOW = 20_000

_LEXER = Lexer(WHEN)
_MENTION = automaton.start(MENTION)
_WHEN = automaton.start(WHEN)


class Reader:
    def __init__(self, timezone: str, date_order: str | None, culture: str) -> None:
        self._zone = zone_named(timezone) or UTC
        self._date_order = date_order
        self._culture = culture

    def find(
        self, text: str, clues: list[int], now: datetime | None, is_query: bool
    ) -> list[tagwell.Interval]:
        """Return the intervals of every mention, in order and without repeats."""
        setting = self._setting(now)
        mentions = _scan(text, clues, setting, is_query)
        if self._culture != "en-us":
            from tagwell_chrono import cultures

            mentions = cultures.merge(list(mentions), text, self._culture, setting)
        intervals = [interval for found in mentions for interval in found.intervals]
        return list(dict.fromkeys(intervals)) if len(intervals) > 1 else intervals

    def read_whole(self, text: str, now: datetime) -> tagwell.Interval | None:
        text = " ".join(text.split())
        setting = self._setting(now)
        try:
            intervals = _read_whole(text, setting)
            if not intervals and self._culture != "en-us":
                from tagwell_chrono import cultures

                intervals = cultures.read_whole(text, self._culture, setting)
        except (ImpossibleError, MisreadError) as problem:
            raise tagwell.InputError(f"{text!r} is not a possible time: {problem}") from None
        if len(intervals) > 1:
            raise tagwell.InputError(self._why_not_one(text, intervals))
        return intervals[0] if intervals else None

    def _setting(self, now: datetime | None) -> Setting:
        if now is not None and now.tzinfo is None:
            now = now.replace(tzinfo=UTC)
        return Setting(self._zone, self._date_order, now)

    def _why_not_one(self, text: str, intervals: list[tagwell.Interval]) -> str:
        if not intervals[0].ambiguous:
            return f"{text!r} names {len(intervals)} separate times; give one, or a range"
        days = sorted({str(each.start.astimezone(self._zone).date()) for each in intervals})
        if abs(intervals[-1].start - intervals[0].start) < DAY / 2:
            return f"{text!r} is ambiguous: the clocks go back and show it twice; add a UTC offset"
        return (
            f"{text!r} is ambiguous: the day or the month may come first ({' or '.join(days)}); "
            "write it as YYYY-MM-DD, or set chrono's date_order to DMY or MDY in the profile"
        )


def _read_whole(text: str, setting: Setting) -> list[tagwell.Interval]:
    tokens, _ = _LEXER.split(text, 0, len(text))
    problem = None
    for reading in _readings(_WHEN, tokens, 0):
        if reading.length < len(tokens):
            break
        try:
            return resolve(_points(reading, tokens, 0), reading.is_range, text, setting)
        except (ImpossibleError, MisreadError) as error:
            problem = problem or error
    if problem:
        raise problem
    return []


def _scan(text: str, clues: list[int], setting: Setting, is_query: bool) -> Iterator[Found]:
    """Take the longest mention that starts at each token, and go on after it."""
    done = 0
    for first_clue, last_clue in _clusters(clues):
        tokens, edges = _LEXER.split(text, max(done, first_clue - _REACH), last_clue + _REACH)
        at, stop = 0, min(bisect_right(edges, last_clue), len(tokens))
        while at < stop:
            length = 1
            for reading in _readings(_MENTION, tokens, at) if tokens[at].shape else ():
                start, end = edges[at] + tokens[at].indent, edges[at + reading.length]
                site = Site(text, start, end, _points(reading, tokens, at), is_query)
                intervals = _accept(reading, site, setting)
                if intervals is not None:
                    yield Found(start, end, intervals)
                    length = reading.length
                    break
            at += length
        done = edges[at]


def _clusters(clues: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last of each run of clues that can share a window."""
    if not clues:
        return
    first = last = clues[0]
    for clue in clues:
        if clue - last > 2 * _REACH or clue - first > _LONGEST_WINDOW:
            yield first, last
            first = clue
        last = clue
    yield first, last


def _readings(state: State, tokens: list[Token], at: int) -> list[Reading]:
    """Every reading of the tokens from `at` on, longest first."""
    for position in range(at, min(at + _LONGEST_MENTION, len(tokens))):
        token = tokens[position]
        after = automaton.step(state, token.shape) if token.continues or position == at else None
        if after is None:
            break
        state = after
    return state.readings


def _points(reading: Reading, tokens: list[Token], at: int) -> list[Point]:
    points = []
    for constants, takes in reading.recipes:
        fields = constants.copy()
        for field, offset, kind, item in takes:
            value = tokens[at + offset].values[kind][item]
            fields[field] = fields[field] + value if field in fields else value
        points.append(Point(**fields))
    return points


def _accept(reading: Reading, site: Site, setting: Setting) -> list[tagwell.Interval] | None:
    """Return None to try a shorter reading, and no intervals to pass over these words."""
    if not context.stands_apart(site) or not all(holds(site) for holds in reading.conditions):
        return None
    if all(point.year is None for point in site.points):
        if setting.now is None or context.is_habit(site):
            return []
        setting = setting._replace(tense=context.tense(site))
    try:
        return resolve(site.points, reading.is_range, site.words, setting)
    except MisreadError:
        return None
    except ImpossibleError:
        return []
