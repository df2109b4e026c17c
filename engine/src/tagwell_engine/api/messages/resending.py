"""Which of the turns that a client has sent are new to their thread.

A client may send the whole history, a window on it, or only the newest turns. A turn's id is a
digest of its thread, speaker and words, and a count of how often those have been said. So the ids
alone show what is stored, deleted or purged, and they hold in an archive too.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta
from difflib import SequenceMatcher

from tagwell.contracts.rows import Row
from tagwell.contracts.times import from_micros, now
from tagwell_engine.api.messages.shapes import Turn
from tagwell_engine.store.records import purges
from tagwell_engine.store.tables import Tables

# This many turns in a row are a resend wherever they are found; fewer may have been said again.
LONG_RUN = 3
# Words this long, at the head of the thread, are its first turn sent again for another answer.
LONG_TEXT = 20
# A client that retries does so soon.
RETRY_WITHIN = timedelta(minutes=15)


def new_turns(tables: Tables, thread: str, turns: Sequence[Turn]) -> dict[int, str]:
    """The position and id of each turn that is to be stored."""
    digests = [_digest(thread, turn) for turn in turns]
    said = _times_said(tables, set(digests))
    resent, removed = 0, set[str]()
    if said:
        ids = tables.records.ids_in_thread(thread)
        stored = [key.rpartition("-")[0] for key in ids if key.startswith("msg-")]
        # Where a deleted turn stood is not known, so it is left out on both sides.
        removed = set(said - Counter(stored))
        places = [place for place, digest in enumerate(digests) if digest not in removed]
        stored = [digest for digest in stored if digest not in removed]
        opening = bool(places) and len(turns) > 1 and len(turns[places[0]].text) > LONG_TEXT
        overlap = _overlap(stored, [digests[place] for place in places], opening=opening)
        resent = places[overlap - 1] + 1 if overlap else 0
        if 0 < resent < LONG_RUN:
            last = digests[resent - 1]
            lives = tables.records.by_id(f"{last}-{n}" for n in range(1, said[last] + 1))
            alike = [live.row for live in lives.values()]
            is_all_sent, is_whole_thread = resent == len(turns), overlap == len(stored)
            if _has_other_marks(turns[resent - 1], alike):
                # A client may give a growing history new ids or times whenever it sends it.
                resent = resent if is_whole_thread and not is_all_sent else 0
            elif is_all_sent and not is_whole_thread and stored[-1] == last:
                resent = 0 if _is_late_for_a_retry(turns[-1], alike) else resent
    new, seen = {}, Counter[str]()
    for place, digest in enumerate(digests):
        seen[digest] += 1
        if seen[digest] > said[digest] or not (place < resent or digest in removed):
            said[digest] += 1
            new[place] = f"{digest}-{said[digest]}"
    return new


def _digest(thread: str, turn: Turn) -> str:
    """Frameworks differ in how they join a message's parts, so spacing does not count."""
    said = json.dumps([thread, turn.speaker, turn.name, "".join(turn.text.split())])
    return f"msg-{hashlib.blake2b(said.encode(), digest_size=8).hexdigest()}"


def _times_said(tables: Tables, digests: Collection[str]) -> Counter[str]:
    """How many of each digest's ids have been used, found by trying ever more of them."""
    said, first, width = Counter[str](), 1, 2
    while digests:
        ids = {f"{d}-{n}": (d, n) for n in range(first, first + width) for d in digests}
        markers = tables.purges.of(ids) if tables.namespace.purges else ()
        used = tables.records.existing(ids) | tables.history.having_versions(ids)
        for digest, number in map(ids.__getitem__, used.union(purges.by_id(markers, ids))):
            said[digest] = max(said[digest], number)
        first, width = first + width, width * 4
        digests = [digest for digest in digests if said[digest] == first - 1]
    return said


def _overlap(stored: list[str], sent: list[str], *, opening: bool) -> int:
    """How many of the first turns that were sent repeat stored ones."""
    lengths = range(min(len(stored), len(sent)), 0, -1)
    overlap = next((n for n in lengths if stored[-n] == sent[0] and stored[-n:] == sent[:n]), 0)
    if overlap > 1:
        return overlap
    # An answer was made again or a turn was edited, so the thread has turns that the client lacks.
    anchored = False
    for run in SequenceMatcher(None, stored, sent, autojunk=False).get_matching_blocks()[:-1]:
        at_start, at_end = run.a == run.b == 0, run.a + run.size == len(stored)
        anchored |= run.size >= LONG_RUN or (run.size > 1 and (at_start or at_end))
        anchored |= at_start and opening
        if anchored and (run.size > 1 or at_start or at_end):
            overlap = max(overlap, run.b + run.size)
    return overlap


def _has_other_marks(turn: Turn, alike: list[Row]) -> bool:
    """Whether the client's id or time tells the turn from every stored one with its words."""
    records = [row.to_record() for row in alike]
    if turn.message_id is not None:
        return all(each.data and each.data != {"message_id": turn.message_id} for each in records)
    return bool(turn.written_at) and all(each.written_at != turn.written_at for each in records)


def _is_late_for_a_retry(turn: Turn, alike: list[Row]) -> bool:
    """A turn with an id or a time is known by that, however late it comes."""
    if turn.message_id is not None or turn.written_at:
        return False
    return all(now() - from_micros(row.born_at) > RETRY_WITHIN for row in alike)
