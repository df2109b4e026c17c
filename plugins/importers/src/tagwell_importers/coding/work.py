"""The work of a turn as short notes: no file's contents, and no more than a line of output."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tagwell_importers.coding.commands import Outcome, outcomes
from tagwell_importers.coding.projects import Project, project_of
from tagwell_importers.coding.redaction import Secrets
from tagwell_importers.coding.steps import Step
from tagwell_importers.coding.turns import clip, said

# In characters.
LINE_LENGTH, TODO_LENGTH, PLAN_LENGTH = 160, 600, 1500
FILES_NAMED = 30
VERBS = {"typecheck": "check types"}
CODE_BLOCK = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
# The client's own files, such as its plans, and scratch files.
NOT_THE_USERS = re.compile(r"/\.(?:claude|codex|gemini)/|^(?:/private)?/(?:tmp|var/folders)/")


class Note(NamedTuple):
    step: Step
    text: str
    properties: list[str]
    speaker: str = "assistant"
    key: str = ""
    """What its id is made from, if not its text. The same text is kept once in a conversation."""


def notes(steps: list[Step], project: Project | None, secrets: Secrets) -> list[Note]:
    """What to remember of the steps between a prompt and its answer, in order of time."""

    def clean(text: str) -> str:
        if project and project.checkout.name:
            text = text.replace(f"{project.checkout}{os.sep}", "")
        return secrets.hide(said(text))

    found: list[Note] = []
    for step in steps:
        if step.kind == "plan" and (plan := clean(CODE_BLOCK.sub("", step.text))):
            plan = re.sub(r"\n\s*\n", "\n", re.sub(r"(?m)^#+ ", "", plan))
            found.append(Note(step, f"Accepted plan: {clip(plan, PLAN_LENGTH)}", ["kind:plan"]))
        elif step.kind in ("refusal", "choice") and (words := said(step.text)):
            about = clip(" ".join(clean(step.detail).partition("\n")[0].split()), LINE_LENGTH)
            about = f"refusing `{about}`" if step.kind == "refusal" else f"asked: {about}"
            found.append(Note(step, f"{words}\n({about})", [f"kind:{step.kind}"], "user"))
    for outcome in outcomes(steps):
        run = outcome.worked or outcome.failed
        assert run
        kind = "kind:command" if outcome.worked else "kind:failure"
        purpose = [f"purpose:{run.purpose}"] * bool(run.purpose)
        found.append(Note(run.step, _sentence(outcome, clean), [kind, *purpose]))
    found += _edits([step for step in steps if step.kind == "edit"], project, clean)
    lists = [step for step in steps if step.kind == "todo"]
    if lists and (left := clean(lists[-1].text).replace("\n", "; ")):
        found.append(Note(lists[-1], f"Still to do: {clip(left, TODO_LENGTH)}", ["kind:todo"]))
    return sorted(found, key=lambda note: note.step.time.timestamp() if note.step.time else 0)


def _sentence(outcome: Outcome, clean: Callable[[str], str]) -> str:
    worked, failed = outcome
    failure = ""
    if failed:
        subject = (
            "it" if worked and worked.command == failed.command else f"`{clean(failed.command)}`"
        )
        error = clip(" ".join(clean(failed.error or "").split()), LINE_LENGTH)
        failure = f"{subject} failed with: {error}" if error else f"{subject} failed."
    if not worked:
        return failure
    aim = f"To {VERBS.get(worked.purpose, worked.purpose)}: " if worked.purpose else ""
    return f"{aim}`{clean(worked.command)}` worked" + (f", after {failure}" if failure else ".")


def _edits(
    edits: list[Step], project: Project | None, clean: Callable[[str], str]
) -> Iterator[Note]:
    paths = dict.fromkeys(Path(step.folder, step.text) for step in edits if step.text)
    names = [name for path in paths if (name := clip(clean(_name(path, project)), LINE_LENGTH))]
    if names:
        shown, more = names[:FILES_NAMED], len(names) - FILES_NAMED
        text = f"Changed {', '.join(shown)}" + (f" and {more} more." if more > 0 else ".")
        files = [f"file:{name}" for name in shown]
        files += dict.fromkeys(f"filename:{name.rpartition('/')[2]}" for name in shown)
        yield Note(edits[-1], text, ["kind:edit", *files], key=f"{edits[0].call_id} {names[0]}")


def _name(path: Path, project: Project | None) -> str:
    """A file's path from the top of the project, or "" if it is not to be named."""
    if "\0" in str(path):
        return ""
    path = Path(os.path.realpath(path)) if path.is_absolute() else path
    if path.is_absolute() and project_of(path.parent).off_file:
        return ""
    if project and path.is_relative_to(project.checkout):
        name = path.relative_to(project.checkout).as_posix()
        return "" if name.startswith((".claude/plans/", ".gemini/tmp/")) else name
    return "" if NOT_THE_USERS.search(path.as_posix()) else path.as_posix()
