"""Access tokens. The store keeps each one's hash, in state that no archive includes."""

import hashlib
import re
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import tagwell

SCOPE = "server.tokens"
# Lets a secret scanner, or a person, recognise a leaked token.
PREFIX = "tw_"
NAME = re.compile(r"\w[\w .@-]{0,63}")
DEFAULT_NAMESPACE = "default"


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
    created_at: str

    @property
    def default_namespace(self) -> str:
        """Where a request goes if it names no namespace."""
        return self.namespace or DEFAULT_NAMESPACE

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Tokens:
    """A store's tokens. Nothing is cached, so every process sees a revocation at once."""

    def __init__(self, store: tagwell.Store) -> None:
        self._store = store
        self._state = store.state(SCOPE)

    def create(self, name: str, namespace: str | None, *, read_only: bool) -> tuple[Token, str]:
        """Make a token, and return it with its secret, which cannot be had again."""
        if not NAME.fullmatch(name):
            raise tagwell.InputError(
                "a token's name is up to 64 letters, digits, spaces and . _ @ -, such as 'laptop'"
            )
        if any(token.name == name for token in self.all()):
            raise tagwell.InputError(f"there is already a token named {name!r}")
        if namespace is not None:
            namespace = self._store.namespace(namespace).namespace
        token = Token(name, namespace, read_only, f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
        secret = PREFIX + new_secret()
        self._state[digest(secret)] = token.to_json()
        return token, secret

    def all(self) -> list[Token]:
        """Every token, oldest first."""
        tokens = (Token(**entry) for _, entry in self._state.items())
        return sorted(tokens, key=lambda token: (token.created_at, token.name))

    def revoke(self, name: str) -> None:
        keys = [key for key, entry in self._state.items() if entry["name"] == name]
        if not keys:
            raise tagwell.NotFoundError(f"there is no token named {name!r}")
        self._state.discard(keys)

    def find(self, hashed: str) -> Token | None:
        """The token whose secret has this digest."""
        entry = self._state.get(hashed)
        return Token(**entry) if entry else None
