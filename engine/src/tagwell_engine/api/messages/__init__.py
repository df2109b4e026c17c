"""`add_messages`: reading a chat as frameworks hold it, and finding the turns that are new."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from tagwell.contracts.drafts import Draft, Properties, checked_properties
from tagwell.contracts.errors import InputError
from tagwell_engine.api.messages.resending import new_turns
from tagwell_engine.api.messages.shapes import Turn, turns_of
from tagwell_engine.pipeline.query_parser import QueryParser
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.arguments import draft_of


def drafts_of(
    messages: Iterable[Any], thread: str, properties: Properties, parser: QueryParser
) -> list[tuple[Turn, Draft]]:
    """Each turn and its record, which has no id yet. All are validated before any is stored."""
    shared, drafts = checked_properties(properties or ()), []
    for number, turn in turns_of(messages):
        named = [f"name:{turn.name}"] if turn.name else []
        fields = {
            "content": turn.text,
            "thread": thread,
            "properties": [f"speaker:{turn.speaker}", *named, *shared],
            "written_at": turn.written_at,
            "data": {"message_id": turn.message_id} if turn.message_id else None,
        }
        try:
            drafts.append((turn, draft_of(fields, parser)))
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    return drafts


def new_drafts(tables: Tables, thread: str, sent: Sequence[tuple[Turn, Draft]]) -> list[Draft]:
    turns = [turn._replace(written_at=draft.written_at) for turn, draft in sent]
    ids = new_turns(tables, thread, turns)
    return [replace(sent[place][1], id=key) for place, key in ids.items()]
