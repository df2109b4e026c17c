"""Choosing what goes into a context: search's hits, best first, and the turns around them."""

from collections.abc import Callable, Iterator
from numbers import Integral

import numpy as np
from msgspec import Struct

from tagwell.contracts.context import Context
from tagwell.contracts.errors import InputError
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import checked_count
from tagwell.contracts.text import checked_name
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell_engine.context.packing import Packer
from tagwell_engine.context.relevance import is_off_topic
from tagwell_engine.context.tokens import estimate_tokens
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.engine import rank
from tagwell_engine.search.filters import RecordFilter
from tagwell_engine.search.hits import hit_maker
from tagwell_engine.store.indexes.terms.postings import Ints, Mask
from tagwell_engine.store.indexes.terms.terms import property_term
from tagwell_engine.store.indexes.terms.view import IndexView
from tagwell_engine.store.records.current import Live
from tagwell_engine.store.tables import Tables

# Asking for a hit for every this many tokens fills the budget, unless many are repeats.
TOKENS_PER_HIT = 20
MIN_HITS = 30
MAX_HITS = 5000
# A hit that scores under this share of the best is padding, not evidence.
MIN_SCORE_SHARE = 0.05
# Where there are several hits, a long one may take this share of the budget, or MIN_SHARE tokens.
LONG_RECORDS = 4
MIN_SHARE = 120
# Until there are this many records, a hit brings the turn on each side. After that, a neighbour
# gets in by its own score.
RECORDS_WITH_NEIGHBOURS = 4
HITS_PER_READ = 40
TOP_HITS = 10
LENGTH_PENALTY = 0.25
# In characters. A shorter record saves little, and a longer one is cut anyway.
LENGTHS_COMPARED = 60, 1000


class ContextRequest(Struct, frozen=True):
    query: Query
    filters: RecordFilter
    max_tokens: int
    exclude_thread: str | None
    count_tokens: Callable[[str], int] | None
    keep: Callable[[Hit], bool] | None
    exclude_ids: tuple[str, ...]
    standing: bool

    def __post_init__(self) -> None:
        checked_count(self.max_tokens, "max_tokens")
        if self.exclude_thread is not None:
            checked_name(self.exclude_thread, "exclude_thread")
        for name, given in ("count_tokens", self.count_tokens), ("keep", self.keep):
            if not (given is None or callable(given)):
                raise InputError(f"{name} must be a function, not {given!r}")

    def count(self, text: str) -> int:
        tokens = (self.count_tokens or estimate_tokens)(text)
        if not isinstance(tokens, Integral):
            kind = type(tokens).__name__
            raise InputError(f"count_tokens must return a whole number, not {kind}")
        return int(tokens)


def build_context(
    tables: Tables, view: IndexView, pipeline: Pipeline, request: ContextRequest
) -> Context:
    budget, depth = request.max_tokens, max(request.max_tokens // TOKENS_PER_HIT, MIN_HITS)
    packer = Packer(budget, request.count, pipeline.dates, view.namespace.name)
    allowed = _allowed(tables, view, request)
    while True:
        candidates = rank(tables, view, pipeline, request.query, allowed, min(depth, MAX_HITS))
        if is_off_topic(candidates):
            break
        docs = _packing_order(candidates)
        _pack(candidates, docs, request.keep, packer)
        # Only where many hits were repeats can the budget outlast them.
        if packer.is_full or not packer.repeats or len(docs) < depth or depth >= MAX_HITS:
            break
        depth *= 5
    return packer.finish()


def build_brief(
    tables: Tables, view: IndexView, pipeline: Pipeline, request: ContextRequest
) -> Context:
    packer = Packer(request.max_tokens, request.count, pipeline.dates, view.namespace.name)
    allowed = _allowed(tables, view, request) & ~view.holders(property_term("standing:false"))
    candidates = rank(tables, view, pipeline, request.query, allowed, 1)
    standing = view.holders(property_term("standing:true"))
    for mask, most in (allowed & standing, MAX_HITS), (allowed, RECORDS_WITH_NEIGHBOURS):
        docs = view.columns.in_time_order(np.flatnonzero(mask))[::-1][:most]
        for live, hit, (before, _) in _read(candidates, docs):
            packer.add(live, hit, before, MIN_SHARE, bool(standing[live.doc]))
    return packer.finish()


def _allowed(tables: Tables, view: IndexView, request: ContextRequest) -> Mask:
    allowed = request.filters.allowed(tables, view)
    if request.exclude_thread and (thread := tables.records.thread_number(request.exclude_thread)):
        allowed = allowed & (view.columns.thread != thread)
    if request.exclude_ids:
        allowed = allowed.copy()
        allowed[[live.doc for live in tables.records.by_id(request.exclude_ids).values()]] = False
    return allowed


def _packing_order(candidates: Candidates) -> Ints:
    """The best hits by score. Among the rest, a short one is the better use of the budget."""
    scores = candidates.scores
    docs = candidates.docs[: np.count_nonzero(scores >= MIN_SCORE_SHARE * scores.max(initial=0))]
    lengths = candidates.view.columns.length[docs].clip(*LENGTHS_COMPARED)
    value = scores[: len(docs)] / lengths**LENGTH_PENALTY
    value[:TOP_HITS] = np.inf
    return docs[np.argsort(-value, kind="stable")]


def _pack(
    candidates: Candidates, docs: Ints, keep: Callable[[Hit], bool] | None, packer: Packer
) -> None:
    share = max(packer.max_tokens // min(len(docs) or 1, LONG_RECORDS), MIN_SHARE)
    for live, hit, (before, after) in _read(candidates, docs):
        if packer.is_full:
            return
        if keep and not keep(hit):
            continue
        packer.add(live, hit, before, share)
        if hit.matched and live.doc in packer and len(packer) <= RECORDS_WITH_NEIGHBOURS:
            around = [doc for doc in (before, after) if doc >= 0 and candidates.passing[doc]]
            for neighbour, its_hit, (previous, _) in _read(candidates, np.array(around, np.int64)):
                packer.add(neighbour, its_hit, previous, share)


def _read(candidates: Candidates, docs: Ints) -> Iterator[tuple[Live, Hit, list[int]]]:
    """Each record with its hit, and the docs before and after it in its thread, or -1."""
    scores = dict(zip(candidates.docs.tolist(), candidates.scores.tolist(), strict=True))
    for start in range(0, len(docs), HITS_PER_READ):
        part = docs[start : start + HITS_PER_READ]
        make_hit = hit_maker(candidates, part)
        found = candidates.tables.records.by_doc(part.tolist())
        for doc, *around in np.array([part, *candidates.view.threads.neighbours(part)]).T.tolist():
            yield found[doc], make_hit(found[doc], scores.get(doc, 0)), around
