"""Rank features that a plugin gives for a whole batch at once."""

import pytest
from support.stores import ids, quiet

import tagwell

LOUD = """
import tagwell

class Loud(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return [tagwell.Term(word.lower()) for word in record.content.split()]

    @tagwell.hookimpl
    def rank_features_batch(self, records):
        if any("poison" in record.content for record in records):
            raise ValueError("poisoned")
        return [{"loud": 1} if record.content.isupper() else None for record in records]
"""


@pytest.fixture
def memory(tmp_path, distributions):
    distributions.install("loud", LOUD)
    profile = {"plugins": ["loud"], "search": {"features": {"loud": 1}}}
    with quiet(tmp_path / "store.db", profile=profile) as opened:
        yield opened


def test_each_record_gets_its_own_features(memory):
    memory.add_many({"id": text, "content": text} for text in ("tea a", "TEA B", "tea c", "tea d"))
    assert ids(memory.search("tea"))[0] == "TEA B"


def test_a_record_that_fails_costs_the_others_nothing(memory):
    with pytest.warns(tagwell.TagwellWarning, match="'tea poison'.*poisoned"):
        memory.add_many({"id": text, "content": text} for text in ("TEA A", "tea poison", "tea c"))
    assert ids(memory.search("tea")) == ["TEA A", "tea c"]
