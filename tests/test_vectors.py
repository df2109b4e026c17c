"""The vector index and fusion, with a plugin whose vectors are written out in the content."""

import numpy as np
import pytest
from support.graphs import unpack
from support.stores import all_rows, counts, ids, quiet, sql

import tagwell
from tagwell_engine.store.indexes.vectors import index

# "cat <1 0>" has the vector (1, 0). Each further <...> is another passage.
PLUGINS = """
import dataclasses, re, tagwell

class Written(tagwell.Plugin):
    kinds = (tagwell.Vector,)

    @dataclasses.dataclass
    class Settings:
        model: str = "a"

    @tagwell.hookimpl
    def extract(self, record):
        return [
            tagwell.Vector(found[1].split(), self.settings.model, *found.span())
            for found in re.finditer("<(.*?)>", record.content)
        ]

class Shortest(tagwell.Plugin):
    @tagwell.hookimpl
    def rerank(self, query, hits):
        odd = {"fail": [], "nan": [float("nan")] * len(hits)}
        return odd.get(query.split()[-1], [-len(hit.record.content) for hit in hits])
"""
on_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def profile(model="a", **more):
    return {"plugins": ["wordnet", {"name": "written", "settings": {"model": model}, **more}]}


def written(vector):
    return f"<{' '.join(f'{value:.2f}' for value in vector)}>"


@pytest.fixture
def memory(location, distributions):
    unpack(distributions, "written", PLUGINS, "Written")
    with quiet(location, profile=profile()) as opened:
        yield opened


def fill(memory, **contents):
    memory.add_many({"id": key, "content": text} for key, text in contents.items())


def test_meaning_finds_records_and_scales_keyword_scores(memory):
    fill(memory, both="cat <1 0>", word="cat <0 1>", near="tom <0 1> <3 1>", far="tax <-1 1>")
    page = memory.search("cat <1 0>", explain=True)
    assert (ids(page), page.total) == (["both", "word", "near"], 3)
    assert [hit.cosine for hit in page] == pytest.approx([1, 0, 0.95], abs=0.01)
    signals = [[(part.signal, part.plugin) for part in hit.explanation] for hit in page]
    term, meaning = ("terms", "wordnet"), ("meaning", "written")
    assert signals == [[term, meaning], [term, meaning], [meaning]]
    for hit in page:
        assert hit.matched
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score)
    assert ids(memory.search("<1 0>", exact=True)) == ["both", "near"]


@on_sqlite
def test_a_faint_likeness_matches_only_among_few_records(memory):
    fill(memory, faint="<25 97>")
    assert ids(memory.search("<1 0>")) == ["faint"]
    memory.add_many({"content": "<0 1>"} for _ in range(100))
    assert not memory.context("<1 0>")


def test_filters_apply_before_the_cut_and_change_no_score(memory):
    memory.add_many({"content": f"cat <9 {n % 3}>"} for n in range(200))
    memory.add("pet <1 1>", id="kept", thread="t")
    memory.add("pet <1 0>", id="past", thread="t", expires_at="2020")
    (hit,) = memory.search("cat <1 0>", thread="t")
    assert (hit.record.id, hit.score) in [
        (each.record.id, pytest.approx(each.score))
        for each in memory.search("cat <1 0>", limit=999)
    ]
    assert ids(memory.search("<1 0>", thread="t", include_past=True)) == ["past", "kept"]


def test_an_open_reader_follows_edits_and_a_purge_leaves_no_vector(memory, location):
    with quiet(location) as reader:
        fill(memory, a="<1 0 0>", b="<65 66 127>")
        assert ids(reader.search("<1 0 0>")) == ["a", "b"]
        memory.update("a", "<-1 0 0>")
        assert ids(reader.search("<1 0 0>")) == ["b"]
        memory.update("a", "no vector")
        assert ids(reader.search("<-1 0 0>")) == []
        assert "AB\\x7f" in repr(all_rows(location)["tw_vectors"])
        memory.delete("b", purge=True)
        assert ids(reader.search("<1 0 0>")) == []
        assert "AB\\x7f" not in repr(all_rows(location))
    assert memory.check().problems == []


def test_namespaces_keep_their_vectors_apart_and_erase_removes_them(memory, location):
    fill(memory, mine="<1 0>")
    fill(memory.store.namespace("other"), theirs="<1 0>")
    assert ids(memory.search("<1 0>")) == ["mine"]
    memory.store.erase("other")
    assert len(all_rows(location)["tw_vectors"]) == 1


def test_while_the_model_changes_old_vectors_are_not_compared(memory, location):
    fill(memory, old="cat <1 0>")
    with quiet(location, profile=profile("b")) as changed:
        fill(changed, new="pet <1 0>")
        assert counts(changed, "written") == (1, 1, 0)
        assert ids(changed.search("<1 0>")) == ["new"]
        assert {h.record.id: h.cosine for h in changed.search("cat <1 0>")} == {
            "old": None,
            "new": 1,
        }
        changed.retag()
        assert ids(changed.search("<1 0>")) == ["new", "old"]
        assert changed.search("<1 0 0>") == []


@on_sqlite
def test_a_deferred_plugin_embeds_queries(memory, location):
    with quiet(location, profile=profile(deferred=True)) as later:
        fill(later, a="<1 0>")
        assert later.search("<1 0>") == []
        later.retag()
        assert ids(later.search("<1 0>")) == ["a"]


def test_check_finds_and_repairs_a_lost_vector(memory, location):
    fill(memory, a="<1 0>")
    sql(location, "DELETE FROM tw_vectors")
    assert "vector index does not match" in str(memory.check().problems)
    memory.check(repair=True)
    assert (memory.check().problems, ids(memory.search("<1 0>"))) == ([], ["a"])


@on_sqlite
def test_a_common_name_is_left_out_of_the_embedded_query(memory):
    # To the plugin, the vector in the query is whole only once the name is gone.
    memory.add_many({"content": f"Ann said {n}"} for n in range(30))
    fill(memory, near="<1 0>")
    assert "near" in ids(memory.search("pet <1 Ann's 0>", limit=99))


@on_sqlite
def test_the_shortlist_agrees_with_brute_force_through_many_writes(memory, monkeypatch):
    monkeypatch.setattr(index, "SHORTLIST", 0)
    chance, vectors = np.random.default_rng(0), {}
    topics = chance.normal(size=(40, 70))
    for size in (900, 1, 30, 2, 100, 1, 300):
        keys = map(str, chance.choice(1500, size, replace=False))
        new = {key: topics[chance.integers(40)] + chance.normal(size=70) for key in keys}
        fill(memory, **{key: written(vector) for key, vector in new.items()})
        vectors |= new
        memory.delete(vectors.popitem()[0])
        query = topics[size % 40]
        true = {
            k: v @ query / np.linalg.norm(v) / np.linalg.norm(query) for k, v in vectors.items()
        }
        cosines = [true[key] for key in ids(memory.search(written(query)))]
        assert cosines == pytest.approx(sorted(true.values(), reverse=True)[:10], abs=0.005)


@on_sqlite
def test_pages_by_meaning_repeat_and_skip_nothing(memory):
    memory.add_many({"id": str(n), "content": f"<100 {n}>"} for n in range(150))
    listed, cursor = [], None
    for _ in range(4):
        page = memory.search("<1 0>", limit=40, cursor=cursor)
        listed, cursor = listed + page, page.next_cursor
    assert (sorted(map(int, ids(listed))), cursor) == (list(range(150)), None)


@pytest.fixture
def reranking(tmp_path, distributions):
    unpack(distributions, "shortest", PLUGINS, "Shortest")
    with quiet(tmp_path / "m.db", profile={"plugins": ["wordnet", "shortest"]}) as opened:
        opened.add_many({"id": str(n), "content": "cat " * (n + 1)} for n in range(35))
        yield opened


def test_a_reranker_reorders_the_best_thirty_on_any_scale(reranking):
    hits = reranking.search("cat", limit=35)
    assert ids(hits) == [*map(str, range(5, 35)), "4", "3", "2", "1", "0"]
    assert all(hit.score > 0 for hit in hits)
    assert ids(reranking.search("cat", limit=2)) == ["5", "6"]


@pytest.mark.parametrize("query", ["cat fail", "cat nan"])
def test_a_reranker_that_fails_is_skipped(reranking, query):
    with pytest.warns(tagwell.TagwellWarning, match="'shortest' failed on the hits"):
        assert ids(reranking.search(query, limit=2)) == ["34", "33"]


@on_sqlite
def test_one_weak_keyword_does_not_bury_the_nearest_record(memory):
    memory.add_many({"content": f"Tips for tiling, part {n} <0 1>"} for n in range(5))
    fill(memory, sleep="No screens late at night <1 0>")
    assert ids(memory.search("tips for zzz <1 0>"))[0] == "sleep"


@on_sqlite
def test_a_faint_likeness_is_a_hit_only_beside_a_match(memory):
    fill(memory, faint="<15 99>")
    assert memory.search("<1 0>") == []
    fill(memory, near="<1 0>")
    assert [(h.record.id, h.matched) for h in memory.search("<1 0>")] == [
        ("near", True),
        ("faint", False),
    ]
