"""The differences that a record's history shows."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tagwell_server.explorer.differences import CHANGE_LENGTH, in_content

texts = st.text("ab .\n", max_size=60)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_the_pieces_spell_both_versions(old, new):
    pieces = in_content(old, new)
    assert "".join(text for kind, text in pieces if kind != "added") == old
    assert "".join(text for kind, text in pieces if kind != "removed") == new


def test_a_small_change_to_a_long_record_is_shown_with_its_surroundings():
    filler = "Nothing new here. " * 50_000
    pieces = in_content(f"{filler}Due in May. {filler}", f"{filler}Due in June. {filler}")
    assert [piece for piece in pieces if piece.kind != "kept"] == [
        ("removed", "May"),
        ("added", "June"),
    ]
    assert sum(len(piece.text) for piece in pieces) < CHANGE_LENGTH
