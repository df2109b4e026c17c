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


def estimate_tokens(text: str) -> int:
    """Outside ASCII every byte counts as a token, which is the most that any tokenizer spends."""
    words, count = common_words(), 0
    for piece in PIECE.finditer(text):
        space, word, symbol = piece.groups()
        if word:
            count += 1 if space and word in words else math.ceil(len(word) * TOKENS_PER_LETTER)
        else:
            count += 1 if symbol else len(piece[0].encode())
    return round(count * MARGIN)


@cache
def common_words() -> frozenset[str]:
    """English words that take one token. The list is made by scripts/build_token_words.py."""
    packed = Path(__file__).with_name("one_token_words.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())
