"""A bounded pool of connections that has no thread, and carries no connection across a fork.

A child that inherits an open SQLite connection believes that it holds its parent's file locks,
and loses writes. So a fork waits for the transactions in flight, and closes the idle connections.
"""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from tagwell.contracts.errors import StoreError

MAX_CONNECTIONS = 16
CONNECTION_WAIT_SECONDS = 60
FORK_WAIT_SECONDS = 30


class Pooled(Protocol):
    def recycle(self) -> bool:
        """End any transaction, and say whether the connection can be used again."""

    def close(self) -> None: ...


C = TypeVar("C", bound=Pooled)


@dataclass(eq=False)
class _Loan:
    pool: "Pool[Any]"
    thread: int
    connection: Pooled | None


class _Process:
    """What all pools share, because a fork concerns them all."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.loans: list[_Loan] = []
        self.forks_waiting = 0


_process = _Process()
_pools: "weakref.WeakSet[Pool[Any]]" = weakref.WeakSet()
_resets: "weakref.WeakKeyDictionary[Any, Callable[[Any], object]]" = weakref.WeakKeyDictionary()


def after_fork(method: Callable[[], object]) -> None:
    """Call a bound method in each forked child, for as long as its object lives.

    A child has none of its parent's other threads, so a lock that one held must be replaced.
    """
    bound: Any = method
    _resets[bound.__self__] = bound.__func__


class Pool(Generic[C]):
    def __init__(self, label: str) -> None:
        self.closed = False
        self._label = label
        self._idle: list[C] = []
        with _process.changed:
            _pools.add(self)
        weakref.finalize(self, _close_all, self._idle)

    def close(self) -> None:
        """Connections that are in use are closed when they come back."""
        self.closed = True
        _close_all(self._idle)

    @contextmanager
    def lend(self, connect: Callable[[], C]) -> Iterator[C]:
        process, loan = _process, _Loan(self, threading.get_ident(), None)
        reusable = False
        try:
            with process.changed:
                if not process.changed.wait_for(
                    lambda: self._has_room(loan), CONNECTION_WAIT_SECONDS
                ):
                    raise StoreError(
                        f"all {MAX_CONNECTIONS} connections to {self._label} "
                        f"have been busy for {CONNECTION_WAIT_SECONDS} s"
                    )
                if self.closed:
                    raise StoreError(f"the store at {self._label} is closed")
                process.loans.append(loan)
                loan.connection = idle = self._idle.pop() if self._idle else None
            loan.connection = connection = idle or connect()
            try:
                yield connection
            finally:
                reusable = process is _process and connection.recycle()
        finally:
            # A loan from before a fork is the parent's to end.
            if process is _process:
                self._take_back(loan, reusable)

    def _has_room(self, wanted: _Loan) -> bool:
        loans = _process.loans
        # A thread that waited for its second connection could be waiting for itself.
        return any(loan.thread == wanted.thread for loan in loans) or (
            not _process.forks_waiting
            and sum(loan.pool is self for loan in loans) < MAX_CONNECTIONS
        )

    def _take_back(self, loan: _Loan, reusable: bool) -> None:
        connection: Any = loan.connection
        with _process.changed:
            if loan in _process.loans:
                _process.loans.remove(loan)
                _process.changed.notify_all()
            if reusable and not self.closed and len(self._idle) < MAX_CONNECTIONS:
                self._idle.append(connection)
            elif connection:
                connection.close()


def _close_all(idle: list[Any]) -> None:
    with _process.changed:
        while idle:
            idle.pop().close()


def _before_fork() -> None:
    me = threading.get_ident()
    _process.changed.acquire()
    _process.forks_waiting += 1
    _process.changed.wait_for(
        lambda: all(loan.thread == me for loan in _process.loans), FORK_WAIT_SECONDS
    )
    for pool in _pools:
        _close_all(pool._idle)


def _after_fork_in_parent() -> None:
    _process.forks_waiting -= 1
    _process.changed.notify_all()
    _process.changed.release()


def _after_fork_in_child() -> None:
    global _process
    if _process.loans:
        import ctypes

        # Freeing these connections, even at exit, would roll back the parent's transactions.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(_process.loans))
    _process = _Process()
    for owner, reset in list(_resets.items()):
        reset(owner)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
