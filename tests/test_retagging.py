"""Tags that keep themselves current, with really installed versions of a plugin."""

import subprocess
import sys
import threading

import pytest
from support.stores import (
    all_rows,
    counts,
    ids,
    quiet,
    sql,
    wait_until,
    words_plugin,
    write_profile,
)

import tagwell

# Many of these tests open a store with fewer plugins than it has.
pytestmark = pytest.mark.filterwarnings("ignore:the store keeps its own profile")

RECORDS = [{"id": f"r{n}", "content": f"apple n{n}"} for n in range(30)]

# Its module's `gate`, `entered` and `seen` let a test hold it up and watch it.
GATED = """
import threading, tagwell
gate, entered, seen = threading.Event(), threading.Event(), []

class Gated(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        seen.append(record.content)
        entered.set()
        assert gate.wait(60)
        return [tagwell.Term("gated-" + record.content)]
"""
FLAKY = """
import asyncio, itertools, sys, tagwell

def cancel():
    raise asyncio.CancelledError

trouble = {"raise": lambda: 1 / 0, "none": lambda: None, "text": lambda: "tag", "ints": lambda: [1]}
trouble |= {"exit": sys.exit, "cancel": cancel}
trouble["endless"] = lambda: itertools.repeat(tagwell.Term("again"))

class Flaky(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return trouble.get(record.content.split()[0], lambda: [tagwell.Term("fine")])()
"""


@pytest.fixture
def version_one(location, tmp_path, distributions):
    """A store that version 1 of `words` has tagged."""
    distributions.install("words", words_plugin("v1:"), "1.0")
    with quiet(location, profile=write_profile(tmp_path, "plugins: [wordnet, words]")) as memory:
        memory.add_many(RECORDS)
    return location


def found(memory, query):
    return len(memory.search(query, limit=100))


def versions_on(memory, record_id):
    return {tag.plugin_version for tag in memory.tags(record_id) if tag.plugin == "words"}


def test_an_open_store_redoes_an_upgraded_plugin_by_itself(version_one, distributions):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    with tagwell.open(version_one) as memory:
        wait_until(lambda: counts(memory, "words") == (30, 0, 0))
        assert (found(memory, "v1:n7"), found(memory, "v2:n7")) == (0, 1)
        assert versions_on(memory, "r7") == {"2.0"}
        assert memory.check().problems == []


def test_old_tags_answer_until_new_ones_replace_them(version_one, distributions):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    with quiet(version_one) as memory:
        assert (counts(memory, "words"), counts(memory, "wordnet")) == ((0, 30, 0), (30, 0, 0))
        answers = []

        def look(done, total):
            hits = [memory.search(f"{v}:n{n}") for n in range(30) for v in ("v1", "v2")]
            answers.append((total, sum(map(len, hits))))

        report = memory.retag(progress=look)
    assert (report.derived, report.changed, report.left) == (30, 30, 0)
    assert len(answers) > 1
    assert set(answers) == {(30, 30)}


def test_only_the_changed_plugin_runs_again(location, tmp_path, distributions):
    distributions.install("gated", GATED)
    with quiet(location, profile=write_profile(tmp_path, "plugins: [gated]")) as memory:
        plugin = sys.modules["tagwell_gated"]
        plugin.gate.set()
        memory.add("apples", id="a")
    with quiet(location, profile=write_profile(tmp_path, "plugins: [gated, wordnet]")) as memory:
        assert memory.retag().derived == 1
        memory.update("a", thread="moved")
    assert plugin.seen == ["apples"]


def test_a_changed_setting_makes_tags_stale(memory, location):
    memory.add("Due on 1 March 2027", id="a")
    others = [plugin.name for plugin in memory.status().plugins if plugin.name != "chrono"]
    tokyo = {"plugins": [*others, {"name": "chrono", "settings": {"timezone": "Asia/Tokyo"}}]}
    with quiet(location, profile=tokyo) as moved:
        assert (counts(moved, "chrono"), counts(moved, "wordnet")) == ((0, 1, 0), (1, 0, 0))
        moved.retag()
        assert ids(moved.timeline(about="2027-02-28T16:00Z")) == ["a"]


def test_anchored_dates_follow_the_time_written(location):
    with quiet(location, profile="chat") as memory:
        memory.add("I ran yesterday", id="a", written_at="2023-05-08")
        memory.update("a", written_at="2024-01-02")
        assert memory.timeline(about="2023") == []
        assert ids(memory.timeline(about="2024-01-01")) == ["a"]


def test_a_dry_run_shows_samples_and_changes_nothing(version_one, distributions):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    before = all_rows(version_one)
    with quiet(version_one, adopt=False) as memory:
        report = memory.retag(dry_run=True)
    sample = report.samples[0]
    assert (report.changed, sample.plugin) == (30, "words")
    assert (sample.removed[0]["term"], sample.added[0]["term"]) == ("v1:apple", "v2:apple")
    assert all_rows(version_one) == before


def test_a_plugin_that_leaves_stops_matching_but_keeps_its_tags(
    version_one, tmp_path, distributions
):
    distributions.install("asker", words_plugin("asker:"))
    without = write_profile(tmp_path, "plugins: [asker]", "without.yaml")
    with quiet(version_one, profile=without) as memory:
        assert found(memory, "v1:apple") == 0
        assert {tags.name: tags.records for tags in memory.status().retired}["words"] == 30
        memory.update("r0", "pear")
    with quiet(version_one, profile=tmp_path / "profile.yaml") as memory:
        assert counts(memory, "words") == (29, 1, 0)
    with quiet(version_one, profile=without) as memory:
        assert memory.retag(prune=True, dry_run=True).pruned == 29
        assert memory.retag(prune=True).pruned == 29
        assert memory.status().retired == memory.check().problems == []


def test_an_older_plugin_leaves_newer_tags_alone_unless_forced(version_one, distributions):
    distributions.install("words", words_plugin("v0:"), "0.9")
    with pytest.warns(tagwell.TagwellWarning, match=r"1\.0.*retag --force"):
        memory = quiet(version_one)
    with memory:
        with pytest.warns(tagwell.TagwellWarning, match="retag --force"):
            assert memory.retag().derived == 0
        assert versions_on(memory, "r0") == {"1.0"}
        memory.retag(force=True)
        assert versions_on(memory, "r0") == {"0.9"}


def test_a_process_whose_profile_was_replaced_stops(version_one, distributions):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    with quiet(version_one) as first, quiet(version_one, profile="default") as second:
        second.retag(switch=True)
        assert first.retag(prune=True).derived == 0
        assert counts(second, "literal") == (30, 0, 0)


def test_a_running_process_keeps_the_version_that_it_imported(version_one, distributions):
    running = sys.modules["tagwell_words"]
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    sys.modules["tagwell_words"] = running
    with quiet(version_one) as memory:
        assert versions_on(memory, memory.add("pear").id) == {"1.0"}


@pytest.mark.slow
def test_a_killed_retag_resumes_where_it_was(version_one, distributions):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    dying = (
        "import os, sys, tagwell\n"
        "memory = tagwell.open(sys.argv[1], background=False)\n"
        "memory.retag(progress=lambda done, total: os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", dying, version_one]).returncode == -9
    with quiet(version_one) as memory:
        current, stale, _ = counts(memory, "words")
        assert current > 0
        assert memory.retag().derived == stale > 0


def test_tags_of_old_content_never_land_on_new_content(location, tmp_path, distributions):
    distributions.install("gated", GATED)
    profile = write_profile(tmp_path, "plugins: [{name: gated, deferred: true}]")
    with quiet(location, profile=profile) as memory:
        plugin = sys.modules["tagwell_gated"]
        memory.add("old", id="a")
        retag = threading.Thread(target=memory.retag)
        retag.start()
        assert plugin.entered.wait(60)
        memory.update("a", "new")
        plugin.gate.set()
        retag.join()
        assert memory.tags("a") == []
        memory.retag()
        assert [tag.term for tag in memory.tags("a")] == ["gated-new"]


def test_a_write_that_is_overtaken_derives_again(location, tmp_path, distributions):
    distributions.install("gated", GATED)
    with quiet(location) as other:
        other.add("old", id="a")
        with quiet(location, profile=write_profile(tmp_path, "plugins: [gated]")) as memory:
            plugin = sys.modules["tagwell_gated"]
            slow = threading.Thread(
                target=memory.update, args=["a"], kwargs={"properties": ["k:v"]}
            )
            slow.start()
            assert plugin.entered.wait(60)
            other.update("a", "new")
            plugin.gate.set()
            slow.join()
            assert (memory.get("a").content, memory.get("a").properties) == ("new", ["k:v"])
            assert [tag.term for tag in memory.tags("a")] == ["gated-new"]


def test_a_hung_deferred_plugin_blocks_nothing(version_one, tmp_path, distributions):
    distributions.install("gated", GATED)
    distributions.install("other", words_plugin("other:"))
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    text = "plugins: [{name: gated, deferred: true}, {name: other, deferred: true}, words]"
    earlier = set(threading.enumerate())
    with tagwell.open(version_one, profile=write_profile(tmp_path, text)) as memory:
        plugin = sys.modules["tagwell_gated"]
        assert plugin.entered.wait(60)
        memory.add("written meanwhile")
        wait_until(lambda: counts(memory, "words") == counts(memory, "other") == (31, 0, 0))
        assert found(memory, "other:meanwhile") == 1
        assert counts(memory, "gated") == (0, 31, 0)
    before = all_rows(version_one)
    plugin.gate.set()
    wait_until(
        lambda: "tagwell-retag" not in [each.name for each in {*threading.enumerate()} - earlier]
    )
    assert all_rows(version_one) == before


@pytest.mark.parametrize("trouble", ["raise", "none", "text", "ints", "exit", "cancel", "endless"])
def test_a_failing_plugin_costs_only_its_own_tags(location, tmp_path, distributions, trouble):
    distributions.install("flaky", FLAKY)
    with quiet(location, profile=write_profile(tmp_path, "plugins: [flaky, wordnet]")) as memory:
        with pytest.warns(tagwell.TagwellWarning, match="'flaky' failed on the record 'a'"):
            memory.add_many([{"id": "a", "content": f"{trouble} apples"}, "good"])
        assert "a" in ids(memory.search("apples"))
        assert counts(memory, "flaky") == (1, 0, 1)
        assert "Error" in memory.status().plugins[0].failures[0].error


@pytest.mark.filterwarnings("ignore::tagwell.TagwellWarning")
def test_a_failure_is_retried_with_back_off(location, tmp_path, distributions):
    distributions.install("flaky", FLAKY)
    with quiet(location, profile=write_profile(tmp_path, "plugins: [flaky]")) as memory:
        memory.add("raise")
        for _ in range(8):
            memory.retag()
        assert memory.status().plugins[0].failures[0].attempts == 9
        assert memory.catch_up().derived == 0, "not due for minutes"
        memory.add("none")
    sys.modules["tagwell_flaky"].trouble.clear()
    with tagwell.open(location) as memory:
        wait_until(lambda: counts(memory, "flaky") == (1, 0, 1))


@pytest.mark.parametrize("trouble", ["raise", "exit"])
def test_a_plugin_that_fails_on_a_query_is_skipped(location, tmp_path, distributions, trouble):
    distributions.install("flaky", FLAKY)
    with quiet(location, profile=write_profile(tmp_path, "plugins: [flaky, wordnet]")) as memory:
        memory.add("apples", id="a")
        with pytest.warns(tagwell.TagwellWarning, match="'flaky' failed on the query"):
            assert ids(memory.search(f"{trouble} apples")) == ["a"]


def test_the_background_outlives_damage_that_is_then_mended(version_one, distributions, caplog):
    distributions.upgrade("words", words_plugin("v2:"), "2.0")
    sql(version_one, "UPDATE tw_records SET properties = 'damaged' WHERE id = 'r5'")
    with tagwell.open(version_one) as memory:
        wait_until(lambda: "re-tagging has paused" in caplog.text)
        sql(version_one, "UPDATE tw_records SET properties = '[]'")
        wait_until(lambda: counts(memory, "words") == (30, 0, 0))


def test_a_record_counts_once_however_many_plugins_redo_it(version_one, tmp_path):
    profile = write_profile(tmp_path, "plugins: [literal, {name: words, deferred: true}]")
    shown = []
    with quiet(version_one, profile=profile) as memory:
        report = memory.retag(progress=lambda *done_of: shown.append(done_of))
    assert (report.derived, report.failed, report.left) == (30, 0, 0)
    assert shown[-1] == (60, 60)


def test_a_store_whose_plugin_was_uninstalled_says_how_to_open_it(version_one, distributions):
    distributions.uninstall("words")
    with pytest.raises(tagwell.ProfileError, match=r"'words'.*store remembers.*name another"):
        quiet(version_one)
    with quiet(version_one, profile="default") as memory:
        assert found(memory, "apple") == 30


def test_a_release_that_keeps_its_output_version_retags_nothing(location, distributions):
    def release(version, output):
        source = words_plugin("").replace("Plugin):", f"Plugin):\n    output_version = {output}")
        distributions.install("words", source, version)
        return quiet(location, profile={"plugins": ["words"]})

    with release("1.0", output=1) as memory:
        memory.add("apple", id="a")
    with release("1.1", output=1) as memory:
        memory.add("pear", id="b")
        assert (counts(memory, "words"), memory.retag().derived) == ((2, 0, 0), 0)
        assert (versions_on(memory, "a"), versions_on(memory, "b")) == ({"1.0"}, {"1.1"})
    with release("1.0", output=1) as memory:
        assert counts(memory, "words") == (2, 0, 0), "going back is no downgrade either"
    with release("1.2", output=2) as memory:
        assert memory.retag().derived == 2


def test_a_deferred_plugin_with_a_query_hook_reads_queries(location, distributions):
    distributions.install("words", words_plugin(""))
    with tagwell.open(
        location, profile={"plugins": [{"name": "words", "deferred": True}]}
    ) as memory:
        memory.add("apple", id="a")
        wait_until(lambda: ids(memory.search("apple")) == ["a"])


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_small_namespace_does_not_wait_for_a_large_one(location, distributions, monkeypatch):
    monkeypatch.setattr("tagwell_engine.upkeep.sweep.BATCH_RECORDS", 8)
    distributions.install("gated", GATED)
    profile = {"plugins": [{"name": "gated", "deferred": True}]}
    with tagwell.Store(location, profile=profile, background=False) as store:
        store.namespace("a-large").add_many(f"large{n}" for n in range(80))
        store.namespace("z-small").add("small")
    plugin = sys.modules["tagwell_gated"]
    plugin.gate.set()
    with tagwell.Store(location):
        wait_until(lambda: len(plugin.seen) == 81)
    assert plugin.seen.index("small") == 8


def test_the_worker_finds_what_another_process_left(location, database, distributions):
    distributions.install("words", words_plugin(""))
    profile = {"plugins": [{"name": "words", "deferred": True}]}
    with tagwell.Store(location, profile=profile) as store, quiet(location) as other:
        store.namespace("own").add("pear")
        wait_until(lambda: counts(store.namespace("own"), "words") == (1, 0, 0))
        other.add("apple")
        if database == "postgres":
            store.poll()
        wait_until(lambda: counts(other, "words") == (1, 0, 0))
