import warnings

import pytest
from support.models import write_tiny_bert
from support.stores import ids, quiet

import tagwell.testing

QUESTION = "How many people lived in Berlin?"
TEXTS = {
    "chatter": "Many people live for music, and people love the Berlin techno scene.",
    "answer": "About 3.7 million people live in Berlin, the largest of the many German cities.",
}


def open_with(folder, *plugins):
    memory = quiet(folder / f"{len(plugins)}.db", profile={"plugins": ["wordnet", *plugins]})
    memory.add_many({"id": key, "content": text} for key, text in TEXTS.items())
    return memory


class TestConformance(tagwell.testing.Conformance):
    plugin = "rerank"

    @pytest.fixture(autouse=True)
    def _tiny_model(self, tmp_path):
        self.settings = {"model": write_tiny_bert(tmp_path, classifier=True)}


def test_the_default_model_puts_the_answer_first(tmp_path):
    with open_with(tmp_path) as plain, open_with(tmp_path, "rerank") as memory:
        assert ids(plain.search(QUESTION)) == ["chatter", "answer"]
        hits = memory.search(QUESTION, explain=True)
        assert ids(hits) == ["answer", "chatter"]
        assert ids(memory.search(QUESTION, limit=1)) == ["answer"]
        last = hits[0].explanation[-1]
        assert (last.signal, last.plugin) == ("rerank", "rerank")
        assert sum(part.score for part in hits[0].explanation) == pytest.approx(hits[0].score)


def test_a_missing_model_warns_once_and_leaves_the_order(tmp_path):
    missing = {"name": "rerank", "settings": {"model": str(tmp_path / "none")}}
    with open_with(tmp_path, missing) as memory, warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", tagwell.TagwellWarning)
        for _ in range(2):
            assert ids(memory.search(QUESTION)) == ["chatter", "answer"]
    assert len(heard) == 1
