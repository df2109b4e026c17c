"""Erasing a namespace from every table, and from the access tokens that name it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tagwell.contracts.drafts import packed_json
from tagwell.contracts.errors import ConflictError
from tagwell.contracts.times import now, to_micros
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.entries import Entries
from tagwell_engine.store.namespaces import NOT_YET_STORED, find_namespace
from tagwell_engine.store.records.purges import id_hash

# Where the server keeps its tokens, each an object with `namespace` and perhaps `also_read`.
TOKENS_SCOPE = "server.tokens"
# By a hash of its name, when each namespace was last erased.
ERASURES_SCOPE = "tagwell.erasures"

_fenced_at: ContextVar[int | None] = ContextVar("fenced_at", default=None)


def erase_namespace(session: Session, name: str) -> int:
    """Returns the number of live records that it had."""
    namespace = find_namespace(session, name)
    if namespace.ns != NOT_YET_STORED:
        # Asked of the database, so that no table that is added later can be forgotten.
        for table in session.namespaced_tables():
            session.execute(f"DELETE FROM {table} WHERE ns = ?", namespace.ns)
        session.note_erasure()
    return namespace.records


class Erasures:
    """Markers of erased namespaces, so that no archive brings one back unasked."""

    def __init__(self, session: Session) -> None:
        self._entries = Entries(session, None, ERASURES_SCOPE)

    def time_of(self, name: str) -> int | None:
        return self._entries.get([id_hash(name)]).get(id_hash(name))

    def add(self, names: Iterable[str]) -> None:
        self._entries.put(dict.fromkeys(map(id_hash, names), str(to_micros(now()))))

    def drop(self, name: str) -> None:
        self._entries.drop([id_hash(name)])


@contextmanager
def fence() -> Iterator[None]:
    """Tasks that start in the block inherit the fence, as they do any context variable."""
    outer = _fenced_at.set(to_micros(now()))
    try:
        yield
    finally:
        _fenced_at.reset(outer)


def check_fence(session: Session, name: str) -> None:
    """Call it in the write's own transaction, so that no erasure can come in between."""
    if (since := _fenced_at.get()) and (Erasures(session).time_of(name) or 0) > since:
        raise ConflictError(f"the namespace {name!r} was erased while this was being written")


def revoke_tokens(session: Session, is_erased: Callable[[str], bool]) -> set[str]:
    """Remove the tokens of erased namespaces, and other tokens' right to read those.

    Returns the namespaces that had tokens.
    """
    tokens = Entries(session, None, TOKENS_SCOPE)
    revoked, narrowed = {}, {}
    for key, token in tokens.all():
        also_read = token.get("also_read") or ()
        if token.get("namespace") and is_erased(token["namespace"]):
            revoked[key] = token["namespace"]
        elif any(map(is_erased, also_read)):
            kept = [name for name in also_read if not is_erased(name)]
            narrowed[key] = packed_json(token | {"also_read": kept}, "a token")
    if revoked or narrowed:
        tokens.drop(list(revoked))
        tokens.put(narrowed)
        session.note_erasure()
    return set(revoked.values())
