"""Signing in to the explorer: one-time codes, and the sessions that cookies name."""

import secrets
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import tagwell
from tagwell_server.tokens import Token, Tokens, digest, new_secret

CODE_LIFETIME = timedelta(hours=1)
SESSION_LIFETIME = timedelta(days=30)


class Sessions:
    """A session has the rights of the token that opened it, and ends when that is revoked."""

    def __init__(self, store: tagwell.Store) -> None:
        self._tokens = Tokens(store)
        self._codes = store.state("server.codes")
        self._sessions = store.state("server.sessions")

    def new_code(self) -> str:
        """A secret for the sign-in link, which `redeem` accepts once."""
        return _issue(self._codes, CODE_LIFETIME)

    def redeem(self, code: str) -> str | None:
        """Spend a code on a session with every right, under a token that ends with it."""
        hashed = digest(code)
        # Read first, so that a wrong code does not take the store's write lock.
        if hashed not in self._codes or not _is_live(self._codes.pop(hashed, None)):
            return None
        name, end = f"browser-{secrets.token_hex(3)}", datetime.now(UTC) + SESSION_LIFETIME
        _, secret = self._tokens.create(name, None, expires_at=end)
        return _issue(self._sessions, SESSION_LIFETIME, token=digest(secret), owns_token=True)

    def open(self, token_secret: str) -> str | None:
        """The secret of a new session, or None if there is no such token."""
        hashed = digest(token_secret)
        if not self._tokens.find(hashed):
            return None
        return _issue(self._sessions, SESSION_LIFETIME, token=hashed)

    def token_of(self, session: str) -> Token | None:
        entry = self._sessions.get(digest(session))
        return self._tokens.find(entry["token"]) if entry and _is_live(entry) else None

    def close(self, session: str) -> None:
        """End a session, and revoke its token if a sign-in link made that."""
        entry = self._sessions.pop(digest(session), {})
        if entry.get("owns_token") and (token := self._tokens.find(entry["token"])):
            self._tokens.revoke(token.name)


def _issue(state: tagwell.State, lifetime: timedelta, **fields: object) -> str:
    state.discard([key for key, entry in state.items() if not _is_live(entry)])
    secret = new_secret()
    state[digest(secret)] = {"expires": time.time() + lifetime.total_seconds(), **fields}
    return secret


def _is_live(entry: Any) -> bool:
    return entry is not None and time.time() < entry["expires"]
