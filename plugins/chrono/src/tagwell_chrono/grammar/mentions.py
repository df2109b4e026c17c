"""The top of the grammar: each form of a mention, and the condition that it must meet."""

from tagwell_chrono import context, tense, years
from tagwell_chrono.grammar import clocks, dates, moments, relative, series
from tagwell_chrono.grammar.numbers import FULL_YEAR
from tagwell_chrono.rules import either, only_if, opt, seq

_DATE = either(
    moments.MOMENT,
    moments.SURE_DAY,
    seq(moments.SURE_PERIOD, only_if(context.is_no_verb)),
    seq(series.RANGE, only_if(tense.is_no_rescheduling)),
    series.LIST,
    seq(dates.WEEKDAY, opt(","), moments.DOUBTFUL_DAY),
    seq(dates.DAY_OR_VERSION, only_if(context.is_no_version)),
    seq(either(dates.DAY_OR_SERIAL, dates.MONTH_IN_DIGITS), only_if(context.is_no_serial)),
    seq(dates.SELDOM_A_DAY, only_if(context.is_announced)),
    seq(moments.PACKED_MOMENT, only_if(context.is_timestamp)),
    seq(dates.DAY_WITH_SHORT_YEAR, only_if(context.counts_nothing)),
    seq(either(dates.YEAR_MONTH_DAY, dates.YEAR_FIRST), only_if(years.starts_with_year)),
    seq(dates.DECADE, only_if(years.is_decade)),
    seq(series.YEARS, only_if(years.are_years)),
)

_LONE_NAME = either(dates.MONTH_NAME, dates.PERIOD_CODE, dates.HOLIDAY, relative.THE_WEEKEND)
_FROM_NOW = either(
    seq(dates.DAY_OF_ANY_YEAR, only_if(context.is_no_verb)),
    seq(either(relative.DAY, relative.PERIOD, relative.ROLLING), only_if(context.counts_from_now)),
    seq(relative.IN_A_WHILE, only_if(tense.looks_ahead)),
    seq(dates.WEEKDAY, only_if(context.is_one_weekday)),
    seq(_LONE_NAME, only_if(context.follows_preposition)),
    seq(either(dates.DAY_OR_FRACTION, dates.DECADE_OF_LAST_CENTURY), only_if(context.is_announced)),
)

MENTION = either(_DATE, _FROM_NOW)

# These are times only when they are all that was said.
_ONLY_ALONE = either(
    relative.NOW,
    clocks.CLOCK,
    series.HOURS,
    dates.SEASON,
    seq(moments.DAY, clocks.ZONE),
    seq(moments.VAGUELY, either(moments.PERIOD, FULL_YEAR)),
    seq("year", FULL_YEAR),
)
WHEN = seq(opt("on|in|at|during|from"), opt("the"), either(MENTION, _ONLY_ALONE), opt("."))
