"""`check`: the database's pages, then each namespace's data, then its indexes."""

from collections.abc import Iterator
from contextlib import contextmanager

from tagwell.contracts.errors import DamagedStoreError, StoreError
from tagwell.contracts.reports import Checked
from tagwell_engine.store.damage import (
    find_damaged_rows,
    find_lost_rows,
    find_lost_store_rows,
    has_sound_counters,
)
from tagwell_engine.store.indexes.verify import find_problems, rebuild
from tagwell_engine.store.namespaces import WHOLE_STORE, all_namespaces
from tagwell_engine.store.storage import Storage


def check(storage: Storage, namespace: str | None, *, repair: bool) -> Checked:
    """`namespace=None` takes them all."""
    report = _inspect(storage, namespace)
    if repair:
        storage.require_writable()
        failures: list[str] = []
        with _noting(failures, ""):
            _repair(storage, namespace)
        report.repaired = not failures and not _inspect(storage, namespace).problems
    return report


def _inspect(storage: Storage, namespace: str | None) -> Checked:
    report = Checked()
    problems, names = report.problems, list[str]()
    with _noting(problems, "the database: "), storage.reading_store() as session:
        problems += [f"the database: {' '.join(fault.split())}" for fault in session.damage()]
    if problems:  # Paging through a damaged b-tree can go round in circles.
        return report
    with _noting(problems, "the database: "), storage.reading_store() as session:
        problems += find_damaged_rows(session, WHOLE_STORE)
        problems += find_lost_store_rows(session)
    with _noting(problems, "the list of namespaces: "):
        names = _names(storage, namespace)
    for name in names:
        place = f"namespace {name!r}: "
        with _noting(problems, place), storage.reading(name) as tables:
            report.records += tables.namespace.records
            problems += [
                place + each for each in find_damaged_rows(tables.session, tables.namespace.ns)
            ]
            problems += [place + each for each in find_lost_rows(tables)]
            found = find_problems(tables) if has_sound_counters(tables) else ["damaged counters"]
            problems += [place + each for each in found]
    return report


def _repair(storage: Storage, namespace: str | None) -> None:
    with storage.reading_store() as session:
        damaged = session.damage()
    if damaged:
        with storage.administering() as session:
            session.execute("REINDEX")
            damaged = session.damage()
    if damaged:
        return
    for name in _names(storage, namespace):
        with storage.writing(name, create=False) as tables:
            if has_sound_counters(tables):
                tables.supersessions.add(tables.supersessions.missing())
                rebuild(tables)


def _names(storage: Storage, namespace: str | None) -> list[str]:
    with storage.reading_store() as session:
        return [each.name for each in all_namespaces(session) if namespace in (None, each.name)]


@contextmanager
def _noting(problems: list[str], place: str) -> Iterator[None]:
    """Damaged bytes can raise anything. A lost connection or a full disk is not damage."""
    try:
        yield
    except DamagedStoreError as error:
        problems.append(f"{place}{error.args[1]}")
    except StoreError:
        raise
    except Exception as error:
        problems.append(f"{place}a stored value cannot be read ({type(error).__name__})")
