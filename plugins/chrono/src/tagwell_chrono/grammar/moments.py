"""Single points in time: a day in any form, a day with its clock time, or a longer period."""

from tagwell_chrono import context
from tagwell_chrono.grammar import clocks, dates, relative
from tagwell_chrono.grammar.clocks import CLOCK, ZONE
from tagwell_chrono.grammar.numbers import DASH, YEAR_IN_DIGITS
from tagwell_chrono.rules import GLUED, PIPE, SPACED, either, means, only_if, opt, seq, tight, token

# Days

_IN_DIGITS = seq(dates.WEEKDAY_FIRST, dates.DAY_IN_DIGITS)
SURE_DAY = seq(either(_IN_DIGITS, dates.DAY_IN_WORDS), dates.WEEKDAY_LAST)
# The other end of a range settles the doubt about these.
_LIKELY_DAY = either(
    dates.DAY_OR_VERSION, dates.DAY_OR_SERIAL, dates.DAY_WITH_SHORT_YEAR, dates.YEAR_MONTH_DAY
)
# A weekday or a clock time settles it about these too.
DOUBTFUL_DAY = either(_LIKELY_DAY, dates.SELDOM_A_DAY)
_UNDATED_DAY = either(dates.DAY_OF_ANY_YEAR, relative.DAY, dates.WEEKDAY, dates.HOLIDAY)
DAY = either(SURE_DAY, seq(dates.WEEKDAY_FIRST, _LIKELY_DAY), _UNDATED_DAY)
TIMED_DAY = either(DAY, seq(dates.WEEKDAY_FIRST, dates.SELDOM_A_DAY))

# Days with a clock time

_ROUGHLY = seq(opt("at"), "around|about")
_COLUMN = either("·|•|⋅", PIPE)
_QUOTE = opt('"')
# A row or a record that gives the day and the time in adjacent fields.
_NEXT_FIELD = either(
    _COLUMN,
    seq(opt("]"), "["),
    seq(_QUOTE, GLUED, ",|;", GLUED, _QUOTE),
    seq(_QUOTE, opt(either(",|;", _COLUMN)), _QUOTE, opt("start"), "time", _QUOTE, ":|=", _QUOTE),
)
AT = either(seq(opt(","), opt(either("at|@|t|by|before|after|·", _ROUGHLY, DASH))), _NEXT_FIELD)
ON = seq(opt(","), opt("on|of"))
_STAMP_DAY = either(dates.ISO_DAY, dates.PACKED_DAY)
_LOG_DAY = either(_STAMP_DAY, dates.DOTTED_ISO_DAY)
_SCREENSHOT_AT = either("at|um|à|om|alle|às", "a las")
_STAMP = either(
    tight(_STAMP_DAY, "t", clocks.ISO_CLOCK),
    tight(_LOG_DAY, "_|-|.", either(clocks.FILE_CLOCK, clocks.WITH_SECONDS)),
    seq(_LOG_DAY, SPACED, clocks.FILE_CLOCK, only_if(context.ends_with_clock)),
    seq(dates.ISO_DAY, opt("_|-"), _SCREENSHOT_AT, opt("_|-"), clocks.FILE_CLOCK),
    seq(tight("t|d|i|w|e|f", dates.PACKED_DAY), clocks.WITH_SECONDS),  # glog's level, then the day
    seq(dates.EXIF_DAY, SPACED, CLOCK),
    seq(  # 270301 10:15:00
        dates.PACKED_SHORT_DAY,
        either(clocks.WITH_SECONDS, clocks.HHMMSS),
        only_if(context.starts_line),
    ),
    seq(dates.ISO_DAY, dates.WEEKDAY, CLOCK),  # 2027-03-01 Mon 10:15
    tight(SURE_DAY, ":|_", CLOCK),  # 27/Mar/2026:13:55:36
    seq(dates.DAY_OF_ANY_YEAR, CLOCK, SPACED, YEAR_IN_DIGITS, opt(ZONE)),  # Apr 16 21:08:44 2026
)
MOMENT = either(
    _STAMP,
    seq(TIMED_DAY, opt("morning|afternoon|evening|night"), AT, CLOCK),
    seq(TIMED_DAY, opt(","), clocks.AT_CLOCK),
    seq(SURE_DAY, "(", CLOCK, ")"),
    seq(CLOCK, either(ON, seq(SPACED, DASH, SPACED), _COLUMN), TIMED_DAY),
)
PACKED_MOMENT = seq(
    token("yyyymmddhhmmss", "year", "month", "day", "hour", "minute", "second"),
    opt(clocks.PACKED_ZONE),
)

# Periods

_WEEK_OF = seq("week of", means(whole_week=True))
_WEEK_FROM = seq(either("week beginning|commencing|starting", "w / c"), means(days=7))
_WEEK_BY_DAY = seq(
    either(_WEEK_OF, _WEEK_FROM), either(SURE_DAY, DOUBTFUL_DAY, dates.DAY_OF_ANY_YEAR)
)
SURE_PERIOD = either(dates.PART_OF_YEAR, dates.CENTURY, dates.CALENDAR_YEAR, _WEEK_BY_DAY)
PERIOD = either(
    SURE_PERIOD,
    dates.MONTH_IN_DIGITS,
    seq(opt("the"), dates.DECADE),
    dates.PART_OF_ANY_YEAR,
    relative.PERIOD,
)
# A part of a period is too vague to tag: "late 2026" is the year.
VAGUELY = opt(opt("the"), either(seq("early|mid|late", opt("-")), "start|beginning|middle|end of"))
