"""The bounded walk, and its drawings."""

import pytest
from support.graphs import linking_profile
from support.stores import ids, quiet

import tagwell
from tagwell.graph.drawing import as_mermaid, as_tree

CHAIN = {
    "a": "Ann>work; Acme>work",
    "b": "Acme>move; Oslo>move",
    "c": "Oslo>weather; rain>weather",
}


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
        graph.walk(question, tags_per_cue=1),
        graph.walk(question=question, tags_per_cue=1),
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


def test_a_walk_is_drawn_as_a_tree_or_a_diagram(memory):
    walk = fill(memory, {**CHAIN, "d": "Ann>work", "e": 'Ann>a "<b>" #_;\n' + "x" * 80}).walk("Ann")
    long = 'e: Ann>a "<b>" #_; ' + "x" * 64 + "…"
    assert as_tree(walk) == [
        "Ann",
        "├─ [work]",
        "│  ├─ d: Ann>work",
        "│  └─ a: Ann>work; Acme>work",
        "│     └─ Acme",
        "│        └─ [move]",
        "│           └─ b: Acme>move; Oslo>move",
        '└─ [a "<b>" #_]',
        f"   └─ {long}",
    ]
    diagram = as_mermaid(walk)
    assert diagram[:4] == [
        "flowchart LR",
        '    n0(["Ann"])',
        '    n0 --> n1{{"work"}}',
        '    n1 --> n2["d#58; Ann#62;work"]',
    ]
    assert diagram[-2] == '    n0 --> n7{{"a #34;#60;b#62;#34; #35;#95;"}}'
