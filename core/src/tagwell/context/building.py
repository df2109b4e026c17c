"""Choosing what goes into a context: search's hits, best first, and the turns around them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np

from tagwell.context.packing import Packer
from tagwell.context.relevance import is_off_topic
from tagwell.context.tokens import estimate_tokens
from tagwell.contracts.context import Context
from tagwell.contracts.errors import InputError
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import checked_count
from tagwell.contracts.text import checked_name
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import Query
from tagwell.search.engine import Request, matching, search
from tagwell.search.filters import RecordFilter
from tagwell.store.index.view import IndexView
from tagwell.store.records import Live
from tagwell.store.tables import Tables

# Asking for a hit for every this many tokens fills the budget, unless many are repeats.
TOKENS_PER_HIT = 20
MIN_HITS = 30
MAX_HITS = 5000
# A hit that scores under this share of the best is padding, not evidence.
MIN_SCORE_SHARE = 0.05
# Where there are several hits, a long one may take this share of the budget, or MIN_SHARE tokens.
LONG_RECORDS = 4
MIN_SHARE = 120
# These best hits come with the turn on each side. Later ones have neighbours only as hits.
HITS_WITH_NEIGHBOURS = 3
# Packing stops once this many records have been tried with less than MIN_SHARE tokens left.
LAST_TRIES = 10


@dataclass(frozen=True)
class ContextRequest:
    query: Query
    filters: RecordFilter
    max_tokens: int
    exclude_thread: str | None
    count_tokens: Callable[[str], int] | None
    keep: Callable[[Hit], bool] | None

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

    def keeps(self, hit: Hit) -> bool:
        is_excluded = self.exclude_thread and hit.record.thread == self.exclude_thread
        return not is_excluded and (self.keep is None or bool(self.keep(hit)))


def build_context(
    tables: Tables, view: IndexView, pipeline: Pipeline, request: ContextRequest
) -> Context:
    budget, rank, last_tries = request.max_tokens, 0, 0
    packer = Packer(budget, request.count, pipeline.dates)
    allowed = request.filters.allowed(tables, view)
    for hits in _relevant_hits(tables, view, pipeline, request):
        lives = tables.records.by_id(hit.record.id for hit in hits)
        threads = _ThreadOrder(view, list(lives.values()))
        share = max(budget // min(rank + len(hits), LONG_RECORDS), MIN_SHARE)
        for hit in hits:
            live = lives[hit.record.id]
            packer.add(live, threads.before(live.doc), share, hit)
            if rank < HITS_WITH_NEIGHBOURS and hit.matched and live.doc in packer:
                around = [doc for doc in threads.around(live.doc) if allowed[doc]]
                for doc, neighbour in sorted(tables.records.by_doc(around).items()):
                    packer.add(neighbour, threads.before(doc), share)
            rank += 1
            last_tries += packer.room < min(MIN_SHARE, budget // 2)
            if last_tries > LAST_TRIES:
                return packer.finish()
    return packer.finish()


def _relevant_hits(
    tables: Tables, view: IndexView, pipeline: Pipeline, request: ContextRequest
) -> Iterator[list[Hit]]:
    """Search's hits, a page at a time, for as long as the caller wants more."""
    query, first_page = request.query, max(request.max_tokens // TOKENS_PER_HIT, MIN_HITS)
    if is_off_topic(query.text, pipeline.parser, view.records, partial(matching, tables, view)):
        return
    seen, best, cursor = 0, 0.0, None
    while seen < MAX_HITS:
        limit = min(first_page + 3 * seen, MAX_HITS - seen)
        asked = Request(query, request.filters, limit, cursor, exact=False, explain=False, around=0)
        page = search(tables, view, pipeline, asked)
        if kept := [hit for hit in page if request.keeps(hit)]:
            best = best or kept[0].score
            if strong := [hit for hit in kept if hit.score >= MIN_SCORE_SHARE * best]:
                yield strong
        if not page.next_cursor or page[-1].score < MIN_SCORE_SHARE * best:
            return
        seen, cursor = seen + len(page), page.next_cursor


class _ThreadOrder:
    """Which doc follows which, in the threads of some records."""

    def __init__(self, view: IndexView, lives: Sequence[Live]) -> None:
        numbers = sorted({live.thread_number for live in lives} - {0})
        docs, places = view.threads.members(np.array(numbers, np.int64))
        follows = np.flatnonzero(places > 0)
        earlier, later = docs[follows - 1].tolist(), docs[follows].tolist()
        self._before = dict(zip(later, earlier, strict=True))
        self._after = dict(zip(earlier, later, strict=True))

    def before(self, doc: int) -> int:
        return int(self._before.get(doc, -1))

    def around(self, doc: int) -> list[int]:
        return [side[doc] for side in (self._before, self._after) if doc in side]
