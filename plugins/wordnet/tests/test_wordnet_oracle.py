"""The shipped lexicon and rules, against Princeton's files as nltk reads them."""

import gzip
import runpy
from pathlib import Path

import pytest

from tagwell_wordnet.database import open_database
from tagwell_wordnet.lemmas import lemma, readings
from tagwell_wordnet.lexicon import LEXICON_FILE

SCRIPTS = Path(__file__).parents[1] / "scripts"


@pytest.fixture(scope="module")
def morphy(wordnet_folder):
    database = open_database(wordnet_folder)
    return lambda word: {base for part in "nvar" for base in database._morphy(word, part)}


@pytest.fixture(scope="module")
def words(wordnet_folder, morphy):
    """Every word of the verbs' definitions and examples that morphy can read."""
    lines = (wordnet_folder / "data.verb").read_text().splitlines()
    found = {word for line in lines for word in line.partition("|")[2].lower().split()}
    known = sorted(word for word in found if word.isalpha() and len(word) > 2 and morphy(word))
    assert len(known) > 10_000
    return known


def test_a_lemma_is_one_that_morphy_offers(words, morphy):
    added = set((SCRIPTS / "additions.txt").read_text().split())
    others = {word: lemma(word) for word in words if lemma(word) not in morphy(word) | added}
    changed = {word: base for word, base in others.items() if base != word}
    # Morphy knows doubling and "-ied" only from its lists, which lack these.
    assert changed == {"focussed": "focus", "unsanctified": "unsanctify"}
    # The rest stay as they are, being parts of names.
    assert len(others) < len(words) / 500


def test_what_morphy_offers_is_considered(words, morphy):
    certain = [word for word in words if len(morphy(word)) == 1]
    missed = [word for word in certain if not morphy(word) <= readings(word).keys()]
    assert len(missed) < len(certain) / 500, missed


@pytest.mark.slow
def test_the_script_reproduces_the_shipped_lexicon(wordnet_folder):
    built = runpy.run_path(str(SCRIPTS / "build_lexicon.py"))["build"](wordnet_folder)
    assert built.splitlines() == gzip.decompress(LEXICON_FILE.read_bytes()).decode().splitlines()


def test_the_licence_is_princetons(wordnet_folder):
    header = (wordnet_folder / "index.adv").read_text().splitlines()[:29]
    shipped = LEXICON_FILE.with_name("LICENSE.wordnet").read_text()
    assert shipped.split() == [word for line in header for word in line.split()[1:]]
