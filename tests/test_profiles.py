"""Profiles, and loading the plugins that they name."""

import json
import re
import subprocess
import sys
import warnings

import jsonschema
import pytest
from support.stores import all_rows, quiet, sql, words_plugin, write_profile

import tagwell
from tagwell.contracts.ranking import RETIRED
from tagwell.pipeline.profile import load_profile, read_document, shipped_names
from tagwell_engine.pipeline.pipeline import Pipeline

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)


def load(path):
    return Pipeline(load_profile(path))


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_profile_loads(name):
    assert {"wordnet", "chrono", "literal"} <= {plugin.name for plugin in load(name).plugins}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plugins: [wordnett]", "'wordnett'.*installed: .*wordnet"),
        ("plugin: [wordnet]", "'plugin'.*plugins, search"),
        ("plugins: [{name: chrono, setings: {}}]", "'plugins.0.setings'.*name, settings, deferred"),
        ("plugins: [{name: chrono, settings: {zone: UTC}}]", "'settings.zone'.*timezone"),
        ("plugins: [{name: chrono, settings: {date_order: X}}]", "settings.date_order.*DMY"),
        ("plugins: [{name: literal, settings: {x: 1}}]", "'settings.x'"),
        ("plugins: []\nsearch: {kay: 1}", "'search.kay'.*valid keys"),
        ("plugins: [wordnet, chrono, wordnet]", "'wordnet' is listed twice"),
        ("plugins: [wordnet]\nplugins: [chrono]", "'plugins' appears twice"),
        ("plugins:\n\t- wordnet", "line 2.*tabs"),
        ("plugins: [7]", "plugins.0"),
        ("plugins: !!python/name:os.getcwd ''", "not valid YAML"),
        ("", "expected the key 'plugins'"),
        (LAUGHS, "limit of 100,000 values"),
        ("plugins: &self [*self]", "inside its own anchor"),
        ("plugins: " + "[" * 100, "limit of 64 levels"),
        ("plugins: " + "[" * 100_000, "nest"),
        ("#" * 300_000, "limit of 256 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_profile_is_refused_with_its_file_and_key(tmp_path, text, message):
    with pytest.raises(tagwell.ProfileError, match=rf"profile\.yaml: .*{message}"):
        load(write_profile(tmp_path, text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_is_read_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "saved.yaml"
    text = "# Zoë's\r\n\r\nplugins:\r\n- wordnet\r\n- name: chrono\r\n  settings:\r\nsearch:\r\n"
    path.write_bytes(text.encode(encoding))
    assert [plugin.name for plugin in load(path).plugins] == ["wordnet", "chrono"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed\nclass P: pass", "cannot be imported.*not_installed"),
        ("class P: pass", "not a subclass"),
        ("import tagwell\nclass P(tagwell.Plugin): pass", "no 'extract' hook"),
        (words_plugin("").replace("read_query", "read_querry"), "read_querry.*valid hooks"),
        (words_plugin("").replace("self, record", "self, note"), "note.*valid hooks"),
    ],
    ids=["import", "class", "no hook", "hook name", "hook argument"],
)
def test_a_broken_plugin_stops_start_up(tmp_path, distributions, source, message):
    distributions.install("broken", source)
    with pytest.raises(tagwell.ProfileError, match=rf"profile\.yaml: .*'broken'.*{message}"):
        load(write_profile(tmp_path, "plugins: [broken]"))


def test_two_packages_with_one_plugin_name_are_refused(distributions):
    distributions.install("rival", words_plugin(""), entry_points={"wordnet": "Words"})
    with pytest.raises(tagwell.ProfileError, match=r"both provide .wordnet."):
        load("default")


def test_only_the_plugins_named_are_imported(distributions):
    distributions.install("bystander", words_plugin(""))
    load("default")
    assert "tagwell_bystander" not in sys.modules


def test_the_store_remembers_its_profile_even_without_the_file(location, tmp_path):
    path = write_profile(tmp_path, "plugins: [{name: chrono, settings: {timezone: Asia/Tokyo}}]")
    quiet(location, profile=path).close()
    path.unlink()
    with quiet(location) as memory:
        assert memory.when("2027-03-01").start.hour == 15
    with pytest.warns(tagwell.TagwellWarning, match="keeps its own profile"):
        chat = quiet(location, profile="chat")
    with chat:
        chat.retag(switch=True)
    with quiet(location) as memory:
        assert memory.status().profile == "chat"


def test_a_profile_that_is_not_adopted_changes_nothing(memory, location):
    memory.add("apples")
    before = all_rows(location)
    with tagwell.open(location, profile="chat", adopt=False) as visitor:
        assert len(visitor.search("apples")) == 1
        assert visitor.retag().derived == 0
    assert all_rows(location) == before


def test_a_mapping_is_a_profile_that_the_store_remembers(location):
    tokyo = {"plugins": [{"name": "chrono", "settings": {"timezone": "Asia/Tokyo"}}]}
    quiet(location, profile=tokyo).close()
    with quiet(location) as memory:
        assert memory.when("2027-03-01").start.hour == 15
    with pytest.raises(tagwell.ProfileError, match=r"search\.k1"):
        quiet(location, profile={"plugins": [], "search": {"k1": float("nan")}})


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_profile_is_valid_and_fits_the_schema(name):
    document = read_document(name)
    Pipeline(load_profile(document))
    jsonschema.validate(document, tagwell.Profile.schema())


def test_a_remembered_profile_gives_the_same_tags_without_pydantic(tmp_path):
    plugins = [
        {"name": "wordnet", "settings": {"stop_words": ["the"], "wordnet_folder": "/nowhere"}},
        {"name": "chrono", "settings": {"timezone": "Asia/Tokyo"}},
    ]
    with quiet(tmp_path / "a.db", profile={"plugins": plugins, "search": {"k1": 1}}) as memory:
        memory.add("The contract")
    program = (
        "import sys, tagwell; status = tagwell.open('a.db', background=False).status();"
        "print([plugin.current for plugin in status.plugins], 'pydantic' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"[1, 1] False\n"
    )


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_retired_key_is_ignored_with_one_warning(location):
    key, advice = next(iter(RETIRED.items()))
    profile = {"plugins": ["wordnet"], "search": {key: 0.5}}
    with pytest.warns(tagwell.TagwellWarning, match=f"search.{key} .{re.escape(advice)}"):
        quiet(location, profile=profile).close()
    remembered = json.dumps({"source": "(mapping)", "copy": profile, "withheld": {}})
    sql(location, f"UPDATE tw_meta SET value = '{remembered}' WHERE name = 'profile'")
    with warnings.catch_warnings(action="error"), quiet(location) as memory:
        assert memory.search(memory.add("soup").content)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_shipped_profile_follows_an_upgrade(location, tmp_path, monkeypatch):
    monkeypatch.setattr("tagwell.pipeline.profile.SHIPPED", tmp_path)
    for plugins in ["literal"], ["literal", "wordnet"]:
        write_profile(tmp_path, f"plugins: {plugins}", "default.yaml")
        for _ in range(2):
            with quiet(location) as memory:
                assert [plugin.name for plugin in memory.status().plugins] == plugins


ENDLESS = """
import itertools, tagwell

class Endless(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return itertools.repeat(tagwell.Term("again"))

class InABatch(Endless):
    @tagwell.hookimpl
    def extract_batch(self, records):
        return map(self.extract, records)

class OfBatches(Endless):
    @tagwell.hookimpl
    def extract_batch(self, records):
        return itertools.repeat([])
"""


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_plugin_that_yields_for_ever_fails_at_the_limit(location, distributions, monkeypatch):
    monkeypatch.setattr(tagwell.limits, "TAGS_PER_RECORD", 100)
    points = {name.lower(): name for name in ("Endless", "InABatch", "OfBatches")}
    distributions.install("endless", ENDLESS, entry_points=points)
    with quiet(location, profile={"plugins": list(points)}) as memory:
        with pytest.warns(tagwell.TagwellWarning):
            memory.add("x")
        assert all("more than" in each.failures[0].error for each in memory.status().plugins)
        with pytest.warns(tagwell.TagwellWarning, match="on the query.*more than the limit"):
            memory.search("x")
