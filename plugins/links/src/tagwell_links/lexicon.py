"""What a spelling can be, with no context: its class and its lemmas."""

import gzip
import hashlib
import re
import tomllib
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")
TABLE = DATA / "lexicon.tsv.gz"
WORDS = DATA / "words.toml"
CACHE_SIZE = 20_000

# The class of a word that no list has, by its shape. The first to match the whole word wins.
SHAPES = {
    r"https?://.*|.*\.": "_",  # URLs, "Dr."
    r"\d{5,}(?<!000)": "P",  # an order number, not an amount
    r"\d.*": "D",  # 40, 3pm, 10th
    r"[^a-zA-Z]+|.": "_",  # other scripts, initials
    r".*\d.*": "P",  # S3, PROJ-2021
    r".+-(free|friendly|based|like|\w+ed|\w+ing)": "A",
    r"[a-z]{3,}ly": "_",
    r"[A-Za-z][a-z]{4,}ed": "e",
    r"[a-z]{3,}ing": "g",
    r".+": "U",
}
# The class letters are explained in roles.py.
VERBS = frozenset("Veg")
MAY_BE_VERBS = VERBS | frozenset("nvzyaGL")
OPEN_CLASSES = VERBS | frozenset("nvzyaGNZUA")


class Word(NamedTuple):
    """`noun` is its label as a noun or adjective, `verb` as a verb; either is empty if vague."""

    kind: str
    written: str
    noun: str
    verb: str


def fingerprint() -> str:
    return hashlib.sha256(TABLE.read_bytes() + WORDS.read_bytes()).hexdigest()


class Lexicon:
    def __init__(self) -> None:
        # Sorted lines load much faster than a dict, and the cache takes the repeated look-ups.
        self._rows = gzip.decompress(TABLE.read_bytes()).decode().splitlines()
        lists = tomllib.loads(WORDS.read_bytes().decode())
        vague = {part: frozenset(words.split()) for part, words in lists["vague"].items()}
        self._vague_verbs = vague["verbs"]
        self._vague_nouns = vague["nouns"] | vague["adjectives"]
        self._classes = dict.fromkeys(vague["adjectives"], "A") | {
            word: kind for kind, words in lists["classes"].items() for word in words.split()
        }
        self._idioms: dict[str, str] = lists["idioms"]
        self.headings = frozenset(lists["headings"].split())
        self.word = lru_cache(CACHE_SIZE)(self._word)
        self.predicate = lru_cache(CACHE_SIZE)(self._predicate)

    def _word(self, written: str, opens_sentence: bool = False) -> Word:
        written = unicodedata.normalize("NFC", written)
        spelling = written.lower()
        kind, noun, verb = self._entry(written)
        kind = self._classes.get(written) or self._classes.get(spelling, kind)
        is_vague_verb = verb in self._vague_verbs
        if noun in self._vague_nouns or (is_vague_verb and kind in VERBS):
            noun = ""
        if is_vague_verb or kind not in MAY_BE_VERBS:
            verb = ""
        # At the start of a sentence a capital marks a name only on a rare word, or as in NATO.
        marked = not opens_sentence or kind == "U" or written != written.capitalize()
        if written != spelling and kind in OPEN_CLASSES and marked:
            kind = "P"
        return Word(kind, written, noun, verb)

    def _predicate(self, verb: Word, following: Word) -> str:
        """Label a verb, together with the word after it if the two are one verb."""
        phrase = f"{self._entry(verb.written)[2]} {following.written}"
        return self._idioms.get(phrase, phrase if verb.verb and self._row(phrase) else verb.verb)

    def _entry(self, written: str) -> tuple[str, str, str]:
        spelling = written.lower()
        if row := self._row(spelling):
            kind, noun, verb = row
            return kind, noun or spelling, verb or spelling
        kind = next(kind for shape, kind in SHAPES.items() if re.fullmatch(shape, written))
        return kind, spelling, spelling

    def _row(self, spelling: str) -> list[str] | None:
        key = spelling + "\t"
        row = self._rows[bisect_left(self._rows, key, hi=len(self._rows) - 1)]
        return row.removeprefix(key).split("\t") if row.startswith(key) else None


@cache
def load() -> Lexicon:
    """Read the data on first use: a command that only reads the store never needs it."""
    return Lexicon()
