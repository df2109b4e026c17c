"""The conditions that every lookup takes."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypedDict

from tagwell.contracts.tags import When


class Filters(TypedDict, total=False):
    """Keyword arguments that narrow a lookup. A record must pass all that are given."""

    where: Annotated[Iterable[str], "Only records with all of these label:value properties."]
    filter: Annotated[
        Mapping[str, Any] | None,
        'Only records whose properties pass this, such as {"priority": {"$gte": 3}}, or whose '
        'derived fields do, such as {"$fields": {"money": {"$gt": 500, "$unit": "USD"}}}.',
    ]
    about: Annotated[When | None, "Only records that mention this time."]
    written: Annotated[When | None, "Only records written at this time."]
    thread: Annotated[str | None, "Only this thread."]
    without: Annotated[Iterable[str], "Leave out records that hold any of these words."]
    include_past: Annotated[bool, "Include superseded and expired records."]
    timezone: Annotated[str | None, "The IANA zone in which dates are read, such as Europe/London."]
