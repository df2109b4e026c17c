"""Reading the unit after a number, and the smaller parts that follow, as in "1 h 30 min"."""

import re

from tagwell_quantities import numerals
from tagwell_quantities.numerals import SPACE, WORD_END, Number, any_of
from tagwell_quantities.quantity import Quantity, Unit, after, before, words
from tagwell_quantities.units import NEXT_SMALLER, UNITS

_UNIT = re.compile(
    rf"""\+? (?P<gap> {SPACE} | - | [ ](?:more|extra|full|whole)[ ] )? (?P<unit> {any_of(UNITS)} )
         (?! (?<=m3) [0-9] )
         (?: (?<=[%％]) (?![A-Za-z0-9]) | {WORD_END} (?! [²³^&] | ['’](?:[td]|ll)\b )
           | (?= x[0-9] ) )""",
    re.VERBOSE | re.IGNORECASE,
)
# Speeds and concentrations are none of the labels.
_RATE = re.compile(
    r"(?:/| per | an (?=hour))(?:s|sec|second|min|minute|h|hr|hour|[dm]?l|kg|gallon)\b",
    re.IGNORECASE,
)
_BEFORE_A_PART = re.compile(r",? and |,? |(?:(?<=ft)|(?<=lb)|(?<=hr))\. |")
_MINUTES_AND_SECONDS = re.compile(r"m ?[0-9.]{1,6}s\b")
_INCH_MARKS, _FOOT_MARKS = words("\" ” ″ ''"), words("' ’ ′")
_OPEN_QUOTE = re.compile(r"""(?:(?<![\w.,!?])["“][^"”\n]*|')\Z""")
_DIMENSIONS = words("x × by wide long tall high deep thick away")
_SPANS_OF_TIME = words(
    "for in within after every about around over under than nearly almost only just to of "
    "take takes took taking last lasts lasted spend spent wait waited sleep slept "
    "timeout ttl interval delay latency duration elapsed"
)
_WAITING = words("every timeout ttl interval delay duration elapsed took takes wait waited ago")
_HEAT = words(
    "temperature temp fever oven bake preheat roast heat hot cold warm cool outside weather "
    "forecast high low freezing thermostat water"
)
_MAY_FOLLOW_A_PART = words(". , ! ? ) and but or tall now in with at to") | {""}


def read(text: str, number: Number) -> Quantity | None:
    match = _UNIT.match(text, number.end)
    if match is None or (unit := UNITS.get(match["unit"].lower())) is None:
        return None
    if _MINUTES_AND_SECONDS.match(text, number.end):
        unit = UNITS["min"]
    single = Quantity(number, unit, number.start, match.end())
    whole = _with_parts(text, single)
    if whole is single and (unit := _meant(text, single, match)):
        whole = single._replace(unit=unit)
    is_a_date = unit and unit.label == "duration" and after(text, whole.end)[0] == "ago"
    return None if unit is None or is_a_date or _RATE.match(text, whole.end) else whole


def _with_parts(text: str, whole: Quantity) -> Quantity:
    if half := numerals.AND_A_HALF.match(text, whole.end):
        return whole.plus(whole.unit.factor / 2, half.end())
    larger = whole.unit
    while part := _part(text, whole.end, larger):
        whole, larger = whole.plus(part.value, part.end), part.unit
    return whole


def _part(text: str, position: int, larger: Unit) -> Quantity | None:
    """What follows `position`, if it is less than one of `larger`, in a smaller unit."""
    gap = _BEFORE_A_PART.match(text, position)
    number = gap and numerals.read(text, gap.end())
    if not (gap and number) or larger.label not in ("length", "mass", "duration"):
        return None
    if (match := _UNIT.match(text, number.end)) and match["gap"] != "-":
        spelling, end = match["unit"].lower(), match.end()
        unit = UNITS.get("min" if spelling == "m" and larger.label == "duration" else spelling)
    elif not gap[0] or (gap[0] == " " and after(text, number.end)[0] in _MAY_FOLLOW_A_PART):
        # "1m80" is a height, and "50 m2" an area.
        is_power = larger == UNITS["m"] and len(number.written) != 2
        unit, end = None if is_power else NEXT_SMALLER.get(larger), number.end
    else:
        return None
    if unit is None or unit.label != larger.label or unit.factor >= larger.factor:
        return None
    part = Quantity(number, unit, number.start, end)
    # "5 km, 300 m and 100 m" is a list. Only time is commonly said with commas.
    is_listed = larger.label != "duration" and "," in gap[0] and larger not in NEXT_SMALLER
    return part if part.value < larger.factor and not is_listed else None


def _meant(text: str, quantity: Quantity, match: re.Match[str]) -> Unit | None:
    """The unit, unless its spelling more likely stands for something else here."""
    number, written, is_joined = quantity.number, match["unit"], not match["gap"]
    spelling, in_words = written.lower(), number.written[0].isalpha()
    if quantity.unit.label == "percent":
        is_modulo = not is_joined and text[quantity.end : quantity.end + 2].strip().isdigit()
        return None if is_modulo else quantity.unit
    if text[quantity.end : quantity.end + 1].isdigit() or (in_words and len(spelling) == 1):
        return None
    preceding, following = before(text, number.start), after(text, quantity.end)
    lead = next(word for word in preceding if word not in (":", "=", "~", "is", "was"))
    if spelling in _INCH_MARKS:
        is_quoted = _OPEN_QUOTE.search(text, max(number.start - 200, 0), number.start)
        is_unit = is_joined and not is_quoted
    elif spelling in _FOOT_MARKS or spelling == "in":
        is_unit = following[0] in _DIMENSIONS or (is_joined and written == "in")
    elif spelling in ("c", "f"):
        is_unit = not _HEAT.isdisjoint(preceding + following)
    elif len(spelling) == 1 and written.isupper():
        is_unit = written == "L"  # Not 5G, 3D or 5M.
    elif spelling == "m" and is_joined:
        if not _WAITING.isdisjoint([lead, *following[:1]]):
            return UNITS["min"]
        is_unit = not (following[0].endswith("s") or following[0] in ("people", "in"))  # Millions.
    elif spelling in ("s", "d"):  # Not "the 90s" or "a 3d model".
        is_round = number.may_be_a_year or (spelling == "d" and number.value in (2, 3))
        is_unit = "." in number.written or (lead in _SPANS_OF_TIME and not is_round)
    elif quantity.unit.label == "duration":
        is_unit = _is_duration(number, spelling, lead)
    else:
        is_unit = not (written in ("Cup", "Stone") or (spelling == "cup" and number.may_be_a_year))
    return quantity.unit if is_unit else None


def _is_duration(number: Number, spelling: str, lead: str) -> bool:
    """Not "twice a day", "one day soon", "the twenty-second", "the 2024 year" or "at 1800 hrs"."""
    written = number.written.lower()
    if number.scale == 1 and (written in ("a", "an") or (written, spelling) == ("one", "day")):
        return lead in _SPANS_OF_TIME
    if spelling == "second" and written[0].isalpha():
        return written in ("one", "half a")
    if spelling in ("h", "hrs", "hours") and len(written) == 4 and written.isdigit():
        return lead != "at" and not written.startswith("0")
    return not number.may_be_a_year or spelling.endswith("s")
