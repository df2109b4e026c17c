"""Which of a turn's shell commands are worth remembering."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagwell_importers.coding.steps import Step
from tagwell_importers.colours import without_colours

LONGEST = 240
# What a command is for, by its words. The first that fits counts.
PURPOSES = {
    "install": r"install|(?:npm|pnpm|yarn|bun|uv|poetry|cargo) (?:add|ci|i|sync)|go get",
    "migrate": r"migrate|alembic",
    "benchmark": r"bench(?:mark)?s?",
    "lint": r"\w*lint|clippy|ruff check|flake8|rubocop|go vet|shellcheck|pre-commit",
    "typecheck": r"mypy|pyright|tsc|type-?check|cargo check",
    "format": r"\w*fmt|format|prettier|black",
    "test": r"tests?|pytest|unittest|vitest|jest|mocha|rspec|phpunit|nextest|ctest|tox|nox|e2e",
    "deploy": r"deploy|publish|(?:just|make|run) release",
    "build": r"build|compile|xcodebuild|cmake|(?:mvn|gradlew?) (?:package|assemble)|make$",
    "start": r"(?:run|npm|pnpm|yarn|make|just) (?:dev|start|serve)|runserver|compose up",
}
# A word of the command or a script's name, but no flag and no folder.
PATTERNS = {
    purpose: re.compile(rf"(?:^|[\s/:_])(?:{words})(?=$|[\s:]|\.(?:sh|py)\b)")
    for purpose, words in PURPOSES.items()
}
# Commands that look around, or that any project has. Their failures are no news either.
ROUTINE = re.compile(
    r"""(?: ls | ll | cat | head | tail | less | nl | wc | grep | rg | ag | find | fd | tree | pwd
      | cd | echo | printf | sed | awk | cut | sort | jq | diff | stat | file | du | df | which
      | type | command | test | \[ | true | sleep | date | env | printenv | ps | lsof | p?kill
      | mkdir | touch | cp | mv | rm | for | if | while | gh\ \w+\ (?:view|list|diff)
      | git\ (?:-C\ \S+\ )?(?!push|pull|rebase|submodule|lfs)\S+
      | (?:python3?|node)\ -[ce] | \S+\ --(?:version|help)
    )(?:\s|$)""",
    re.VERBOSE,
)
SEPARATOR = re.compile(r"&&|\|\||;")
# Agents trim long output, which also hides the exit status.
TRIMMING = re.compile(r"\s*\|\s*(?:head|tail|grep|rg|tee|cat|sed|wc)\b.*|\s*\|\|\s*true\s*$")
ERROR = re.compile(
    r"\b\w*(?:Error|Exception):|^\W*(?:npm )?(?i:error|fatal)\b|\bERR[!_]|\bFAIL(?:ED)?\b"
    r"|\b[1-9]\d* (?:failed|errors?)\b|not found|No such file|[Pp]ermission denied|No module named"
    r"|\*\*\* .*(?:Error|Stop)|: error\b",
    re.MULTILINE,
)
OUTPUT_SEARCHED = 20_000


class Run(NamedTuple):
    command: str
    purpose: str
    error: str | None
    """The line of output that says why it failed, or None if it worked."""
    step: Step


class Outcome(NamedTuple):
    """A command that worked, one that failed, or a failure and what then worked."""

    worked: Run | None
    failed: Run | None


def outcomes(steps: Iterable[Step]) -> Iterator[Outcome]:
    """For each purpose, the last command that worked. Also each failure, with its remedy."""
    failures: dict[str, Run] = {}
    latest: dict[str, Run] = {}
    mended: dict[str, Outcome] = {}
    previous: Run | None = None
    for run in filter(None, (_run(step) for step in steps if step.kind == "command")):
        if run.error is not None:
            # The first failure is the one that the next conversation would repeat.
            failures.setdefault(run.purpose or run.command, run)
            if run.purpose in latest and latest[run.purpose].command == run.command:
                del latest[run.purpose]
        else:
            failure = failures.pop(run.purpose or run.command, None)
            if not failure and previous and not (previous.purpose and run.purpose):
                failure = failures.pop(previous.purpose or previous.command, None)
                run = run._replace(purpose=run.purpose or (failure.purpose if failure else ""))
            if failure:
                mended.setdefault(run.command, Outcome(run, failure))
            if run.purpose:
                latest[run.purpose] = run
        previous = run
    yield from mended.values()
    yield from (Outcome(run, None) for run in latest.values() if run.command not in mended)
    yield from (Outcome(None, run) for run in failures.values() if run.purpose)


def _run(step: Step) -> Run | None:
    command = step.text.strip()
    if "\n" in command or len(command) > 4 * LONGEST:
        return None
    command = re.sub(rf"^cd [\"']?{re.escape(step.folder)}/?[\"']? *(?:&&|;) *", "", command)
    command, trimmed = TRIMMING.subn("", command.replace(" 2>&1", ""))
    parts = [part.strip() for part in SEPARATOR.split(command)]
    parts = [part for part in parts if part and not ROUTINE.match(part)]
    if not parts or len(command) > LONGEST:
        return None
    # Of several commands in a row, the last is the aim, and the others prepare for it.
    purposes = (name for part in parts[::-1] for name, it in PATTERNS.items() if it.search(part))
    lines = without_colours(step.detail[-OUTPUT_SEARCHED:]).strip().splitlines()
    error = next(filter(ERROR.search, lines), None) if step.failed or trimmed else None
    if step.failed and error is None:
        error = lines[-1] if lines else ""
    return Run(command, next(purposes, ""), error, step)
