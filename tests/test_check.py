"""`check` finds each kind of damage, and `repair` mends it."""

import pytest
from support.stores import ids, quiet, sql

import tagwell
from tagwell_engine.store.indexes.terms import merging


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DELETE FROM tw_tail", "term index does not match"),
        ("DELETE FROM tw_segments", "term index does not match"),
        ("DELETE FROM tw_tombstones", "term index does not match"),
        ("DELETE FROM tw_blocks", "cannot be read"),
        ("UPDATE tw_blocks SET data = substr(data, 1, 40)", "cannot be read"),
        ("DELETE FROM tw_columns", "ranking columns"),
        ("UPDATE tw_intervals SET ends = ends + 1", "interval index"),
        ("UPDATE tw_tallies SET records = 1", "counts of tagged records"),
        ("UPDATE tw_namespaces SET records = 1", "count of records"),
        ("DELETE FROM tw_derivations WHERE block = 1", "term index does not match"),
        (
            "UPDATE tw_derivations SET tags = substr(tags, 2) WHERE block = 1",
            "derivations are damaged",
        ),
        ("UPDATE tw_derivations SET block = 999 WHERE block = 1", "term index does not match"),
        ("INSERT INTO tw_failures SELECT ns, 999, 1, 1, 1, 1, '' FROM tw_namespaces", "no record"),
    ],
)
def test_damage_is_found_and_repaired(memory, location, monkeypatch, damage, problem):
    monkeypatch.setattr(merging, "TAIL_SIZE", 200)
    monkeypatch.setattr(merging, "FIRST_MERGE_WIDTH", 8)
    memory.add_many({"id": f"r{n}", "content": f"apple {n} on 1 May 2027"} for n in range(50))
    memory.add_many({"id": f"r{n}", "content": f"pear {n} on 2 May 2027"} for n in range(25))
    memory.add("plum", id="last")
    answers = ids(memory.search("apple plum", limit=99)), ids(memory.timeline(about="2027-05-02"))
    assert memory.check().ok
    sql(location, damage)
    with quiet(location) as mender:
        report = mender.check()
        assert not report.ok
        assert problem in " ".join(report.problems)
        assert mender.check(repair=True).ok
        assert mender.check().problems == []
        assert {plugin.stale for plugin in mender.status().plugins} == {0}
    assert answers == (
        ids(memory.search("apple plum", limit=99)),
        ids(memory.timeline(about="2027-05-02")),
    )


def test_a_repair_that_leaves_damage_says_so(memory, location, monkeypatch):
    memory.add("apple")
    sql(location, "DELETE FROM tw_tail")
    monkeypatch.setattr("tagwell_engine.upkeep.check.rebuild", lambda tables: None)
    assert not memory.check(repair=True).ok


@pytest.mark.parametrize(
    ("loss", "problem"),
    [
        ("tw_bases", "the text of 1 earlier versions is missing"),
        ("tw_history", "5 versions were stored, but 2 are there"),
        ("tw_history WHERE id = 'deleted'", "5 versions were stored, but 3 are there"),
        ("tw_records", "5 versions were stored, but 3 are there"),
        ("tw_purges", "1 purge markers were stored, but 0"),
        ("tw_state WHERE ns <> 0", "1 entries of state were stored, but 0"),
        ("tw_state WHERE ns = 0", "1 entries of state were stored, but 0"),
        ("tw_namespaces", "the list of namespaces lacks 1"),
        ("tw_taggers", "list of plugin versions is incomplete"),
        ("tw_supersessions", "superseded records is incomplete"),
    ],
)
def test_lost_rows_are_found_and_only_an_index_is_called_repaired(memory, location, loss, problem):
    memory.add("long " * 200, id="edited")
    memory.update("edited", "short")
    memory.add_many({"id": key, "content": key} for key in ["deleted", "purged"])
    memory.add("newer", supersedes=["edited"])
    for state in memory.state("app"), memory.store.state("app"):
        state.update({"key": 1, "purged": 2})
    del memory.store.state("app")["purged"]
    memory.delete("deleted")
    memory.delete("purged", purge=True)
    assert memory.check().problems == []
    sql(location, f"DELETE FROM {loss}")
    assert problem in " ".join(memory.check().problems)
    if loss == "tw_bases":
        with pytest.raises(tagwell.StoreError, match="history of 'edited' is damaged"):
            memory.history("edited")
    assert memory.check(repair=True).repaired == (loss == "tw_supersessions")


@pytest.mark.parametrize(
    "losses",
    [
        ["tw_plugins"],
        ["tw_taggers"],
        ["tw_plugins", "tw_taggers"],
        ["tw_plugins WHERE plugin = (SELECT max(plugin) FROM tw_plugins)"],
        ["tw_taggers WHERE tagger = 1"],
    ],
    ids=", ".join,
)
def test_a_store_that_lost_plugin_versions_says_so_and_can_be_exported(
    memory, location, tmp_path, losses
):
    memory.add("apple on 1 May 2027", id="a")
    for loss in losses:
        sql(location, f"DELETE FROM {loss}")
    problem = "list of plugin versions is incomplete"
    with pytest.raises(tagwell.StoreError, match=problem):
        quiet(location)
    with quiet(location, read_only=True) as reader:
        with pytest.raises(tagwell.StoreError, match=problem):
            reader.status()
        assert reader.check().problems[0] == f"the {problem}"
        assert reader.export(tmp_path / "saved.jsonl").records == 1
