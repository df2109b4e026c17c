"""What the hooks do at each moment of a conversation."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import tagwell
from tagwell_hooks import storing
from tagwell_hooks.clients import CLIENTS
from tagwell_hooks.events import Event
from tagwell_importers.coding.preferences import ALL_PROJECTS, for_all_projects
from tagwell_importers.coding.projects import project_of
from tagwell_importers.coding.sessions import Session, sessions_in
from tagwell_importers.coding.turns import Message, said, typed

# How Gemini CLI's summary starts, in a line of its transcript.
GEMINI_SUMMARY = b"<state_snapshot>"


class Conversation:
    """One event's conversation. Call `save` when the event has been handled."""

    def __init__(self, event: Event) -> None:
        self.event, self._client = event, event.client.name
        self.session = session = Session.load(self._client, event.session)
        self.project = project_of(event.folder)
        self.project = self.project.within(Path(session.root or self.project.root))
        session.id, session.root = event.session, str(self.project.root)
        session.folder = session.folder or event.folder
        session.transcript = "" if event.ephemeral else event.transcript
        speaker = "user" if event.moment == "prompt" else "assistant"
        self.message = Message(self._client, event.session, speaker, said(event.text))
        if self.project.off_file:
            # The client's transcript has this turn, and a later import must know to leave it out.
            session.hidden.update([self.message.id()] * bool(self.message.text))
            session.turn_hidden = True
        elif event.moment == "prompt" and typed(event.text):
            session.turn_hidden = event.ephemeral or not self.message.text

    @property
    def needs_store(self) -> bool:
        if self.project.off_file:
            return False
        if self.event.moment == "start":
            # These two have the earlier brief in their history.
            return self.event.source not in ("resume", "fork")
        if self.event.moment == "prompt":
            return bool(self.message.text)
        return bool(self.message.text or self.event.transcript) and not self._keeps_nothing

    def save(self) -> None:
        self.session.save(self._client, self.event.session)

    def handle(self, memory: tagwell.Memory, max_tokens: int, tell: Callable[[str], None]) -> None:
        """Store what the event brings, and give `tell` any context for the model."""
        if self.event.moment == "stop":
            self._store_answer(memory)
        elif self.event.moment == "start":
            try:
                self._store_unanswered(memory)
            finally:
                self.session.compacted = self.event.source == "compact"
                self.session.told.clear()
                tell(self._context(memory, max_tokens, brief=True))
        else:
            # Recall comes first, because it works while another process holds the write lock.
            try:
                tell(self._context(memory, max_tokens, brief=self._notice_compaction()))
            finally:
                if not self._keeps_nothing:
                    self._store(memory, [self._record(memory, self.message)])
                    self.session.unanswered = True

    @property
    def _keeps_nothing(self) -> bool:
        return self.session.turn_hidden or self.event.ephemeral

    def _is_per_project(self, memory: tagwell.Memory) -> bool:
        """A namespace that the user named is kept apart from all others."""
        return memory.namespace == self.project.namespace

    def _context(self, memory: tagwell.Memory, max_tokens: int, *, brief: bool) -> str:
        if not max_tokens:
            return ""
        from tagwell_hooks.telling import Telling

        # After compaction the model has lost this conversation's earlier turns too.
        thread = None if self.session.compacted else self.event.session
        telling = Telling(memory, self.session.told, thread)
        if brief:
            from tagwell_hooks.brief import add_brief

            add_brief(telling, max_tokens, self.event.session, self._is_per_project(memory))
        if self.event.moment == "prompt":
            from tagwell_hooks.recall import add_recall

            add_recall(telling, max_tokens, self.message.text)
        return telling.text()

    def _notice_compaction(self) -> bool:
        """Gemini CLI has no event for after a compaction, so look for the summary that it wrote."""
        if self._client != "gemini":
            return False
        session = self.session
        added, session.scanned_bytes = session.transcript_from(session.scanned_bytes)
        summaries = (line for line in added.splitlines() if GEMINI_SUMMARY in line)
        if not any(
            b'"type":"user"' in each and b"functionResponse" not in each for each in summaries
        ):
            return False
        session.compacted = True
        session.told.clear()
        return True

    def _store_answer(self, memory: tagwell.Memory) -> None:
        from tagwell_hooks.following import new_work

        # Gemini CLI's event joins the narration to the answer, so its transcript is better.
        use_event = self._client != "gemini" or not Path(self.event.transcript).is_file()
        reply = self.event.text if use_event else ""
        records, answer = new_work(memory, self._client, self.session, reply)
        if answer:
            records.append(self._record(memory, self.message._replace(text=answer)))
        self._store(memory, records)
        self.session.unanswered = False

    def _store_unanswered(self, memory: tagwell.Memory) -> None:
        """A turn that the user interrupted has no event at its end. The brief needs its work."""
        for client in CLIENTS:
            for session in sessions_in(client, self.session.root):
                is_other = session.id != self.event.session
                if is_other and session.unanswered and not session.turn_hidden:
                    from tagwell_hooks.following import new_work

                    # It may still be running, so it is not saved: its own hooks read this again.
                    records, _ = new_work(memory, client, session, finished=False)
                    self._store(memory, records, in_context=False)

    def _record(self, memory: tagwell.Memory, message: Message) -> dict[str, Any]:
        """The event may come twice, and the same words may come again in a later turn."""
        data = {"turn": self.event.turn_id} if self.event.turn_id else None
        for occurrence in count(1):
            stored = next(iter(memory.get_many([message.id(occurrence)]).values()), None)
            if not (stored and data and stored.data not in (None, data)):
                break
        return {**message.fields(occurrence), "data": data}

    def _store(
        self, memory: tagwell.Memory, records: list[dict[str, Any]], *, in_context: bool = True
    ) -> None:
        if new := storing.unseen(memory, records) + storing.grown(memory, records):
            memory.add_many(new)
            storing.note_stored(memory, new[0])
        preferences = (for_all_projects(record, memory.namespace) for record in new)
        if self._is_per_project(memory) and (general := list(filter(None, preferences))):
            everywhere = memory.store.namespace(ALL_PROJECTS)
            everywhere.add_many(storing.unseen(everywhere, general))
            storing.note_stored(everywhere, general[0])
        if in_context and self.session.compacted:
            self.session.told.update(record["id"] for record in records)
