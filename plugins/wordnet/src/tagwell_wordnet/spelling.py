"""Undo what hides a word's letters: accents, ligatures and typographic marks."""

import re
import unicodedata

# These two patterns are slow to compile, so `re` compiles them when text first needs them.
# Accents, Hebrew and Arabic vowel points, and variation selectors. Indic vowel signs are letters.
_OPTIONAL_MARK = "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u20d0-\u20ff\ufe00-\ufe0f]"
# Scripts that put no space between words are the `literal` plugin's.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u31ff\u3400-\u9fff"
    "\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_WITHOUT_DECOMPOSITION = str.maketrans("øØłŁđĐı’‘ʼ‐‑\u200bйЙ", "oOlLdDi'''-- йЙ") | str.maketrans(
    {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)
# Arabic, Persian and Urdu keyboards type different forms of one letter.
_WITHOUT_DECOMPOSITION |= str.maketrans(
    "\u0643\u064a\u0649\u06d2\u0629\u06c1\u06be\u06d5\u0671",
    "\u06a9\u06cc\u06cc\u06cc\u0647\u0647\u0647\u0647\u0627",
)
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "\u0308": "e", "\u030a": "a"}
)
_LONGEST_LIGATURE = 4
_CACHED_CHARACTERS = 100_000


def simplify(text: str) -> str:
    """Return `text` with its case kept, and nothing outside ASCII but the letters of words."""
    if text.isascii():
        return text
    # The breve of Cyrillic "й" makes another letter; it is no accent.
    return text.replace("и\u0306", "й").replace("И\u0306", "Й").translate(_PLAIN)


def write_out_umlauts(text: str) -> str:
    """Return `text` in lower case as German or Danish is typed without its own letters."""
    return text.lower().translate(_UMLAUTS)


class _PlainCharacters(dict[int, str | int | None]):
    """Normalises a character at a time: whole strings take quadratic time on a run of marks."""

    def __missing__(self, code: int) -> str:
        plain = _plain(chr(code))
        if len(self) < _CACHED_CHARACTERS:
            self[code] = plain
        return plain


def _plain(character: str) -> str:
    decomposed = re.sub(_OPTIONAL_MARK, "", unicodedata.normalize("NFKD", character))
    decomposed = decomposed.translate(_WITHOUT_DECOMPOSITION)
    match unicodedata.category(character):
        case "Cf":
            return ""
        case "Nd":
            return str(int(character))
        case category if category[0] in "LM" or category == "Nl":
            is_ours = len(decomposed) <= _LONGEST_LIGATURE and not re.match(_UNSPACED, decomposed)
            return decomposed if is_ours else " "
        case "No":
            return " "
        case _:
            return decomposed if len(decomposed) == 1 and decomposed.isascii() else " "


_PLAIN = _PlainCharacters(_WITHOUT_DECOMPOSITION)
