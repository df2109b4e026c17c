"""Which records replace which. `superseded_by` is worked out from live records' `supersedes`."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import WRITTEN, Row
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records.current import Live, Records, first_column
from tagwell_engine.store.records.history import History

# An old record's id, and the id of the new one that supersedes it.
Edge = tuple[str, str]


class Supersessions:
    def __init__(self, session: Session, ns: int) -> None:
        self._session = session
        self._ns = ns
        self._records = Records(session, ns)
        self._history = History(session, ns)

    def named_among(self, ids: Iterable[str]) -> Iterator[str]:
        """Those of `ids` that any version supersedes. The query is queued until they are read."""
        sql = "SELECT old_id FROM tw_supersessions WHERE ns = ? AND old_id IN (?*)"
        return first_column(self._session.execute(sql, self._ns, list(ids)))

    def add(self, edges: set[Edge]) -> None:
        known = self._edges("new_id", {new for _, new in edges}) if edges else set()
        self._session.insert("tw_supersessions", [(self._ns, *edge) for edge in edges - known])

    def settle(self, ids: Iterable[str], refused: Collection[Edge]) -> list[tuple[Live, Live]]:
        """The old and new state of each record whose `superseded_by` must change.

        A cycle through an edge in `refused` is an error. Merges can still make one, and then the
        record that was changed last stays current.
        """
        lives, successors = self._with_successors(set(ids))
        while cycle := _find_cycle(successors):
            edges = [(old, new) for new, old in pairwise(cycle)]
            if not set(refused).isdisjoint(edges):
                chain = " supersedes ".join(map(repr, cycle))
                raise InputError(f"supersedes would make a cycle: {chain}")
            old, new = max(edges, key=lambda edge: lives[edge[0]].row)
            successors[old].remove(new)
        changes = []
        for key, live in lives.items():
            latest = max(successors[key], key=lambda new: lives[new].row, default=None)
            if latest != live.row.superseded_by:
                changes.append((live, live._replace(row=live.row._replace(superseded_by=latest))))
        return changes

    def successor_before(self, record_id: str, time: int) -> str | None:
        """What `superseded_by` was just before a time."""
        ids = [new for _, new in self._edges("old_id", [record_id])]
        lives, heads = self._records.by_id(ids), self._history.heads(ids)
        then: list[Row] = []
        for key in ids:
            versions = heads.get(key, []) + ([lives[key].row] if key in lives else [])
            then += [row for row in versions if row.changed_at < time][-1:]
        naming = [r for r in then if r.action == WRITTEN and record_id in r.superseded_ids()]
        return max(naming).id if naming else None

    def forget(self, purged_at: Mapping[str, int]) -> list[tuple[Live, Live]]:
        """Take purged ids out of other records' versions. Returns the live ones, old and new."""
        naming = {new for _, new in self._edges("old_id", purged_at)}
        heads = [row for rows in self._history.heads(naming).values() for row in rows]
        self._history.amend([new for row in heads if (new := row.forgetting(purged_at)) != row])
        lives = self._records.by_id(naming).values()
        return [(live, live._replace(row=live.row.forgetting(purged_at))) for live in lives]

    def erase(self, ids: Collection[str]) -> None:
        for column in "old_id", "new_id":
            sql = f"DELETE FROM tw_supersessions WHERE ns = ? AND {column} IN (?*)"
            self._session.execute(sql, self._ns, list(ids))

    def _with_successors(self, ids: set[str]) -> tuple[dict[str, Live], dict[str, list[str]]]:
        """The live records of `ids` and all that supersede them, directly or not."""
        lives: dict[str, Live] = {}
        edges: set[Edge] = set()
        seen: set[str] = set()
        while ids:
            seen |= ids
            lives.update(self._records.by_id(ids))
            edges |= (found := self._edges("old_id", ids))
            ids = {new for _, new in found} - seen
        named = {key: set(live.row.superseded_ids()) for key, live in lives.items()}
        successors: dict[str, list[str]] = {key: [] for key in sorted(lives)}
        for old, new in sorted(edges):
            if old in lives and old in named.get(new, ()):
                successors[old].append(new)
        return lives, successors

    def _edges(self, column: str, ids: Iterable[str]) -> set[Edge]:
        sql = f"SELECT old_id, new_id FROM tw_supersessions WHERE ns = ? AND {column} IN (?*)"
        return set(self._session.execute(sql, self._ns, list(ids)))


def _find_cycle(successors: dict[str, list[str]]) -> list[str]:
    """Ids of which each supersedes the next, the last being the first again; or none."""
    try:
        TopologicalSorter(successors).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
