"""Helpers for saying what is wrong with a file."""

from tagwell import InputError


class Unreadable(InputError):
    """The rest of the file cannot be read, from this line on."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class Unsupported(InputError):
    """A sound file that cannot be read here. It is only a warning if a folder held the file."""


def quoted(text: str) -> str:
    """Enough of a user's value to recognise it by."""
    return repr(text) if len(text) <= 60 else f"{text[:60]!r}..."


def not_text(encoding: str) -> str:
    return (
        f"not {encoding.upper()} text; name its encoding, such as --encoding cp1252 for a file "
        'from Excel or Windows, or --encoding utf-16 for "Unicode text"'
    )
