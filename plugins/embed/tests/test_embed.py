"""The plugin with the default model, with a model in a folder, and with none."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from support.models import write_tiny_bert
from support.stores import counts, ids, quiet

import tagwell
import tagwell.testing
from tagwell_embed.passages import passages

FACTS = {
    "car": "My automobile would not start this morning.",
    "nuts": "Peanuts give Dana a dangerous rash.",
    "tax": "The quarterly invoices are overdue.",
}
FILLER = "The committee went over the usual matters and agreed on nothing much. "


def profile(**settings):
    return {"plugins": ["wordnet", {"name": "embed", "settings": settings}]}


@pytest.mark.slow
class TestConformance(tagwell.testing.Conformance):
    plugin = "embed"

    @pytest.fixture(autouse=True)
    def _tiny_model(self, tmp_path):
        self.settings = {"model": write_tiny_bert(tmp_path), "max_passages": 3}


@pytest.fixture(scope="module")
def semantic(tmp_path_factory):
    with quiet(tmp_path_factory.mktemp("semantic") / "m.db", profile="semantic") as memory:
        memory.add_many({"id": key, "content": text} for key, text in FACTS.items())
        yield memory


def test_a_paraphrase_is_found_and_the_explanation_says_how(semantic):
    hit = semantic.search("vehicle trouble", explain=True)[0]
    part = max(hit.explanation, key=lambda each: each.score)
    assert (hit.record.id, part.signal, part.plugin) == ("car", "meaning", "embed")
    assert sum(each.score for each in hit.explanation) == pytest.approx(hit.score)
    assert semantic.context("Who has a food allergy?").ids == ["nuts"]
    assert ids(semantic.similar("Car refused to turn on today.")) == ["car"]


def test_a_record_that_is_only_near_does_not_keep_out_what_the_user_let_slip(semantic):
    memory = semantic.store.namespace("advice")
    aside = "Word a thank-you note. I got a jumper, and I came up in welts, as with any merino."
    for key, text in {"car": FACTS["car"], "aside": aside}.items():
        memory.add(text, id=key, properties={"speaker": "user"})
    assert set(memory.context("Suggest a remedy for vehicle trouble").ids) == {"car", "aside"}


def test_an_unrelated_query_finds_nothing(semantic):
    assert semantic.search("medieval Icelandic poetry") == []
    assert not semantic.context("medieval Icelandic poetry")


def test_a_long_record_is_found_and_shown_by_its_nearest_passage(semantic):
    memory = semantic.store.namespace("long")
    memory.add(f"{FILLER * 20}\n\n{FACTS['car'] * 9}\n\n{FILLER * 20}")
    (hit,) = memory.search("vehicle trouble")
    assert "automobile" in hit.snippet.text
    assert "automobile" in memory.context("vehicle trouble", max_tokens=150).text


@pytest.mark.parametrize("content", [FILLER * 40, "x" * 2500, "語。" * 900, " a\n\n" * 700])
def test_passages_cover_the_text_and_keep_to_their_length(content):
    parts = [content[start:end] for start, end in passages(content, 800)]
    assert "".join("".join(parts).split()) == "".join(content.split())
    assert all(400 <= len(part) <= 800 for part in parts[:-1])


def test_new_weights_in_a_folder_make_the_vectors_stale(tmp_path):
    def vector(seed):
        chosen = profile(model=write_tiny_bert(tmp_path / "model", seed=seed))
        with quiet(tmp_path / "m.db", profile=chosen) as memory:
            memory.add(FACTS["car"], id="car") if not seed else None
            assert counts(memory, "embed") == ((0, 1, 0) if seed else (1, 0, 0))
            assert ids(memory.search("automobile")) == ["car"]
            memory.retag()
            return next(tag.values for tag in memory.tags("car") if tag.kind == "vector")

    assert np.dot(vector(0), vector(1)) < 0.9


def test_a_missing_model_warns_once_and_keyword_search_goes_on(tmp_path):
    chosen = profile(model=str(tmp_path / "model"))
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", tagwell.TagwellWarning)
        with quiet(tmp_path / "m.db", profile=chosen) as memory:
            for key, text in FACTS.items():
                memory.add(text, id=key)
                assert ids(memory.search(text)) == [key]
    (warning,) = heard
    assert "model has no onnx/model_quantized.onnx" in str(warning.message)
    write_tiny_bert(tmp_path / "model")
    with quiet(tmp_path / "m.db") as memory:
        memory.retag()
        assert counts(memory, "embed") == (3, 0, 0)


def test_only_a_first_download_is_announced(tmp_path):
    program = (
        "from tagwell_embed.files import ModelFiles\n"
        "for _ in 'ab': ModelFiles('Xenova/all-MiniLM-L6-v2', 'main').first_of('x', 'config.json')"
    )
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout == ""
    assert done.stderr.count("downloading config.json of Xenova/all-MiniLM-L6-v2") == 1
