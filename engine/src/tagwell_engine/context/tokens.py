"""An estimate of a text's tokens that errs high, whatever its script and without a tokenizer."""

import gzip
import math
import re
from functools import cache, lru_cache
from pathlib import Path

# A word, or any other character. Tokenizers join a space to the word or punctuation after it.
PIECE = re.compile(r"( ?)([A-Z]?[a-z]+)| ?([!-/:-~])|.", re.DOTALL)
# Random letters take up to this; words of Finnish or Welsh take about 0.45.
TOKENS_PER_LETTER = 2 / 3
MARGIN = 1.05
# In characters. Longer runs without a space seldom recur, and would bloat the cache.
LONGEST_CACHED = 200


def estimate_tokens(text: str) -> int:
    """Outside ASCII every byte counts as a token, which is the most that any tokenizer spends."""
    first, *rest = text.split(" ")
    is_prose = max(map(len, rest), default=0) <= LONGEST_CACHED
    count = _count(first) + sum(map(_after_space if is_prose else _after_space.__wrapped__, rest))
    return round(count * MARGIN)


@lru_cache(maxsize=20_000)
def _after_space(chunk: str) -> int:
    return _count(f" {chunk}")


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
