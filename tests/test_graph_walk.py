"""The bounded walk."""

from types import SimpleNamespace

import pytest
from support.graphs import linking_profile, summary, unpack
from support.stores import ids, quiet, write_profile

import tagwell
from tagwell_engine.graph.choosing import phrases

CHAIN = {
    "a": "Ann>work; Acme>work",
    "b": "Acme>move; Oslo>move",
    "c": "Oslo>weather; rain>weather",
}
YEARS = """
import tagwell

class Years(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return [tagwell.Term(record.content)]

    @tagwell.hookimpl
    def read_query(self, text, now):
        return [tagwell.Term("past" if int(text) < now.year else "future")]
"""


@pytest.fixture
def memory(location, tmp_path, distributions):
    with quiet(location, profile=linking_profile(tmp_path, distributions)) as opened:
        yield opened


def fill(memory, contents):
    memory.add_many({"id": key, "content": content} for key, content in contents.items())
    return memory.graph


def cut(walk):
    return walk.cut.cues, walk.cut.tags, walk.cut.records


def test_each_record_comes_with_the_path_that_reached_it(memory):
    walk = fill(memory, CHAIN).walk("ann")
    assert (walk.cues, ids(walk.reached)) == (["ann"], ["a", "b"])
    assert walk.reached[1].to_json() == {
        **memory.get("b").to_json(),
        "path": [
            {"cue": "Ann", "tag": "work", "id": "a"},
            {"cue": "Acme", "tag": "move", "id": "b"},
        ],
    }
    assert walk.cut.to_json() == {"cues": 1, "tags": 0, "records": 0}


@pytest.mark.parametrize(
    ("depth", "reached", "cues"), [(1, "a", 1), (3, "abc", 0), (10**9, "abc", 0)]
)
def test_depth_bounds_the_hops(memory, depth, reached, cues):
    walk = fill(memory, CHAIN).walk(["Ann"], depth=depth)
    assert (ids(walk.reached), cut(walk)) == (list(reached), (cues, 0, 0))


@pytest.mark.parametrize(
    ("bounds", "reached", "left"),
    [
        ({}, 20, (0, 55, 5)),
        ({"tags_per_cue": 1, "records_per_tag": 2}, 2, (0, 59, 3)),
        ({"limit": 4}, 4, (0, 55, 21)),
        ({"tags_per_cue": 60}, 20, (0, 0, 280)),
    ],
)
def test_a_busy_cue_is_cut_to_the_bounds_and_the_cut_is_told(memory, bounds, reached, left):
    graph = fill(memory, {f"r{n}": f"hub>tag {n % 60}" for n in range(300)})
    walk = graph.walk("hub", **bounds)
    assert (len(walk.reached), cut(walk)) == (reached, left)


def test_the_limit_is_shared_between_cues(memory):
    graph = fill(memory, {f"{cue}{n}": f"{cue}>tag {n}" for cue in "xyz" for n in range(3)})
    walk = graph.walk(["x", "y", "X", "z"], limit=2, cues_per_hop=2)
    assert [key[0] for key in ids(walk.reached)] == walk.cues == ["x", "y"]
    assert cut(walk) == (1, 0, 4)


def test_records_already_reached_do_not_use_up_a_tag(memory):
    graph = fill(memory, {"a": "y>t", "b": "x>t; y>t", "c": "x>t; y>t"})
    walk = graph.walk(["x", "y"], records_per_tag=2)
    assert (ids(walk.reached), cut(walk)) == (["c", "b", "a"], (0, 0, 0))


def test_a_question_gives_the_cues_rarest_first_and_picks_the_tags(memory):
    contents = {f"r{n}": f"Ann>tag {n % 60}" for n in range(120)}
    contents |= {"paint": "Ann>painting", "lake": "big lake sunrise>view", "renew": "Ann>renewal"}
    graph = fill(memory, contents)
    question = "Was Ann's painting of the big lake sunrise?"
    for walk in (
        graph.walk(question, tags_per_cue=1, limit=2),
        graph.walk(question=question, tags_per_cue=1, limit=2),
    ):
        assert (walk.cues, ids(walk.reached)) == (["big lake sunrise", "Ann"], ["lake", "paint"])
    walk = graph.walk("Ann", question="renew the big lake sunrise", tags_per_cue=1)
    assert (walk.cues, ids(walk.reached)) == (["Ann"], ["renew"])


def test_the_caller_may_choose_the_tags(memory):
    graph = fill(memory, {"a": "x>common", "b": "x>common", "c": "x>rare"})
    offers = []

    def rarest(cue, tags):
        offers.append((cue, [(tag.tag, tag.records) for tag in tags]))
        return [tags[-1], tags[-1]]

    walk = graph.walk("x", choose=rarest)
    assert (ids(walk.reached), cut(walk)) == (["c"], (0, 1, 0))
    assert offers == [("x", [("common", 2), ("rare", 1)])]
    assert ids(graph.walk("x", tags_per_cue=1).reached) == ["b", "a"]
    with pytest.raises(tagwell.InputError, match="choose gave 'rare'"):
        graph.walk("x", choose=lambda cue, tags: ["rare"])


@pytest.mark.parametrize(
    "bound", ["depth", "cues_per_hop", "tags_per_cue", "records_per_tag", "limit"]
)
@pytest.mark.parametrize("database", ["sqlite"])
def test_a_bound_below_one_is_refused(memory, bound):
    with pytest.raises(tagwell.InputError, match=f"^{bound} must be"):
        memory.graph.walk("x", **{bound: 0})


@pytest.mark.parametrize("database", ["sqlite"])
def test_bad_arguments_are_refused_by_name(memory):
    graph = fill(memory, CHAIN)
    for arguments, message in [
        ({"cues": None}, "a cue must be text"),
        ({"cues": ["Ann", 3]}, "a cue must be text"),
        ({"question": 3}, "the question must be text"),
        ({"cues": ["x" * 49_999] * 2, "question": "y"}, "the text to walk from is longer"),
        ({"choose": "work"}, "choose must be a function .* not 'work'"),
        ({"choose": lambda cue, tags: tags[0]}, "choose must give a list of tags, not Assoc"),
        ({"choose": lambda cue, tags: [tags]}, r"choose gave \[Assoc"),
        ({"choose": lambda cue, tags: graph.tags("rain")}, "choose gave Assoc"),
    ]:
        with pytest.raises(tagwell.InputError, match=f"^{message}"):
            graph.walk(**{"cues": "Ann", **arguments})
    assert graph.walk(["x" * 49_999] * 2).reached == []


def test_a_record_that_was_reached_another_way_is_not_told_as_cut(memory):
    graph = fill(memory, {"a": "x>t; y>t; ys>t", "b": "x>t", "c": "x>t"})
    walk = graph.walk(["x", "y"], records_per_tag=2)
    assert (ids(walk.reached), cut(walk)) == (["c", "b", "a"], (0, 0, 0))


def test_every_cue_of_a_long_record_may_lead_on(memory):
    long = "; ".join(f"cue {n}>t" for n in range(150))
    walk = fill(memory, {"long": f"{long}; zebra>t", "next": "zebra>t"}).walk("cue 0")
    assert ids(walk.reached) == ["long", "next"]


def test_onward_cues_go_rarest_first_and_then_as_they_were_met(memory):
    graph = fill(
        memory,
        {"a": "x>t; busy>t; early>t", "b": "x>t; late>t", "e": "early>u", "l": "late>u"}
        | {"u": "busy>u", "v": "busy>u"},
    )
    walk = graph.walk("x", cues_per_hop=2, choose=lambda cue, tags: tags)
    assert (ids(walk.reached), cut(walk)) == (["b", "a", "l", "e"], (1, 0, 0))


def test_onward_names_go_before_rarer_nouns(memory):
    contents = {"a": "x>t; noun>t; Zoe>t", "n": "noun>u", "y": "Zoe>u", "z": "Zoe>u"}
    assert ids(fill(memory, contents).walk("x", cues_per_hop=1).reached) == ["a", "z", "y"]


def test_the_cut_adds_up_over_cues_and_hops(memory):
    graph = fill(
        memory,
        {"a": "x>t; p>t; q>t; r>t", "b": "x>t; x>u; y>t; y>u", "c": "p>t; q>t; r>t; z>t"}
        | {"d": "y>t"},
    )
    walk = graph.walk(["x", "y", "z"], cues_per_hop=2, tags_per_cue=1)
    assert (ids(walk.reached), cut(walk)) == (["b", "a", "d", "c"], (2, 2, 0))


def test_a_full_walk_stops_and_tells_the_cues_that_it_left(memory):
    walk = fill(memory, CHAIN).walk("Ann", limit=1)
    assert (ids(walk.reached), cut(walk)) == (["a"], (1, 0, 0))


def test_a_cue_has_one_spelling_in_every_path(memory):
    walk = fill(memory, {"a": "Ann>work", "b": "ann>work", "c": "ANN's>rest"}).walk("ann")
    assert [reached.path[0].cue for reached in walk.reached] == ["Ann"] * 3


def test_the_default_takes_the_best_fit_then_the_commonest(memory):
    graph = fill(
        memory,
        {"c1": "x>common", "c2": "x>common", "rare": "x>rare", "one": "x>lakes"}
        | {"two": "x>lake sunrise", "derived": "x>renewal"},
    )
    walk = graph.walk("x", question="renew the sunrise lake", records_per_tag=1)
    assert ids(walk.reached) == ["two", "one", "derived", "c2", "rare"]


def test_a_word_that_is_said_outweighs_a_derived_form(memory):
    graph = fill(memory, {"a": "x>paint", "b": "x>paint", "said": "x>renewal"})
    for question in ("renew painter renewal", "renewal painter renew"):
        assert ids(graph.walk("x", question=question, tags_per_cue=1).reached) == ["said"]


@pytest.mark.parametrize(("tags", "reached"), [(49, 5), (50, 1)])
def test_a_busy_cue_is_followed_only_through_tags_that_fit(memory, tags, reached):
    graph = fill(memory, {f"r{n}": f"x>{n}n" for n in range(1, tags)} | {"fit": "x>lake"})
    assert len(graph.walk("x", question="lake").reached) == reached


@pytest.mark.parametrize(
    ("question", "tag"),
    [
        ("any lakes?", "lake"),
        ("which of the lakes froze?", "lakes froze"),
        ("renewed the contracts", "renew contract"),
    ],
)
def test_a_tag_that_the_question_names_is_offered_however_rare(memory, question, tag):
    common = "; ".join(f"x>{n}n" for n in range(50))
    graph = fill(memory, {"a": common, "b": common, "rare": f"x>{tag}"})
    assert ids(graph.walk("x", question=question).reached) == ["rare"]


def test_a_question_gives_cues_of_up_to_three_of_its_first_200_words(memory):
    graph = fill(memory, {cue: f"{cue}>t" for cue in ("p q r s", "q r s", "last", "beyond")})
    question = "p q r s " + "and " * 195 + "last beyond"
    assert graph.walk(question=question).cues == ["q r s", "last"]


def test_cues_that_are_given_come_before_those_in_prose(memory):
    graph = fill(memory, {"a": "Ann>work", "b": "Ann>work", "c": "Ann>lake", "d": "Oslo>rain"})
    walk = graph.walk(["near Oslo by the", "Ann", "lake"], tags_per_cue=1)
    assert (walk.cues, ids(walk.reached)) == (["Ann", "Oslo"], ["c", "d"])


def test_the_phrases_of_a_text_are_its_short_runs_of_words():
    assert phrases("a, b's c d?") == ["a", "a b", "a b c", "b", "b c", "b c d", "c", "c d", "d"]


def test_the_tags_on_offer_come_commonest_first(memory):
    common = "; ".join(f"x>{n}n" for n in range(50))
    graph = fill(
        memory, {str(n): common + "; x>lake" * (n < 1) + "; x>sea" * (n < 2) for n in range(3)}
    )
    offered = []
    graph.walk("x", question="lake or sea", choose=lambda cue, tags: offered.extend(tags) or [])
    assert offered == graph.tags("x", limit=99)
    assert summary(offered[-2:]) == [("sea", 2), ("lake", 1)]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_question_is_read_as_of_now(memory, new_location, tmp_path, distributions):
    unpack(distributions, "years", YEARS, "Years")
    with quiet(new_location(), profile=write_profile(tmp_path, "plugins: [years, pairs]")) as other:
        graph = fill(other, {"a": "x>future", "b": "x>future", "c": "x>past"})
        assert ids(graph.walk("x", question="2020", tags_per_cue=1).reached) == ["c"]


def test_a_question_starts_from_searchs_hits_and_goes_on_through_their_cues(memory):
    graph = fill(
        memory, {"hit": "A kayak sank; Ann>own", "linked": "Ann>swim", "other": "Ben>swim"}
    )
    walk = graph.walk(question="Whose kayak sank?")
    assert (ids(walk.reached), cut(walk)) == (["hit", "linked"], (0, 0, 0))
    assert [step.to_json() for step in walk.reached[1].path] == [
        {"cue": "Whose kayak sank?", "tag": "(search)", "id": "hit"},
        {"cue": "Ann", "tag": "swim", "id": "linked"},
    ]
    assert ids(graph.walk("Whose kayak sank?", depth=1).reached) == ["hit"]


def test_a_link_lifts_a_record_past_weak_hits_but_not_strong_ones(memory):
    contents = {f"weak{n}": f"kayak {n}" for n in range(30)}
    contents |= {"best": "kayak sank; Ann>own", "good": "it sank, sadly", "linked": "Ann>swim"}
    walk = fill(memory, contents).walk(question="kayak sank", limit=4)
    assert sorted(ids(walk.reached)[:2]) == ["best", "good"]
    assert [key[:4] for key in ids(walk.reached)[2:]] == ["link", "weak"]


def test_a_seeded_walk_is_bounded_whatever_its_depth(memory):
    contents = {str(n): f"c{n}>next; c{n + 1}>next" for n in range(1, 200)}
    walk = fill(memory, {"0": "kayak; c1>next", **contents}).walk("kayak", depth=10**9, limit=8)
    assert ids(walk.reached) == list(map(str, range(8)))


def test_past_records_are_neither_reached_nor_walked_through(memory):
    graph = fill(memory, CHAIN)
    memory.add("Acme>shut", id="new", supersedes=["b"])
    memory.add("Acme>sale", id="expired", expires_at="2020")
    for start in ({"cues": "Ann"}, {"question": "Ann"}):
        assert ids(graph.walk(**start, depth=3).reached) == ["a", "new"]
        assert len(graph.walk(**start, depth=3, include_past=True).reached) == 5
    assert (graph.contents("Acme", "move"), graph.contents("Acme", "move").total) == ([], 0)
    assert ids(graph.contents("Acme", "move", include_past=True)) == ["b"]


def test_a_question_may_start_from_past_records(memory):
    memory.add("A kayak sank.", id="old", expires_at="2020")
    assert memory.graph.walk("kayak").reached == []
    assert ids(memory.graph.walk("kayak", include_past=True).reached) == ["old"]


def test_a_walk_from_nothing_reaches_nothing(memory):
    assert fill(memory, CHAIN).walk().reached == []


def test_a_walk_keeps_as_many_hits_as_its_limit(memory):
    graph = fill(memory, {str(n): f"kayak {n}" for n in range(25)})
    assert len(graph.walk("kayak").reached) == 20


def seeded(memory, contents, scores):
    """The graph of `contents`, with a search that gives these scores whatever it is asked."""
    graph = fill(memory, contents)
    hits = [SimpleNamespace(record=memory.get(key), score=score) for key, score in scores.items()]
    graph._search = lambda *_, **__: hits
    return graph


@pytest.mark.parametrize(
    ("question", "contents", "own", "gained"),
    [
        ("?", {"best": "-", "seed": "Ann>t", "linked": "Ann>u"}, {}, 0.5 * 0.2 / 2**0.5),
        ("?", {"best": "-", "seed": "Ann>t", "linked": "Ann>u"}, {"linked": 0.1}, 0.0807),
        ("Ann?", {"best": "-", "seed": "-", "linked": "Ann>u"}, {}, 0.2),
    ],
)
def test_a_link_adds_a_share_of_its_sources_score(memory, question, contents, own, gained):
    scores = {"best": 10, "seed": 5, "x": 4, "y": 4, "z": 4}
    scores |= {"above": 10.1 * gained, "below": 9.9 * gained, **own}
    graph = seeded(memory, dict.fromkeys(scores, "-") | contents, scores)
    assert ids(graph.walk(question=question).reached)[5:] == ["above", "linked", "below"]


def test_a_seeded_walk_keeps_to_its_depth_and_tells_the_cues_that_it_left(memory):
    contents = {"hit": "p>t; q>t; r>t", "p": "p>t; Zoe>t", "q": "q>t", "r": "r>t", "far": "Zoe>t"}
    walk = seeded(memory, contents, {"hit": 1}).walk("?", cues_per_hop=1)
    assert (ids(walk.reached), cut(walk)) == (["hit", "p"], (3, 0, 0))


def test_a_seeded_hop_has_room_for_every_cue_tag_and_record(memory):
    contents = {f"{cue}{tag}{n}": f"{cue}>{tag}" for cue in "pq" for tag in "tu" for n in range(3)}
    graph = seeded(memory, {**contents, "hit": "p>t; q>t"}, {"hit": 1})
    assert len(graph.walk("?", cues_per_hop=2, tags_per_cue=2, records_per_tag=2).reached) == 9


def test_a_full_hop_takes_no_more_records_and_meets_no_more_cues(memory):
    graph = fill(memory, {"a": "x>t", "b": "y>t; z>t", "c": "z>t"})
    walk = graph.walk(["x", "y"], limit=1)
    assert (ids(walk.reached), cut(walk)) == (["a"], (0, 0, 1))
