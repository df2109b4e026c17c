"""What keeps the graph right: through writes, changes of profile, and damage."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from support.graphs import PAIRS, linking_profile, summary, unpack
from support.stores import ids, is_postgres, quiet, sql, words_plugin, write_profile

import tagwell
from tagwell_engine.store.indexes.graph import TABLES, edges, upkeep, writing
from tagwell_engine.store.records import current as records
from tagwell_engine.store.storage import Storage
from tagwell_engine.upkeep.adoption import adopt

DAMAGED = ["namespace 'default': the graph does not match the records' links"]


def switched(location, **options):
    """Open with a profile that replaces the store's, and derive nothing."""
    opened = quiet(location, adopt=False, **options)
    adopt(opened._storage, opened._pipeline, chosen=True, switch=True)
    return opened


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    for module in (records, upkeep):
        monkeypatch.setattr(module, "BATCH_RECORDS", 2)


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


def test_counts_equal_a_brute_force_answer_after_any_changes(location, profile):
    chance, held = random.Random(5), {}
    with quiet(location, profile=profile) as memory:
        for _ in range(25):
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
    for table in TABLES:
        assert sql(location, f"SELECT * FROM {table}") == []


def test_links_follow_the_profile_at_once_without_being_derived_again(
    memory, location, tmp_path, distributions
):
    unpack(distributions, "twin", PAIRS.replace("tag.strip()", "tag.strip().split()[0]"))
    both = write_profile(tmp_path, "plugins: [wordnet, pairs, twin]", "both.yaml")
    twin = write_profile(tmp_path, "plugins: [wordnet, twin]", "twin.yaml")
    with switched(location, profile=both) as opened:
        opened.retag()
    for profile, expected in [
        (twin, {"Renewal": 3, "price": 1}),
        ("default", {}),
        (both, {"Renewal": 3, "price": 1, "price rise": 1}),
    ]:
        with switched(location, profile=profile) as opened:
            assert dict(summary(opened.graph.tags("Acme"))) == expected
            assert {link.tag for link in memory.graph.links("b")} - {"renewal"} == (
                expected.keys() - {"Renewal"}
            )
            assert opened.check().problems == []


def test_a_process_that_still_has_a_dropped_plugin_adds_no_links(memory, location):
    with switched(location, profile="default") as other:
        memory.add("Acme>breach")
        assert other.graph.tags("Acme") == []
        assert other.check().problems == []


def test_cues_follow_a_change_of_term_plugins(memory, location, tmp_path, distributions):
    unpack(distributions, "words", words_plugin("stem-"), "Words")
    with switched(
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
        "UPDATE tw_links SET doc = doc + 9",
        "DELETE FROM tw_edges WHERE doc = 0",
        "INSERT INTO tw_edges SELECT ns, doc + 9, edges FROM tw_edges",
        "UPDATE tw_edges SET edges = (SELECT tags FROM tw_derivations) WHERE doc = 0",
        "UPDATE tw_nodes SET records = 9",
        "UPDATE tw_pairs SET other = other / 2",
        "UPDATE tw_pairs SET records = 9",
        "UPDATE tw_nodes SET pairs = 9",
    ],
)
def test_check_finds_and_repairs_a_damaged_graph(memory, location, damage):
    before = memory.graph.tags("Acme")
    sql(location, damage)
    assert memory.check(repair=True).problems == DAMAGED
    assert (memory.check().problems, memory.graph.tags("Acme")) == ([], before)


def rewrite_edges(location, change):
    [(packed,)] = sql(location, "SELECT edges FROM tw_edges WHERE doc = 0")
    digits = edges.pack(map(change, edges.unpack(packed))).hex()
    blob = f"decode('{digits}', 'hex')" if is_postgres(location) else f"x'{digits}'"
    sql(location, f"UPDATE tw_edges SET edges = {blob} WHERE doc = 0")


def test_check_finds_cues_with_the_wrong_numbers(memory, location, tmp_path):
    bare = write_profile(tmp_path, "plugins: [pairs]", "bare.yaml")
    signature = sql(location, "SELECT value FROM tw_meta WHERE name = 'cue_naming'")[0][0]
    with quiet(location, profile=bare, adopt=False) as other:
        other.check(repair=True)
        other.add("dogs>bark")
    quoted = signature.replace("'", "''")
    sql(location, f"UPDATE tw_meta SET value = '{quoted}' WHERE name = 'cue_naming'")
    assert memory.check().problems == DAMAGED


def test_reading_damaged_edges_says_how_to_repair_them(memory, location):
    sql(location, "UPDATE tw_edges SET edges = (SELECT tags FROM tw_derivations)")
    with pytest.raises(
        tagwell.StoreError, match=r"^the graph is damaged; run 'tagwell check --rep"
    ):
        memory.graph.tags("Acme")


def test_a_record_has_a_bounded_number_of_edges(memory, monkeypatch):
    monkeypatch.setattr(writing, "EDGES_PER_RECORD", 3)
    memory.add("hub>a; hub>b; hub>c", properties=["title:hub"])
    assert {tag.tag for tag in memory.graph.tags("hub")} == {"title", "a", "b"}


def test_check_under_other_term_plugins_still_compares_the_texts(memory, location, tmp_path):
    bare = write_profile(tmp_path, "plugins: [pairs]", "bare.yaml")
    with quiet(location, profile=bare, adopt=False) as other:
        assert other.check().problems == []
        rewrite_edges(location, lambda edge: replace(edge, tag_text="x"))
        assert other.check().problems == DAMAGED


def test_every_record_of_every_namespace_follows_the_profile(memory, location, tmp_path, profile):
    with quiet(location, namespace="other") as other:
        other.add_many({"id": str(n), "content": "dogs>bark"} for n in range(5))
    bare = write_profile(tmp_path, "plugins: [pairs]", "bare.yaml")
    for chosen, cue, found in [
        (bare, "dogs", "43210"),
        ("default", "dogs", ""),
        (profile, "dog", "43210"),
    ]:
        with switched(location, profile=chosen, namespace="other") as other:
            assert ids(other.graph.contents(cue, "bark")) == list(found)


def test_only_what_a_change_touches_is_linked_again(
    memory, location, tmp_path, distributions, monkeypatch
):
    unpack(distributions, "cows", PAIRS.replace('if ">" in part', 'if "cows" in part'))
    relinked, link = [], upkeep.link
    monkeypatch.setattr(upkeep, "link", lambda t, docs: (relinked.extend(docs), link(t, docs)))
    memory.add_many(["no links", "dogs>bark", "cats>purr", "cows>moo"])
    both = write_profile(tmp_path, "plugins: [wordnet, literal, pairs, cows]", "both.yaml")
    with switched(location, profile=both) as opened:
        opened.retag()
    for plugins, docs in [
        ("wordnet, literal, pairs", [6]),
        ("wordnet, literal, pairs, chrono", []),
        ("pairs", [0, 4, 5, 6]),
        ("chrono", [0, 1, 2, 4, 5, 6]),
    ]:
        relinked.clear()
        switched(
            location, profile=write_profile(tmp_path, f"plugins: [{plugins}]", "p.yaml")
        ).close()
        assert relinked == docs


def test_a_write_visits_the_graph_only_for_properties_that_name_a_cue(monkeypatch):
    relinked = []
    monkeypatch.setattr(upkeep, "note_linking", lambda *_: None)
    monkeypatch.setattr(upkeep, "link", lambda _, docs: relinked.extend(docs))
    monkeypatch.setattr(upkeep, "_link_new", lambda _, records, links: relinked.extend(records))
    lives = [
        SimpleNamespace(doc=doc, row=SimpleNamespace(properties=properties))
        for doc, properties in enumerate(['["title:a"]', '["org:b"]'] * 3)
    ]
    writer = upkeep.LinkWriter(None)
    writer.add_records(lives[:2])
    writer.add_records(lives[2:4])
    for live in lives[4:]:
        writer.replace_record(None, live)
    other = SimpleNamespace(doc=9, row=SimpleNamespace(properties='["org:c"]'))
    for old, new in (lives[0], lives[0]), (lives[1], other), (lives[0], other):
        writer.replace_record(old, new)
    writer.save(purge=False)
    assert relinked == [0, 2, 4, 9]


def test_cues_are_read_again_only_when_the_term_plugins_change(
    memory, location, tmp_path, monkeypatch
):
    passes = []
    monkeypatch.setattr(upkeep, "_renumber_cues", passes.append)
    for plugins, expected in [("wordnet, literal, pairs, chrono", 0), ("wordnet, pairs", 1)]:
        switched(
            location, profile=write_profile(tmp_path, f"plugins: [{plugins}]", "p.yaml")
        ).close()
        assert len(passes) == expected


@pytest.mark.parametrize("adopts", [True, False])
def test_opening_a_settled_store_waits_for_no_writer(memory, location, monkeypatch, adopts):
    monkeypatch.delattr(Storage, "administering")
    with quiet(location, adopt=adopts) as opened:
        assert opened.graph.tags("Acme").total == 2


def test_links_follow_a_forced_return_to_an_older_plugin(location, tmp_path, distributions):
    profile = write_profile(tmp_path, "plugins: [twin]")
    distributions.install("twin", PAIRS.replace("tag.strip()", "'new'"), "2.0")
    with quiet(location, profile=profile) as newer:
        newer.add("Acme>old")
    distributions.install("twin", PAIRS, "1.0")
    with pytest.warns(tagwell.TagwellWarning, match="newer"):
        older = quiet(location)
    with older:
        assert summary(older.graph.tags("Acme")) == [("new", 1)]
        older.retag(force=True)
        assert summary(older.graph.tags("Acme")) == [("old", 1)]
