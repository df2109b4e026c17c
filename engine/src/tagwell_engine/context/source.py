"""One namespace as a context reads it: who spoke, what each turn does, and the records."""

from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from tagwell_engine.context.annotations import Annotations, annotations_of
from tagwell_engine.context.request import Request
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.search.scoring import Doubles
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.terms import MENTIONS_A_TIME, feature_term, property_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables


class Source:
    def __init__(
        self, tables: Tables, view: IndexView, pipeline: Pipeline, request: Request, *, shared: bool
    ) -> None:
        self.tables, self.view, self.pipeline = tables, view, pipeline
        self.name = view.namespace.name
        self.shared = shared
        """True for a namespace of `also_read`."""
        self.allowed = self._allowed(request)
        self._percentages = cache(lambda name: view.counts(feature_term(name)))
        self._records: dict[int, Live] = {}
        self._annotations: dict[int, Annotations] = {}

    @cached_property
    def is_user(self) -> Mask:
        return self.has("speaker:user")

    @cached_property
    def is_assistant(self) -> Mask:
        return self.has("speaker:assistant")

    @cached_property
    def is_dated(self) -> Mask:
        """By doc, the records that mention a time."""
        return self.view.holders(MENTIONS_A_TIME)

    def has(self, text: str) -> Mask:
        """By doc, the records with this property."""
        return self.view.holders(property_term(text))

    def feature(self, name: str, docs: Ints) -> Doubles:
        """A rank feature of each of `docs`, from 0 to 1."""
        values: Doubles = self._percentages(name)[docs] / 100
        return values

    def featuring(self, name: str) -> Mask:
        """By doc, the records that have any of a rank feature."""
        mask: Mask = self._percentages(name) > 0
        return mask

    def latest_first(self, docs: Ints) -> Ints:
        return self.view.columns.in_time_order(docs)[::-1]

    def fetch(self, docs: Iterable[int]) -> None:
        """Read these records in one query."""
        if missing := {doc for doc in docs if doc not in self._records}:
            self._records |= self.tables.records.by_doc(missing)

    def record(self, doc: int) -> Live:
        if doc not in self._records:
            self.fetch([doc])
        return self._records[doc]

    def annotate(self, docs: Iterable[int]) -> None:
        """Read these records' tags in one query."""
        if missing := {doc for doc in docs if doc not in self._annotations}:
            self._annotations |= annotations_of(self.tables, self.view, missing)

    def annotations(self, doc: int) -> Annotations:
        if doc not in self._annotations:
            self.annotate([doc])
        return self._annotations[doc]

    def _allowed(self, request: Request) -> Mask:
        records = self.tables.records
        allowed = np.array(request.filters.allowed(self.tables, self.view))
        if request.exclude_thread and (thread := records.thread_number(request.exclude_thread)):
            allowed &= self.view.columns.thread != thread
        if request.exclude_ids:
            allowed[[live.doc for live in records.by_id(request.exclude_ids).values()]] = False
        return allowed
