"""One namespace as a context reads it: who spoke, what each turn does, and the records."""

from collections.abc import Iterable
from datetime import date
from functools import cached_property

import numpy as np

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.derivations import StoredField, Tags
from tagwell_engine.context.request import Request
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.store.indexes.terms.postings import Floats, Ints, Mask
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
        self._records: dict[int, Live] = {}
        self._days: dict[int, date] = {}
        self._tags: dict[int, list[Tags]] = {}

    @cached_property
    def is_user(self) -> Mask:
        return self.has("speaker:user")

    @cached_property
    def is_assistant(self) -> Mask:
        return self.has("speaker:assistant")

    def has(self, text: str) -> Mask:
        """By doc, the records with this property."""
        return self.view.holders(property_term(text))

    def feature(self, name: str, docs: Ints) -> Floats:
        """A rank feature of each of `docs`, from 0 to 1."""
        return self.view.counts(feature_term(name))[docs] / 100

    def featuring(self, name: str) -> Mask:
        """By doc, the records that have any of a rank feature."""
        return self.view.counts(feature_term(name)) > 0

    def latest_first(self, docs: Ints) -> Ints:
        return self.view.columns.in_time_order(docs)[::-1]

    def fetch(self, docs: Iterable[int]) -> None:
        """Read these records in one query."""
        if missing := {doc for doc in docs if doc not in self._records}:
            self._records |= self.tables.records.by_doc(missing)

    def record(self, doc: int) -> Live:
        self.fetch([doc])
        return self._records[doc]

    def fields(self, doc: int, label: str) -> list[StoredField]:
        return [each for tags in self._tags_of(doc) for each in tags.fields if each.label == label]

    def day(self, doc: int) -> date:
        """The day on which a record was written, where it was written."""
        if doc not in self._days:
            written_at = self.record(doc).row.written_moment()
            self._days[doc] = self.pipeline.dates.local(written_at).date()
        return self._days[doc]

    def resolved_dates(self, doc: int) -> list[ResolvedDate]:
        if not (self.pipeline.dates.is_needed and self._is_dated[doc]):
            return []
        mentions = (each for tags in self._tags_of(doc) for each in tags.intervals)
        return self.pipeline.dates.resolve(mentions, self.record(doc).row.written_moment())

    @cached_property
    def _is_dated(self) -> Mask:
        return self.view.holders(MENTIONS_A_TIME)

    def _tags_of(self, doc: int) -> list[Tags]:
        if doc not in self._tags:
            # The others that have been fetched are likely to be next, and share the query.
            wanted = [each for each in self._records if each not in self._tags]
            wanted = [each for each in wanted if self._is_dated[each] or self._is_standing[each]]
            self._tags |= {each: [] for each in (doc, *wanted)}
            for derivation in self.tables.derivations.of([doc, *wanted], self.view.plugins):
                self._tags[derivation.doc].append(Tags.unpack(derivation.tags))
        return self._tags[doc]

    @cached_property
    def _is_standing(self) -> Mask:
        return self.featuring("standing") & self.is_user

    def _allowed(self, request: Request) -> Mask:
        records = self.tables.records
        allowed = np.array(request.filters.allowed(self.tables, self.view))
        if request.exclude_thread and (thread := records.thread_number(request.exclude_thread)):
            allowed &= self.view.columns.thread != thread
        if request.exclude_ids:
            allowed[[live.doc for live in records.by_id(request.exclude_ids).values()]] = False
        return allowed
