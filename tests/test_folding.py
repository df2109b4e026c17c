"""`fold` gives Unicode's own result, and leaves `unicodedata` no long run of marks to sort."""

import random
import sys
import unicodedata
from itertools import pairwise

import tagwell

MARKS = [
    character
    for character in map(chr, range(sys.maxunicode + 1))
    if unicodedata.combining(unicodedata.normalize("NFKD", character)[0])
]


def test_the_result_is_nfkc_and_case_folding():
    chance = random.Random(0)
    for _ in range(300):
        alphabet = chance.sample(MARKS, 5) + chance.sample("aÉßǄ한\u1100\u1161 -㎒\u0f73\u0bbe¨", 2)
        text = "".join(chance.choices(alphabet, [50] * 5 + [1] * 2, k=chance.randrange(400)))
        assert tagwell.fold(text) == unicodedata.normalize("NFKC", text).casefold()


def test_long_runs_of_any_mark_are_already_in_order(monkeypatch):
    normalize, swaps = unicodedata.normalize, []

    def counting(form, text):
        classes = [unicodedata.combining(c) for each in text for c in normalize("NFKD", each)]
        swaps.append(sum(first > second > 0 for first, second in pairwise(classes)))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", counting)
    for mark in MARKS:
        tagwell.fold(f"a{mark}" + f"\u0345{mark}\u0334" * 25)
    assert len(swaps) >= len(MARKS)
    assert not any(swaps)
