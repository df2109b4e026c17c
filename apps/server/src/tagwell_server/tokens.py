"""Access tokens. The store keeps each one's hash, in state that no archive includes."""

import hashlib
import secrets
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec

import tagwell

# `Store.erase` removes this scope's entries whose `namespace` it erases.
SCOPE = "server.tokens"
# Lets a secret scanner, or a person, recognise a leaked token.
PREFIX = "tw_"
DEFAULT_NAMESPACE = "default"
MAX_ALSO_READ = 100
# A key that is set once the names of tokens from Tagwell 0.3 have been noted too.
_FILLED = "filled"
# Tidying reads every token, so it is done when one new token in this many is made.
_TIDY_ONE_IN = 256


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A secret has 256 random bits, so its hash needs no salt and no stretching."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Token:
    """What the holder of a secret may do. A `namespace` of None stands for all of them."""

    name: str
    namespace: str | None
    read_only: bool
    created_at: datetime
    also_read: tuple[str, ...] = ()
    expires_at: datetime | None = None
    admin: bool = False

    @property
    def default_namespace(self) -> str:
        """Where a request goes if it names no namespace."""
        return self.namespace or DEFAULT_NAMESPACE

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= datetime.now(UTC)

    def may_read(self, namespace: str | None) -> bool:
        """Whether it may read a namespace, or the whole store if that is None."""
        return self.namespace in (None, namespace) or namespace in self.also_read

    def may_write(self, namespace: str | None) -> bool:
        """Whether it may change a namespace, or the whole store if that is None."""
        return self.namespace in (None, namespace) and not self.read_only

    def to_json(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self), "also_read": list(self.also_read)}


class Tokens:
    """A store's tokens. Nothing is cached, so every process sees a revocation at once.

    Args:
        store: An open store, which running servers may share.
    """

    def __init__(self, store: tagwell.Store) -> None:
        self._store = store
        self._state = store.state(SCOPE)
        # By the digest of a name, its token's key, so that making a token need not read them all.
        self._keys = store.state("server.token-names")
        self._creating = threading.Lock()

    def create(
        self,
        name: str,
        namespace: str | None,
        *,
        also_read: Iterable[str] = (),
        read_only: bool = False,
        expires_at: tagwell.When | None = None,
        admin: bool = False,
    ) -> tuple[Token, str]:
        """Make a token, and return it with its secret, which cannot be had again.

        Args:
            name: What it is listed and revoked by, such as 'laptop' or a user's id.
            namespace: The namespace that it reads and writes. None stands for all of them.
            also_read: Other namespaces that it may read, and never change.
            read_only: Let it change nothing.
            expires_at: When it stops working; by default, never.
            admin: Let it manage tokens and erase namespaces. It must be for all namespaces.
        """
        if isinstance(also_read, str):
            also_read = [also_read]
        token = Token(
            name=name,
            namespace=None if namespace is None else self._checked(namespace),
            read_only=read_only,
            created_at=datetime.now(UTC).replace(microsecond=0),
            also_read=tuple(dict.fromkeys(map(self._checked, also_read))),
            expires_at=None if expires_at is None else self._moment(expires_at),
            admin=admin,
        )
        if problem := _problem_with(token):
            raise tagwell.InputError(problem)
        secret = PREFIX + new_secret()
        key = digest(secret)
        with self._creating:
            if _FILLED not in self._keys or int(key, 16) % _TIDY_ONE_IN == 0:
                self._tidy()
            if (taken_by := self._keys.get(digest(name))) and self.find(taken_by):
                raise tagwell.ConflictError(f"there is already a token named {name!r}")
            self._keys[digest(name)] = key
            self._state[key] = token.to_json()
        return token, secret

    def all(self) -> list[Token]:
        """Every token that has not expired, oldest first."""
        tokens = (token for token in self._stored().values() if not token.has_expired)
        return sorted(tokens, key=lambda token: (token.created_at, token.name))

    def revoke(self, name: str) -> None:
        """End a token, and its sessions in the explorer. Raises `NotFoundError` if there is none.

        Args:
            name: The token's name.
        """
        keys = [key for key, entry in self._state.items() if entry["name"] == name]
        if not keys:
            raise tagwell.NotFoundError(f"there is no token named {name!r}")
        self._state.discard(keys)

    def find(self, hashed: str) -> Token | None:
        """The token that a secret belongs to, unless it has expired.

        Args:
            hashed: The secret's `digest`.
        """
        entry = self._state.get(hashed)
        token = msgspec.convert(entry, Token) if entry else None
        return token if token and not token.has_expired else None

    def _tidy(self) -> None:
        """Drop the tokens that have expired, and make the names match the rest."""
        noted = dict(self._keys.items())
        stored = self._stored()
        live = {digest(each.name): key for key, each in stored.items() if not each.has_expired}
        self._state.discard([key for key, each in stored.items() if each.has_expired])
        self._keys.discard(noted.keys() - live.keys())
        self._keys.update(dict(live.items() - noted.items()) | {_FILLED: True})

    def _stored(self) -> dict[str, Token]:
        return msgspec.convert(dict(self._state.items()), dict[str, Token])

    def _moment(self, when: tagwell.When) -> datetime:
        return self._store.namespace().moment(when)

    def _checked(self, namespace: str) -> str:
        return self._store.namespace(namespace).namespace


def _problem_with(token: Token) -> str | None:
    name, longest = token.name, tagwell.limits.NAME_LENGTH
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= longest):
        return f"name must be up to {longest} printable characters, such as 'laptop'"
    if not (isinstance(token.admin, bool) and isinstance(token.read_only, bool)):
        return "admin and read_only must be true or false"
    if token.admin and (token.namespace is not None or token.read_only):
        return "admin cannot be limited to a namespace or to reading: it could make itself a token"
    if token.also_read and token.namespace is None:
        return "also_read adds nothing to a token for all namespaces; give it a namespace"
    if len(token.also_read) > MAX_ALSO_READ:
        return f"also_read has more than the limit of {MAX_ALSO_READ} namespaces"
    if token.has_expired:
        return f"expires_at has already passed: it was read as {token.expires_at:%Y-%m-%d %H:%M %Z}"
    return None
