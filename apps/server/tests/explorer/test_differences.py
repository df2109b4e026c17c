"""The differences that a record's history shows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwell_server.explorer.differences import ABRIDGED_LENGTH, MOST_EDITS, Difference, in_text

texts = st.text("ab .\r\n会议", max_size=60)


def changes(pieces):
    return [piece.text for piece in pieces if piece.kind != "kept"]


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_the_pieces_spell_both_versions(old, new):
    pieces = in_text(old, new)
    assert "".join(text for kind, text in pieces if kind != "added") == old
    assert "".join(text for kind, text in pieces if kind != "removed") == new


@pytest.mark.parametrize(
    ("filler", "old", "new"),
    [
        ("Nothing new here. ", "May", "June"),
        ("no full stop at all ", "May", "June"),
        ("A line\r\n", "May", "June"),
        ("我们明天在会议室讨论预算", "三", "五"),
        ("ประชุมเรื่องงบประมาณ", "ก", "ข"),
        ("बैठक कल होगी ", "सोमवार", "मंगलवार"),
    ],
)
def test_a_change_near_each_end_of_a_long_text_is_shown_and_no_more(filler, old, new):
    def text(word):
        return f"{filler}{word}{filler[-1]}{filler * 2000}{word}{filler[-1]}{filler}"

    shown = Difference("Content", in_text(text(old), text(new))).abridged()
    assert changes(shown.pieces) == [old, new, old, new]
    assert sum(len(piece.text) for piece in shown.pieces) < 400


def test_a_new_phrase_reads_as_one_change():
    pieces = in_text("We meet on Monday morning here.", "We meet at two sharp here.")
    assert changes(pieces) == ["on Monday morning", "at two sharp"]


def test_a_rewritten_text_is_one_replacement_and_says_when_it_is_cut():
    old, new = (" ".join(f"{word}{n}" for n in range(2 * MOST_EDITS)) for word in "ab")
    whole = Difference("Content", in_text(old, new))
    assert changes(whole.pieces) == [old, new]
    assert whole.abridged().is_cut
    assert [piece.kind for piece in whole.abridged().pieces] == ["removed", "added"]


def test_a_list_of_versions_shows_a_bounded_part_of_many_changes_and_says_so():
    shown = Difference("Content", in_text("It is May. " * 3000, "It is June. " * 3000)).abridged()
    assert shown.is_cut
    assert sum(len(piece.text) for piece in shown.pieces) < ABRIDGED_LENGTH + 20
