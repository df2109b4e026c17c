import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

import tagwell
from tagwell_wordnet import WordNet

NO_DATA = "no WordNet files: `apt-get install wordnet-base wordnet-sense-index`, or set WNSEARCHDIR"
FOLDER = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))


@pytest.fixture(scope="session")
def wordnet_folder():
    if not (FOLDER / "index.sense").is_file():
        if os.environ.get("CI"):
            pytest.fail(NO_DATA, pytrace=False)
        pytest.skip(NO_DATA)
    return FOLDER


@pytest.fixture(scope="session")
def terms():
    """A function from content, and any settings, to its terms."""
    default = WordNet()

    def extract(content, **settings):
        plugin = WordNet(WordNet.Settings(**settings)) if settings else default
        tags = plugin.extract(tagwell.Record(content=content))
        return [tag.term for tag in tags for _ in range(tag.count)]

    return extract


@pytest.fixture(scope="session")
def query():
    """A function from a query, and any settings, to its (term, weight) pairs."""

    def read(text, **settings):
        tags = WordNet(WordNet.Settings(**settings)).read_query(text, datetime.now(UTC))
        return [(tag.term, tag.weight) for tag in tags]

    return read
