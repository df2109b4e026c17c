"""Checks and folding for text that is about to be stored or compared."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import cast

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError

# Combining marks are not word characters, apart from two halfwidth Japanese ones.
_WORD = re.compile(r"[^\W_]+")
_LONG_RUN_OF_MARKS = re.compile(r"[\W\uff9e\uff9f]{64,}")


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


def checked_texts(given: str | Iterable[str], what: str) -> list[str]:
    """An argument that takes several strings, as a list. One string is a list of one."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    texts = list(given) if several else [given]
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"{what} takes text or a list of text, not {type(text).__name__}")
    return cast(list[str], texts)


def checked_namespaces(also_read: str | Iterable[str]) -> list[str]:
    names = checked_texts(also_read, "also_read")
    if len(names) > limits.ALSO_READ:
        raise InputError(f"also_read has more than the limit of {limits.ALSO_READ:,} namespaces")
    return [checked_name(name, "a namespace") for name in names]


def fold(text: str) -> str:
    """Remove differences of case and Unicode form (NFKC, then case folding), in linear time.

    Args:
        text: Any text. Tagwell compares labels and property values in this form.
    """
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", _LONG_RUN_OF_MARKS.sub(_sort_marks, text)).casefold()


def words_of(text: str) -> list[str]:
    """The runs of letters and digits, folded."""
    return _WORD.findall(fold(text))


def _sort_marks(run: re.Match[str]) -> str:
    """Put marks in canonical order, for which `unicodedata` would take quadratic time."""
    decomposed = "".join(unicodedata.normalize("NFKD", character) for character in run[0])
    groups = groupby(decomposed, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)
