"""The shipped extract of WordNet: sorted lines, searched where they lie so that loading is quick.

A line holds a spelling, then six tab-separated lists, with empty ones left off its end:

    parts of speech, each with its count in WordNet's tagged corpus    n12 v3 a
    bases that it is an irregular form of, each with its part          vleave
    words derived from it, or it from them                             renewal
    its own irregular forms                                            left
    its other spellings                                                colour
    the words that it is also written as                               health care
"""

import zlib
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LEXICON_FILE = Path(__file__).with_name("lexicon.tsv.gz")
_GZIP = 31  # How zlib names the format.

NOUN, VERB, ADJECTIVE, ADVERB = "n", "v", "a", "r"
NAME = "N"  # A noun that WordNet writes with a capital: "American".
PROPER = "P"  # The name of one person, place or thing, which has no plural: "Daniel".
KEPT = "K"  # An inflected form that has become a word of its own: "clothes", "pleased".


class Entry(NamedTuple):
    counts: dict[str, int]
    bases: tuple[tuple[str, str], ...] = ()
    derived: tuple[str, ...] = ()
    irregulars: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()

    @property
    def is_common(self) -> bool:
        """Whether it is an ordinary word, and not only a name."""
        return not self.counts.keys() <= {NAME, PROPER}


_NO_ENTRY = Entry({})


@cache
def digest() -> str:
    return f"{zlib.crc32(LEXICON_FILE.read_bytes()):08x}"


@cache
def _text() -> bytes:
    return zlib.decompress(LEXICON_FILE.read_bytes(), wbits=_GZIP)


@cache
def _lines(prefix: str) -> list[str]:
    """The lines that start with `prefix`. Splitting them all would slow a process's first query."""
    text = _text()

    def prefix_at(position: int) -> bytes:
        start = text.rfind(b"\n", 0, position) + 1
        return text[start : start + len(prefix)]

    positions, wanted = range(len(text)), prefix.encode()
    first = bisect_left(positions, wanted, key=prefix_at)
    return text[first : bisect_right(positions, wanted, key=prefix_at)].decode().split("\n")


@lru_cache(maxsize=16_384)
def look_up(word: str) -> Entry:
    """Return what is known of a lower-case spelling: an empty entry if nothing."""
    if not (word.isascii() and word):
        return _NO_ENTRY
    lines = _lines(word[:2])
    place = bisect_left(lines, word)
    if place == len(lines) or not (line := lines[place]).startswith(word + "\t"):
        return _NO_ENTRY
    counts, bases, *lists = f"{line}\t".split("\t")[1:7]
    return Entry(
        {item[0]: int(item[1:] or 0) for item in counts.split()},
        tuple([(item[0], item[1:]) for item in bases.split()]),
        *map(tuple, map(str.split, lists)),
    )
