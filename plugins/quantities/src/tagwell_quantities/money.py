"""Reading the currency on either side of a number, and its cents."""

import re
from fractions import Fraction

from tagwell_quantities import numerals
from tagwell_quantities.currencies import (
    COMMON_CODES,
    DOLLAR,
    DOLLAR_PREFIXES,
    HUNDREDTHS,
    NAMES,
    OTHER_CODES,
    SIGNS,
    WITH_A_DECIMAL_POINT,
)
from tagwell_quantities.numerals import SPACE, WORD_END, Number, any_of
from tagwell_quantities.quantity import Quantity, Unit, after, before, words
from tagwell_quantities.vocabulary import SHORT_SCALES

_LONGEST_PREFIX = len("dollars  ")
_CODE = f"(?:{any_of(COMMON_CODES)}|(?-i:{any_of(OTHER_CODES)}))"
_SIGN = any_of(SIGNS)
_BEFORE = re.compile(
    rf"""(?: (?<![A-Za-z0-9]) (?: (?P<code> {_CODE} ) (?: [ ]?{_SIGN} )?
                                | (?P<country> {any_of(DOLLAR_PREFIXES)} ) (?P<gap> [ ] )? \$
                                | (?P<name> dollar | euro ) s? )
           | (?P<sign> {_SIGN} )
         ) {SPACE}? (?P<minus> [-−] )? \Z""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER = re.compile(
    rf"""(?: {SPACE} | ,-[ ]? | - (?=[a-z]{{4}}) )?
         (?: (?P<hundredth> {any_of(HUNDREDTHS)} | (?-i: (?<=[0-9]) p (?! \.?m ) ) ) {WORD_END}
           | (?P<name> {any_of(NAMES)} ) s? {WORD_END}
           | (?P<scale> (?-i: [kKMB] ) )? (?: (?P<code> {_CODE} ) {WORD_END} | (?P<sign> {_SIGN} ) )
         )""",
    re.VERBOSE | re.IGNORECASE,
)
_SHORT_SCALE = re.compile(
    rf"(?:{SPACE}(?![bt]\b))?({any_of(SHORT_SCALES)})\b(?![-'’][a-z])", re.IGNORECASE | re.ASCII
)
_BEFORE_CENTS = re.compile(" (and )?", re.IGNORECASE)
_THOUSANDS_WITH_A_POINT = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_MAY_FOLLOW_AN_AMOUNT = words(". , ! ? ) a and at but each for in more on or per plus to") | {""}
_WEIGHING = words(
    "weigh weighs weighed weighing weight lose loses lost losing gain gains gained gaining shed "
    "lift lifts lifted lifting bench benched squat deadlift carry carries carried heavy heavier "
    "lighter overweight baby tall dumbbell dumbbells bag pack ounces oz"
)
_PAYING = words(
    "cost costs paid pay price spent spend worth owe owes fee rent bet sold earn money note coin "
    "voucher fine loan deposit budget bill ticket million billion"
)


def read(text: str, number: Number, earliest: int) -> Quantity | None:
    """The amount that `number` is part of. Text before `earliest` belongs to another quantity."""
    number = abbreviated(text, number)
    amount = _with_prefix(text, number, earliest) or _with_suffix(text, number)
    if amount is None:
        is_grand = text.endswith("grand", number.start, number.end)
        if is_grand and after(text, number.end)[0] in _MAY_FOLLOW_AN_AMOUNT:
            return Quantity(number, Unit("money", DOLLAR), number.start, number.end)
        return None
    if (
        amount.unit.name not in WITH_A_DECIMAL_POINT
        and amount.number.scale == 1
        and _THOUSANDS_WITH_A_POINT.fullmatch(number.written)
    ):
        amount = amount._replace(number=amount.number._replace(digits=amount.number.digits * 1000))
    return _with_cents(text, amount)


def abbreviated(text: str, number: Number) -> Number:
    """Take in a "k" or an "m", which only in an amount of money is sure to be a scale."""
    if short := _SHORT_SCALE.match(text, number.end):
        return number._replace(scale=number.scale * SHORT_SCALES[short[1].lower()], end=short.end())
    return number


def _with_prefix(text: str, number: Number, earliest: int) -> Quantity | None:
    if number.written[0].isalpha():
        return None
    prefix = _BEFORE.search(text, max(number.start - _LONGEST_PREFIX, earliest), number.start)
    if prefix is None:
        return None
    start, currency = prefix.start(), _currency(prefix)
    if prefix["gap"] and prefix["country"] in ("a", "A", "s", "r", "can", "ca", "us"):
        start, currency = prefix.end("gap"), DOLLAR  # "a $5 fee", "it cost us $5"
    # Not "Euro 2024", "PHP 8.2" or "the CAD 2020 licence".
    is_word = prefix["name"] or (prefix["code"] or "").upper() in ("PHP", "CAD")
    if is_word and number.may_be_a_year:
        return None
    if (prefix["name"] and number.scale == 1) or (
        currency == "PHP" and is_word and number.value < 10
    ):
        return None
    if prefix["minus"]:
        if not prefix["sign"]:
            return None  # An id, such as EUR-2041.
        number = number._replace(digits=-number.digits)
    end = number.end
    # "$5 CAD" and "$2 million dollars" name the currency twice.
    suffix = _AFTER.match(text, end)
    if suffix and currency in (DOLLAR, "¥") and not (suffix["sign"] or suffix["hundredth"]):
        currency, end = _currency(suffix), suffix.end()
    return Quantity(number, Unit("money", currency), start, end)


def _with_suffix(text: str, number: Number) -> Quantity | None:
    suffix = _AFTER.match(text, number.end)
    if suffix is None or _is_another_word(text, number, suffix) or _opens_the_next(text, suffix):
        return None
    if hundredth := suffix["hundredth"]:
        unit = Unit("money", HUNDREDTHS.get(hundredth.lower(), "GBP"), Fraction(1, 100))
        return Quantity(number, unit, number.start, suffix.end())
    scale = number.scale * SHORT_SCALES.get((suffix["scale"] or "").lower(), 1)
    number = numerals.scaled(text, number._replace(scale=scale, end=suffix.end()))
    return Quantity(number, Unit("money", _currency(suffix)), number.start, number.end)


def _currency(match: re.Match[str]) -> str:
    if code := match["code"]:
        return COMMON_CODES.get(code.lower(), code)
    if name := match["name"]:
        return NAMES[name.lower()]
    return SIGNS[match["sign"]] if match["sign"] else DOLLAR_PREFIXES[match["country"].lower()]


def _is_another_word(text: str, number: Number, suffix: re.Match[str]) -> bool:
    """As in "lost 5 pounds", "team 3 won", "1080p" or "3 PHP developers"."""
    word = (suffix["name"] or suffix["hundredth"] or suffix["code"] or "").lower()
    if word == "pound":
        following = after(text, suffix.end())
        near = {*before(text, number.end), *following}
        describes_a_thing = suffix[0].endswith("d") and following[0].isalpha()  # a 16 pound turkey
        is_weight = describes_a_thing or following[0] == "of" or not near.isdisjoint(_WEIGHING)
        return is_weight and near.isdisjoint(_PAYING)
    if word == "p":
        return not number.written.isdigit() or number.value >= 100
    return word in ("won", "php", "rand", "dong") and (number.value < 50 or number.may_be_a_year)


def _opens_the_next(text: str, suffix: re.Match[str]) -> bool:
    """Whether the sign is the next number's, as in "in 2019 $ 300" but not in "10 $ 30 $"."""
    if not (suffix["sign"] or suffix["code"]):
        return False
    is_spaced = text.startswith(" ", suffix.end())
    following = numerals.read(text, suffix.end() + is_spaced)
    if following is None or following.written[0].isalpha():
        return False
    if not is_spaced:
        return suffix[0][0].isspace()
    is_cents = suffix["code"] and len(following.written) == 2 and following.scale == 1
    return suffix[0][0].isspace() and not is_cents and not _AFTER.match(text, following.end)


def _with_cents(text: str, amount: Quantity) -> Quantity:
    """Add what follows in "3 dollars and 50 cents" or "3 dollars 50"."""
    gap = _BEFORE_CENTS.match(text, amount.end)
    cents = gap and numerals.read(text, gap.end())
    if not (gap and cents) or cents.value >= 100 or amount.value.denominator > 1:
        return amount
    if suffix := _AFTER.match(text, cents.end):
        return amount.plus(cents.value / 100, suffix.end()) if suffix["hundredth"] else amount
    in_words = cents.written.isalpha() or "-" in cents.written
    has_name_between = amount.start == amount.number.start and text[amount.end - 1].isalpha()
    is_cents = in_words if gap[1] else has_name_between and cents.value >= 10
    if (
        is_cents
        and cents.value.denominator == 1
        and after(text, cents.end)[0] in _MAY_FOLLOW_AN_AMOUNT
    ):
        return amount.plus(cents.value / 100, cents.end)
    return amount
