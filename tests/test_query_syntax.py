"""Phrases, prefixes, typos and `without`, each in the smallest store that shows it."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.stores import ids, quiet

import tagwell
from tagwell_engine.search import phrases
from tagwell_engine.store.indexes.terms import merging


@pytest.fixture(params=["tail", "segments"])
def memory(request, tmp_path, monkeypatch):
    if request.param == "segments":
        monkeypatch.setattr(merging, "TAIL_SIZE", 1)
    with quiet(tmp_path / "store.db") as opened:
        yield opened


def notes(memory, **contents):
    memory.add_many([{"id": name, "content": text} for name, text in contents.items()])


def explained(hit):
    return [(part.signal, part.tag) for part in hit.explanation]


def marked(hit):
    return [hit.snippet.text[start:end] for start, end in hit.snippet.marks]


@pytest.mark.parametrize("quotes", ['""', "“”", "„“", "«»"])
def test_a_phrase_comes_first_and_its_words_still_match(memory, quotes):
    padding = " Nothing else was said." * 20
    notes(
        memory, held=f"The Blue,\nlake.{padding}", apart="Lake blue, lake-side blue.", one="Blue."
    )
    memory.update("apart", "A lake so blue. A lake so blue.")
    hits = memory.search("blue lake".join(quotes), explain=True)
    assert ids(hits) == ["held", "apart", "one"]
    assert ("phrase", "blue lake") in explained(hits[0])
    assert marked(hits[0]) == ["Blue,\nlake"]
    assert ids(memory.search("blue lake"))[0] == "apart"


@pytest.mark.parametrize(
    ("query", "content", "other"),
    [
        ('"to be or not to be"', "To be, or not to be?", "Not to be or to be."),
        ('"cafe noir"', "Un CAFÉ noir, et " + "puis " * 30, "Noir café."),
        ('"red car"', "A red car, and " + "then " * 30, "A tired cart, a car, a red carpet."),
        ('"東京タワー"', "明日は東京タワーに行きます。" * 9, "タワー東京タ"),
    ],
)
def test_a_phrase_is_whole_words_in_order(memory, query, content, other):
    notes(memory, held=content, other=other)
    hits = memory.search(query, explain=True)
    assert [hit.record.id for hit in hits if "phrase" in dict(explained(hit))] == ["held"]
    assert (hits[0].record.id, hits[0].matched) == ("held", True)


def test_a_phrase_is_looked_for_in_the_best_records_that_pass_the_filters(memory, monkeypatch):
    monkeypatch.setattr(phrases, "ENOUGH", 1)
    memory.add("The blue lake. " + "And so on. " * 30, id="held", properties=["by:Ann"])
    memory.add("A lake so blue.", id="apart", properties=["by:Ann"])
    memory.add_many(["A lake so blue."] * 5)
    assert ids(memory.search('"blue lake"', limit=1)) == ["held"]
    monkeypatch.setattr(phrases, "MAX_CHECKED", 3)
    assert ids(memory.search('"blue lake"', limit=99))[-1] == "held"
    assert ids(memory.search('"blue lake"', where=["by:Ann"])) == ["held", "apart"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("kube*", ["kubelet", "Kubernetes"]),
        ("MÜLL*", ["Müller"]),
        ("PROJ-20*", ["PROJ-2021"]),
        ("running*", ["running"]),
        ("884*", ["88412"]),
        ("lubricant-free*", []),
        ("*kube*", []),
    ],
)
def test_a_prefix_matches_words_that_start_so(memory, query, words):
    every = [
        "kubelet",
        "Kubernetes",
        "minikube",
        "Müller",
        "PROJ-2021",
        "PROJ-7",
        "running",
        "88412",
    ]
    notes(memory, **{word: f"See {word}." for word in every})
    hits = memory.search(query)
    assert {hit.record.id: marked(hit) for hit in hits} == {word: [word] for word in words}
    assert set(ids(memory.timeline(query=query))) == set(words)


def test_the_explanation_shows_what_a_prefix_and_a_typo_matched(memory):
    notes(memory, a="The invoice for the violin.")
    [hit] = memory.search("invo* vioiln", explain=True)
    assert sorted(explained(hit)) == [("prefix", "invoice"), ("typo", "violin")]
    assert {part.plugin for part in hit.explanation} == {"wordnet"}
    assert marked(hit) == ["invoice", "violin"]


@pytest.mark.parametrize("typed", ["kuberntes", "kubernetse", "cubernetes", "Kubbernetis?"])
def test_a_typo_matches_at_a_lower_weight(memory, typed):
    notes(memory, k="Kubernetes is up.", other="Nothing is down.")
    [hit], [exact] = memory.search(typed), memory.search("kubernetes")
    assert (hit.record.id, hit.matched) == ("k", True)
    assert hit.score == pytest.approx(exact.score / 2)


@pytest.mark.parametrize("query", ["88413", "A88413", "max_retreis", "QWERTZ", "bake", "hrs"])
def test_numbers_codes_and_short_words_are_not_corrected(memory, query):
    notes(memory, a="88412 A88412 QWERTY retries lake horse")
    assert memory.search(query) == []


def test_a_word_is_corrected_only_while_no_record_holds_it(memory):
    notes(memory, house="A house.", horse="A horse.")
    assert ids(memory.search("horse")) == ["horse"]
    assert memory.search("horse", without=["horse"]) == []
    memory.delete("horse")
    assert ids(memory.search("horse")) == ["house"]


def test_the_parts_of_a_compound_are_not_forms_of_it(memory):
    notes(memory, part="The data plan.", near="The datacentor plan.")
    assert set(ids(memory.search("datacenter"))) == {"part", "near"}
    assert len(memory.search("plan", without=["datacenter"])) == 2


def test_the_dictionary_belongs_to_its_namespace(memory):
    notes(memory, a="A horse and a violin.")
    other = memory.store.namespace("other")
    notes(other, b="A house.")
    assert (ids(other.search("horse")), other.search("vio* vioiln")) == (["b"], [])


@pytest.mark.parametrize(
    ("without", "left"),
    [
        (["draft"], {"final", "code"}),
        ("DRAFTS", {"final", "code"}),
        (["dra*", "PROJ-7"], {"final"}),
        (["PROJ-8", "darft", "the"], {"final", "code", "plural", "past", "label"}),
    ],
)
def test_without_leaves_out_a_word_in_any_form(memory, without, left):
    notes(memory, final="Plan.", code="Plan PROJ-7.", plural="Plan drafts.", past="Drafted plan.")
    memory.add("Plan.", id="label", properties=["status:draft"])
    assert set(ids(memory.search("plan", without=without))) == left
    assert set(ids(memory.timeline(without=without))) == left


@pytest.mark.parametrize("without", [3, [3], {"a": 1}, ["word"] * 1001])
def test_a_bad_without_is_refused_by_name(memory, without):
    with pytest.raises(tagwell.InputError, match="without"):
        memory.search("plan", without=without)


@settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from([*'""**“” -._(\\\0\u0301ͅﷺ', "lake", "blue"]) | st.characters()))
def test_any_string_is_a_query(memory, pieces):
    memory.add("The blue lake.", id="a", thread="t")
    query = "lake " + "".join(pieces)
    [hit] = memory.search(query, explain=True)
    assert "lake" in hit.snippet.text
    assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)
