"""One record, whole, in as many replies as its content, properties and data need."""

from itertools import zip_longest
from typing import NamedTuple

from tagwell import InputError, Record
from tagwell_server.mcp.cursors import digest, from_cursor, to_cursor
from tagwell_server.mcp.replies import Json, Replies, present, stretch
from tagwell_server.mcp.sizes import as_json, clip, cost, most

# For what is added once the room is shared out: the keys, the offsets and the cursor.
RESERVED_TOKENS = 130


class Place(NamedTuple):
    """How far the reading has come: in the content, the properties, one of those, and `data`."""

    offset: int = 0
    properties: int = 0
    within: int = 0
    data: int = 0


def place_of(cursor: str, record: Record) -> Place:
    state, numbers = from_cursor(cursor, len(Place._fields))
    if state != _state(record):
        raise InputError("the record is not the one that this cursor was for; get it afresh")
    return Place(*numbers)


def part(
    replies: Replies,
    record: Record,
    place: Place,
    neighbours: tuple[list[Record], list[Record]],
    **fields: object,
) -> Json:
    """Content comes first, but leaves a third of the room to neighbours, and then to properties."""
    supersedes = replies.some(record.supersedes)
    heading = replies.heading(record) | present(
        version=record.version,
        supersedes=supersedes or None,
        more_supersedes=len(record.supersedes) - len(supersedes) or None,
        **replies.data(record),
    )
    long_data = as_json(record.data) if heading.pop("more_data", False) else ""
    beside = _by_distance(replies, *neighbours)
    room = replies.cap - RESERVED_TOKENS - cost(replies.reply(**fields, **heading))
    wanted = cost(clip(record.content, room, place.offset))

    spare = max(room - wanted - cost(replies.some(record.properties)), room // 3)
    shown = most(len(beside), lambda count: cost(beside[:count]) <= spare)
    room -= cost(beside[:shown])
    properties, onward = _properties(record.properties, place, max(room - wanted, room // 3))
    text = clip(record.content, room - cost(properties), place.offset)
    data_part = clip(long_data, room - cost(properties) - cost(text), place.data)

    onward = onward._replace(offset=place.offset + len(text), data=place.data + len(data_part))
    finished = (
        onward.offset >= len(record.content)
        and onward.properties >= len(record.properties)
        and onward.data >= len(long_data)
    )
    return replies.reply(
        **fields,
        **heading,
        **stretch(record.content, place.offset, text),
        properties=properties or None,
        property_continues=bool(onward.within) or None,
        data_part=data_part or None,
        before=[view for side, view in reversed(beside[:shown]) if side < 0] or None,
        after=[view for side, view in beside[:shown] if side > 0] or None,
        more_around=sum(map(len, neighbours)) - shown or None,
        next_cursor=None if finished else to_cursor(_state(record), *onward),
    )


def _by_distance(
    replies: Replies, before: list[Record], after: list[Record]
) -> list[tuple[int, Json]]:
    """Each neighbour with its side. The thread is the record's own, so it is not repeated."""
    return [
        (side, present(**replies.excerpt(record) | {"thread": None}))
        for pair in zip_longest(reversed(before), after)
        for side, record in zip((-1, 1), pair, strict=True)
        if record
    ]


def _properties(properties: list[str], place: Place, room: int) -> tuple[list[str], Place]:
    """Those that fit, and the place after them. Only one that cannot fit alone is split."""
    shown: list[str] = []
    for text in properties[place.properties :]:
        piece = clip(text, room, place.within)
        if place.within + len(piece) < len(text):
            if not shown:
                return [piece], place._replace(within=place.within + len(piece))
            break
        shown.append(piece)
        room -= cost(piece) + 1
        place = place._replace(properties=place.properties + 1, within=0)
    return shown, place


def _state(record: Record) -> str:
    return digest([record.id, record.content, record.properties, record.data])
