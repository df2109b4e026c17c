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
# What "a" means one of. "A second" is more often an ordinal, and "a pound" or "a foot" a thing.
AFTER_AN_ARTICLE = (
    *SCALES,
    *("minute", "hour", "day", "week", "fortnight", "month", "year", "decade"),
    *("mile", "inch", "kilo", "kilogram", "litre", "liter", "gallon", "dollar", "grand"),
)
VULGAR_FRACTIONS = "½⅓⅔¼¾⅛"
