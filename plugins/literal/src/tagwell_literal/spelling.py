"""Undoes what hides a text's characters: escapes, accents, width and typographic marks."""

import json
import re
import unicodedata
from urllib.parse import unquote

_CACHED_CHARACTERS = 100_000
_LONGEST_LIGATURE = 4

_PLAIN_LETTERS = dict(zip("øØłŁđĐı’‘ʼ‐‑", "oOlLdDi'''--", strict=True)) | {
    "ß": "ss",
    "ẞ": "SS",
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
    "й": "й",
    "Й": "Й",
    "\u200b": " ",
}
# Arabic, Persian and Urdu keyboards type different forms of one letter.
_PLAIN_LETTERS |= zip(
    "\u0643\u064a\u0649\u06d2\u0629\u06c1\u06be\u06d5\u0671",
    "\u06a9\u06cc\u06cc\u06cc\u0647\u0647\u0647\u0647\u0627",
    strict=True,
)
EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]")
# Composing a run of marks takes quadratic time, so it is done a stretch at a time.
_COMPOSABLE = re.compile("[^\0-\x7f]{1,256}[\u1160-\u11ff\u3099\u309a]{0,2}")
# These two are slow to compile, so `re` compiles them when text first needs them.
_ACCENT = "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u20d0-\u20ff\ufe00-\ufe0f]"
_BACKSLASHED = r"""(?x) (?= [\\%.] | .: )  # Spares most characters the alternatives.
    (?: (?P<path>  # A drive, a variable, a share or "." starts it. "Q:\n" and "A:\n" are dialogue.
            (?: \b[C-PR-Zc-pr-z]: | %\w{1,40}% | (?<![\w\\])\\\\[\w.-]{1,60} | (?<!\S)\.\.? )
            (?: \\ (?![nrt][^a-z]) \w [^"\n]*+ | (?: \\\\ [^"\\\n]*+ )++ )
        )
      | (?P<units> (?: \\{1,4} u[0-9a-fA-F]{4} )++ )  # JSON within JSON doubles each backslash.
      | \\ [nrt] (?P<before_word> (?=[a-z]{2}) )?
    )"""


def unescape(text: str) -> str:
    """Return `text` with JSON's escapes decoded and Windows paths as they are."""
    is_quoted = '"' in text or bool(re.search(r"'(?:(?<!\w')|(?<=\bb'))", text))

    def decode(match: re.Match[str]) -> str:
        if match["units"]:
            return str(json.loads('"' + match["units"].replace("\\", "").replace("u", "\\u") + '"'))
        # Outside quotes, "src\test1" is more likely a path than a tab.
        is_path = match["path"] or (match["before_word"] is not None and not is_quoted)
        return match[0] if is_path else " "

    return re.sub(_BACKSLASHED, decode, text)


def simplify(chunk: str) -> str:
    """Return `chunk` with its case kept, and nothing outside ASCII but letters and emoji."""
    if "://" in chunk:
        chunk = unquote(chunk)
    if chunk.isascii():
        return chunk
    chunk = chunk.replace("и\u0306", "й").replace("И\u0306", "Й").translate(_SPELLING)
    return _COMPOSABLE.sub(lambda run: unicodedata.normalize("NFC", run[0]), chunk)


class _Spelling(dict[int, str]):
    """A `str.translate` table that drops accents and width, and turns punctuation into spaces.

    It normalises a character at a time: whole strings take quadratic time on a run of marks.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        plain = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", character))
        plain = _PLAIN_LETTERS.get(plain, plain)
        if character in _PLAIN_LETTERS:
            plain = _PLAIN_LETTERS[character]
        elif category == "Nd":
            plain = str(int(character))
        elif category == "Cf":
            plain = ""
        elif not (category[0] in "LM" or category == "Nl" or EMOJI.match(character)):
            plain = plain if len(plain) == 1 and category[0] != "N" and plain.isascii() else " "
        elif len(plain) > _LONGEST_LIGATURE:  # A whole phrase in one character.
            plain = " "
        if len(self) < _CACHED_CHARACTERS:
            self[code] = plain
        return plain


_SPELLING = _Spelling()
