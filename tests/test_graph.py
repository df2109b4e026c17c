"""The graph's three operators, and what keeps them right."""

import random
from collections import Counter

import pytest
from support.graphs import PAIRS, linking_profile
from support.stores import ids, quiet, sql, words_plugin, write_profile

import tagwell


@pytest.fixture
def profile(tmp_path, distributions):
    return linking_profile(tmp_path, distributions)


@pytest.fixture
def memory(location, profile):
    with quiet(location, profile=profile) as opened:
        opened.add("Acme>Renewal; contracts>renewal; contract>renewal", id="a")
        opened.add("acme>renewal; Acme>price rise", id="b")
        opened.add("ACME's>renewal; Bolt>renewal", id="c")
        yield opened


def summary(tags):
    return [(tag.tag, tag.records) for tag in tags]


def all_pages(fetch):
    pages = [fetch(None)]
    while pages[-1].next_cursor:
        pages.append(fetch(pages[-1].next_cursor))
    return pages


def test_a_cue_gives_its_tags_commonest_first(memory):
    tags = memory.graph.tags("Acme")
    assert summary(tags) == [("Renewal", 3), ("price rise", 1)]
    assert (tags.total, tags.next_cursor) == (2, None)
    assert tags[0].to_json() == {"id": tags[0].id, "tag": "Renewal", "records": 3}


@pytest.mark.parametrize("cue", ["contract", "CONTRACTS", " contract's ", "Contracts!"])
def test_a_cue_matches_in_any_case_or_form_and_a_record_counts_once(memory, cue):
    assert summary(memory.graph.tags(cue)) == [("renewal", 1)]
    assert ids(memory.graph.contents(cue, "renewal")) == ["a"]


def test_cues_that_differ_stay_apart(memory):
    cues = [
        "PROJ-2021",
        "PROJ-2022",
        "C",
        "C++",
        "C#",
        "the",
        "a",
        "東京",
        "京都",
        "?",
        "!",
        "a b",
        "ab",
    ]
    memory.add("; ".join(f"{cue}>tag {n}" for n, cue in enumerate(cues)))
    assert [summary(memory.graph.tags(cue)) for cue in cues] == [
        [(f"tag {n}", 1)] for n in range(len(cues))
    ]


def test_contents_takes_a_tag_its_id_or_its_label(memory):
    tag = memory.graph.tags("Acme")[0]
    for name in (tag, tag.id, " RENEWAL "):
        page = memory.graph.contents("acme", name)
        assert (ids(page), page.total, page.next_cursor) == (["c", "b", "a"], 3, None)


def test_what_is_not_in_the_graph_is_empty_or_not_found(memory):
    for page in (
        memory.graph.tags("nobody\0\ud800"),
        memory.graph.contents("Bolt", "price rise"),
        memory.graph.contents("nobody", "f" * 16),
    ):
        assert (page, page.total) == ([], 0)
    with pytest.raises(tagwell.NotFoundError, match="associative tag 'nothing'"):
        memory.graph.tag("nothing")
    with pytest.raises(tagwell.NotFoundError, match="'z'"):
        memory.graph.links("z")


def test_a_record_gives_its_links_with_their_maker(memory):
    links = memory.graph.links("b")
    assert [link.to_json() for link in links] == [
        {"kind": "link", "cue": cue, "tag": tag, "plugin": "pairs", "plugin_version": "1.0"}
        for cue, tag in [("acme", "renewal"), ("Acme", "price rise")]
    ]
    assert (links.total, links.next_cursor) == (2, None)


def test_a_tag_is_a_node_with_the_same_id_in_every_store(memory, tmp_path, profile):
    node = memory.graph.tag("renewal")
    assert (node.records, node.cues.total) == (3, 3)
    assert node.to_json()["cues"][0] == {"cue": "Acme", "records": 3}
    assert memory.graph.tag(node.id) == node
    with quiet(tmp_path / "other.db", profile=profile) as other:
        other.add("Cogs>RENEWAL")
        assert other.graph.tag("renewal").id == node.id
    # Agents keep ids, so they must never change.
    assert node.id == "36181050e60674cd"


@pytest.mark.parametrize("limit", [1, 2, 3, 7])
def test_every_operator_pages_without_gaps_or_repeats(memory, limit):
    memory.add_many(f"hub>tag {n % 6}; cue {n}>shared" for n in range(15))
    busy = memory.add("; ".join(f"cue {n}>other" for n in range(6))).id
    graph = memory.graph
    for total, fetch in [
        (6, lambda **page: graph.tags("hub", **page)),
        (3, lambda **page: graph.contents("hub", "tag 0", **page)),
        (6, lambda **page: graph.links(busy, **page)),
        (15, lambda **page: graph.tag("shared", **page).cues),
    ]:
        pages = all_pages(lambda cursor, fetch=fetch: fetch(limit=limit, cursor=cursor))
        assert [item for page in pages for item in page] == fetch(limit=100)
        assert [len(page) for page in pages] == [min(limit, n) for n in range(total, 0, -limit)]
        assert {page.total for page in pages} == {total}


def test_counts_equal_a_brute_force_answer_after_any_changes(location, profile):
    chance, held = random.Random(5), {}
    with quiet(location, profile=profile) as memory:
        for _ in range(40):
            batch = []
            for _ in range(chance.randint(1, 3)):
                key = f"r{chance.randrange(6)}"
                held[key] = {(chance.choice("xyz"), chance.choice("pqr")) for _ in range(3)}
                batch.append({"id": key, "content": ";".join(map(">".join, sorted(held[key])))})
            memory.add_many(batch)
            if chance.random() < 0.5:
                held.pop(key)
                memory.delete(key, purge=chance.random() < 0.3)
            for cue in "xyz":
                expected = Counter(t for links in held.values() for c, t in links if c == cue)
                tags = memory.graph.tags(cue)
                assert (dict(summary(tags)), tags.total) == (expected, len(expected))
            assert memory.check().problems == []
        for key in held:
            memory.delete(key)
    for table in ("tw_links", "tw_pairs", "tw_nodes"):
        assert sql(location, f"SELECT * FROM {table}") == []


def test_namespaces_have_their_own_graphs(memory, location):
    with quiet(location, namespace="other") as other:
        assert other.graph.tags("Acme") == []
        other.add("Acme>renewal", id="z")
        assert ids(other.graph.contents("Acme", "renewal")) == ["z"]
    assert summary(memory.graph.tags("Acme"))[0] == ("Renewal", 3)


def test_links_follow_the_profile_at_once_without_being_derived_again(
    memory, location, tmp_path, distributions
):
    distributions.install("twin", PAIRS.replace("tag.strip()", "tag.strip().split()[0]"))
    both = write_profile(tmp_path, "plugins: [wordnet, pairs, twin]", "both.yaml")
    twin = write_profile(tmp_path, "plugins: [wordnet, twin]", "twin.yaml")
    with quiet(location, profile=both) as opened:
        opened.retag()
    for profile, expected in [
        (twin, {"Renewal": 3, "price": 1}),
        ("default", {}),
        (both, {"Renewal": 3, "price": 1, "price rise": 1}),
    ]:
        with quiet(location, profile=profile) as opened:
            assert dict(summary(opened.graph.tags("Acme"))) == expected
            assert opened.check().problems == []


def test_cues_follow_a_change_of_term_plugins(memory, location, tmp_path, distributions):
    distributions.install("words", words_plugin("stem-"))
    with quiet(
        location, profile=write_profile(tmp_path, "plugins: [words, pairs]", "w.yaml")
    ) as other:
        other.add("contracts>breach")
        assert dict(summary(other.graph.tags("contracts"))) == {"renewal": 1, "breach": 1}
        assert summary(other.graph.tags("contract")) == [("renewal", 1)]
        memory.add("contracts>written by the process that was replaced")
        assert other.check().problems == []
    with quiet(location) as reopened:
        assert reopened.graph.tags("contracts").total == 3
        assert reopened.check().problems == []


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM tw_links WHERE doc = 1",
        "UPDATE tw_links SET tag_text = 'x' WHERE cue_text = 'Bolt'",
        "INSERT INTO tw_links SELECT ns, doc + 9, cue_text, tag_text, cue, tag, pair FROM tw_links",
        "UPDATE tw_pairs SET records = 9",
        "UPDATE tw_nodes SET pairs = 9",
    ],
)
def test_check_finds_and_repairs_a_damaged_graph(memory, location, damage):
    before = memory.graph.tags("Acme")
    sql(location, damage)
    assert memory.check(repair=True).problems == [
        "namespace 'default': the graph does not match the records' links"
    ]
    assert (memory.check().problems, memory.graph.tags("Acme")) == ([], before)
