import gzip
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagwell
import tagwell.testing
from tagwell.pipeline.host import load_plugin
from tagwell_links import Links, lexicon

WORDNET = Path("/usr/share/wordnet")
PIECES = (
    "Tom|Mary Jane|I|she|my|the|not|n't|'s|to|up|and|who|that|like|is|has|will|signed|review|plans|"
    "painting|blue|great|thing|week|42|S3|Dr.|北京|é|\u0301|.|,|:|-|(|\n|Ann: "
)


class TestConformance(tagwell.testing.Conformance):
    plugin = "links"
    samples = ("Caroline: I went to a support group.", "Globex did not renew its contract.")


def test_loading_the_plugin_does_not_load_the_lexicon():
    load_plugin("links")
    assert lexicon.load.cache_info().currsize == 0


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=20), st.sampled_from([" ", ""]))
def test_any_text_gives_tags_of_one_or_two_words(pieces, gap):
    for link in Links().extract(tagwell.Record(content=gap.join(pieces))):
        assert 1 <= len(link.tag.split()) <= 2
        assert link.tag == link.tag.lower() != link.cue.lower() != ""


@pytest.mark.slow
@pytest.mark.skipif(not (WORDNET / "index.sense").exists(), reason="needs Debian's WordNet")
def test_the_table_is_what_the_script_builds():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts/build_lexicon.py"))
    shipped = gzip.decompress(lexicon.TABLE.read_bytes()).decode()
    assert script["table"](WORDNET).splitlines() == shipped.splitlines()
