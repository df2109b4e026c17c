"""The records of a coding agent's transcript, made as the hooks make them."""

from collections import Counter
from datetime import datetime
from functools import cache

import tagwell
from tagwell_importers.chats.messages import EMPTY, INJECTED, Entry
from tagwell_importers.chats.turns import Turn, said
from tagwell_importers.coding.projects import project_of

COPIED = tagwell.Skipped("messages copied from another session")
OTHER_EVENT = tagwell.Skipped("other events")
SUBAGENT = tagwell.Skipped("subagents' messages")
TURNED_OFF = tagwell.Skipped("messages in projects that are turned off")


class Transcript:
    """Makes the records of one file. It counts repeats, because they are part of a turn's id."""

    def __init__(self, client: str) -> None:
        self._client = client
        self._repeats: Counter[tuple[str | None, str]] = Counter()
        self._project_of = cache(project_of)

    def record(
        self, session: str, folder: str, speaker: str, message: str, time: datetime | None
    ) -> Entry:
        project = self._project_of(folder) if folder else None
        if project and project.off_file:
            return TURNED_OFF
        if not (text := said(message)):
            return INJECTED if message.strip() else EMPTY
        turn = Turn(self._client, session, speaker, text)
        namespace = project.namespace if project else None
        self._repeats[namespace, turn.id()] += 1
        fields = turn.fields(self._repeats[namespace, turn.id()])
        return {**fields, "written_at": time, "namespace": namespace}
