"""A progress bar on standard error, drawn only where a person is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(verb: str) -> Iterator[Callable[[int, int | None, int], None]]:
    """Gives a function of the work done, its total if known, and the records so far."""
    if not sys.stderr.isatty():
        yield lambda done, total, records: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        verb,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        "{task.fields[records]:,} records",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(verb, total=None, records=0)
        yield lambda done, total, records: bar.update(
            task, completed=done, total=total, records=records
        )
