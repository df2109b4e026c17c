"""The namespaces that one lookup reads. They share statistics, so their scores can be compared."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagwell.contracts.ranking import Ranking
from tagwell_engine.search.clauses import PostingList
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, Mask
from tagwell_engine.store.indexes.terms.terms import HAS_A_TITLE, property_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.tables import Tables

USER, ASSISTANT = property_term("speaker:user"), property_term("speaker:assistant")
# A record counts as at least this many characters, and a document as this share of the mean, so
# that none wins for saying a word less, or for saying almost nothing.
MIN_LENGTH, MIN_LENGTH_SHARE = 80, 0.25

Snapshot = tuple[Tables, IndexView]


class Kinds(NamedTuple):
    """By doc, what kind of record each is. One that is not a turn is a document."""

    user: Mask
    assistant: Mask
    person: Mask
    """A turn of anyone else: a record that has a thread, and no title."""
    turn: Mask

    @classmethod
    def of(cls, view: IndexView) -> "Kinds":
        user, assistant, titled = view.holders_of_each(USER, ASSISTANT, HAS_A_TITLE)
        roles = user | assistant
        person = (view.columns.thread > 0) & ~(roles | titled)
        return cls(user, assistant, person, roles | person)


class Corpus:
    def __init__(self, snapshots: Sequence[Snapshot], ranking: Ranking) -> None:
        self.snapshots = snapshots
        self.views = [view for _, view in snapshots]
        self.ranking = ranking
        self.kinds = list(map(Kinds.of, self.views))
        self.records = sum(view.records for view in self.views)
        # A record with no thread counts as a thread of its own.
        self.threads = sum(view.threads.count + int(view.threads.sizes[0]) for view in self.views)

    @cached_property
    def mean_document_length(self) -> float:
        count, length = 0, 0.0
        for view, kinds in zip(self.views, self.kinds, strict=True):
            if documents := view.records - np.count_nonzero(kinds.turn):
                count += int(documents)
                length += int(view.columns.length.sum(where=~kinds.turn))
        return max(length / max(count, 1), MIN_LENGTH)

    def length_norms(self, source: int, docs: Ints) -> Floats:
        """What to divide term frequencies by, for docs of the view at that place."""
        lengths = self.views[source].columns.length.take(docs)
        lengths = np.maximum(lengths, MIN_LENGTH, dtype=np.float32)
        # The facts of a chat are in its short turns, and a long reply repeats every word.
        of_turns, is_turn = lengths / self.ranking.turn_length, self.kinds[source].turn.take(docs)
        if is_turn.all():
            return of_turns.astype(np.float32, copy=False)
        relative = np.maximum(lengths / self.mean_document_length, MIN_LENGTH_SHARE)
        return np.where(is_turn, of_turns, 1 - self.ranking.b + self.ranking.b * relative)

    def word_idf(self, lists: Iterable[PostingList]) -> float:
        """A word that fills a few threads is a topic; one that is in every thread is small talk."""
        df = thread_df = 0.0
        for postings in lists:
            df, thread_df = df + postings.df, thread_df + postings.thread_df
        by_record, by_thread = idf(df, self.records), idf(thread_df, self.threads)
        return by_record + self.ranking.thread_rarity * (by_thread - by_record)


def idf(df: float, total: float) -> float:
    df = df or 0.5  # A word that no record holds is taken to be a little rarer than any other.
    return math.log1p((max(total - df, 0) + 0.5) / (df + 0.5))
