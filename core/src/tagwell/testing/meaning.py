"""What the kit requires of a plugin's vectors, and of a reranker's scores."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest

from tagwell.contracts.hits import Hit, Snippet
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Vector
from tagwell.pipeline.host import LoadedPlugin
from tagwell.testing.verdicts import require, valid_tags

THREADS = 4


def require_comparable_vectors(plugin: LoadedPlugin, records: Sequence[Record]) -> None:
    of_records: list[Vector] = []
    of_queries: list[Vector] = []
    for record in records:
        found = [tag for tag in valid_tags(plugin, record) if isinstance(tag, Vector)]
        length = len(record.content)
        require(
            all(0 <= each.start <= (each.end or length) <= length for each in found),
            "a vector's start and end do not lie within the content",
        )
        of_records += found
        asked = plugin.read_query(record.content, record.written_at)
        of_queries += [tag for tag in asked if isinstance(tag, Vector)]
    require(of_records and of_queries, "no record or no query got a vector, so nothing can match")
    spaces = {(each.model, len(each.values)) for each in of_records + of_queries}
    require(
        len(spaces) == 1,
        f"vectors of different models or sizes are never compared, and these differ: {spaces}",
    )


def require_sound_scores(
    plugin: LoadedPlugin, queries: Sequence[str], records: Sequence[Record]
) -> None:
    hits = [
        Hit(record, 1 / rank, True, Snippet(record.content[:200], []))
        for rank, record in enumerate(records, 1)
    ]
    originals = deepcopy(hits)

    def scores(query: str) -> list[float]:
        return plugin.rerank(query, hits)

    with ThreadPoolExecutor(THREADS) as pool:
        shared = list(pool.map(scores, queries))
    require(hits == originals, "rerank changed the hits; it must only return their scores")
    for query, found in zip(queries, shared, strict=True):
        require(all(map(math.isfinite, found)), f"a score for {query!r} is not a finite number")
        require(
            not plugin.instance.deterministic or scores(query) == pytest.approx(found, abs=1e-4),
            f"the scores for {query!r} changed on a second call, so paging would not be stable",
        )
