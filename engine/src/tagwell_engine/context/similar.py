"""Finding the records that a new text would repeat or contradict."""

import math
from collections.abc import Callable
from dataclasses import replace

from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page
from tagwell_engine.pipeline.query_parser import QueryParser, readable

# Texts are compared by this much of their beginning.
COMPARED_LENGTH = 2000
CANDIDATES = 50
MIN_OVERLAP = 0.4
MIN_COSINE = 0.55


def similar_hits(
    text: str, limit: int, parser: QueryParser, search: Callable[..., Page[Hit]]
) -> Page[Hit]:
    """Search finds the candidates, which are then scored by how much they share with the text."""
    text = readable(text[:COMPARED_LENGTH] if isinstance(text, str) else text, "the text")
    terms = _terms(text, parser)
    candidates = search(text, limit=limit + CANDIDATES)
    hits = []
    for hit in candidates:
        others = _terms(hit.record.content[:COMPARED_LENGTH], parser)
        # No idf: in a small store it would weigh down the very words that two facts share.
        overlap = len(terms & others) / math.sqrt(len(terms) * len(others) or 1)
        cosine = hit.cosine or 0
        if overlap >= MIN_OVERLAP or cosine >= MIN_COSINE:
            hits.append(replace(hit, score=max(overlap, cosine)))
    hits.sort(key=lambda hit: -hit.score)
    return Page(hits[:limit], about=candidates.about, written=candidates.written)


def _terms(text: str, parser: QueryParser) -> set[str]:
    return {term for word in text.split() for term in parser.terms_of(word)}
