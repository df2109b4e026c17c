"""Erasing a namespace from every table, and from the access tokens that name it."""

from collections.abc import Callable

from tagwell.contracts.drafts import packed_json
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.entries import Entries
from tagwell_engine.store.namespaces import NOT_YET_STORED, find_namespace

# Where the server keeps its tokens, each an object with `namespace` and perhaps `also_read`.
TOKENS_SCOPE = "server.tokens"


def erase_namespace(session: Session, name: str) -> int:
    """Returns the number of live records that it had."""
    namespace = find_namespace(session, name)
    if namespace.ns != NOT_YET_STORED:
        # Asked of the database, so that no table that is added later can be forgotten.
        for table in session.namespaced_tables():
            session.execute(f"DELETE FROM {table} WHERE ns = ?", namespace.ns)
        session.note_erasure()
    return namespace.records


def revoke_tokens(session: Session, is_erased: Callable[[str], bool]) -> None:
    """Remove the tokens of erased namespaces, and other tokens' right to read those."""
    tokens = Entries(session, None, TOKENS_SCOPE)
    revoked, narrowed = [], {}
    for key, token in tokens.all():
        also_read = token.get("also_read") or ()
        if token.get("namespace") and is_erased(token["namespace"]):
            revoked.append(key)
        elif any(map(is_erased, also_read)):
            kept = [name for name in also_read if not is_erased(name)]
            narrowed[key] = packed_json(token | {"also_read": kept}, "a token")
    if revoked or narrowed:
        tokens.drop(revoked)
        tokens.put(narrowed)
        session.note_erasure()
