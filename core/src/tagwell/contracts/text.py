"""Checks and folding for text that is about to be stored or compared."""

import unicodedata

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError


def storable(text: str, what: str) -> bytes:
    """Return `text` as UTF-8, or refuse what one of the two databases could not keep exactly."""
    if "\0" in text:
        raise InputError(f"{what} holds a NUL character at position {text.index(chr(0))}")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{what} holds a lone surrogate at position {error.start}: it is not valid Unicode"
        ) from None


def checked_name(name: str, what: str) -> str:
    """Return `name` if it can serve as an id, a thread or a namespace."""
    if not isinstance(name, str):
        raise InputError(f"{what} must be text, not {type(name).__name__}")
    if not name.strip():
        raise InputError(f"{what} is empty")
    if len(name) > limits.NAME_LENGTH:
        raise InputError(f"{what} is longer than the limit of {limits.NAME_LENGTH} characters")
    storable(name, what)
    return name


def fold(text: str) -> str:
    """Remove differences of case and Unicode form, here because the databases fold differently."""
    return unicodedata.normalize("NFKC", text).casefold()
