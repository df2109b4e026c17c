"""Stamping new versions with a time, an origin and a sequence number."""

from collections.abc import Sequence

from tagwell.contracts.rows import (
    WRITTEN,
    Row,
)
from tagwell.contracts.times import now, to_micros


class Clock:
    """Stamps this store's next versions. A record's versions move forward even if time does not."""

    def __init__(self, origin: str, sequence: int) -> None:
        self._origin = origin
        self.now = to_micros(now())
        self.sequence = sequence

    def after(self, last: Row | None) -> int:
        return max(self.now, last.changed_at + 1) if last else self.now

    def appended(self, versions: Sequence[Row], state: Row) -> list[Row]:
        """`versions`, and one more with the id, action and state of `state`."""
        if not versions:
            return self.first_versions([state])
        last = versions[-1]
        (row,) = self.first_versions([state], self.after(last))
        row = row._replace(action=state.action, version=last.version + 1)
        if last.action == WRITTEN:
            row = row._replace(
                born_at=last.born_at,
                first_origin=last.first_origin,
                first_sequence=last.first_sequence,
            )
        return [*versions, row]

    def first_versions(self, states: Sequence[Row], at: int | None = None) -> list[Row]:
        """A new record for each of `states`."""
        at, origin, first = at or self.now, self._origin, self.sequence + 1
        self.sequence += len(states)
        return [
            Row(at, origin, sequence, state.id, WRITTEN, 1, at, origin, sequence, *state.state)
            for sequence, state in enumerate(states, first)
        ]
