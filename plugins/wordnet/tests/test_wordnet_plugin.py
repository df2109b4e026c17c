import json
import subprocess
import sys
from pathlib import Path

import pytest

import tagwell
import tagwell.testing
from tagwell.pipeline.host import load_plugin
from tagwell_wordnet import WordNet

CASES = Path(__file__).with_name("words.jsonl").read_text(encoding="utf-8").splitlines()


class TestConformance(tagwell.testing.Conformance):
    plugin = "wordnet"


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda c: c["query"])
def test_the_default_profile_finds_it(case, tmp_path):
    with tagwell.open(tmp_path / "memory.db") as memory:
        memory.add("Nothing of interest.")
        record = memory.add(case["text"])
        assert [hit.record.id for hit in memory.search(case["query"])] == [record.id]
        tagged = {tag.term for tag in memory.tags(record.id) if tag.kind == "term"}
        assert not tagged & set(case["never"])


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("renew", "renewals"),
        ("renewals", "renewed"),
        ("decide", "decisions"),
        ("quickly", "quick"),
        ("meet", "meeting"),
        ("meeting", "met"),
        ("leaf", "leaves"),
        ("live", "lives"),
        ("thank", "thanks"),
        ("surprise", "surprising"),
        ("colour", "colors"),
        ("Mueller", "Müller"),
        ("Mu\u0308ller", "Mueller"),
        ("health care", "healthcare"),
        ("how do we pay for health care?", "healthcare"),
        ("prs", "PRs"),
        ("PRs", "prs"),
        ("grafana", "grafanas"),
        ("grafanas", "Grafana"),
    ],
)
def test_a_related_form_is_reached_at_a_lower_weight(terms, query, asked, written):
    (term,) = terms(written)
    assert 0 < dict(query(asked))[term] < 1


@pytest.mark.parametrize(
    ("asked", "unrelated"),
    [
        ("news", "new"),
        ("rat", "rate"),
        ("dental", "tooth"),
        ("car", "care"),
        ("carpet", "pet"),
        ("Blackwater", "water"),
        ("four", "for"),
        ("poet", "pot"),
        ("Baer", "bar"),
    ],
)
def test_a_look_alike_is_not_reached(query, asked, unrelated):
    assert unrelated not in dict(query(asked))


def test_related_forms_follow_their_word(query):
    assert query("renew, quickly") == [*query("renew"), *query("quickly")]
    assert query("renew")[0] == ("renew", 1)


def test_a_word_that_is_asked_for_is_not_also_related(query):
    assert query("renew, renewals, renewed") == [("renew", 1), ("renewal", 1)]


def test_stop_words_ask_for_nothing_unless_they_may_be_a_name(query):
    assert query("what is the") == query("that will be all") == []
    assert ("will", 1) in query("will smith")
    assert ("will", 1) in query("what is it that Will said")


def test_stop_words_can_be_replaced(terms):
    assert terms("The Who met Zoë", stop_words=["ZOË"]) == ["the", "who", "meet"]
    assert terms("Will left", stop_words=["will"]) == ["leave"]


def test_extra_stop_words_stop_every_form(terms, query):
    assert terms("The tickets closed a ticket", extra_stop_words=["Ticket"]) == ["close"]
    assert query("tickets", extra_stop_words=["ticket"]) == []


def test_min_length(terms):
    assert terms("ox cat goats", min_length=2) == ["ox", "cat", "goat"]
    assert terms("ox cat goats", min_length=5) == ["goat"]
    with pytest.raises(ValueError, match="min_length"):
        WordNet.Settings(min_length=0)


def test_a_number_or_a_code_gives_only_its_words(terms):
    assert terms("2027-03-01, $1500.50 (2026) #4711 K1234") == []
    assert terms("K1234", min_length=1) == ["k"]
    assert terms("2026:budget 1500.goats") == ["budget", "goat"]


def test_synonyms_reach_queries_only(terms, query, wordnet_folder):
    chosen = {"synonyms": True, "wordnet_folder": wordnet_folder}
    weights = dict(query("cars purchased", **chosen))
    assert 0 < weights["automobile"] == weights["buy"] < weights["purchaser"] < weights["car"]
    assert "automobile" not in dict(query("cars"))
    assert terms("cars", **chosen) == ["car"]
    assert load_plugin("wordnet", chosen).version == load_plugin("wordnet").version


def test_synonyms_without_the_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"holds no data\.noun"):
        WordNet.Settings(synonyms=True, wordnet_folder=tmp_path)


def test_nltk_and_pydantic_are_not_imported_by_default():
    code = (
        "import sys, tagwell_wordnet;"
        "assert tagwell_wordnet.WordNet().read_query('renewals', None);"
        "sys.exit('nltk' in sys.modules or 'pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_rare_derived_form_ranks_below_the_common_word_itself(tmp_path):
    with tagwell.open(tmp_path / "memory.db") as memory:
        derived = memory.add("Acme renewals")
        for _ in range(20):
            memory.add("Acme renews")
        ranked = [hit.record.id for hit in memory.search("renew", limit=30)]
        assert ranked.index(derived.id) == 20
