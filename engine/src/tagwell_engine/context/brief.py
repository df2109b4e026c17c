"""A brief: the user's standing statements, and where the latest threads left off."""

from collections.abc import Sequence

import numpy as np

from tagwell.contracts.context import Context
from tagwell_engine.context.packing import Packer
from tagwell_engine.context.request import Request
from tagwell_engine.context.sentences import opening_sentences
from tagwell_engine.context.source import Source
from tagwell_engine.context.standing import add_statements, confidences, in_order, standing_docs
from tagwell_engine.store.indexes.terms.terms import AS_TEXT, TermRange

# Standing statements take this share of the budget before the latest thread gets any.
STANDING_FIRST = 0.8
# How many of a shared namespace's records that are marked `standing:true` are considered.
MAX_SHARED = 50
# With no query to vouch for it, a statement needs this confidence.
MIN_CONFIDENCE = 0.5
THREADS = 3
# In tokens, for one turn.
TURN_SHARE = 70
# A thread's last exchange is looked for among this many of its last turns.
LAST_TURNS = 6


def build_brief(sources: Sequence[Source], request: Request) -> Context:
    """The first of `sources` is the user's own."""
    packer, own = Packer(request), sources[0]
    docs = standing_docs(own)
    docs = docs[confidences(own, docs) >= MIN_CONFIDENCE]
    statements = in_order(own, docs, 0, request.max_tokens)
    add_statements(packer, own, statements, int(request.max_tokens * STANDING_FIRST))
    endings = [(source, docs) for source in sources for docs in _endings(source)]
    endings.sort(key=lambda each: each[0].record(each[1][-1]).position, reverse=True)
    for source, ending in endings[:1]:
        _add_records(packer, source, ending)
    add_statements(packer, own, statements, packer.room)
    for source in sources[1:]:
        _add_records(packer, source, standing_docs(source)[:MAX_SHARED].tolist())
    for source, ending in endings[1:THREADS]:
        _add_records(packer, source, ending)
    return packer.finish()


def _endings(source: Source) -> list[list[int]]:
    """For each of the latest threads, its last exchange that is more than thanks."""
    columns = source.view.columns
    wanted = source.allowed & ~source.has("standing:false") & ~source.featuring("pleasantry")
    spoken = wanted & source.view.holders(TermRange.starting(f"{AS_TEXT}speaker:"))
    # The parts of a document are a thread too, but no conversation.
    docs = np.flatnonzero(spoken if spoken.any() else wanted & (columns.thread > 0))
    endings: list[list[int]] = []
    while len(docs) and len(endings) < THREADS:
        times = columns.written_at[docs]
        last = source.latest_first(docs[times == times.max()])[0]
        in_thread = columns.thread[docs] == columns.thread[last]
        turns = source.latest_first(docs[in_thread])[:LAST_TURNS].tolist()
        if source.is_user[last]:
            endings.append([turns[0]])
        else:
            asked = next((doc for doc in turns[1:] if not source.is_assistant[doc]), None)
            endings.append([turns[0]] if asked is None else [asked, turns[0]])
        docs = docs[~in_thread]
    source.fetch(doc for ending in endings for doc in ending)
    return endings


def _add_records(packer: Packer, source: Source, docs: list[int]) -> None:
    source.fetch(docs)
    for doc in docs:
        if packer.shown(source, doc):
            continue
        # An exchange that only made a statement has been told.
        if packer.shown(source, doc, standing=True):
            return
        sentences = opening_sentences(source.record(doc).row.content)
        line = packer.whole(source, doc, TURN_SHARE) or packer.cut(
            source, doc, sentences, TURN_SHARE
        )
        if not line:
            packer.note_misfit(is_for_room=False)
        if not (line and packer.add([line])):
            return
