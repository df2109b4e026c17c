"""Times of day and their zones."""

from tagwell_chrono import context, zones
from tagwell_chrono.grammar.numbers import spelled, spelled_from_ten
from tagwell_chrono.rules import (
    GLUED,
    SPACED,
    either,
    means,
    only_if,
    opt,
    seq,
    table,
    tight,
    token,
)

# Zones

_PLUS = seq("+")
_MINUS = seq("-", means(west=True))
_SIGN = either(_PLUS, _MINUS)
_HHMM = token("offset hhmm", "offset")
_HOURS = token("offset hours", "offset")
_HH_MM = tight(_HOURS, ":", token("two digits", "offset"))

# Not "-05:00" straight after the minutes: "10:00-11:00" is a range.
_OFFSET = either(
    tight(_SIGN, _HHMM),
    seq(SPACED, tight(_MINUS, _HH_MM)),
    tight(_PLUS, _HH_MM),
    seq("utc|gmt", _SIGN, either(_HOURS, _HH_MM, _HHMM)),
)
_STAMP_OFFSET = seq(GLUED, tight(_SIGN, either(_HOURS, _HH_MM)))
_IANA_NAME = token("zone name", "zone")
_ZONE_NAME = either(
    token("zone abbreviation", "offset"),
    _IANA_NAME,
    seq(opt("us"), either(table("zone", zones.INITIALS), seq(table("zone", zones.PLACES), "time"))),
    seq(table("offset", zones.FIXED_NAMES), "time"),
    seq("z|zulu", means(offset=0)),
)
# A name after an offset only repeats it: "+0100 (CET)", "+01:00[Europe/Paris]".
_ECHO = either(
    token("zone abbreviation"),
    token("zone name"),
    seq(either(*zones.FIXED_NAMES, *zones.PLACES), "time"),
)
_ECHOED = opt(either(_ECHO, seq("(|[", _ECHO, ")|]")))
ZONE = either(
    seq(_OFFSET, _ECHOED),
    _ZONE_NAME,
    seq("(|[", either(_OFFSET, _ZONE_NAME), ")|]"),
)

# Clocks

_AM, _PM = means(meridiem=0), means(meridiem=12)
_PART_OF_DAY = either(
    seq("in the morning", _AM), seq(either("in the afternoon|evening", "at night"), _PM)
)
_MERIDIEM = either(
    table("meridiem", {"am": 0, "pm": 12}),
    seq(table("meridiem", {"a": 0, "p": 12}), opt("."), "m", opt(GLUED, ".")),
    _PART_OF_DAY,
)
_O_CLOCK = either("o ' clock", "oclock")

_HOUR = token("small number", "hour")
_DIAL_HOUR = either(token("one to twelve", "hour"), token("hour word", "hour"))
_MINUTE = token("two digits", "minute")
_SECOND = token("two digits", "second")
_FRACTION = either(
    tight(".", token("digits", "fraction")),
    seq(tight(",", token("three digits", "fraction")), only_if(context.ends_no_column)),
    tight(":", token("three digits", "fraction")),
)
_HOUR_MINUTE = tight(_HOUR, ":", _MINUTE)
WITH_SECONDS = seq(tight(_HOUR_MINUTE, ":", _SECOND), opt(GLUED, _FRACTION))

_PAST_THE_HOUR = either(
    seq("half", means(minute=30)),
    seq(opt("a"), "quarter", means(minute=15)),
    seq(either(spelled("minute"), token("small number", "minute")), opt("minutes|min")),
)
_ON_THE_DIAL = either(
    seq(_DIAL_HOUR, opt(_O_CLOCK)),
    tight(_DIAL_HOUR, ".", _MINUTE),  # 8.30
    token("hmm", "hour", "minute"),  # 830
    seq(token("hour word", "hour"), spelled_from_ten("minute")),  # eight thirty
    seq(_PAST_THE_HOUR, "past", _DIAL_HOUR),
)
_NOON = either(seq("noon|midday", _PM), seq("midnight", _AM))

_TIME = either(
    seq(_HOUR_MINUTE, opt(either(_MERIDIEM, "h|hrs|hours"))),
    seq(WITH_SECONDS, opt(either(_MERIDIEM, _STAMP_OFFSET))),
    seq(_ON_THE_DIAL, _MERIDIEM),
    seq(opt("12|twelve", opt(":", _MINUTE)), _NOON, means(hour=12)),
    tight(_HOUR, "h", _MINUTE),  # 15h30
)
CLOCK = either(
    seq(_TIME, opt(ZONE)),
    seq(token("hmm", "hour", "minute"), token("zone abbreviation", "offset")),  # 1400 UTC
)
# A clock only after "at".
AT_CLOCK = seq(
    either(
        seq("at", tight(_HOUR, ".", _MINUTE), only_if(context.counts_nothing)),
        seq("at", _ON_THE_DIAL, GLUED, table("meridiem", {"a": 0, "p": 12})),
        seq(_PART_OF_DAY, "at", _ON_THE_DIAL),
    ),
    opt(ZONE),
)
# A clock only next to another one, as the 1 in "1-3pm".
LOOSE_CLOCK = either(CLOCK, seq(_ON_THE_DIAL, opt(ZONE)))

HHMMSS = token("hhmmss", "hour", "minute", "second")
_PACKED = either(HHMMSS, token("hmm", "hour", "minute"))
_FILE_SAFE = tight(_HOUR, "-|.|_", _MINUTE, "-|.|_", _SECOND)
# What follows the T of ISO 8601.
ISO_CLOCK = seq(
    either(WITH_SECONDS, _HOUR_MINUTE, seq(_PACKED, opt(GLUED, _FRACTION)), _FILE_SAFE, _HOUR),
    opt(either(ZONE, seq(_STAMP_OFFSET, _ECHOED))),
)
# A time without colons, which file names cannot hold.
FILE_CLOCK = either(
    HHMMSS,
    token("hhmmssfff", "hour", "minute", "second", "fraction"),
    seq(_FILE_SAFE, opt(opt(GLUED, "-|_"), _MERIDIEM)),
    tight(_FILE_SAFE, either(_FRACTION, tight("-", token("three digits", "fraction")))),
)
# What follows a date and time with no marks in them, as in a PDF's 20270301101500+01'00'.
PACKED_ZONE = either(ZONE, tight(_SIGN, _HOURS, "'", token("two digits", "offset")))
