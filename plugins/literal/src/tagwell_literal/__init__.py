"""The `literal` plugin: what a dictionary leaves out but people search for.

It takes numbers, codes, words of one or two letters, emoji and scripts written without spaces.
Longer words are left to a dictionary plugin, so that no word is counted twice.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import unquote

from tagwell import Plugin, Record, Term, hookimpl

_SHORT_WORD = 2
_TERM_LENGTH = 128  # A SHA-512 in hex. Queries are cut alike, so longer codes are still found.
_IDENTIFIER_LENGTH = 40
_LONG_TEXT = 20_000
_CACHE_SIZE = 100_000
_CACHED_CHUNK_TERMS = 4
_KEYWORD_QUERY_WORDS = 3
_LONGEST_UNSPACED_WORD = 4
_CHARACTER_WEIGHT = 0.3

_FUNCTION_WORDS = frozenset(
    "a i am an as at be by do he if in is it me my no of oh on or so to up us we".split()  # noqa: SIM905
)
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

_IDEOGRAPHS = "\u3005-\u3007\u3400-\u9fff\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
# Thai and Lao, Burmese and Hangul letters, Khmer, kana and Bopomofo.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3040-\u31ff{_IDEOGRAPHS}"
_EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_PICTURE = re.compile(f"[{_EMOJI}]")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# Composing a run of marks takes quadratic time, so it is done a stretch at a time.
_COMPOSABLE = re.compile("[^\0-\x7f]{1,256}[\u1160-\u11ff\u3099\u309a]{0,2}")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u20d0-\u20ff\ufe00-\ufe0f]")

# After `_Spelling`, whatever is neither ASCII nor taken out above is part of a word.
_ALNUM = "[^\0-/:-@\\[-`{-\x7f]"
_PART = rf"{_ALNUM}++(?:(?<=\d)\.(?=\d){_ALNUM}++)*+"
_TOKEN = re.compile(
    rf"""(?P<initials> [A-Za-z] (?:\.[A-Za-z](?!{_ALNUM}))++ )
       | (?P<language> [A-Za-z] (?:\+\+|\#) (?!{_ALNUM}) | [A-Z]{{1,2}} & [A-Z] (?!{_ALNUM}) )
       | [A-Za-z]' (?=[A-Za-z]{{3}})  # The elided article of "l'hôtel".
       | (?P<code> {_PART} (?: (?:-|_++|(?<=\d):(?=\d)) {_PART} )*+ ) (?:'(?i:s|t|d|m|ll|re|ve)\b)*+
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{2,}+[,.!?]?")
_PARTS = re.compile("[^-_:]+")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})++(?!,?\d)")
_AFFIXED_NUMBER = re.compile(r"[^\d.]++(\d[\d.]++)|(\d[\d.]++)[^\d.]++")
# The "AI" of "OpenAI" and the "S3" of "getS3Bucket".
_CAMEL_ACRONYM = re.compile(r"(?<![A-Z\d])[A-Z](?:[A-Z]\d*|\d+)(?=[A-Z][a-z]{2}|$)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++")
# A Windows path, to be left alone, or a JSON escape.
_BACKSLASHED = re.compile(r'(\b[C-H]:\\[^"]*+)|(?:\\{1,4}u[0-9a-fA-F]{4})++|\\[nrt]')
_CHUNK = re.compile(r"\S+")


class Literal(Plugin):
    """Numbers, codes, short words and unspaced scripts, as written but for case and accents."""

    kinds = (Term,)

    @hookimpl
    def extract(self, record: Record) -> list[Term]:
        text = record.content
        terms = _counted(text) if len(text) > _LONG_TEXT else _listed(text)
        if _is_shouted(text):
            return [term for term in terms if term.term not in _FUNCTION_WORDS]
        return terms

    @hookimpl
    def read_query(self, text: str, now: datetime) -> list[Term]:
        chunks = text.split()
        # People type keywords in lower case: "us visa" means the US, "tell us about it" does not.
        if len(chunks) <= _KEYWORD_QUERY_WORDS:
            chunks = [chunk.upper() if chunk in _FUNCTION_WORDS else chunk for chunk in chunks]
        elif _is_shouted(text):
            chunks = [chunk.lower() for chunk in chunks]
        terms: list[Term] = []
        for chunk in map(_respelled, chunks):
            terms += map(Term, _spaced_terms(chunk))
            for run in _UNSPACED_RUN.findall(chunk):
                terms += _unspaced_query(run)
        return terms


class _Spelling(dict[int, str]):
    """A `str.translate` table that drops accents and width, and turns punctuation into spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", character))
        plain = _PLAIN_LETTERS.get(plain, plain)
        if character in _PLAIN_LETTERS:
            plain = _PLAIN_LETTERS[character]
        elif category == "Nd":
            plain = str(int(character))
        elif category == "Cf":
            plain = ""
        elif not (category[0] in "LM" or category == "Nl" or _PICTURE.match(character)):
            plain = plain if len(plain) == 1 and category[0] != "N" and plain.isascii() else " "
        elif len(plain) > 4:  # A whole phrase in one character.
            plain = " "
        if len(self) < _CACHE_SIZE:
            self[code] = plain
        return plain


_SPELLING = _Spelling()
_known_chunks: dict[str, tuple[Term, ...]] = {}


def _listed(text: str) -> list[Term]:
    terms: list[Term] = []
    for chunk in text.split():  # Most recur, so most cost one look-up.
        try:
            terms += _known_chunks[chunk]
        except KeyError:
            terms += _learn(chunk)
    return terms


def _learn(chunk: str) -> tuple[Term, ...]:
    terms = tuple(map(Term, _terms(chunk)))
    if len(chunk) <= _TERM_LENGTH and len(terms) <= _CACHED_CHUNK_TERMS:
        if len(_known_chunks) >= _CACHE_SIZE:
            _known_chunks.clear()
        _known_chunks[chunk] = terms
    return terms


def _counted(text: str) -> list[Term]:
    """Sum repeats on the way, so that memory follows the vocabulary and not the length."""
    counts: Counter[str] = Counter()
    for chunk, repeats in Counter(match[0] for match in _CHUNK.finditer(text)).items():
        for term in _terms(chunk):
            counts[term] += repeats
    return [Term(term, count) for term, count in counts.items()]


def _is_shouted(text: str) -> bool:
    return text.isupper() and len(text.split(maxsplit=_KEYWORD_QUERY_WORDS)) > _KEYWORD_QUERY_WORDS


def _unescaped(escape: re.Match[str]) -> str:
    if path := escape[1]:
        return path
    code_units = re.findall("u....", escape[0])
    return str(json.loads('"\\' + "\\".join(code_units) + '"')) if code_units else " "


def _respelled(chunk: str) -> str:
    if "\\" in chunk:
        chunk = _BACKSLASHED.sub(_unescaped, chunk)
    if "://" in chunk:
        chunk = unquote(chunk)
    if chunk.isascii():
        return chunk
    chunk = chunk.replace("и\u0306", "й").replace("И\u0306", "Й").translate(_SPELLING)
    return _COMPOSABLE.sub(lambda run: unicodedata.normalize("NFC", run[0]), chunk)


def _terms(chunk: str) -> Iterator[str]:
    if _PLAIN_WORD.fullmatch(chunk):  # Most text, and none of this plugin's business.
        return
    chunk = _respelled(chunk)
    yield from _spaced_terms(chunk)
    for match in _UNSPACED_RUN.finditer(chunk):
        run = match[0]
        yield from _pairs(run)
        if len(run) > 1:
            yield from (ideograph[0] for ideograph in _IDEOGRAPH.finditer(run))


def _spaced_terms(chunk: str) -> Iterator[str]:
    if not chunk.isascii():
        yield from (picture[0] for picture in _PICTURE.finditer(chunk))
        chunk = _PICTURE.sub(" ", _UNSPACED_RUN.sub(" ", chunk))
    if "@" in chunk:
        yield from (_folded(address[0]) for address in _EMAIL.finditer(chunk))
    if "," in chunk:
        chunk = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), chunk)
    for token in _TOKEN.finditer(chunk):
        if token["code"]:
            yield from _code_terms(token["code"])
        elif token["language"]:
            yield _folded(token["language"])
        elif token["initials"]:
            yield _folded(token["initials"].replace(".", ""))


def _code_terms(code: str) -> Iterator[str]:
    """Yield a joined code whole, then each part that a dictionary would pass over."""
    if code.isdigit():
        yield code[:_TERM_LENGTH]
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
            if is_acronym or part.casefold() not in _FUNCTION_WORDS:
                yield _folded(part)
        if _SHORT_WORD < len(part) <= _IDENTIFIER_LENGTH and not part.isupper():
            yield from map(_folded, _CAMEL_ACRONYM.findall(part))


def _folded(term: str) -> str:
    return term.casefold()[:_TERM_LENGTH]


def _pairs(run: str) -> Iterator[str]:
    """Overlapping pairs stand in for words where no spaces mark them."""
    return (run[start : start + 2] for start in range(max(len(run) - 1, 1)))


def _unspaced_query(run: str) -> Iterator[Term]:
    """In a run too long to be one word, any ideograph may be a word of its own."""
    for index, pair in enumerate(_pairs(run)):
        yield Term(pair)
        if len(run) > _LONGEST_UNSPACED_WORD:
            for ideograph in _IDEOGRAPH.findall(pair[1:] if index else pair):
                yield Term(ideograph, weight=_CHARACTER_WEIGHT)
