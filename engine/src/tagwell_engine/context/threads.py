"""The turns of a thread that a turn cannot be read without."""

import numpy as np

from tagwell_engine.context.source import Source
from tagwell_engine.store.indexes.terms.postings import Ints

# How many turns after one may still correct it or point back at it: two of each speaker.
NEXT_TURNS = 4


class Turns:
    """What surrounds some docs in their threads. A doc of -1 stands for none."""

    def __init__(self, source: Source, docs: Ints) -> None:
        self._source = source
        before, after = source.view.threads.neighbours(docs)
        self.before = dict(zip(docs.tolist(), self._if_allowed(before).tolist(), strict=True))
        self.after = dict(zip(docs.tolist(), self._if_allowed(after).tolist(), strict=True))
        self.amendments: dict[int, list[int]] = {}
        """By doc, the next turns that correct it or say that "it" has changed, in order."""
        self.amended: dict[int, int] = {}
        """By doc, the turn that it corrects."""
        self._find_amendments(docs, after)
        self._find_amended(docs, before)

    def _if_allowed(self, docs: Ints) -> Ints:
        return np.where(self._source.allowed[docs], docs, -1)

    def _amends(self, docs: Ints) -> Ints:
        """How many turns back each of `docs` reaches, if it amends one."""
        feature = self._source.feature
        points_back = feature("anaphora", docs) * feature("change", docs) > 0
        return np.where(feature("correction", docs) > 0, 2, np.where(points_back, NEXT_TURNS, 0))

    def _find_amendments(self, docs: Ints, after: Ints) -> None:
        source, distance = self._source, np.ones(len(docs), int)
        while (going := (after >= 0) & (distance <= NEXT_TURNS)).any():
            docs, after, distance = docs[going], after[going], distance[going]
            amends = (self._amends(after) >= distance) & source.allowed[after]
            amends &= source.is_assistant[docs] | ~source.is_assistant[after]
            for doc, later in zip(docs[amends].tolist(), after[amends].tolist(), strict=True):
                self.amendments.setdefault(doc, []).append(later)
            # A correction may itself be corrected.
            distance = np.where(amends & (source.feature("correction", after) > 0), 0, distance) + 1
            after = source.view.threads.neighbours(after)[1]

    def _find_amended(self, docs: Ints, before: Ints) -> None:
        source = self._source
        correcting = (before >= 0) & (source.feature("correction", docs) > 0)
        docs, before = docs[correcting], before[correcting]
        further = source.view.threads.neighbours(before)[0]
        is_reply = source.is_assistant[before] & ~source.is_assistant[docs]
        earlier = self._if_allowed(np.where(is_reply, further, before))
        pairs = zip(docs.tolist(), earlier.tolist(), strict=True)
        self.amended = {doc: other for doc, other in pairs if other >= 0}
