"""The words on a word's topic: its nearest in WordNet, and those of its everyday domains.

The shipped zip has a member for each first two letters, so that a query unpacks little of it. A
line holds a word, a tab, and its nearest words, each with its nearness in percent: `dine:47`.
"""

from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

TOPICS_FILE = Path(__file__).with_name("topics.zip")
# The member whose lines hold the words that ask for a domain, a tab, and the words in it.
DOMAINS = "domains"
# "Dinner" asks for shellfish more than "shellfish" asks for dinner.
IN_DOMAIN, NAMES_DOMAIN = 0.3, 0.15


def topic_words(word: str) -> dict[str, float]:
    """Return the words on the topic of a lemma, each with its nearness from 0 to 1."""
    nearness: dict[str, float] = {}
    for names, members in _domains():
        if word in members:
            nearness = dict.fromkeys(names, NAMES_DOMAIN) | nearness
        if word in names:
            nearness |= dict.fromkeys(names | members, IN_DOMAIN)
    for entry in _lines(word[:2]).get(word, "").split():
        other, percent = entry.split(":")
        nearness[other] = max(int(percent) / 100, nearness.get(other, 0))
    nearness.pop(word, None)
    return nearness


@cache
def _domains() -> list[tuple[frozenset[str], frozenset[str]]]:
    lines = _lines(DOMAINS).items()
    return [(frozenset(names.split()), frozenset(members.split())) for names, members in lines]


@cache
def _archive() -> ZipFile:
    return ZipFile(BytesIO(TOPICS_FILE.read_bytes()))


@lru_cache(maxsize=512)
def _lines(member: str) -> dict[str, str]:
    text = _archive().read(member).decode() if member in _archive().namelist() else ""
    return dict(line.split("\t") for line in text.splitlines())
