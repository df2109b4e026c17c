"""What a record gains from the records around it in its thread."""

from collections.abc import Sequence

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell_engine.search.clauses import Clause, frequencies
from tagwell_engine.search.corpus import Corpus
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, distinct
from tagwell_engine.store.indexes.terms.terms import feature_term

QUESTION = feature_term("question")
# A neighbour of n times this many characters lends 1/n as much, or it would drown a short turn.
FULL_LENDER = 250


def lending(ranking: Ranking) -> dict[int, float]:
    """By a neighbour's offset from a record, the share of its terms that it lends."""
    before = {-distance: share for distance, share in enumerate(ranking.before or (0,), 1)}
    return before | dict(enumerate(ranking.after, 1))


class Neighbourhood:
    """The term frequencies of some docs, and of their neighbours. Rows are clauses."""

    def __init__(self, corpus: Corpus, source: int, clauses: Sequence[Clause], docs: Ints) -> None:
        view, kinds, ranking = corpus.views[source], corpus.kinds[source], corpus.ranking
        shares = lending(ranking) if view.threads.count else {}
        self.docs = docs
        self._lenders = view.threads.around(docs, list(shares))
        # A missing neighbour is read as the doc itself, and lends nothing.
        around = np.vstack([docs, np.where(self._lenders < 0, docs, self._lenders)])
        read = distinct(around.ravel())
        tf, columns = frequencies(clauses, read), read.searchsorted(around)
        self.tf: Floats = tf.take(columns[0], axis=1)
        """The docs' own."""
        self.follows_a_question = np.zeros(len(docs), bool)
        tf /= corpus.length_norms(source, read)
        self.normalised: Floats = tf.take(columns[0], axis=1)
        lent = np.repeat(np.array([*shares.values()], np.float32)[:, None], len(docs), axis=1)
        if shares:
            asks = view.counts(QUESTION).take(around[1]) > 0
            self.follows_a_question = asks & (self._lenders[0] >= 0)
            lent[0] += np.float32(ranking.question) * self.follows_a_question
            # With an assistant, the turns further off are about other things.
            has_role = kinds.user.take(docs) | kinds.assistant.take(docs)
            lent[:, has_role] = 0
            lent[0, has_role] = ranking.reply
            lent *= FULL_LENDER / np.maximum(view.columns.length.take(around[1:]), FULL_LENDER)
            # A record that is no longer true brings no neighbour into the results.
            lent *= (self._lenders >= 0) & (view.columns.past_at.take(around[1:]) > view.now)
        self._by_lender: Floats = tf.take(columns[1:], axis=1) * lent
        self.lent: Floats = self._by_lender.sum(axis=1)

    def main_lender(self, row: int, column: int) -> int:
        """The neighbour that lends most of one clause to one doc."""
        return int(self._lenders[self._by_lender[row, :, column].argmax(), column])
