"""Finds the mentions in a text, looking only at windows around the gate's candidates."""

from bisect import bisect_right
from collections.abc import Iterator

import tagwell
from tagwell_chrono import context, tense, yearless, zones
from tagwell_chrono.automaton import Automaton, Reading
from tagwell_chrono.grammar.mentions import MENTION, WHEN
from tagwell_chrono.lookalikes import is_lookalike
from tagwell_chrono.points import ImpossibleError, MisreadError, Point
from tagwell_chrono.resolving import Assumptions, resolve
from tagwell_chrono.site import Found, Site
from tagwell_chrono.tokens import Lexer, Token

# In characters: how far from a candidate a mention is sought, and how much is tokenised at once.
_REACH = 120
_LONGEST_WINDOW = 20_000
_LONG_LIST = 6

_LEXER = Lexer(WHEN)
_MENTION = Automaton(MENTION)
_WHEN = Automaton(WHEN)


def scan(text: str, candidates: list[int], assumed: Assumptions, is_query: bool) -> Iterator[Found]:
    """Take the longest mention that starts at each token, and go on after it."""
    done = 0
    for first_candidate, last_candidate in _clusters(candidates):
        window = _Window(
            text, max(done, first_candidate - _REACH), last_candidate + _REACH, assumed, is_query
        )
        tokens, edges = window.tokens, window.edges
        at, stop = (
            window.run_start(first_candidate),
            min(bisect_right(edges, last_candidate), len(tokens)),
        )
        while at < stop:
            readings = tokens[at].shape and _MENTION.readings(tokens, at)
            if readings and (found := window.choose(readings, at)):
                yield found
                at = bisect_right(edges, found.end, at) - 1
            elif readings and len(readings[0].recipes) > _LONG_LIST:
                at += readings[0].length - _LONG_LIST  # A row of data: its tail is no better.
            else:
                at += 1
        done = edges[at]


def read_whole(text: str, assumed: Assumptions) -> list[tagwell.Interval]:
    """Read all of `text` as one mention, with no regard to context: it is known to be a time."""
    tokens, _ = _LEXER.split(text, 0, _LONGEST_WINDOW)
    problem = None
    for reading in _WHEN.readings(tokens, 0):
        if reading.length < len(tokens):
            break
        try:
            return resolve(_points(reading, tokens, 0), reading.is_range, text, assumed)
        except (ImpossibleError, MisreadError) as error:
            problem = problem or error
    if problem:
        raise problem
    return []


class _Window:
    def __init__(
        self, text: str, start: int, end: int, assumed: Assumptions, is_query: bool
    ) -> None:
        self.tokens, self.edges = _LEXER.split(text, start, end)
        self._text = text
        self._assumed = assumed
        self._is_query = is_query
        self._last_dated: Found | None = None

    def run_start(self, position: int) -> int:
        """The first token that could be in a mention with the one at `position`."""
        at = max(bisect_right(self.edges, position) - 1, 0)
        while at and self.tokens[at - 1].shape:
            at -= 1
        return at

    def choose(self, readings: list[Reading], at: int) -> Found | None:
        """Take the first reading that its context allows and that makes sense."""
        items = len(readings[0].recipes)
        for reading in readings:
            if 2 < len(reading.recipes) < items - 1:
                continue  # Only a list's last item can be wrong, as in "2019, 2020, 2000 users".
            if not any(reading.has_year) and self._assumed.now is None:
                continue
            site = self._site(reading, at)
            if site and any(reading.has_year) and is_lookalike(site):
                return Found(site.start, site.end, [])
            if site is None or not _fits(reading, site):
                continue
            if not reading.has_year[-1] and self._cuts_a_date(reading, at):
                continue
            try:
                intervals = self._resolve(reading, site)
            except MisreadError:
                continue
            except ImpossibleError:
                intervals = []  # Its words are passed over, so that no part of it is tagged.
            found = Found(site.start, site.end, intervals)
            if intervals and not intervals[-1].relative:
                self._last_dated = found
            return found
        return None

    def _site(self, reading: Reading, at: int) -> Site | None:
        """Return the reading in its context, unless it is part of a longer word or number."""
        start, end = self.edges[at] + self.tokens[at].indent, self.edges[at + reading.length]
        if not context.stands_apart(self._text, start, end):
            return None
        return Site(self._text, start, end, _points(reading, self.tokens, at), self._is_query)

    def _cuts_a_date(self, reading: Reading, at: int) -> bool:
        """Whether it ends inside a date with a year, as "last March" in "last March 3, 2025"."""
        end = at + reading.length
        return any(
            inner + other.length > end
            and any(other.has_year)
            and _fits(other, self._site(other, inner))
            for inner in range(at + 1, end)
            for other in _MENTION.readings(self.tokens, inner)
        )

    def _resolve(self, reading: Reading, site: Site) -> list[tagwell.Interval]:
        assumed = self._assumed
        if not any(reading.has_year):
            if tense.is_not_from_now(site):
                return []
            dated = self._last_dated
            then = dated.intervals[-1].start if dated and site.start - dated.end < _REACH else None
            return yearless.resolve_in_its_tense(site, reading.is_range, assumed, then)
        if zone := zones.of_calendar_field(site.text, site.start):
            assumed = assumed._replace(zone=zone)
        return resolve(site.points, reading.is_range, site.words, assumed)


def _fits(reading: Reading, site: Site | None) -> bool:
    return site is not None and all(holds(site) for holds in reading.conditions)


def _clusters(candidates: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last of each run of candidates that can share a window."""
    if not candidates:
        return
    first = last = candidates[0]
    for candidate in candidates:
        if candidate - last > 2 * _REACH or candidate - first > _LONGEST_WINDOW:
            yield first, last
            first = candidate
        last = candidate
    yield first, last


def _points(reading: Reading, tokens: list[Token], at: int) -> list[Point]:
    points = []
    for constants, takes in reading.recipes:
        fields = constants.copy()
        for field, offset, kind, item in takes:
            value = tokens[at + offset].values[kind][item]
            fields[field] = fields[field] + value if field in fields else value
        points.append(Point(**fields))
    return points
