"""Telling the user what was wrong with their files."""

from tagwell import Problem
from tagwell_cli import terminal

# Past this many of one kind in a row, the rest of the run is one line.
REPEATS_SHOWN = {True: 100, False: 3}


class ProblemLog:
    """With `once_each`, a problem that comes up in every round of a watch is told only once."""

    def __init__(self, *, once_each: bool = False) -> None:
        self._told: set[Problem] | None = set() if once_each else None
        self._last: Problem | None = None
        self._repeats = 0

    def add(self, problem: Problem) -> None:
        if self._told is not None:
            if problem in self._told:
                return
            self._told.add(problem)
        last = self._last
        alike = last and (last.source, last.cause) == (problem.source, problem.cause)
        # Refused rows are summed up only if none lies between them, so each can still be found.
        if not (last and alike and (not problem.refused or problem.line - last.line <= 1)):
            self.finish()
        self._last = problem
        self._repeats += 1
        if self._repeats <= REPEATS_SHOWN[problem.refused]:
            terminal.note(f"{'error' if problem.refused else 'warning'}: {problem}")

    def finish(self) -> None:
        if (last := self._last) and (more := self._repeats - REPEATS_SHOWN[last.refused]) > 0:
            rows = terminal.counted(more, "more row")
            terminal.note(f"{last.source}: the same for {rows}, up to line {last.line}")
        self._last, self._repeats = None, 0
