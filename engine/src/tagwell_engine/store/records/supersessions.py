"""Which records replace which: the table of edges, and keeping `superseded_by` up to date."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tagwell.contracts import limits
from tagwell.contracts.rows import Row, unpack_list
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.records import succession
from tagwell_engine.store.records.current import Live, Records, first_column
from tagwell_engine.store.records.history import History
from tagwell_engine.store.records.succession import Edge, Histories

# A live record, as it is and as it must become.
Amended = tuple[Live, Live]


class Purged(NamedTuple):
    """What other records must forget and inherit of one that has been purged."""

    at: int
    """Versions that were made up to this time may not name it."""
    superseded: list[str]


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

    def naming(self, ids: Iterable[str]) -> set[str]:
        """The records of which any version supersedes one of `ids`."""
        return {new for _, new in self._edges("old_id", ids)}

    def add(self, edges: set[Edge]) -> None:
        known = set(self._edges("new_id", {new for _, new in edges})) if edges else set()
        self._session.insert("tw_supersessions", [(self._ns, *edge) for edge in edges - known])

    def extend(self, edges: Collection[Edge]) -> list[Amended] | None:
        """The usual case, which reads no chain: new records supersede current ones, one each."""
        successors = dict(edges)
        if len(successors) < len(edges) or not successors.keys().isdisjoint(successors.values()):
            return None
        lives = self._records.by_id(successors)
        if len(lives) < len(successors) or any(live.row.superseded_by for live in lives.values()):
            return None
        return _amended(lives, successors)

    def settle(self, ids: Iterable[str], refused: Collection[Edge] = ()) -> list[Amended]:
        """Work out `superseded_by` for all that is linked to `ids`. `refused` may make no cycle."""
        lives, histories = self._load(self._linked(ids))
        if refused:
            succession.refuse_cycles(histories, refused)
        return _amended(lives, succession.successors(histories))

    def successor_before(self, record_id: str, time: int) -> str | None:
        """What `superseded_by` was just before a time."""
        _, histories = self._load(self._linked([record_id]))
        then = {key: [r for r in rows if r.changed_at < time] for key, rows in histories.items()}
        return succession.successors({k: rows for k, rows in then.items() if rows}).get(record_id)

    def forget(self, purged: Mapping[str, Purged]) -> list[Amended]:
        """Take purged ids out of other records' versions, without making a past record current."""
        lives, histories = self._load(self.naming(purged))
        inherited = {key: each.superseded for key, each in purged.items()}
        rivals = _rivals(histories, inherited)

        def forgetting(row: Row) -> Row:
            named = row.superseded_ids()
            gone = [key for key in named if key in purged and row.changed_at <= purged[key].at]
            if not gone:
                return row
            kept = [key for key in named if key not in gone]
            heirs = [*succession.reached(gone, inherited), *rivals.get(row.id, ())]
            kept += [key for key in heirs if key not in purged and key != row.id]
            return row.superseding(list(dict.fromkeys(kept))[: limits.SUPERSEDED_PER_RECORD])

        changed = {
            row: new
            for rows in histories.values()
            for row in rows
            if (new := forgetting(row)) != row
        }
        self.add({(old, row.id) for row in changed.values() for old in row.superseded_ids()})
        current = [live for live in lives.values() if live.row in changed]
        amended = [(live, live._replace(row=changed.pop(live.row))) for live in current]
        self._history.amend(list(changed.values()))
        return amended

    def erase(self, ids: Collection[str]) -> None:
        for column in "old_id", "new_id":
            sql = f"DELETE FROM tw_supersessions WHERE ns = ? AND {column} IN (?*)"
            self._session.execute(sql, self._ns, list(ids))

    def missing(self) -> set[Edge]:
        """The edges that some version has and the table lacks."""
        wanted = {
            (old, key)
            for table in ("tw_records", "tw_history")
            for key, named in self._session.stream(
                f"SELECT id, supersedes FROM {table} WHERE ns = ? AND supersedes IS NOT NULL",
                self._ns,
            )
            for old in unpack_list(named)
        }
        return wanted.difference(self._edges("new_id", {new for _, new in wanted}))

    def _linked(self, ids: Iterable[str]) -> set[str]:
        """`ids`, and every id that edges lead to from them, in either direction."""
        seen, fresh = set[str](), set(ids)
        while fresh:
            seen |= fresh
            asked = self._edges("old_id", fresh), self._edges("new_id", fresh)
            fresh = {key for edges in asked for edge in edges for key in edge} - seen
        return seen

    def _load(self, ids: Collection[str]) -> tuple[dict[str, Live], Histories]:
        lives, histories = self._records.by_id(ids), self._history.heads(ids)
        for key, live in lives.items():
            histories.setdefault(key, []).append(live.row)
        return lives, histories

    def _edges(self, column: str, ids: Iterable[str]) -> Iterable[Edge]:
        sql = f"SELECT old_id, new_id FROM tw_supersessions WHERE ns = ? AND {column} IN (?*)"
        return self._session.execute(sql, self._ns, list(ids))


def _amended(lives: Mapping[str, Live], successors: Mapping[str, str]) -> list[Amended]:
    return [
        (live, live._replace(row=live.row._replace(superseded_by=successors.get(key))))
        for key, live in lives.items()
        if successors.get(key) != live.row.superseded_by
    ]


def _rivals(histories: Histories, purged: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Where several records supersede a purged one, the last to do so and the ids of the others."""
    heirs: dict[str, list[str]] = {}
    for _, new, named in sorted(succession.claims(histories)):
        for old in succession.reached([named], purged):
            if old in purged:
                heirs.setdefault(old, []).append(new)
    rivals: dict[str, list[str]] = {}
    for *earlier, last in heirs.values():
        free = [key for key in earlier if last not in histories[key][-1].superseded_ids()]
        rivals.setdefault(last, []).extend(free)
    return rivals
