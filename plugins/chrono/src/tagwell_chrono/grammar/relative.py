"""Times that are counted from now."""

from tagwell_chrono.grammar import dates
from tagwell_chrono.grammar.numbers import spelled
from tagwell_chrono.rules import either, means, opt, seq, table, token

_BACK, _AHEAD = means(direction=-1), means(direction=1)
_WHICH = either(
    seq(either("last|previous", "this past"), _BACK),
    seq(either("this", seq(opt("the"), "current")), means(direction=0)),
    seq(either("next", "this|the coming|upcoming"), _AHEAD),
)
_TWO_AWAY = seq(either(seq("before last", _BACK), seq("after next", _AHEAD)), means(count=2))
_UNIT = token("unit", "unit")
_LONG_UNIT = table("unit", {unit: unit for unit in ("week", "month", "quarter", "year", "decade")})
_COUNT = either(
    token("count", "count"),
    spelled("count"),
    "a|an",
    seq(opt("a"), "couple", opt("of"), means(count=2)),
    seq(either(seq(opt("a"), "few"), "several"), means(count=2, up_to=5)),
)

NOW = seq(opt("right|just"), "now", means(unit="now", direction=0))

_NEARBY_DAY = seq(
    either(
        seq(either("today|tonight", "this morning|afternoon|evening"), means(direction=0)),
        seq(either("yesterday", "last night"), _BACK),
        seq("tomorrow|tmrw|tmr", _AHEAD),
        seq(opt("the"), "day before yesterday", _BACK, means(count=2)),
        seq(opt("the"), "day after tomorrow", _AHEAD, means(count=2)),
    ),
    means(unit="day"),
)
_WHICH_WEEK = seq(_WHICH, "week", means(unit="week"))
_WHICH_YEAR = seq(opt("of|,"), _WHICH, "year", means(unit="year"))
AGO = seq(_COUNT, _UNIT, either(seq("ago", _BACK), seq("from now|today", _AHEAD)))
IN_A_WHILE = seq("in", _COUNT, _UNIT, opt("'", opt("s"), "time"), _AHEAD)

DAY = either(
    _NEARBY_DAY,
    seq(_WHICH, either(dates.WEEKDAY, dates.HOLIDAY, dates.DAY_OF_ANY_YEAR)),
    seq(dates.WEEKDAY, opt("of|,"), _WHICH_WEEK),
    seq(_WHICH_WEEK, opt("on|,"), dates.WEEKDAY),
    seq(dates.DAY_NUMBER, "of", _WHICH, "month", means(unit="month")),
    seq(either(dates.DAY_OF_ANY_YEAR, dates.HOLIDAY), _WHICH_YEAR),
)

_WEEKEND = seq("weekend", means(weekday=5, days=2))
PERIOD = either(
    seq(_WHICH, either(_LONG_UNIT, _WEEKEND, dates.SEASON, dates.MONTH_NAME)),
    seq(opt("the"), _LONG_UNIT, _TWO_AWAY),
    seq(either(dates.PART_OF_ANY_YEAR, dates.SEASON), _WHICH_YEAR),
    seq(_COUNT, "weekend|weekends ago", _BACK, means(weekday=5, days=2)),
    AGO,
)
THE_WEEKEND = seq("the", _WEEKEND)

# Stretches that end or start now, unlike the calendar's "last week".
_ROLLING = means(rolling=True)
_TOWARDS = either(seq("last|past|previous", _BACK), seq("next|coming|upcoming", _AHEAD))
ROLLING = either(
    seq(opt("the|these"), _TOWARDS, _COUNT, _UNIT, _ROLLING),
    seq(opt("the"), "past", _UNIT, _BACK, _ROLLING),
    seq("the last", either(_LONG_UNIT, seq("hour", means(unit="hour"))), _BACK, _ROLLING),
    seq(
        either(seq(_LONG_UNIT, opt("-"), "to", opt("-"), "date"), seq("ytd", means(unit="year"))),
        means(direction=0),
        _ROLLING,
    ),
)
