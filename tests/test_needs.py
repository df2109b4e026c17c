"""Plugins that read the tags of others."""

import sys

import pytest
from support.stores import counts, ids, quiet

import tagwell

SOURCE = """
import tagwell

CALLS = []

class Sizes(tagwell.Plugin):
    kinds = (tagwell.Field,)
    output_version = FACTOR

    @tagwell.hookimpl
    def extract(self, record):
        CALLS.append(record.content)
        if record.content == "bad":
            raise ValueError("no size")
        return [tagwell.Field("size", FACTOR * len(record.content))]

class Large(tagwell.Plugin):
    needs = ("sizes",)
    output_version = LEAST

    @tagwell.hookimpl
    def extract(self, record, tags):
        return [tagwell.Term("large") for tag in tags if tag.value >= LEAST]

class Batched(Large):
    @tagwell.hookimpl
    def extract_batch(self, records, tags):
        return map(self.extract, records, tags)

class Hen(Large):
    needs = ("egg",)

class Egg(Large):
    needs = "hen"

class Defaulted(Large):
    @tagwell.hookimpl
    def extract(self, record, tags=()):
        return []
"""
NAMES = ["sizes", "large", "batched", "hen", "egg", "defaulted"]
pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def install(distributions):
    def install(factor=1, least=5, version="1.0"):
        source = f"FACTOR, LEAST = {factor}, {least}\n{SOURCE}"
        points = {name: name.title() for name in NAMES}
        distributions.install("needy", source, version, entry_points=points)

    install()
    return install


def calls():
    return sys.modules["tagwell_needy"].CALLS


def large(memory):
    tagged = (
        key for key in ids(memory.timeline()) for tag in memory.tags(key) if tag.kind == "term"
    )
    return list(tagged)


@pytest.mark.parametrize("name", ["large", "batched"])
def test_a_need_runs_first_and_once(location, install, name):
    with quiet(location, profile={"plugins": [name, "sizes"]}) as memory:
        memory.add_many({"id": text, "content": text} for text in ["ant", "elephant"])
        assert calls() == ["ant", "elephant"]
        assert large(memory) == ["elephant"]
        assert ids(memory.search("rhinoceros")) == ["elephant"], "a query gets the need's tags too"


@pytest.mark.parametrize("deferred", [False, True])
def test_upgrading_a_need_makes_its_reader_stale_but_not_the_other_way(location, install, deferred):
    profile = {"plugins": [{"name": name, "deferred": deferred} for name in ("large", "sizes")]}
    with quiet(location, profile=profile) as memory:
        memory.add("ant", id="ant")
        memory.retag()
        assert calls() == ["ant"]
    install(factor=2, version="2.0")
    with quiet(location) as memory:
        assert counts(memory, "large") == (0, 1, 0)
        memory.retag()
        assert large(memory) == ["ant"]
    install(factor=2, least=7, version="3.0")
    with quiet(location) as memory:
        assert counts(memory, "sizes") == (1, 0, 0)
        memory.retag()
        assert calls() == [], "the need's stored tags are used"
        assert large(memory) == []


def test_a_reader_fails_where_its_need_did(location, install):
    with quiet(location, profile={"plugins": ["sizes", "large"]}) as memory:
        with pytest.warns(tagwell.TagwellWarning):
            memory.add_many({"id": text, "content": text} for text in ["bad", "elephant"])
        assert large(memory) == ["elephant"]
        (failure,) = memory.status().plugins[1].failures
        assert failure.error == "ValueError: no size (in 'sizes', which 'large' needs)"


def test_needs_that_cannot_be_met_stop_start_up(location, install):
    for plugins, message in [
        (["large"], "'large' needs 'sizes', which the profile lacks"),
        (["hen", "egg"], "cycle: 'hen' needs 'egg' needs 'hen'"),
        (["large", {"name": "sizes", "deferred": True}], "is deferred; defer 'large' too"),
        (["sizes", "defaulted"], "remove that of 'tags'"),
    ]:
        with pytest.raises(tagwell.ProfileError, match=message):
            quiet(location, profile={"plugins": plugins})
