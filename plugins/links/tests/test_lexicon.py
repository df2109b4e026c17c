import gzip

import pytest

from tagwell_links import Links, lexicon
from tagwell_links.lexicon import Word


@pytest.mark.parametrize(
    "expected",
    [
        Word("z", "contracts", "contract", "contract"),
        Word("Z", "children", "child", ""),
        Word("e", "bought", "bought", "buy"),
        Word("e", "rated", "rated", "rate"),
        Word("e", "got", "", ""),
        Word("n", "bed", "bed", "bed"),
        Word("G", "painting", "painting", "paint"),
        Word("N", "news", "news", ""),
        Word("A", "awesome", "", ""),
        Word("U", "aardvark", "aardvark", ""),
        Word("U", "zzzz", "zzzz", ""),
        Word("A", "excited", "", ""),
        Word("P", "Pottery", "pottery", ""),
        Word("T", "March", "march", ""),
        Word("x", "may", "may", ""),
        Word("d", "The", "the", ""),
    ],
    ids=lambda word: word.written,
)
def test_words(expected):
    assert lexicon.load().word(expected.written) == expected


@pytest.mark.parametrize(("word", "kind"), [("Garden", "n"), ("Acme", "P"), ("GARDEN", "P")])
def test_a_capital_at_the_start_of_a_sentence(word, kind):
    assert lexicon.load().word(word, True).kind == kind


def test_the_first_and_last_rows_are_found(monkeypatch, tmp_path):
    monkeypatch.setattr(lexicon, "TABLE", tmp_path / "table")
    lexicon.TABLE.write_bytes(gzip.compress(b"bb\tN\t\t\ncc\tA\t\t\ndd\tV\t\t"))
    kinds = [lexicon.load().word(word).kind for word in ("aa", "bb", "cc", "dd", "ee")]
    assert kinds == ["U", "N", "A", "V", "U"]


def test_the_caches_are_bounded():
    for cached in (lexicon.load().word, lexicon.load().predicate):
        assert cached.cache_info().maxsize == lexicon.CACHE_SIZE


@pytest.mark.parametrize("name", ["TABLE", "WORDS"])
def test_the_data_is_in_the_fingerprint(monkeypatch, tmp_path, name):
    before = Links().fingerprint()
    (tmp_path / "other").write_text("other")
    monkeypatch.setattr(lexicon, name, tmp_path / "other")
    assert Links().fingerprint() != before
