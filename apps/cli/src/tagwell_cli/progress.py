"""A progress bar on standard error, drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@contextmanager
def progress_bar(verb: str) -> Iterator[Callable[..., None]]:
    """Give a function `advance(done, total, records=done)`. The bar appears at its first call.

    Args:
        verb: What to call the work, such as "Importing".
    """
    with ExitStack() as stack:

        @cache
        def started() -> Any:
            return stack.enter_context(_new_bar(verb))

        def advance(done: int, total: int | None, records: int | None = None) -> None:
            if sys.stderr.isatty():
                bar, records = started(), done if records is None else records
                bar.update(bar.task_ids[0], completed=done, total=total, records=records)

        yield advance


def _new_bar(verb: str) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        verb,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        "{task.fields[records]:,} records",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(verb, total=None, records=0)
    return bar
