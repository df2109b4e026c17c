"""Days and longer periods of the calendar, with their year or without."""

from tagwell_chrono import context
from tagwell_chrono.grammar.numbers import (
    DASH,
    FULL_YEAR,
    SHORT_YEAR,
    YEAR,
    YEAR_IN_DIGITS,
    ordinal,
    rank,
    spelled,
)
from tagwell_chrono.holidays import HOLIDAYS
from tagwell_chrono.rules import (
    GLUED,
    PIPE,
    SPACED,
    Rule,
    either,
    means,
    only_if,
    opt,
    seq,
    table,
    tight,
    token,
)

_STOP = opt(GLUED, ".")
_SEPARATOR = seq("-|–|/|.|_")
MONTH_NAME = token("month", "month")
MONTH = seq(MONTH_NAME, _STOP)
WEEKDAY = token("weekday", "weekday")
WEEKDAY_FIRST = opt(WEEKDAY, _STOP, opt(","))
WEEKDAY_LAST = opt("(", token("weekday"), ")")
OF_YEAR = seq(opt(either(",", "of|in", "of|in the year")), YEAR)

# Days in digits. Any two digits pass for a day or a month: an impossible date must be read whole,
# or "31 February 2027" would leave "February 2027" to be tagged.

_DAY = token("small number", "day")
_MONTH = token("small number", "month")
_DD = token("two digits", "day")
_MM = token("two digits", "month")
_EITHER_ORDER = means(either_order=True)


def _joined(marks: str, first: Rule, second: Rule, third: Rule) -> Rule:
    """Three numbers with the same mark between them."""
    return either(*(tight(first, mark, second, mark, third) for mark in marks))


ISO_DAY = _joined("-–", YEAR_IN_DIGITS, _MONTH, _DAY)
ISO_MONTH = tight(YEAR_IN_DIGITS, "-", _MM)
PACKED_DAY = token("yyyymmdd", "year", "month", "day")
PACKED_SHORT_DAY = token("yymmdd", "year", "month", "day")
EXIF_DAY = _joined(":", YEAR_IN_DIGITS, _MM, _DD)
DOTTED_ISO_DAY = _joined(".", YEAR_IN_DIGITS, _MM, _DD)
DAY_IN_DIGITS = either(
    ISO_DAY,
    _joined("/_", YEAR_IN_DIGITS, _MONTH, _DAY),
    seq(_joined("/-", _DAY, _MONTH, YEAR_IN_DIGITS), _EITHER_ORDER),
    tight("date", PIPE, YEAR_IN_DIGITS, PIPE, _MONTH, PIPE, _DAY),  # MediaWiki's templates
    seq(  # 2026-W23-5
        tight(YEAR_IN_DIGITS, "-", "w", token("two digits", "week"), "-"),
        seq(GLUED, token("one to twelve", "day_of_week")),
    ),
)
# These could also be versions, scores or serial numbers.
_ANY_ORDER = means(either_order=True, short_year=True)
DAY_OR_VERSION = either(
    DOTTED_ISO_DAY,
    seq(_joined(".", _DAY, _MONTH, YEAR_IN_DIGITS), _EITHER_ORDER),
    seq(_joined("/", _DAY, _MONTH, SHORT_YEAR), _ANY_ORDER),
    *(seq(_DAY, mark, SPACED, _MONTH, mark, YEAR_IN_DIGITS, _EITHER_ORDER) for mark in "./"),
)
DAY_OR_SERIAL = either(PACKED_DAY, seq(_joined("-", _DD, _MM, SHORT_YEAR), _ANY_ORDER))
SELDOM_A_DAY = either(
    _joined(".", YEAR_IN_DIGITS, _MONTH, _DAY),
    seq(_joined(".-", _DAY, _MONTH, SHORT_YEAR), _ANY_ORDER),
    seq(YEAR_IN_DIGITS, _MM, _DD),
    seq(_DD, _MM, YEAR_IN_DIGITS, _EITHER_ORDER),
)
DOTTED_DAY = seq(_joined(".", _DD, _MM, SHORT_YEAR), _ANY_ORDER)
DAY_OR_FRACTION = seq(tight(_DAY, "/", _MONTH), _EITHER_ORDER)

# Days in words

DAY_NUMBER = seq(
    opt("the"), either(_DAY, seq(ordinal("day"), opt("day")), spelled("day"), tight(_DAY, "."))
)
DAY_MONTH = either(seq(DAY_NUMBER, opt("of"), MONTH_NAME), tight(_DAY, _SEPARATOR, MONTH_NAME))
MONTH_DAY = either(
    seq(MONTH, opt("the"), either(_DAY, ordinal("day"), spelled("day"))),
    tight(MONTH_NAME, _SEPARATOR, _DAY),
)
_ANY_YEAR = either(YEAR_IN_DIGITS, SHORT_YEAR)
_PUNCTUATED_DAY = either(
    tight(_DAY, _SEPARATOR, MONTH_NAME, _SEPARATOR, _ANY_YEAR),  # 19-OCT-2025
    tight(_DAY, MONTH_NAME, _ANY_YEAR),  # 19OCT25
    tight(MONTH_NAME, "-|/", _DAY, "-|/", _ANY_YEAR),
    tight(YEAR_IN_DIGITS, _SEPARATOR, MONTH_NAME, _SEPARATOR, _DAY),
    tight(YEAR_IN_DIGITS, _SEPARATOR, _DAY, _SEPARATOR, MONTH_NAME),
    tight(MONTH_NAME, _SEPARATOR, YEAR_IN_DIGITS, _SEPARATOR, _DAY),
    tight(_DAY, _SEPARATOR, YEAR_IN_DIGITS, _SEPARATOR, MONTH_NAME),
)
DAY_WITH_SHORT_YEAR = seq(DAY_MONTH, _STOP, SPACED, SHORT_YEAR)  # 19 Oct 25
YEAR_MONTH_DAY = seq(YEAR_IN_DIGITS, opt(","), MONTH, either(_DAY, ordinal("day")))


def _holiday(name: str) -> Rule:
    possessive = opt(GLUED, "'", opt(GLUED, "s"))
    words = (opt(word[1:-1]) if "[" in word else seq(word, possessive) for word in name.split())
    return seq(*words, means(**HOLIDAYS[name]._asdict(), holiday=True))


HOLIDAY = seq(either(*map(_holiday, HOLIDAYS)), only_if(context.is_western_holiday))
_NTH = seq(opt("the"), either(ordinal("nth"), seq("last|final", means(nth=-1))))
_NTH_DAY = seq(  # the first Monday of March
    either(seq(_NTH, WEEKDAY), seq(opt("the"), "last|final day", means(nth=-1))),
    "of|in",
    MONTH_NAME,
)
DAY_OF_ANY_YEAR = either(seq(WEEKDAY_FIRST, either(DAY_MONTH, MONTH_DAY)), _NTH_DAY)
DAY_IN_WORDS = either(
    seq(DAY_OF_ANY_YEAR, _STOP, OF_YEAR),
    seq(HOLIDAY, OF_YEAR),
    seq(WEEKDAY_FIRST, _PUNCTUATED_DAY),
)

# Longer periods

_LAST = seq("last|final")
_QUARTER_CODE = seq(tight("q", token("quarter number", "month")), means(months=3))
_HALF_CODE = seq(tight("h", token("half number", "month")), means(months=6))
PERIOD_CODE = either(_QUARTER_CODE, _HALF_CODE)
_CODE_REVERSED = either(
    seq(tight(token("quarter number", "month"), "q"), means(months=3)),
    seq(tight(token("half number", "month"), "h"), means(months=6)),
)
_QUARTER = seq(
    either(
        seq(either(rank("quarter", "month"), seq(_LAST, means(month=10))), opt("-"), "quarter|qtr"),
        seq("quarter", token("quarter number", "month")),
    ),
    means(months=3),
)
_HALF = seq(either(rank("half", "month"), seq("latter", means(month=7))), "half", means(months=6))
_OPENING = seq(  # the first nine months
    "first",
    either(
        seq(either(spelled("months"), token("one to twelve", "months")), "months"),
        seq(table("months", {"two|2": 6, "three|3": 9}), "quarters"),
    ),
    means(month=1),
)
SEASON = seq(token("season", "month"), means(months=3))
WEEK_NUMBER = token("small number", "week")
_WEEK = either(
    seq(opt("iso|calendar"), "week|wk|cw", WEEK_NUMBER),
    tight("w", token("two digits", "week")),
    seq(_NTH, "week", opt("of|in", MONTH_NAME), means(whole_week=True)),
)
PART_OF_ANY_YEAR = either(
    MONTH_NAME, PERIOD_CODE, seq(opt("the"), either(_QUARTER, _HALF, _OPENING)), _WEEK
)
PART_OF_YEAR = either(
    seq(either(PART_OF_ANY_YEAR, SEASON), OF_YEAR),
    seq(MONTH_NAME, GLUED, ".", opt(","), YEAR),
    tight(either(MONTH_NAME, PERIOD_CODE), _SEPARATOR, YEAR_IN_DIGITS),
    seq(_CODE_REVERSED, either(YEAR, seq(GLUED, SHORT_YEAR))),
    seq(YEAR_IN_DIGITS, opt(GLUED, _SEPARATOR, GLUED), either(PERIOD_CODE, _QUARTER)),
    seq(YEAR_IN_DIGITS, opt(either(DASH, ",")), "w|week", WEEK_NUMBER),
    tight(YEAR_IN_DIGITS, _SEPARATOR, MONTH_NAME),
)
YEAR_FIRST = seq(YEAR_IN_DIGITS, either(MONTH_NAME, HOLIDAY))
QUARTER_BY_RANK = seq(opt("the"), rank("quarter", "month"), means(months=3))
_MONTH_NUMBER = token("one to twelve", "month")
MONTH_IN_DIGITS = either(
    tight(YEAR_IN_DIGITS, "-|/", _MONTH_NUMBER), tight(_MONTH_NUMBER, "-|/", YEAR_IN_DIGITS)
)

_PLURAL = seq(opt(GLUED, "'"), GLUED, "s", means(months=120))
_DECADE_IN_WORDS = either(
    seq(token("hundreds", "year"), opt("-"), token("decade word", "year")),
    seq("two thousands", means(year=2000)),
)
DECADE = either(seq(token("decade", "year"), _PLURAL), seq(_DECADE_IN_WORDS, means(months=120)))
DECADE_OF_LAST_CENTURY = seq(  # the '90s
    "the", opt("'"), token("short decade", "year"), _PLURAL, means(guessed=True)
)
CENTURY = seq(
    either(
        rank("century", "year"),
        seq("twenty", opt("-"), table("year", {"first": 2000, "second": 2100})),
    ),
    opt("-"),
    "century",
    means(months=1200),
)
CALENDAR_YEAR = seq("cy", either(FULL_YEAR, seq(GLUED, SHORT_YEAR)))
