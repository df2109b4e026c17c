"""Stores and archives of format 1, as the last commit of that format wrote them."""

import json
import subprocess
import sys
from contextlib import closing

import pytest
from support.graphs import DUMPS, load_format_1
from support.schemas import schema
from support.stores import all_rows, ids, is_postgres, quiet, sql

import tagwell
from tagwell_engine.store import migrations
from tagwell_engine.store.databases.connecting import connect
from tagwell_engine.store.records.purges import id_hash
from tagwell_engine.store.upgrade import upgrade

COUNTS = json.loads((DUMPS / "counts.json").read_text())
OPENER = "import sys, tagwell; input(); print(bool(tagwell.open(sys.argv[1]).store.migrated))"


@pytest.fixture
def old(location):
    load_format_1(location)
    assert sql(location, "SELECT value FROM tw_meta WHERE name = 'format'") == [("1",)]
    return location


def versions(archive):
    lines = map(json.loads, archive.read_bytes().splitlines())
    keys = "id", "content", "properties", "thread", "written_at", "version", "changed_at", "origin"
    return [[line[key] for key in keys] for line in lines if "content" in line]


def test_opening_migrates_once_and_counts_every_table(old):
    with quiet(old) as memory:
        report = memory.store.migrated
        assert memory.status().format == 4
    assert (report.from_format, report.to_format) == (1, 4)
    counts = {count.table: (count.before, count.after) for count in report.tables}
    assert counts["tw_records"] == (COUNTS["tw_records"], COUNTS["tw_records"])
    assert counts["tw_history"] == (COUNTS["tw_history"], COUNTS["tw_history"] - 1)
    assert (counts["tw_purges"], counts["tw_links"]) == ((None, 1), (None, 0))
    with quiet(old) as memory:
        assert memory.store.migrated is None


def test_old_data_reads_whole_and_gains_links(old, database, tmp_path):
    with quiet(old, profile="graph") as memory:
        memory.export(tmp_path / "now.jsonl", all_namespaces=True)
        then = versions(DUMPS / f"{database}.archive.jsonl")
        assert versions(tmp_path / "now.jsonl") == then != []
        assert ids(memory.search("cancelling", exact=True)) == ["turn1"]
        assert ids(memory.timeline(about="April 2027")) == ["last"]
        assert memory.check(all_namespaces=True).problems == []
        assert memory.graph.tags("Acme") == []
        memory.retag()
        assert sum(tag.records for tag in memory.graph.tags("Acme")) >= 11
        assert memory.check(all_namespaces=True).problems == []


@pytest.mark.parametrize("adopt", [True, False])
def test_links_that_an_old_store_held_enter_the_graph(old, adopt):
    links = b'[{},[],[["Acme","hiring"]],{},[]]'.hex()
    blob = f"decode('{links}', 'hex')" if is_postgres(old) else f"x'{links}'"
    sql(old, f"UPDATE tw_derivations SET tags = {blob} WHERE ns = 1 AND doc = 0 AND plugin = 2")
    with quiet(old, adopt=adopt) as memory:
        assert ids(memory.graph.contents("Acme", "hiring")) == ["turn1"]


def test_an_old_archive_restores(memory, database):
    memory.restore(DUMPS / f"{database}.archive.jsonl", all_namespaces=True)
    assert memory.store.namespaces() == {"default": 31, "other": 1}
    assert len(memory.history("turn1")) == 2


def test_a_migrated_schema_equals_a_new_one(old, new_location):
    new = new_location()
    for location in (old, new):
        quiet(location).close()
    assert schema(old) == schema(new)


def test_a_read_only_store_is_not_migrated(old):
    before = all_rows(old)
    with pytest.raises(tagwell.StoreError, match=r"format 1 .*tagwell migrate"):
        tagwell.open(old, read_only=True)
    assert all_rows(old) == before


def test_a_count_that_differs_undoes_the_migration(old, monkeypatch):
    def lossy(session, advance, step=migrations.STEPS[1]):
        step(session, advance)
        session.execute("DELETE FROM tw_history")

    monkeypatch.setitem(migrations.STEPS, 1, lossy)
    before = all_rows(old)
    with pytest.raises(tagwell.StoreError, match=f"undone.*had {COUNTS['tw_history']} rows"):
        tagwell.open(old)
    assert all_rows(old) == before


@pytest.mark.slow
def test_a_killed_migration_leaves_format_one(old):
    dying = (
        "import os, sys, tagwell\n"
        "die = lambda done, total: done > total / 2 and os.kill(os.getpid(), 9)\n"
        "tagwell.open(sys.argv[1], progress=die)"
    )
    before = all_rows(old)
    assert subprocess.run([sys.executable, "-c", dying, old]).returncode == -9
    assert all_rows(old) == before
    with quiet(old) as memory:
        assert memory.store.migrated


@pytest.mark.slow
def test_of_two_processes_that_open_at_once_one_migrates(old):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    openers = [subprocess.Popen([sys.executable, "-c", OPENER, old], **pipes) for _ in range(2)]
    for opener in openers:
        print(file=opener.stdin, flush=True)
    assert sorted(opener.communicate()[0] for opener in openers) == ["False\n", "True\n"]


def test_the_loser_of_a_race_finds_nothing_to_do(old):
    with closing(connect(old, read_only=False, create=False)) as database:
        assert upgrade(database, None, None)
        assert upgrade(database, None, None) is None


def test_progress_counts_up_to_its_total(old):
    shown = []
    quiet(old, progress=lambda *done_of: shown.append(done_of)).close()
    assert shown == sorted(shown)
    assert shown[-1] == (2 * COUNTS["tw_records"], 2 * COUNTS["tw_records"])


def test_a_purge_from_before_the_migration_still_holds(old, database):
    lines = map(json.loads, (DUMPS / f"{database}.archive.jsonl").read_bytes().splitlines())
    (purged,) = [line["id"] for line in lines if "purged_at" in line]
    with quiet(old):
        assert sql(old, "SELECT id_hash FROM tw_purges") == [(id_hash(purged),)]
        assert sql(old, f"SELECT 1 FROM tw_history WHERE id = '{purged}'") == []
