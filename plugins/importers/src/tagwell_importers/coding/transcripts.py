"""A conversation's steps as records. The hooks and the importers both make them here."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import tagwell
from tagwell_importers.chats.messages import INJECTED, Entry
from tagwell_importers.coding import work
from tagwell_importers.coding.projects import Project, project_of
from tagwell_importers.coding.redaction import Secrets, redact
from tagwell_importers.coding.sessions import Session, pauses
from tagwell_importers.coding.steps import COPIED, Step
from tagwell_importers.coding.turns import Message, said, typed

NARRATION = tagwell.Skipped("narration between tool calls")
PRIVATE = tagwell.Skipped("private turns")
TURNED_OFF = tagwell.Skipped("messages in projects that are turned off")
ACCEPTS_PLAN = re.compile(r"\W*(?:(?:yes|ok|please)\W+)*implement (?:the|this|that) plan", re.I)

UNREDACTED_ID = "unredacted_id"

Fields = dict[str, Any]


@dataclass
class Turn:
    """A prompt, and all that follows it. Each record has `add`'s arguments."""

    session: str
    project: Project | None
    prompt: Fields | None = None
    work: list[Fields] = field(default_factory=list)
    answer: Fields | None = None
    skipped: list[tagwell.Skipped] = field(default_factory=list)
    hidden: bool = False
    unredacted_ids: dict[str, str] = field(default_factory=dict)
    """By a redacted record's id, the id that it had if it was stored before a rule caught it."""


class Transcript:
    """Makes the records of one file.

    Args:
        client: The client's name.
        folder: The working folder, for steps that name none.
        ids: The ids of the records so far, to leave out their copies. It is added to.
    """

    def __init__(self, client: str, folder: str = "", ids: set[str] | None = None) -> None:
        self.secrets = Secrets()
        self.proposal: Step | None = None
        """A plan that waits for the next prompt."""
        self._client, self._folder = client, folder
        self._ids = set() if ids is None else ids
        self._repeats: Counter[str] = Counter()
        self._project_of, self._pauses = cache(project_of), pauses()
        self._session = cache(lambda id: Session.load(client, id))
        self._projects: dict[str, Project] = {}
        self._hiding: tagwell.Skipped | None = None

    def entries(self, steps: Iterable[Step | tagwell.Skipped]) -> Iterator[Entry]:
        """The records, each with its `namespace` and any `unredacted_id`, and what was left out."""
        skipped: Counter[str] = Counter()

        def real_steps() -> Iterator[Step]:
            for step in steps:
                if isinstance(step, Step):
                    yield step
                else:
                    skipped[step.reason] += step.entries

        for turn in self.turns(real_steps()):
            yield from turn.skipped
            namespace = turn.project and turn.project.namespace
            for record in filter(None, [turn.prompt, *turn.work, turn.answer]):
                if record["id"] in self._ids:
                    yield COPIED
                    continue
                self._ids.add(record["id"])
                former = turn.unredacted_ids.get(record["id"])
                yield {**record, "namespace": namespace} | (
                    {UNREDACTED_ID: former} if former else {}
                )
        yield from (tagwell.Skipped(*each) for each in skipped.items())

    def turns(self, steps: Iterable[Step]) -> Iterator[Turn]:
        current: list[Step] = []
        for step in steps:
            # The client's own messages come in mid-turn too, and do not end it.
            if (
                current
                and step.kind == "prompt"
                and (typed(step.text) or current[-1].kind == "reply")
            ):
                yield self._turn(current)
                current = []
            current.append(step._replace(folder=step.folder or self._folder))
        if current:
            yield self._turn(current)

    def _turn(self, steps: list[Step]) -> Turn:
        first, last = steps[0], steps[-1]
        turn = Turn(last.session, self._home(last.session, first.folder))
        words = typed(first.text) if first.kind == "prompt" else ""
        prompt = Message(self._client, first.session, "user", said(words))
        reply = typed(last.text) if last.kind == "reply" else ""
        answer = Message(self._client, last.session, "assistant", redact(reply).strip())
        self.secrets.learn(words, prompt.text)
        if words:
            self._hiding = None if prompt.text else PRIVATE
        if self._was_off(steps, turn.project, prompt, answer):
            self._hiding = TURNED_OFF
        accepted = [self.proposal] if self.proposal and ACCEPTS_PLAN.match(words) else []
        self.proposal = next((step for step in steps[::-1] if step.kind == "proposal"), None)
        if self._hiding:
            self.proposal = None
            messages = sum(step.kind in ("prompt", "reply") for step in steps)
            turn.hidden, turn.skipped = True, [self._hiding._replace(entries=messages)]
            return turn
        turn.prompt = self._record(turn, prompt, words, first)
        steps = [step._replace(kind="plan", time=first.time) for step in accepted] + steps
        for note in work.notes(steps, turn.project, self.secrets):
            message = Message(self._client, note.step.session, note.speaker, note.text)
            fields = message.fields(key=note.key, properties=note.properties)
            turn.work.append({**fields, "written_at": note.step.time})
        answer = answer._replace(text=self.secrets.hide(answer.text))
        turn.answer = self._record(turn, answer, reply, last)
        kinds = Counter(step.kind for step in steps)
        left_out = {
            NARRATION: kinds["reply"] - bool(turn.answer),
            INJECTED: kinds["prompt"] - bool(turn.prompt),
        }
        turn.skipped = [why._replace(entries=count) for why, count in left_out.items() if count]
        return turn

    def _record(self, turn: Turn, message: Message, unredacted: str, step: Step) -> Fields | None:
        if not message.text:
            return None
        first_id = message.id()
        self._repeats[first_id] += 1
        occurrence = self._repeats[first_id]
        fields = message.fields(occurrence)
        if unredacted != message.text:
            turn.unredacted_ids[fields["id"]] = message._replace(text=unredacted).id(occurrence)
        return {**fields, "written_at": step.time}

    def _home(self, session: str, folder: str) -> Project | None:
        """Where the session began. A note of that outlasts a removed worktree."""
        if session not in self._projects and folder:
            project = self._project_of(folder)
            if root := self._session(session).root:
                project = project.within(Path(root))
            elif project.checkout != project.root:
                with suppress(OSError):
                    Session(id=session, root=str(project.root)).save(self._client, session)
            self._projects[session] = project
        return self._projects.get(session)

    def _was_off(self, steps: list[Step], home: Project | None, *messages: Message) -> bool:
        if any(each.id() in self._session(each.session).hidden for each in messages):
            return True
        folders = {step.folder for step in steps if step.folder}
        projects = [*map(self._project_of, folders), *filter(None, [home])]
        places = [*(each.root for each in projects), *map(Path, folders)]
        times = [step.time.timestamp() for step in steps if step.time]
        return any(each.off_file for each in projects) or any(
            pause.start <= max(times) and min(times) <= pause.end
            for pause in self._pauses
            if times and any(place.is_relative_to(pause.folder) for place in places)
        )
