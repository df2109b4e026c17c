"""Saying where a merge has put two unrelated records under one id."""

import warnings
from itertools import pairwise

from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.rows import WRITTEN, Row
from tagwell_engine.store.storage import Storage

IDS_PER_READ, IDS_SHOWN = 500, 5


def warn_of_clashes(storage: Storage, changed: dict[str, list[str]]) -> None:
    """`changed` has, by namespace, the ids that the merge updated or deleted."""
    clashes = [
        key
        for namespace, ids in changed.items()
        for start in range(0, len(ids), IDS_PER_READ)
        for key in _clashing(storage, namespace, ids[start : start + IDS_PER_READ])
    ]
    if clashes:
        more = f" and {len(clashes) - IDS_SHOWN:,} more" if len(clashes) > IDS_SHOWN else ""
        warnings.warn(
            "records that were made in different stores have the same ids: "
            f"{', '.join(map(repr, clashes[:IDS_SHOWN]))}{more}; the latest change holds, and the "
            "other record is in the history",
            TagwellWarning,
            stacklevel=2,
        )


def _clashing(storage: Storage, namespace: str, ids: list[str]) -> list[str]:
    with storage.reading(namespace) as tables:
        versions = tables.history.heads(ids)
        for key, live in tables.records.by_id(ids).items():
            versions.setdefault(key, []).append(live.row)
    return [key for key, rows in versions.items() if any(map(_supplants, pairwise(rows)))]


def _supplants(pair: tuple[Row, Row]) -> bool:
    """Whether a version follows one of another record that was never deleted."""
    earlier, later = pair
    return earlier.action == WRITTEN and earlier.born_at != later.born_at
