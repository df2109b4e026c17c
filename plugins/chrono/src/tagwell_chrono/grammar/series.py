"""Ranges and lists. A point in one may leave out the parts that its neighbour gives."""

from collections.abc import Callable

from tagwell_chrono import context, years
from tagwell_chrono.grammar import dates, relative
from tagwell_chrono.grammar.clocks import CLOCK, LOOSE_CLOCK
from tagwell_chrono.grammar.moments import (
    AT,
    DAY,
    MOMENT,
    ON,
    PERIOD,
    SURE_DAY,
    SURE_PERIOD,
    TIMED_DAY,
    VAGUELY,
)
from tagwell_chrono.grammar.numbers import DASH, FULL_YEAR, YEAR_IN_DIGITS
from tagwell_chrono.rules import (
    GLUED,
    LIST_NEXT,
    RANGE_TO,
    SPACED,
    Rule,
    either,
    many,
    only_if,
    opt,
    seq,
    tight,
    token,
)

_BARE_DAY = seq(dates.WEEKDAY_FIRST, dates.DAY_NUMBER)
_DAY_MONTH = seq(dates.WEEKDAY_FIRST, dates.DAY_MONTH)
_DAY_MONTH_YEAR = seq(_DAY_MONTH, opt(opt("."), dates.OF_YEAR))
_MONTH_DAY = seq(dates.WEEKDAY_FIRST, dates.MONTH_DAY)

# Ranges

_ARROW = either("→", "- -|>", ". .")
_TO = seq(either("to|until|till|til|through|thru|~", "up to|until", DASH, _ARROW), RANGE_TO)
_AND = seq("and|&", RANGE_TO)
_POINT = either(MOMENT, DAY, seq(VAGUELY, PERIOD), dates.SEASON)
_START = seq(_POINT, opt(GLUED, ".", SPACED))
_END = either(_POINT, relative.NOW)
_YEAR = seq(VAGUELY, FULL_YEAR)
_DATED = either(SURE_DAY, SURE_PERIOD)


def _dates(to: Rule) -> Rule:
    return either(
        seq(_START, to, _END, only_if(context.spans_dates)),
        seq(_BARE_DAY, to, _DAY_MONTH_YEAR, only_if(context.starts_unlabelled)),  # 3 to 7 June
        seq(_MONTH_DAY, to, _BARE_DAY, opt(dates.OF_YEAR)),  # August 10-21
        seq(_YEAR, to, _DATED, only_if(years.starts_with_year)),
        seq(_DATED, to, _YEAR, only_if(years.ends_with_year)),
        seq(dates.DOTTED_DAY, to, dates.DOTTED_DAY, only_if(context.is_no_version)),
    )


def _clocks(to: Rule) -> Rule:
    return either(
        seq(LOOSE_CLOCK, to, CLOCK),  # 1-3pm
        seq(CLOCK, to, LOOSE_CLOCK, only_if(context.counts_nothing)),  # 10am to 2
    )


def _from_or_between(ends: Callable[[Rule], Rule]) -> Rule:
    return either(seq(opt("from"), ends(_TO)), seq("between", ends(_AND)))


HOURS = _from_or_between(_clocks)
_ISO_END = either(MOMENT, dates.ISO_DAY, dates.ISO_MONTH)
RANGE = either(
    _from_or_between(_dates),
    seq(TIMED_DAY, opt(":"), AT, HOURS),
    seq(HOURS, ON, TIMED_DAY),
    seq(dates.ISO_DAY, dates.WEEKDAY, HOURS),  # 2027-03-01 Mon 09:00-10:30
    tight(_ISO_END, "/", RANGE_TO, _ISO_END),
    tight(MOMENT, "/", RANGE_TO, CLOCK),
    seq(tight(dates.PACKED_DAY, "/", RANGE_TO, dates.PACKED_DAY), only_if(context.is_no_serial)),
    seq("week|weeks", dates.WEEK_NUMBER, _TO, dates.WEEK_NUMBER, dates.OF_YEAR),
)

# Lists

_COMMA = seq(",", LIST_NEXT)
_LAST_COMMA = seq(opt(","), "and|or|&", LIST_NEXT)


def _list(first: Rule, middle: Rule, last: Rule) -> Rule:
    """Two items need an "and"; three or more can do with commas."""
    return either(
        seq(first, many(either(_COMMA, _LAST_COMMA), middle), _LAST_COMMA, last),
        seq(first, _COMMA, middle, many(_COMMA, middle), _COMMA, last),
    )


_BEFORE_MONTH = either(_BARE_DAY, _DAY_MONTH)  # 2, 9 and 16 February
_AFTER_MONTH = either(_BARE_DAY, _MONTH_DAY)  # February 2, 9 and 16
_PART = either(dates.PART_OF_ANY_YEAR, dates.SEASON)
_RANK = dates.QUARTER_BY_RANK
LIST = either(
    seq(_list(_BEFORE_MONTH, _BEFORE_MONTH, _DAY_MONTH_YEAR), only_if(context.starts_unlabelled)),
    seq(
        _list(_MONTH_DAY, _AFTER_MONTH, _AFTER_MONTH),
        opt(dates.OF_YEAR),
        only_if(context.ends_with_a_day),
    ),
    _list(_PART, _PART, dates.PART_OF_YEAR),
    seq(_list(_RANK, _RANK, _RANK), "quarter|quarters", dates.OF_YEAR),
    seq(TIMED_DAY, AT, _list(CLOCK, CLOCK, CLOCK)),
    tight(_PART, "/", LIST_NEXT, dates.PART_OF_YEAR),  # Q1/Q2 2027
)

# Years with no month or day

_VERSUS = seq("vs|versus", opt("."), LIST_NEXT)
YEARS = either(
    seq(FULL_YEAR, many(either(_COMMA, _LAST_COMMA, _VERSUS), FULL_YEAR)),
    seq(FULL_YEAR, _TO, either(_YEAR, relative.NOW)),
    seq("between", _YEAR, _AND, either(_YEAR, relative.NOW)),
    tight(YEAR_IN_DIGITS, "/", RANGE_TO, YEAR_IN_DIGITS),
    tight(YEAR_IN_DIGITS, "-|–|/", RANGE_TO, token("two digits", "year_ending")),  # 1939-45
)
