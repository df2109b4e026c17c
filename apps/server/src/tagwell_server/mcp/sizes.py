"""What a reply costs a model. The client's tokenizer is unknown, so this is an estimate."""

import re
from bisect import bisect_left
from collections.abc import Callable

import msgspec

# One match is one token.
TOKEN = re.compile(
    rb"""
      [ ]?[A-Za-z](?:[aeiouy][a-z]{0,2}|[a-z][aeiouy][a-z]?|[a-z])?  # A syllable, or two letters.
    | "[:,]"?     # What JSON puts between two strings.
    | [\0-\xbf]   # Any other byte, but for the first of a character that has several.
    """,
    re.VERBOSE,
)
LONGEST_TOKEN = 5


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def cost(value: object) -> int:
    """The tokens in `value` as JSON."""
    return len(TOKEN.findall(msgspec.json.encode(value)))


def most(count: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `count` that fits, or else 0."""
    if fits(count):
        return count
    return bisect_left(range(1, count), True, key=lambda number: not fits(number))


def clip(text: str, tokens: int, start: int = 0) -> str:
    """As much of `text` from `start` as `tokens` pay for."""
    text = text[start : start + max(tokens, 0) * LONGEST_TOKEN]
    return text[: most(len(text), lambda length: cost(text[:length]) <= tokens)]
