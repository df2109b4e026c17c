"""What is wrong with a file or a row, and where."""

from typing import NamedTuple


class Problem(NamedTuple):
    source: str
    cause: str
    line: int = 0
    refused: bool = True
    """False for something that the user should know, though nothing was refused."""

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.cause}"


class Unreadable(Exception):
    """The rest of the file cannot be read."""

    def __init__(self, cause: str, line: int = 0) -> None:
        self.cause, self.line = cause, line


def quoted(text: str) -> str:
    """Enough of a user's value to recognise it by."""
    return repr(text) if len(text) <= 60 else f"{text[:60]!r}..."
