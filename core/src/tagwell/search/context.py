"""Context: what a record gains from its neighbours and from the rest of its thread."""

from collections.abc import Iterator

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell.search.clues import Clue, Floats
from tagwell.store.index.postings import Ints, Mask
from tagwell.store.index.view import IndexView

# A word is rare in this many records, or in this share of all, whichever is more.
RARE_RECORDS = 3
RARE_SHARE = 0.001
# How far an exact hit is put above a neighbour.
LEAD = 1.001


class Strip:
    """Whole threads laid end to end, so that a record's neighbours are a slice away."""

    def __init__(self, view: IndexView, ranking: Ranking, threads: Ints) -> None:
        self.docs, self.places = view.threads.members(threads)
        self.sizes = view.threads.sizes[threads]
        self.asks = view.columns.asks[self.docs]
        self.replies = self.places > 0
        self.replies[1:] &= self.asks[:-1] > 0
        # Slot 0 takes every doc that is not on the strip.
        self._slots = np.zeros(len(view.columns), np.min_scalar_type(len(self)))
        self._slots[self.docs] = np.arange(1, len(self.docs) + 1)
        self._loans = list(self._loans_of(ranking))

    def __len__(self) -> int:
        return len(self.docs)

    def spread(self, clue: Clue) -> Floats:
        """How strongly each record on the strip holds the clue."""
        strengths = np.zeros(len(self.docs) + 1, np.float32)
        strengths[self._slots[clue.holders.docs].astype(np.int64)] = clue.holders.strengths
        return strengths[1:]

    def with_loans(self, strengths: Floats) -> Floats:
        blended = strengths.copy()
        for borrowers, lenders, shares in self._loans:
            blended[borrowers] += strengths[lenders] * shares
        return blended

    def lender(self, strengths: Floats, slot: int) -> int:
        """The doc that lends most to the record at `slot`."""
        loans = [
            (shares[index] * strengths[lenders][index], int(self.docs[lenders][index]))
            for borrowers, lenders, shares in self._loans
            if 0 <= (index := slot - (borrowers.start or 0)) < len(shares)
        ]
        return max(loans, default=(0, int(self.docs[slot])))[1]

    def best_of_neighbours(self, scores: Floats) -> Floats:
        """For each record, the best score among those that it lends to."""
        best = np.zeros_like(scores)
        for borrowers, lenders, shares in self._loans:
            np.maximum(best[lenders], scores[borrowers] * (shares > 0), out=best[lenders])
        return best

    def best_of_thread(self, scores: Floats) -> Floats:
        return np.repeat(np.maximum.reduceat(scores, self.sizes.cumsum() - self.sizes), self.sizes)

    def _loans_of(self, ranking: Ranking) -> Iterator[tuple[slice, slice, Floats]]:
        """Slices of borrowers and of their lenders, and the share lent: none across threads."""
        for lends_forward, shares in ((True, ranking.before or (0.0,)), (False, ranking.after)):
            for distance, share in enumerate(shares, 1):
                later, earlier = slice(distance, None), slice(None, -distance)
                lent = (self.places[later] >= distance).astype(np.float32) * np.float32(share)
                if not lends_forward:
                    yield earlier, later, lent
                    continue
                if distance == 1:
                    lent += self.replies[later].astype(np.float32) * np.float32(ranking.question)
                yield later, earlier, lent


def largest_loan(ranking: Ranking) -> float:
    return max(1, sum(ranking.before[:1]) + ranking.question)


def thread_factors(strip: Strip, scores: Floats, pull: float) -> Floats:
    """Draws each score towards its thread's best, which stays as it is."""
    ratios = np.divide(
        strip.best_of_thread(scores), scores, out=np.ones_like(scores), where=scores > 0
    )
    return ratios ** np.float32(pull)


def key_clues(view: IndexView, clues: list[Clue]) -> list[Clue]:
    """Rare words, and one that is half of what the query asks for. The rarest is last."""
    rare = max(RARE_RECORDS, RARE_SHARE * view.records)
    half = sum(clue.weight for clue in clues) / 2
    keys = [clue for clue in clues if len(clue.holders.docs) <= rare or clue.weight >= half]
    return sorted(keys, key=lambda clue: -len(clue.holders.docs))


def ahead_of_neighbours(strip: Strip, scores: Floats, holds: Mask, peers: Mask) -> Floats:
    """Puts each record that `holds` a word just above its neighbours, apart from its `peers`."""
    to_beat = strip.best_of_neighbours(scores * ~peers) * np.float32(LEAD)
    return np.maximum(scores, to_beat * holds)
