"""Keeping what an archive holds of erased namespaces out of the store."""

import warnings
from functools import cache

from tagwell.contracts.errors import TagwellWarning
from tagwell_engine.store.erasure import Erasures
from tagwell_engine.store.storage import STORE_STATE_LOCK, Storage

NAMES_SHOWN = 5


class Erased:
    """With `restoring`, everything is let in, and the markers are dropped."""

    def __init__(self, storage: Storage, *, restoring: bool) -> None:
        self._storage, self._restoring = storage, restoring
        self._erased_at = cache(self._look_up)
        self._met: set[str] = set()

    def admits(self, namespace: str, born_at: int) -> bool:
        """Whether to store a record. One that was made after the erasure is new."""
        erased_at = self._erased_at(namespace)
        if erased_at is None or born_at > erased_at:
            return True
        self._met.add(namespace)
        return self._restoring

    def finish(self) -> None:
        if self._met and self._restoring:
            with self._storage.administering(STORE_STATE_LOCK) as session:
                for name in self._met:
                    Erasures(session).drop(name)
        elif self._met:
            names = ", ".join(map(repr, sorted(self._met)[:NAMES_SHOWN]))
            more = len(self._met) - NAMES_SHOWN
            warnings.warn(
                f"skipped what was erased from {names}{f' and {more:,} more' * (more > 0)}; "
                "--restore-purged stores it again",
                TagwellWarning,
                stacklevel=2,
            )

    def _look_up(self, namespace: str) -> int | None:
        with self._storage.reading_store() as session:
            return Erasures(session).time_of(namespace)
