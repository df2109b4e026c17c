"""The English words for numbers."""

ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TEENS = (
    *("ten", "eleven", "twelve", "thirteen", "fourteen"),
    *("fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
CARDINALS = {word: value for value, word in enumerate(("zero", *ONES, *TEENS))} | dict(
    zip(TENS, range(20, 100, 10), strict=True)
)
SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
# These are scales only in an amount of money.
SHORT_SCALES = (
    dict.fromkeys(["k", "grand"], 10**3)
    | dict.fromkeys(["m", "mm", "mn", "mil", "mln", "mio"], 10**6)
    | dict.fromkeys(["b", "bn", "bln"], 10**9)
    | dict.fromkeys(["t", "tn", "trn"], 10**12)
    | {"cr": 10**7}
)
# What "a" means one of. "A second" is more often an ordinal, and "a pound" or "a foot" a thing.
AFTER_AN_ARTICLE = (
    *SCALES,
    *("minute", "hour", "day", "week", "fortnight", "month", "year", "decade"),
    *("mile", "inch", "kilo", "kilogram", "litre", "liter", "gallon", "dollar", "grand"),
)
VULGAR_FRACTIONS = "½⅓⅔¼¾⅛"
