"""Numbers in digits or in words, and the years that they spell."""

from tagwell_chrono.rules import Rule, either, means, opt, seq, tight, token

DASH = seq("-|–")
ORDINAL_ENDING = seq("st|nd|rd|th")


def spelled(field: str) -> Rule:
    """From "one" to "ninety-nine"."""
    return either(token("ones", field), spelled_from_ten(field))


def spelled_from_ten(field: str) -> Rule:
    return either(
        token("teens", field),
        seq(token("tens", field), opt(opt("-"), token("ones", field))),
    )


def ordinal(field: str) -> Rule:
    """As in "21st" and "twenty-first"."""
    return either(
        tight(token("small number", field), ORDINAL_ENDING),
        seq(opt(token("tens", field), opt("-")), token("ordinal", field)),
    )


def rank(unit: str, field: str) -> Rule:
    """The ordinal of a quarter, half or century."""
    return either(
        tight(token(f"{unit} number", field), ORDINAL_ENDING), token(f"{unit} ordinal", field)
    )


YEAR_IN_DIGITS = token("year", "year")
SHORT_YEAR = token("short year", "year")
CLIPPED_YEAR = tight("'", SHORT_YEAR)  # '27

_HUNDREDS = token("hundreds", "year")
YEAR_IN_WORDS = either(
    seq(_HUNDREDS, opt("-"), spelled_from_ten("year")),  # nineteen eighty-six
    seq(_HUNDREDS, "oh|o", opt("-"), token("ones", "year")),  # nineteen oh five
    seq(_HUNDREDS, "hundred", opt(opt("and"), spelled("year"))),
    seq("two thousand", means(year=2000), opt(opt("and"), spelled("year"))),
)
FULL_YEAR = either(YEAR_IN_DIGITS, YEAR_IN_WORDS)
YEAR = either(FULL_YEAR, CLIPPED_YEAR)
