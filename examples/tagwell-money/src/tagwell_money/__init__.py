"""Tags each amount of money by its value, so that "$1.2m" is found by "1,200,000 dollars"."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal

import pydantic

import tagwell

SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9, "billion": 9}
CURRENCIES = {"€": "EUR", "euro": "EUR", "£": "GBP", "us$": "USD"}
CODES = "USD|EUR|GBP|CAD|AUD|CHF|JPY"

# Every repeat is bounded, so the time taken is linear in the length of the text.
AMOUNT = re.compile(
    rf"""
    (?<![\w.,])
    (?: (?P<before> (?:US)?\$ | [€£] | {CODES} ) \s? )?
    (?P<number> (?: \d{{1,3}} (?:,\d{{3}}){{1,4}} | \d{{1,15}} ) (?:\.\d{{1,4}})? ) (?![.,]?\d)
    (?: \s? (?P<scale> {"|".join(SCALES)} ) )?
    (?(before) | \s? (?P<after> [€£] | dollars? | euros? | {CODES} ) )
    (?!\w)
    """,
    re.VERBOSE | re.IGNORECASE,
)
TWO_FIGURES = Context(prec=2)


class MoneyPlugin(tagwell.Plugin):
    kinds = (tagwell.Term, tagwell.Field)

    class Settings(pydantic.BaseModel):
        dollar: str = pydantic.Field(default="USD", pattern="^[A-Z]{3}$")

    settings: Settings

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> Iterator[tagwell.Tag]:
        for value, currency, (start, end) in self._amounts(record.content):
            yield tagwell.Field("amount", float(value), currency, start, end)
            yield tagwell.Term(exact(value, currency))
            yield tagwell.Term(rounded(value, currency))

    @tagwell.hookimpl
    def read_query(self, text: str) -> Iterator[tagwell.Tag]:
        for value, currency, _ in self._amounts(text):
            yield tagwell.Term(exact(value, currency))
            yield tagwell.Term(rounded(value, currency), weight=0.3)

    def _amounts(self, text: str) -> Iterator[tuple[Decimal, str, tuple[int, int]]]:
        """Each amount's value, currency and span."""
        currencies = {**CURRENCIES, "$": self.settings.dollar, "dollar": self.settings.dollar}
        for match in AMOUNT.finditer(text):
            unit = (match["before"] or match["after"]).casefold().removesuffix("s")
            power = SCALES.get((match["scale"] or "").casefold(), 0)
            value = Decimal(match["number"].replace(",", "")).scaleb(power)
            yield value, currencies.get(unit, unit.upper()), match.span()


def exact(value: Decimal, currency: str) -> str:
    return f"{value.normalize():f} {currency}"


def rounded(value: Decimal, currency: str) -> str:
    """To two figures: 1,190,000 gives "~1200000 USD"."""
    return f"~{value.normalize(TWO_FIGURES):f} {currency}"
