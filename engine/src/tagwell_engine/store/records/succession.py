"""Working out `superseded_by` from records' versions.

Records that are linked by `supersedes` are states of one fact, of which one is current. Their
claims are replayed in the order in which they were made, so every store gets the same answer.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import WRITTEN, Row, live_version

# An old record's id, and the id of the new one that supersedes it.
Edge = tuple[str, str]
# By id, a record's versions, oldest first.
Histories = Mapping[str, Sequence[Row]]


class Claim(NamedTuple):
    """That `new` supersedes `old`. Claims sort by the key of the version that first made them."""

    since: tuple[int, str, int]
    new: str
    old: str


def successors(histories: Histories) -> dict[str, str]:
    """For each id that is superseded, the live record that has taken its place."""
    after: dict[str, str] = {}

    def onward(key: str) -> list[str]:
        """The id and each successor in turn, ending with the current record."""
        chain = [key]
        while chain[-1] in after:
            chain.append(after[chain[-1]])
        return chain

    for _, new, old in sorted(claims(histories)):
        from_new, current = onward(new), onward(old)[-1]
        if old in from_new:  # The claim closes a cycle, and as the latest it prevails.
            del after[new]
            after[current] = new
        elif current != from_new[-1]:
            after[current] = new
        after[old] = new
    return after


def claims(histories: Histories) -> Iterator[Claim]:
    """Those of live records. To supersede a deleted record is to supersede all that it did."""
    deleted = {
        key: last_written(versions).superseded_ids()
        for key, versions in histories.items()
        if not live_version(versions)
    }
    for key, versions in histories.items():
        for named in live.superseded_ids() if (live := live_version(versions)) else ():
            since = named_since(versions, named)
            yield from (Claim(since, key, old) for old in reached([named], deleted) if old != key)


def named_since(versions: Sequence[Row], old: str) -> tuple[int, str, int]:
    """The key of the version from which a record has superseded `old` without a break."""
    since = versions[-1].key
    for row in reversed(versions):
        if old not in row.superseded_ids():
            break
        since = row.key
    return since


def last_written(versions: Sequence[Row]) -> Row:
    return next((row for row in reversed(versions) if row.action == WRITTEN), versions[-1])


def reached(ids: Sequence[str], through: Mapping[str, Sequence[str]]) -> list[str]:
    """`ids`, and all that `through` leads to from them."""
    found, seen = list(ids), set(ids)
    for key in found:
        fresh = [each for each in through.get(key, ()) if each not in seen]
        found += fresh
        seen.update(fresh)
    return found


def refuse_cycles(histories: Histories, refused: Collection[Edge]) -> None:
    """Raise if a cycle has one of these edges. A merge can make others, which are let be."""
    superseding: dict[str, set[str]] = {}
    for key, versions in histories.items():
        if live_version(versions) and key in versions[-1].superseded_ids():
            superseding.setdefault(key, set()).add(key)
    for _, new, old in claims(histories):
        superseding.setdefault(old, set()).add(new)
    while cycle := _find_cycle(superseding):
        edges = [(old, new) for new, old in pairwise(cycle)]
        if not set(refused).isdisjoint(edges):
            chain = " supersedes ".join(map(repr, cycle))
            raise InputError(f"supersedes would make a cycle: {chain}")
        old, new = edges[0]
        superseding[old].remove(new)


def _find_cycle(superseding: dict[str, set[str]]) -> list[str]:
    """Ids of which each supersedes the next, the last being the first again; or none."""
    try:
        TopologicalSorter({key: sorted(superseding[key]) for key in sorted(superseding)}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
