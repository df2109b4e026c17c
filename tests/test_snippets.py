"""Snippets show why a record matched."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.stores import quiet

from tagwell.pipeline.profile import load_profile
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.search.snippets import WIDTH, snippet

PADDING = "Nothing much was said on that occasion. "
TERMS_OF = Pipeline(load_profile("default")).parser.terms_of


@pytest.fixture
def shown(tmp_path):
    def snippet_of(content, query, **fields):
        memory.add(content, **fields)
        return memory.search(query)[0].snippet

    with quiet(tmp_path / "store.db") as memory:
        yield snippet_of


def marked(found):
    return [found.text[start:end] for start, end in found.marks]


@pytest.mark.parametrize(
    ("content", "query", "words"),
    [
        ("She painted (two) sunrises!", "paint sunrise", ["painted", "sunrises"]),
        ("We went, and will go again.", "going", ["went", "go"]),
        ("Mice,\na mouse\tand mousse.", "mouse", ["Mice", "mouse"]),
        ("Renewals are due.", "renew", ["Renewals"]),
        ("Art is a start.", "art", ["Art"]),
        ("Acme’s CAFÉ in İzmir", "acme cafe izmir", ["Acme", "CAFÉ", "İzmir"]),
        ("See PROJ-2021, not PROJ-7.", "PROJ-2021", ["PROJ-2021", "PROJ"]),
        ("Call maxRetries or max_wait.", "max", ["max", "max"]),
        ("At https://example.com/contracts/7", "contract", ["contracts"]),
        ('{"status":"renewed"}', "renew", ["renewed"]),
        ("明日は東京タワーに行きます。", "東京タワー", ["東京タワー"]),
        ("我们在北京开会", "北京", ["北京"]),
        ("Due 2027-03-15 at the latest.", "March 2027", ["2027-03-15"]),
        ("From 3 to 7 June 2026, we camp.", "2026-06-05", ["From 3 to 7 June 2026"]),
    ],
)
def test_matched_words_are_marked_in_any_form(shown, content, query, words):
    found = shown(content, query)
    assert (found.text, marked(found)) == (content, words)


@pytest.mark.parametrize("repeats", [10, 30_000])
def test_a_long_record_shows_where_its_words_meet(shown, repeats):
    padding = PADDING * repeats
    found = shown(f"A kayak. {padding}Kayaks were rented. {padding}", "kayak rent")
    assert marked(found) == ["Kayaks", "rented"]
    assert found.text[0] == found.text[-1] == "…"
    assert set(found.text.strip("…").split()) <= {*PADDING.split(), "Kayaks", "were", "rented."}


@pytest.mark.parametrize(
    ("ending", "query", "word"),
    [
        ("The mice left.", "mouse", "mice"),
        ("会议在北京举行", "北京", "北京"),
        ("Id 88412", "88412", "88412"),
    ],
)
def test_a_match_at_the_end_of_a_long_record_is_found(shown, ending, query, word):
    assert marked(shown(PADDING * 200 + ending, query)) == [word]


def test_a_record_found_by_its_property_shows_its_start(shown):
    found = shown(PADDING * 100, "acme", properties=["org:Acme"])
    assert found.marks == []
    assert found.text.startswith(PADDING)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["cat", "Cats", " ", "\n", "-", "İ", "北京", "x" * 300, "ß"])),
    st.sampled_from([1, 9]),
)
def test_a_snippet_is_a_short_stretch_with_ordered_marks(pieces, repeats):
    content = "".join(pieces) * repeats
    found = snippet(content, TERMS_OF, {"cat": 1, "北京": 2})
    assert found.text.strip("…") in content
    assert len(found.text) <= WIDTH + 2
    edges = [edge for mark in found.marks for edge in mark]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(found.text) for edge in edges)
