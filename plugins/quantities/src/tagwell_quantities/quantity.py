"""A number with its unit, and the words around it that settle a doubt."""

import re
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tagwell_quantities.numerals import Number

_REACH = 60
_WORD = re.compile(r"[a-z]+|[^\s*_\"“”]")
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")


class Unit(NamedTuple):
    """How a unit as written converts to the one unit of its label."""

    label: str
    name: str
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)


class Quantity(NamedTuple):
    number: "Number"
    unit: Unit
    start: int
    end: int

    @property
    def value(self) -> Fraction:
        return (self.number.value + self.unit.offset) * self.unit.factor

    def plus(self, amount: Fraction, end: int) -> "Quantity":
        """With `amount` more of the label's unit, which the text up to `end` adds."""
        digits = self.number.digits + amount / self.unit.factor / self.number.scale
        return self._replace(number=self.number._replace(digits=digits), end=end)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def before(text: str, position: int) -> list[str]:
    """The sentence's words and marks before `position`, in lower case, nearest first, then ""."""
    sentence = _SENTENCE_END.split(text[max(position - _REACH, 0) : position])[-1]
    return [*reversed(_WORD.findall(sentence.lower())), ""]


def after(text: str, position: int) -> list[str]:
    sentence = _SENTENCE_END.split(text[position : position + _REACH])[0]
    return [*_WORD.findall(sentence.lower()), ""]
