"""The shipped extract of WordNet: sorted lines, searched where they lie so that loading is quick.

A line holds a spelling, then four tab-separated lists, with empty ones left off its end:

    parts of speech, each with its count in WordNet's tagged corpus    n12 v3 a
    bases that it is an irregular form of, each with its part          vleave
    words derived from it, or it from them                             renewal
    its own irregular forms                                            left
"""

import gzip
import hashlib
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LEXICON_FILE = Path(__file__).with_name("lexicon.tsv.gz")

NOUN, VERB, ADJECTIVE, ADVERB = "n", "v", "a", "r"
NAME = "N"  # A noun that WordNet writes with a capital.
KEPT = "K"  # An inflected form that has become a word of its own: "clothes", "pleased".


class Entry(NamedTuple):
    counts: dict[str, int]
    bases: list[tuple[str, str]]
    derived: list[str]
    irregulars: list[str]


_NO_ENTRY = Entry({}, [], [], [])


@cache
def digest() -> str:
    return hashlib.sha256(LEXICON_FILE.read_bytes()).hexdigest()[:16]


@cache
def _lines() -> list[str]:
    # The last line sorts after every word, so that a search always lands on one.
    return [*gzip.decompress(LEXICON_FILE.read_bytes()).decode().split("\n"), "\U0010ffff"]


@lru_cache(maxsize=4096)
def look_up(word: str) -> Entry:
    """Return what is known of a lower-case spelling: an empty entry if nothing."""
    lines = _lines()
    line = lines[bisect_left(lines, word)]
    if not line.startswith(word + "\t"):
        return _NO_ENTRY
    counts, bases, derived, irregulars = (line + "\t\t\t").split("\t")[1:5]
    return Entry(
        {item[0]: int(item[1:] or 0) for item in counts.split()},
        [(item[0], item[1:]) for item in bases.split()],
        derived.split(),
        irregulars.split(),
    )


def begins_a_word(prefix: str) -> bool:
    lines = _lines()
    return lines[bisect_left(lines, prefix)].startswith(prefix)
