"""Scripts written without spaces, where overlapping pairs of characters stand in for words."""

import re
from collections.abc import Iterator

from tagwell import Term

_LONGEST_WORD = 4
_CHARACTER_WEIGHT = 0.3

_IDEOGRAPHS = "\u3005-\u3007\u3400-\u9fff\uac00-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
# Thai and Lao, Burmese and Hangul letters, Khmer, kana and Bopomofo.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3040-\u31ff{_IDEOGRAPHS}"
_IDEOGRAPH = f"[{_IDEOGRAPHS}]"
_RUN = f"[{_UNSPACED}]+"
# These large classes are slow to compile, so `re` compiles them when text first needs them.


def removed_from(text: str) -> str:
    return re.sub(_RUN, " ", text)


def content_terms(text: str) -> Iterator[str]:
    for match in re.finditer(_RUN, text):
        run = match[0]
        yield from _pairs(run)
        if len(run) > 1:
            yield from (ideograph[0] for ideograph in re.finditer(_IDEOGRAPH, run))


def query_terms(text: str) -> Iterator[Term]:
    """In a run too long to be one word, any ideograph may be a word of its own."""
    for run in re.findall(_RUN, text):
        for index, pair in enumerate(_pairs(run)):
            yield Term(pair)
            if len(run) > _LONGEST_WORD:
                for ideograph in re.findall(_IDEOGRAPH, pair[1:] if index else pair):
                    yield Term(ideograph, weight=_CHARACTER_WEIGHT)


def _pairs(run: str) -> Iterator[str]:
    return (run[start : start + 2] for start in range(max(len(run) - 1, 1)))
