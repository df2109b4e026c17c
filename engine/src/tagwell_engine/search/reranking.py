"""Handing the best candidates to the profile's rerankers."""

import numpy as np

from tagwell.pipeline.query_parser import warn_skipped
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.hits import hit_maker

RERANKED = 30


def rerank(candidates: Candidates) -> None:
    for plugin in candidates.pipeline.rerankers if len(candidates.docs) > 1 else ():
        docs, old = candidates.docs[:RERANKED], candidates.scores[:RERANKED]
        found = candidates.tables.records.by_doc(docs.tolist())
        hits = list(map(hit_maker(candidates, docs), map(found.__getitem__, docs), old.tolist()))
        try:
            new = np.array(plugin.rerank(candidates.query.text, hits))
            if not np.isfinite(new).all():
                raise ValueError("a score is not a finite number")
        except Exception as error:
            warn_skipped(plugin, "the hits", error)
            continue
        # Whatever scale the plugin uses, these hits stay ahead of those that it has not seen.
        gains = new - old + max(old.min() - new.min(), 0)
        gains = np.pad(gains, (0, len(candidates.docs) - len(gains)))
        candidates.add("rerank", gains, None, plugin.name, plugin.version.version)
