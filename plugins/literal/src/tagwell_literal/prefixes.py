"""The starts of hashes and versions, which people use in place of the whole."""

import re
from collections.abc import Iterator

# The lengths that Git, Docker and their like print.
_HASH_PREFIXES = (7, 8, 10, 12)
_SHORTEST_HASH = 10
_WHOLE_HASH = 32
_HEX = re.compile(r"(?=[0-9]*+[a-f])[0-9a-f]{7,}")
_VERSION = re.compile(r"([0-9]++\.[0-9]++)(?:(\.[0-9]++)(?=\.[0-9]))?(?=\.[0-9]|[a-z]++[0-9])")


def in_content(term: str) -> Iterator[str]:
    """Yield the prefixes that should find `term`: "4.12" for "4.12.7"."""
    if len(term) >= _SHORTEST_HASH and _HEX.fullmatch(term):
        yield from (term[:length] for length in _HASH_PREFIXES if length < len(term))
    elif "." in term and "-" not in term and ":" not in term and (match := _VERSION.match(term)):
        yield match[1]
        if match[2]:
            yield match[0]


def in_query(term: str) -> list[str]:
    """Return the prefixes to look for besides a hash, whose length may not be the content's."""
    if len(term) in _HASH_PREFIXES or not _HEX.fullmatch(term):
        return []
    prefixes = [term[:length] for length in _HASH_PREFIXES if length < len(term)]
    return prefixes if len(term) >= _WHOLE_HASH else prefixes[-1:]
