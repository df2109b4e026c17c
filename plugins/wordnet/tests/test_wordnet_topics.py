"""The words on a word's topic, and the rank feature."""

import pytest

import tagwell
from tagwell_wordnet import WordNet
from tagwell_wordnet.topics import topic_words


@pytest.mark.parametrize(
    ("word", "near", "far"),
    [
        ("dinner", "shellfish", "invoice"),
        ("job", "nurse", "shellfish"),
        ("car", "truck", "nurse"),
        ("renovation", "restore", "pizza"),
        ("shellfish", "dinner", "truck"),
    ],
)
def test_a_word_reaches_its_topic_and_no_further(word, near, far):
    nearness = topic_words(word)
    assert near in nearness
    assert {far, word}.isdisjoint(nearness)
    assert all(0 < value < 1 for value in nearness.values())


@pytest.mark.parametrize("word", ["", "a", "grafana", "東京", "do/../x"])
def test_an_unknown_word_has_no_topic(word):
    assert topic_words(word) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("im vegan", True), ("Our flat is cold.", True), ("It is in Miami.", False)],
)
def test_first_person(text, expected):
    assert bool(WordNet().rank_features(tagwell.Record(content=text))) == expected
