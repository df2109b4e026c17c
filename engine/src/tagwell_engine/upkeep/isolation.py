"""Deriving in a child process, for records on which a plugin may end the process that runs it."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.errors import PluginError
from tagwell.contracts.rows import Row
from tagwell_engine.pipeline.executors import run_in_worker
from tagwell_engine.pipeline.pipeline import Job, Pipeline, Results

# A plugin's name, and a record for it to read.
Task = tuple[str, Row]


def run_isolated(pipeline: Pipeline, job: Job) -> Results:
    """The task that a child dies on has failed, and another child takes the rest."""
    tasks = [(name, job.rows[place]) for name, places in job.wanted.items() for place in places]
    outcomes: list[Outcome] = []
    while len(outcomes) < len(tasks):
        outcomes += _run_child(pipeline, tasks[len(outcomes) :])
    remaining = iter(outcomes)
    return {name: [next(remaining) for _ in places] for name, places in job.wanted.items()}


def _run_child(pipeline: Pipeline, tasks: Sequence[Task]) -> Iterator[Outcome]:
    # Not `multiprocessing`, which would run the application's main module again.
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    versions = [plugin.version for plugin in pipeline.plugins]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as child:
        assert child.stdin
        assert child.stdout
        with suppress(BrokenPipeError):
            pickle.dump((replace(pipeline.profile, trusted=True), versions, tasks), child.stdin)
            child.stdin.flush()
        try:
            for _ in tasks:
                yield pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            yield f"it ended the process that ran it, with status {child.wait()}"


def _serve_parent() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a plugin prints must not mix with the answers.
    profile, versions, tasks = pickle.load(sys.stdin.buffer)

    def exit_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    for name, row in tasks:
        try:
            (outcome,) = run_in_worker(profile, versions, Job([row], {name: [0]}))[name]
        except PluginError as error:
            outcome = str(error)
        pickle.dump(outcome, answers)
        answers.flush()


if __name__ == "__main__":
    _serve_parent()
