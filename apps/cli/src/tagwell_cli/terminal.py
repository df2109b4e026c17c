"""All printing. Results go to standard output and the rest to standard error, both as text."""

import io
import json
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

import click

from tagwell import TagwellWarning, without_passwords

# Control characters, line separators and direction marks: a terminal would act on them.
CONTROLS = re.compile(
    "[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
STYLES: dict[str, dict[str, Any]] = {
    "name": {"fg": "cyan", "bold": True},
    "faint": {"dim": True},
    "match": {"fg": "yellow", "bold": True},
}


class Jsonable(Protocol):
    def to_json(self) -> dict[str, Any]: ...


Result = TypeVar("Result", bound=Jsonable | Mapping[str, Any])


class PipeClosed(Exception):
    """Whoever was reading the output has stopped."""


def plain(text: str) -> str:
    """`text` on one line, with control characters written as escapes."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def styled(text: str, style: str) -> str:
    """`plain(text)`, in colour if the output is a terminal."""
    coloured = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    return click.style(plain(text), **STYLES[style]) if coloured and text else plain(text)


def show(*lines: str) -> None:
    """Print lines whose users' text has already been through `plain` or `styled`."""
    with writing():
        sys.stdout.writelines(f"{line}\n" for line in lines)


def show_json(row: Jsonable | Mapping[str, Any]) -> None:
    text = json.dumps(row if isinstance(row, Mapping) else row.to_json(), ensure_ascii=False)
    text = CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    with writing():
        sys.stdout.buffer.write(f"{text}\n".encode())


def show_each(
    results: Iterable[Result], view: Callable[[Result], Iterable[str]], as_json: bool
) -> None:
    """Each result as a line of JSON, or as the lines that `view` makes of it."""
    for result in results:
        if as_json:
            show_json(result)
        else:
            show(*view(result))


def show_table(
    results: Sequence[Result], columns: Mapping[str, Callable[[Result], object]], as_json: bool
) -> None:
    """Each result as a line of JSON, or as a row under the names of `columns`."""
    if as_json:
        show_each(results, lambda _: (), as_json)
    elif results:
        show(*table(list(columns), [[cell(each) for cell in columns.values()] for each in results]))


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """Aligned lines, with whole numbers to the right."""
    columns = []
    for name, *values in zip(heading, *rows, strict=True):
        numeric = all(type(value) is int for value in values)
        cells = [name, *(f"{value:,}" if numeric else plain(str(value)) for value in values)]
        width = min(max(map(len, cells)), 60)
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    first, *rest = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    return [styled(first, "faint"), *rest]


def note(message: str) -> None:
    """One line on standard error, after the results so far."""
    flush()
    with writing():
        print(_showable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    note(f"warning: {message}")


def try_note(*messages: str) -> None:
    """Like `note`, but silent if a stream is broken."""
    with suppress(OSError):
        for message in messages:
            print(_showable(message), file=sys.stderr, flush=True)


def flush() -> None:
    with writing():
        sys.stdout.flush()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise PipeClosed from None


@contextmanager
def attached() -> Iterator[None]:
    """Make the standard streams safe to use, and send warnings and the log to standard error."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            # Windows would write a pipe or a file in the ANSI code page, which lacks most letters.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if sys.platform == "win32":
        import colorama

        # Its older consoles print escape codes as they are, unless they are told otherwise.
        colorama.just_fix_windows_console()
    log, handler = logging.getLogger("tagwell"), _Warner()
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", TagwellWarning)
            warnings.showwarning = lambda message, *_, **__: try_note(f"warning: {message}")
            yield
    finally:
        log.removeHandler(handler)
        for stream in sys.stdout, sys.stderr:
            try:
                stream.flush()
            except OSError:
                # Python would try again on its way out, and complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Warner(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try_note(f"{record.levelname.lower()}: {record.getMessage()}")


def _showable(message: str) -> str:
    return without_passwords(plain(message))
