"""When items expire. A read renews an item in the namespace's state, and writes no version."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import tagwell

_SCOPE = "langgraph.renewals"

log = logging.getLogger("tagwell_langgraph")


def after(minutes: float) -> datetime:
    return datetime.now(UTC) + timedelta(minutes=minutes)


def renew(memory: tagwell.Memory, records: Iterable[tagwell.Record]) -> None:
    """A renewal names the put that it is for, so that a later put's own TTL counts instead."""
    if renewals := {
        record.id: {"put_at": record.data["updated_at"], "until": after(minutes).isoformat()}
        for record in records
        if (minutes := record.data.get("ttl")) is not None
    }:
        memory.state(_SCOPE).update(renewals)


def has_expired(memory: tagwell.Memory, record: tagwell.Record) -> bool:
    return is_due(record) and renewed_until(memory, record) is None


def is_due(record: tagwell.Record) -> bool:
    """Whether the record's own time has passed. A read may have renewed it since."""
    return record.expires_at is not None and record.expires_at <= datetime.now(UTC)


def renewed_until(memory: tagwell.Memory, record: tagwell.Record) -> datetime | None:
    renewal = memory.state(_SCOPE).get(record.id)
    if renewal is None or renewal["put_at"] != record.data["updated_at"]:
        return None
    until = datetime.fromisoformat(renewal["until"])
    return until if until > datetime.now(UTC) else None


def sweep(memory: tagwell.Memory, records: Iterable[tagwell.Record]) -> int:
    """Purge those that have expired, unless they are put again meanwhile, and say how many."""
    expired = {}
    for record in filter(is_due, records):
        if until := renewed_until(memory, record):
            # Archives and Tagwell's other surfaces know only the record's own time.
            with suppress(tagwell.ConflictError, tagwell.NotFoundError):
                memory.update(record.id, expires_at=until, if_version=record.version)
        else:
            expired[record.id] = record.version
    return memory.delete(list(expired), purge=True, if_version=expired) if expired else 0


class Sweeper:
    """Calls `sweep` every so often on a thread, until `done` is cancelled or `stop` is called."""

    def __init__(self, sweep: Callable[[], object], minutes: float) -> None:
        self.done: Future[None] = Future()
        self._stopping = threading.Event()
        self.done.add_done_callback(lambda _: self._stopping.set())
        self._thread = threading.Thread(
            target=self._run, args=[sweep, minutes], name="tagwell-ttl", daemon=True
        )
        self._thread.start()

    def stop(self, timeout: float | None) -> bool:
        self._stopping.set()
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def _run(self, sweep: Callable[[], object], minutes: float) -> None:
        while not self._stopping.wait(minutes * 60):
            try:
                sweep()
            except tagwell.TagwellError as error:
                log.warning("expired items were not swept, and will be next time: %s", error)
        if self.done.set_running_or_notify_cancel():
            self.done.set_result(None)
