import pytest

from tagwell_links import lexicon, phrases, plugin


@pytest.fixture(autouse=True)
def _cold_caches():
    """No test, and no mutant, is answered from what an earlier one computed."""
    for cached in (lexicon.load, phrases.name, phrases.topic, plugin.links):
        cached.cache_clear()
