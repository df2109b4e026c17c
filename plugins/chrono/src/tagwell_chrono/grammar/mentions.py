"""Whole mentions: a point in time, or a range or list of points that share their missing parts."""

from collections.abc import Callable

from tagwell_chrono import context, tense, years
from tagwell_chrono.grammar import dates, relative
from tagwell_chrono.grammar.clocks import CLOCK, FILE_CLOCK, ISO_CLOCK, LOOSE_CLOCK, ZONE
from tagwell_chrono.grammar.numbers import DASH, FULL_YEAR, YEAR_IN_DIGITS
from tagwell_chrono.rules import (
    GLUED,
    LIST_NEXT,
    RANGE_TO,
    SPACED,
    Rule,
    either,
    many,
    means,
    only_if,
    opt,
    seq,
    tight,
    token,
)

# Points

_SURE_DAY = seq(
    either(seq(dates.WEEKDAY_FIRST, dates.DAY_IN_DIGITS), dates.DAY_IN_WORDS), dates.WEEKDAY_LAST
)
_DOUBTFUL_DAY = either(
    dates.DAY_OR_VERSION,
    dates.DAY_OR_SERIAL,
    dates.SELDOM_A_DAY,
    dates.DAY_WITH_SHORT_YEAR,
    dates.YEAR_MONTH_DAY,
)
# A clock time, a weekday or the other end of a range settles the doubt.
_DATED_DAY = either(_SURE_DAY, seq(dates.WEEKDAY_FIRST, _DOUBTFUL_DAY))
_UNDATED_DAY = either(dates.DAY_OF_ANY_YEAR, relative.DAY, dates.WEEKDAY, dates.HOLIDAY)
_DAY = either(_DATED_DAY, _UNDATED_DAY)

_AT = seq(opt(","), opt(either("at|@|t", seq(opt("at"), "around|about"), "by", DASH, "·")))
_ON = seq(opt(","), opt("on|of"))
_MOMENT = either(
    tight(either(dates.ISO_DAY, dates.PACKED_DAY), "t", ISO_CLOCK),
    tight(either(dates.ISO_DAY, dates.PACKED_DAY), "_|-", FILE_CLOCK),
    seq(dates.ISO_DAY, "at", FILE_CLOCK),
    seq(_DAY, opt("morning|afternoon|evening|night"), _AT, CLOCK),
    tight(_DATED_DAY, ":|_", CLOCK),  # 27/Mar/2026:13:55:36
    seq(CLOCK, either(_ON, seq(SPACED, DASH, SPACED), "·"), _DAY),
    seq(dates.DAY_OF_ANY_YEAR, CLOCK, SPACED, YEAR_IN_DIGITS, opt(ZONE)),  # Apr 16 21:08:44 2026
)
_PACKED_MOMENT = seq(
    token("yyyymmddhhmmss", "year", "month", "day", "hour", "minute", "second"), opt(ZONE)
)
_WEEK_OF = seq(
    either(
        seq("week of", means(whole_week=True)),
        seq(either("week beginning|commencing|starting", "w / c"), means(days=7)),
    ),
    either(_DATED_DAY, dates.DAY_OF_ANY_YEAR),
)
_SURE_PERIOD = either(dates.PART_OF_YEAR, dates.CENTURY, dates.CALENDAR_YEAR, _WEEK_OF)
_PERIOD = either(
    _SURE_PERIOD,
    dates.MONTH_IN_DIGITS,
    seq(opt("the"), dates.DECADE),
    dates.PART_OF_ANY_YEAR,
    relative.PERIOD,
)

# Ranges

_TO = seq(
    either("to|until|till|til|through|thru|~|→", DASH, "- -|>", ". .", "up to|until"), RANGE_TO
)
_AND = seq("and|&", RANGE_TO)
_BARE_DAY = seq(dates.WEEKDAY_FIRST, dates.DAY_NUMBER)
_DAY_FIRST = seq(dates.WEEKDAY_FIRST, dates.DAY_MONTH, opt(opt("."), dates.OF_YEAR))
_MONTH_FIRST = seq(dates.WEEKDAY_FIRST, dates.MONTH_DAY)
_EDGE = opt(
    either(
        seq(opt("the"), "early|mid|late", opt("-")),
        seq(opt("the"), "start|beginning|middle|end of"),
    )
)
_NAMED = either(_MOMENT, _DAY, seq(_EDGE, _PERIOD), dates.SEASON)
_YEAR = seq(_EDGE, FULL_YEAR)


def _days(to: Rule) -> Rule:
    """From one day, month or quarter to another."""
    return either(
        seq(
            _NAMED,
            opt(GLUED, ".", SPACED),
            to,
            either(_NAMED, relative.NOW),
            only_if(context.spans_dates),
        ),
        seq(_BARE_DAY, to, _DAY_FIRST, only_if(context.starts_unlabelled)),  # 3 to 7 June
        seq(_MONTH_FIRST, to, _BARE_DAY, opt(dates.OF_YEAR)),  # August 10-21
        seq(_YEAR, to, either(_SURE_DAY, _SURE_PERIOD), only_if(years.starts_with_year)),
        seq(either(_SURE_DAY, _SURE_PERIOD), to, _YEAR, only_if(years.ends_with_year)),
    )


def _clocks(to: Rule) -> Rule:
    return either(
        seq(LOOSE_CLOCK, to, CLOCK), seq(CLOCK, to, LOOSE_CLOCK, only_if(context.counts_nothing))
    )


def _from_or_between(ends: Callable[[Rule], Rule]) -> Rule:
    return either(seq(opt("from"), ends(_TO)), seq("between", ends(_AND)))


_HOURS = _from_or_between(_clocks)
_RANGE = either(
    _from_or_between(_days),
    seq(_DAY, opt(":"), _AT, _HOURS),  # 8 October, 1-3pm
    seq(_HOURS, _ON, _DAY),
    tight(either(_MOMENT, dates.ISO_DAY), "/", RANGE_TO, either(_MOMENT, dates.ISO_DAY)),
    seq(
        "week|weeks",
        token("small number", "week"),
        _TO,
        token("small number", "week"),
        dates.OF_YEAR,
    ),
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


_DAY_FIRST_ITEM = either(_BARE_DAY, seq(dates.WEEKDAY_FIRST, dates.DAY_MONTH))
_MONTH_FIRST_ITEM = either(_BARE_DAY, _MONTH_FIRST)
_PART = either(dates.PART_OF_ANY_YEAR, dates.SEASON)
_LIST = either(
    seq(_list(_DAY_FIRST_ITEM, _DAY_FIRST_ITEM, _DAY_FIRST), only_if(context.starts_unlabelled)),
    seq(_list(_MONTH_FIRST, _MONTH_FIRST_ITEM, _MONTH_FIRST_ITEM), opt(dates.OF_YEAR)),
    _list(_PART, _PART, dates.PART_OF_YEAR),
    seq(_DAY, _AT, _list(CLOCK, CLOCK, CLOCK)),
    tight(dates.PERIOD_CODE, "/", LIST_NEXT, dates.PART_OF_YEAR),  # Q1/Q2 2027
)

# Years that stand alone look like any other number.

_YEARS = either(
    seq(
        FULL_YEAR,
        many(either(_COMMA, _LAST_COMMA, seq("vs|versus", opt("."), LIST_NEXT)), FULL_YEAR),
    ),
    seq(FULL_YEAR, _TO, either(_YEAR, relative.NOW)),
    seq("between", _YEAR, _AND, either(_YEAR, relative.NOW)),
    tight(YEAR_IN_DIGITS, "/", RANGE_TO, YEAR_IN_DIGITS),
    tight(YEAR_IN_DIGITS, "-|–|/", RANGE_TO, token("two digits", "year_ending")),  # 1939-45
)

MENTION = either(
    _MOMENT,
    _SURE_DAY,
    seq(_SURE_PERIOD, only_if(context.is_no_verb)),
    _RANGE,
    _LIST,
    seq(dates.WEEKDAY, opt(","), _DOUBTFUL_DAY),
    seq(dates.DAY_OR_VERSION, only_if(context.is_no_version)),
    seq(either(dates.DAY_OR_SERIAL, dates.MONTH_IN_DIGITS), only_if(context.is_no_serial)),
    seq(either(dates.SELDOM_A_DAY, _PACKED_MOMENT), only_if(context.is_announced)),
    seq(dates.DAY_WITH_SHORT_YEAR, only_if(context.counts_nothing)),
    seq(either(dates.YEAR_MONTH_DAY, dates.YEAR_THEN_MONTH), only_if(years.starts_with_year)),
    seq(dates.DECADE, only_if(years.is_decade)),
    seq(_YEARS, only_if(years.are_years)),
    # The rest need a "now".
    seq(dates.DAY_OF_ANY_YEAR, only_if(context.is_no_verb)),
    seq(either(relative.DAY, relative.PERIOD, relative.ROLLING), only_if(context.counts_from_now)),
    seq(relative.IN_A_WHILE, only_if(tense.looks_ahead)),
    seq(dates.WEEKDAY, only_if(context.is_one_weekday)),
    seq(
        either(dates.MONTH_NAME, dates.PERIOD_CODE, dates.HOLIDAY, relative.THE_WEEKEND),
        only_if(context.follows_preposition),
    ),
    seq(either(dates.DAY_OR_FRACTION, dates.DECADE_OF_LAST_CENTURY), only_if(context.is_announced)),
)

# What can only be a time when it is all that was said.
WHEN = seq(
    opt("on|in|at|during|from"),
    opt("the"),
    either(
        MENTION,
        seq(_DAY, ZONE),
        relative.NOW,
        CLOCK,
        _HOURS,
        _PART,
        seq("year", FULL_YEAR),
    ),
    opt("."),
)
