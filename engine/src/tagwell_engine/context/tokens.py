"""An estimate of a text's tokens that errs high, whatever its script and without a tokenizer."""

import gzip
import math
import re
from functools import cache
from pathlib import Path

# A word, or any other character. Tokenizers join a space to the word or punctuation after it.
PIECE = re.compile(r"( ?)([A-Z]?[a-z]+)| ?([!-/:-~])|.", re.DOTALL)
# Random letters take up to this; words of Finnish or Welsh take about 0.45.
TOKENS_PER_LETTER = 2 / 3
MARGIN = 1.05
# The cache keeps up to so many chunks, each of up to so many characters.
CACHED_CHUNKS, LONGEST_CACHED = 50_000, 40


class _Counts(dict[str, int]):
    """By a chunk of text that has no space, its tokens when it comes after `before`."""

    def __init__(self, before: str) -> None:
        self._before = before

    def __missing__(self, chunk: str) -> int:
        count = _count(self._before + chunk)
        if len(chunk) <= LONGEST_CACHED:
            if len(self) >= CACHED_CHUNKS:
                self.clear()
            self[chunk] = count
        return count


_at_start, _after_space = _Counts(""), _Counts(" ")


def estimate_tokens(text: str) -> int:
    """Outside ASCII every byte counts as a token, which is the most that any tokenizer spends."""
    first, *rest = text.split(" ")
    return round(MARGIN * (_at_start[first] + sum(map(_after_space.__getitem__, rest))))


def _count(text: str) -> int:
    words, count = common_words(), 0
    for piece in PIECE.finditer(text):
        space, word, symbol = piece.groups()
        if not word:
            count += 1 if symbol else len(piece[0].encode())
        elif word in words:
            count += 1 if space or len(word) == 1 else 2
        else:
            count += math.ceil(len(word) * TOKENS_PER_LETTER)
    return count


@cache
def common_words() -> frozenset[str]:
    """English words that take one token. The list is made by scripts/build_token_words.py."""
    packed = Path(__file__).with_name("one_token_words.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())
