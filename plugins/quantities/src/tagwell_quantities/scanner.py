"""Finds a text's quantities, looking only at the numbers that the gate has found."""

import re
from collections.abc import Iterator

from tagwell import Field
from tagwell_quantities import lookalikes, measures, money, numerals
from tagwell_quantities.currencies import DOLLAR
from tagwell_quantities.numerals import Number
from tagwell_quantities.quantity import Quantity

_RANGE = re.compile(r" ?[-–—] ?| (?:to|or) | (?P<and>and) ", re.IGNORECASE)
_LARGEST_EXACT = 2**53


def scan(text: str, starts: list[int], dollar: str) -> Iterator[Field]:
    """`dollar` is the currency of a plain "$"."""
    done = 0
    for start in lookalikes.outside_code(text, starts):
        if start < done:
            continue
        if text[start - 1 : start] == "." and text[max(start - 2, 0) : start - 1] in " \n($":
            start -= 1  # ".5 kg"
        if number := numerals.read(text, start):
            for quantity in _quantities(text, number, done):
                done = quantity.end
                if not lookalikes.is_code(text, quantity.start, quantity.end):
                    yield _field(quantity, dollar)


def _quantities(text: str, number: Number, earliest: int) -> list[Quantity]:
    """The quantity that `number` is part of, or both ends of the range that it opens."""
    low = _quantity(text, number, earliest)
    start = low.start if low else number.start
    follows_another = earliest and start - earliest <= 1  # "180cm/75kg"
    if text[start].isalnum() and not follows_another and lookalikes.is_inside_a_name(text, start):
        return []
    ends = _range(text, number, low) or ([low] if low else [])
    if ends and (minus := numerals.sign_before(text, start)) is not None:
        negative = ends[0].number._replace(digits=-ends[0].number.digits)
        ends[0] = ends[0]._replace(number=negative, start=minus)
    return ends


def _quantity(text: str, number: Number, earliest: int) -> Quantity | None:
    return money.read(text, number, earliest) or measures.read(text, number)


def _range(text: str, first: Number, low: Quantity | None) -> list[Quantity]:
    """Both ends of "5 to 10 km" or "$5-10m", which name their unit once."""
    link = _RANGE.match(text, first.end)
    last = link and numerals.read(text, link.end())
    if not (link and last) or (first.may_be_a_year and not low):
        return []
    if (
        link["and"]
        and text[max(first.start - len("between "), 0) : first.start].lower() != "between "
    ):
        return []
    high = _quantity(text, last, last.start)
    if low and not high and link[0] in ("-", "–"):
        high = Quantity(last, low.unit, last.start, last.end)
    if (
        low
        and high
        and low.unit.label == "money"
        and (short := money.abbreviated(text, last)) != last
    ):
        high = Quantity(short, low.unit, last.start, short.end)
    if high is None or (low and low.unit != high.unit):
        return []
    low = low or Quantity(first, high.unit, first.start, first.end)
    if first.scale == 1 and first.digits < high.number.digits:
        low = low._replace(number=low.number._replace(scale=high.number.scale))
    return [low, high] if low.value < high.value else []


def _field(quantity: Quantity, dollar: str) -> Field:
    unit, exact = quantity.unit, quantity.value
    is_whole = exact.denominator == 1 and abs(exact) < _LARGEST_EXACT
    value = int(exact) if is_whole else float(f"{float(exact):.12g}")
    name = dollar if unit.name == DOLLAR else unit.name
    return Field(unit.label, value, name, quantity.start, quantity.end)
