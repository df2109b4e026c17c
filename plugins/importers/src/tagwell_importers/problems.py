"""Helpers for saying what is wrong with a file."""

from collections.abc import Sequence

from tagwell import InputError

NAMES_SHOWN = 5


class Unreadable(InputError):
    """The rest of the file cannot be read, from this line on."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class BadColumns(Unreadable):
    """The columns do not say which field each of them fills."""

    def __init__(self, cause: str, columns: Sequence[str], line: int = 0) -> None:
        super().__init__(cause, line)
        self.columns = tuple(columns)


class Unsupported(InputError):
    """A sound file that cannot be read here. It is only a warning if a folder held the file."""


def quoted(text: str) -> str:
    """Enough of a user's value to recognise it by."""
    return repr(text) if len(text) <= 60 else f"{text[:60]!r}..."


def listed(names: Sequence[str], total: int) -> str:
    """The first few names, and how many more there are."""
    more = f" and {total - NAMES_SHOWN:,} more" if total > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more


def not_text(encoding: str) -> str:
    return (
        f"not {encoding.upper()} text; name its encoding, such as --encoding cp1252 for a file "
        'from Excel or Windows, or --encoding utf-16 for "Unicode text"'
    )
