"""Find the words between two spaces: in compounds, identifiers, contractions and URLs."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from tagwell_wordnet.lemmas import readings
from tagwell_wordnet.spelling import simplify

# Queries are cut alike, so a longer word is still found.
WORD_LENGTH = 64

# After `simplify`, whatever is not ASCII is a letter. Negated classes compile far quicker.
_LETTER = r"[^\0-@\[-`{-\x7f]"
_ALNUM = r"[^\0-/:-@\[-`{-\x7f]"
# With its punctuation and Markdown.
_PLAIN_WORD = re.compile(
    rf'[*`"(]*+([A-Za-z][a-z]{{0,{WORD_LENGTH - 1}}}+)(?i:(?<!mailto))[*`"):;,.!?]*+'
)
_COMPOUND = re.compile(f"{_ALNUM}++(?:['-]{_ALNUM}++)*+")
_RUN = re.compile(f"{_ALNUM}+")
_LETTERS = re.compile(f"{_LETTER}+")
_NUMBERED_WORD = re.compile(f"[0-9]*+({_LETTER}++)[0-9]*+")
_URL_PREFIX = re.compile(r"\b(?:(?:https?|ftp)://|www\.(?=\w)|mailto:)", re.IGNORECASE)
# Only auxiliaries take "n't", so the whole word goes.
_CONTRACTION = re.compile(r"\b[a-z]{1,6}n't\b|(?<=\w)'(?:s|d|m|ll|re|ve)\b", re.IGNORECASE)
# Before a capital that starts a word: max|Retries, HTTP|Server, but not AP|Is or Saa|S.
_HUMP = re.compile(r"(?<=[a-z])(?!S$)(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])")
_PREFIXED = re.compile(rf"(?:{_LETTER}{{1,2}}-|[A-Z]'(?=[A-Z])){_LETTER}++")
_DOTTED_NAME = re.compile(r"(?<![\w.-])([A-Za-z]{2,30})\.(js|io|net)\b(?!\.\w)", re.IGNORECASE)
_PAIR = re.compile(rf"{_LETTER}++['-]{_LETTER}++")


def words(text: str) -> Iterator[str]:
    """Yield the words of `text` as cased. A compound also yields its closed spelling."""
    if plain := _PLAIN_WORD.fullmatch(text):  # Most text is, and skips the rules below.
        yield plain[1]
        return
    if "://" in text:
        text = unquote(text)
    text = _CONTRACTION.sub("", _URL_PREFIX.sub(" ", simplify(text)))
    if "." in text:  # Node.js, ASP.NET
        yield from (name + ending for name, ending in _DOTTED_NAME.findall(text))
    for match in _COMPOUND.finditer(text):
        compound = match[0]
        if compound.isdigit():
            continue
        if len(compound) <= WORD_LENGTH and _PAIR.fullmatch(compound):
            closed = compound.replace("-", "").replace("'", "")
            is_flag = text.endswith("--", 0, match.start()) and not text[0].isalpha()
            if is_flag or _PREFIXED.fullmatch(compound) or readings(closed.casefold()):
                yield closed
        for run in _RUN.finditer(compound):
            yield from _run_words(run[0])


def _run_words(run: str) -> Iterator[str]:
    numbered = _NUMBERED_WORD.fullmatch(run)
    if numbered:
        yield numbered[1][:WORD_LENGTH]
    if len(run) > 2 * WORD_LENGTH:  # Encoded data, not an identifier.
        return
    parts = [part for letters in _LETTERS.findall(run) for part in _HUMP.split(letters)]
    if not numbered:  # Letters among digits are mostly a hash's: keep only real words.
        yield from (part for part in parts if len(part) > 3 and readings(part.casefold()))
    elif len(parts) > 1:
        yield from (part[:WORD_LENGTH] for part in parts)
