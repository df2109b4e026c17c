"""Handing the best candidates to the profile's rerankers."""

from collections.abc import Sequence

import numpy as np

from tagwell_engine.pipeline.query_parser import warn_skipped
from tagwell_engine.search.candidates import Candidates, merged
from tagwell_engine.search.hits import hits_at

RERANKED = 30


def rerank(ranked: Sequence[Candidates]) -> None:
    for plugin in ranked[0].pipeline.rerankers:
        if len(places := merged(ranked, RERANKED)) < 2:
            return
        hits = [hit for _, hit in hits_at(ranked, places)]
        try:
            new = np.array(plugin.rerank(ranked[0].query.text, hits))
            if not np.isfinite(new).all():
                raise ValueError("a score is not a finite number")
        except Exception as error:
            warn_skipped(plugin, "the hits", error)
            continue
        old = np.array([hit.score for hit in hits])
        # Whatever scale the plugin uses, these hits stay ahead of those that it has not seen.
        new = new + max(old.min() - new.min(), 0)
        gains = [np.zeros(len(each.docs)) for each in ranked]
        for (source, at), gain in zip(places, new - old, strict=True):
            gains[source][at] = gain
        for candidates, own in zip(ranked, gains, strict=True):
            candidates.add("rerank", own, None, plugin.name, plugin.version.version)
