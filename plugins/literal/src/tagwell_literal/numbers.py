"""One spelling for phone numbers and amounts, which people group and abbreviate in many ways."""

import re
from collections.abc import Iterator

_MULTIPLIERS = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SPACES = " \u00a0\u202f\u2009"
# Groups of digits, or digits with a "+" or a multiplier. A plain number needs no other spelling.
_NUMBER = re.compile(
    rf"""[0-9] (?<![0-9A-Za-z].) (?P<plus> (?<=\+.) )? [0-9]*+
        (?P<groups> (?: (?: [-–‑.,/'’] | \)? [{_SPACES}]? \(? | [ ]-[ ] ) [0-9]++ )++ )?
        (?P<multiplier> (?: [kKmMB] | bn | [ ](?:thousand|million|billion) ) \b )?
        (?(plus) | (?(groups) | (?(multiplier) | (?!) )))""",
    re.VERBOSE,
)
_AMOUNT = re.compile(
    rf"""(?P<whole> [1-9][0-9]{{0,2}} (?P<mark> [,.'’{_SPACES}] )
                    (?: [0-9]{{2,3}} (?P=mark) ){{0,2}} [0-9]{{3}}
                  | [0-9]{{1,15}} )
        (?: (?!(?P=mark)) [.,] (?P<fraction> [0-9]{{1,2}} ) )?""",
    re.VERBOSE,
)
_CURRENCY = "[$€£¥₹₩₽]|USD|EUR|GBP|CHF"
_CURRENCY_BEFORE = re.compile(rf"(?:{_CURRENCY})\s?\Z")
_CURRENCY_AFTER = re.compile(rf"\s?(?:{_CURRENCY}|euro|dollar|pound|kr\b)")
_DATE_OR_ADDRESS = re.compile(
    r"(?<![0-9])(?:[12][0-9]{3}([-./])[01]?[0-9]\1[0-3]?[0-9]|[0-3]?[0-9]([-./])[0-3]?[0-9]\2[12][0-9]{3}"
    r"|[0-9]{1,3}(?:\.[0-9]{1,3}){2}\.[0-9]{3}|[0-9]{3}(?:\.[0-9]{1,3}){3})(?![0-9])"
)
_LOCAL_PHONE = re.compile(r"[0-9]{3,4}[- ][0-9]{4}|[0-9]{2}(?: [0-9]{2}){3}")
_NOT_DIGITS = re.compile("[^0-9]+")
# Calling codes are prefix-free: these have one or two digits, and all others three.
_CALLING_CODE = re.compile("[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[0-9]{3}")
_PHONE_DIGITS = range(9, 17)  # Up to a card's sixteen.


def respelled(text: str) -> Iterator[str]:
    """Yield the plain digits of each amount or phone number that is written otherwise."""
    for match in _NUMBER.finditer(text):
        number = match[0].removesuffix(match["multiplier"] or "")
        amount = None if match["plus"] is not None and "." not in number else _amount(match, number)
        if amount is None:
            yield from _phone_numbers(number, has_plus=match["plus"] is not None)
        elif amount != number.replace(",", ""):
            yield amount


def dialled_otherwise(digits: str) -> list[str]:
    """Return a phone number with and without the prefixes that depend on where it is dialled."""
    if len(digits) not in _PHONE_DIGITS or not digits.isdigit():
        return []
    if digits.startswith("00"):
        return [digits[2:], _national(digits[2:])]
    if digits.startswith("0") or (digits.startswith("1") and len(digits) == len("15550104477")):
        return [digits[1:]]
    return ["0" + digits]


def _amount(match: re.Match[str], number: str) -> str | None:
    parts = _AMOUNT.fullmatch(number)
    if parts is None:
        return None
    text, (start, end) = match.string, match.span()
    is_money = bool(
        _CURRENCY_BEFORE.search(text, max(start - 4, 0), start) or _CURRENCY_AFTER.match(text, end)
    )
    whole, fraction = _NOT_DIGITS.sub("", parts["whole"]), parts["fraction"] or ""
    multiplier = (match["multiplier"] or "").strip().lower()
    if multiplier and (is_money or multiplier not in ("m", "b")):  # 5m may be metres.
        if parts["mark"] == "." and number.count(".") == 1:  # 1.125 million
            whole, _, fraction = number.partition(".")
        return str(int(whole + fraction.ljust(_MULTIPLIERS[multiplier], "0")))
    # Without a sign that it is an amount, 4.10 may be a version, 3.141 a fraction and 1,2 a list.
    is_grouped = parts["mark"] and (parts["mark"] != "." or fraction or whole.endswith("00"))
    if not (is_money or is_grouped or fraction == "00" or number.count(".") > 1):
        return None
    return f"{whole}.{fraction}".rstrip("0").removesuffix(".")


def _phone_numbers(number: str, has_plus: bool) -> Iterator[str]:
    if "," in number or _DATE_OR_ADDRESS.search(number):
        return
    digits = _NOT_DIGITS.sub("", number.replace("(0)", ""))
    if len(digits) in _PHONE_DIGITS or _LOCAL_PHONE.fullmatch(number):
        if digits != number:
            yield digits
        if has_plus or (number[0] == "1" and len(digits) == len("15550104477")):
            yield _national(digits)
        elif digits.startswith("00"):
            yield _national(digits[2:])
    if " " in number and not has_plus:  # As in "room 12 555-010-4477".
        for piece in number.split():
            if piece.count("-") > 1 or piece.count(".") > 1:
                yield from _phone_numbers(piece, has_plus=False)


def _national(international: str) -> str:
    return _CALLING_CODE.sub("", international, count=1)
