"""Chat messages as OpenAI, Anthropic, Gemini, LangChain and the Vercel AI SDK shape them."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from tagwell.contracts.errors import InputError
from tagwell.contracts.tags import When

SPEAKERS = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model"], "assistant"),
}
NOT_SPEAKERS = {"system", "developer", "tool", "function", "data", "remove"}
TEXT_PARTS = {"text", "input_text", "output_text"}
# Unix time in seconds would reach this in the year 5138, so anything larger is milliseconds.
MOST_SECONDS = 1e11


class Turn(NamedTuple):
    speaker: str
    text: str
    name: str | None = None
    written_at: When | None = None
    message_id: str | None = None


def turns_of(messages: Iterable[Any]) -> Iterator[tuple[int, Turn]]:
    """What people and the assistant said, each with the number of its message."""
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError("messages must be a list, such as [{'role': 'user', 'content': 'Hi'}]")
    for number, message in enumerate(messages, 1):
        try:
            turn = _turn(_unwrapped(message))
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
        if turn and turn.text.strip():
            yield number, turn


def _unwrapped(message: Any) -> Any:
    """LangChain's shorthands, and its two ways of writing a message as JSON."""
    match message:
        case str():
            return {"role": "user", "content": message}
        case [str(role), content]:
            return {"role": role, "content": content}
        case {"lc": _, "id": [*_, str(kind)], "kwargs": dict(fields)}:
            return {"type": kind, **fields}
        case {"type": str(kind), "data": dict(fields)} if "role" not in message:
            return {**fields, "type": kind}
    return message


def _turn(message: Any) -> Turn | None:
    speaker = _speaker(message)
    if speaker is None:
        return None
    # The Vercel AI SDK's fourth version has both, and the parts are the whole of it.
    content = _field(message, "parts") or _field(message, "content")
    name, message_id = _field(message, "name"), _field(message, "id")
    return Turn(
        speaker,
        "\n".join(filter(None, _texts(content))),
        name if isinstance(name, str) and name.strip() else None,
        _time(_field(message, "created_at", "createdAt", "timestamp", "written_at")),
        str(message_id) if isinstance(message_id, str | int) else None,
    )


def _speaker(message: Any) -> str | None:
    role, kind = _field(message, "role"), _field(message, "type")
    if role is None and isinstance(kind, str):
        # LangChain's type is the role. OpenAI's other items are tool calls, results and reasoning.
        return SPEAKERS.get(kind.removesuffix("Chunk").removesuffix("Message").lower())
    if not isinstance(role, str) or not role.strip():
        raise InputError("it needs a role, such as 'user' or 'assistant'")
    return None if role.lower() in NOT_SPEAKERS else SPEAKERS.get(role.lower(), role)


def _texts(content: Any) -> Iterator[str]:
    """Without images, files, reasoning, and tools' calls and results."""
    if content is None:
        return
    if isinstance(content, Mapping | str):
        content = [content]
    if not isinstance(content, list | tuple):
        raise InputError(f"content must be text or a list of parts, not {type(content).__name__}")
    for part in content:
        if isinstance(part, str):
            yield part
        elif part is None or isinstance(part, int | float | list):
            raise InputError(f"a part must be text or an object, not {type(part).__name__}")
        elif str(_field(part, "type") or "text") in TEXT_PARTS and not _field(part, "thought"):
            if not isinstance(text := _field(part, "text") or "", str):
                raise InputError(f"a part's text must be text, not {type(text).__name__}")
            yield text


def _time(value: Any) -> Any:
    if not isinstance(value, int | float):
        return value
    try:
        return datetime.fromtimestamp(value / 1000 if value > MOST_SECONDS else value, UTC)
    except (OverflowError, OSError, ValueError):
        raise InputError(f"{value} is not a Unix time") from None


def _field(item: Any, *names: str) -> Any:
    """The first of these keys or attributes that is set."""
    values = (item.get(n) if isinstance(item, Mapping) else getattr(item, n, None) for n in names)
    return next((value for value in values if value is not None), None)
