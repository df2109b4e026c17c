"""Finds the numbers, codes, short words and emoji between two spaces."""

import re
from collections.abc import Iterator

from tagwell_literal import unspaced
from tagwell_literal.spelling import EMOJI

TERM_LENGTH = 128  # A SHA-512 in hex. Queries are cut alike, so longer codes are still found.
_SHORT_WORD = 2
_IDENTIFIER_LENGTH = 40

FUNCTION_WORDS = frozenset(
    "a i am an as at be by do he if in is it me my no of oh on or so to up us we".split()  # noqa: SIM905
)

# After `simplify`, whatever is neither ASCII nor taken out above is part of a word.
_ALNUM = "[^\0-/:-@\\[-`{-\x7f]"
_PART = rf"{_ALNUM}++(?:(?<=\d)\.(?=\d){_ALNUM}++)*+"
_TOKEN = re.compile(
    rf"""(?P<initials> [A-Za-z] (?:\.[A-Za-z](?!{_ALNUM}))++ )
       | (?P<language> [A-Za-z] (?:\+\+|\#) | [A-Z]{{1,2}} & [A-Z] )
         (?P<edition> (?<=[+\#]) [0-9][0-9xyzab]? )? (?!{_ALNUM})
       | [A-Za-z]' (?=[A-Za-z]{{3}})  # The elided article of "l'hôtel".
       | (?P<code> {_PART} (?: (?:-|_++|(?<=\d):(?=\d)) {_PART} )*+ ) (?:'(?i:s|t|d|m|ll|re|ve)\b)*+
    """,
    re.VERBOSE,
)
_PARTS = re.compile("[^-_:]+")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d\d){0,3}(?:,\d{3})++(?!,?\d)")
_AFFIXED_NUMBER = re.compile(r"[^\d.]++(\d[\d.]++)|(\d[\d.]++|\d(?=\D\D))[^\d.]++")
# The "AI" of "OpenAI" and the "S3" of "getS3Bucket".
_CAMEL_ACRONYM = re.compile(r"(?<![A-Z\d])[A-Z](?:[A-Z]\d*|\d+)(?=[A-Z][a-z]{2}|$)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++")


def spaced_terms(chunk: str) -> Iterator[str]:
    if not chunk.isascii():
        yield from (emoji[0] for emoji in EMOJI.finditer(chunk))
        chunk = EMOJI.sub(" ", unspaced.removed_from(chunk))
    if "@" in chunk:
        yield from (_folded(address[0]) for address in _EMAIL.finditer(chunk))
    if "," in chunk:
        chunk = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), chunk)
    for token in _TOKEN.finditer(chunk):
        if token["code"]:
            yield from _code_terms(token["code"])
        elif token["language"]:
            yield _folded(token["language"])
            if token["edition"]:
                yield from (_folded(token[0]), token["edition"])
        elif token["initials"]:
            yield _folded(token["initials"].replace(".", ""))


def _code_terms(code: str) -> Iterator[str]:
    """Yield a joined code whole, then each part that a dictionary would pass over."""
    if code.isdigit():
        yield code[:TERM_LENGTH]
        return
    if not _PARTS.fullmatch(code) and ("_" in code or _DIGIT.search(code)):
        yield _folded(code)
    for match in _PARTS.finditer(code):
        part = match[0]
        if _DIGIT.search(part):
            yield _folded(part)
            if number := _AFFIXED_NUMBER.fullmatch(part):
                yield _folded(number[1] or number[2])
        elif len(part) <= _SHORT_WORD:
            is_acronym = len(part) > 1 and part.isupper()
            if is_acronym or part.casefold() not in FUNCTION_WORDS:
                yield _folded(part)
        if _SHORT_WORD < len(part) <= _IDENTIFIER_LENGTH and not part.isupper():
            yield from map(_folded, _CAMEL_ACRONYM.findall(part))


def _folded(term: str) -> str:
    return term.casefold()[:TERM_LENGTH]
