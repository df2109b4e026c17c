"""Writing records, and reading one with its history and tags."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Response
from pydantic import BaseModel, Discriminator, Field, Tag

import tagwell
from tagwell_server.http import limits, schemas
from tagwell_server.http.access import IN_NAMESPACE, PercentEncoded, Readable, Writable
from tagwell_server.http.bodies import body_of, called, reply
from tagwell_server.http.errors import MANY, ONE, Refusal, field_in
from tagwell_server.signatures import keywords

# A type checker cannot follow a class that is made at run time.
if TYPE_CHECKING:
    AddArguments = BaseModel
    Changes = BaseModel
    Conditions = BaseModel
else:
    AddArguments = body_of("AddArguments", tagwell.Memory.add)
    Changes = body_of("Changes", tagwell.Memory.update, "id")
    Conditions = body_of("Conditions", tagwell.Memory.delete)


class NewRecord(AddArguments):
    """A record to store. One that the API gave out can be sent back as it is."""

    version: int | None = Field(None, description="Ignored: the store numbers the versions.")
    superseded_by: str | None = Field(None, description="Ignored: it follows from `supersedes`.")

    def arguments(self) -> dict[str, Any]:
        given = keywords(self)
        return {name: given[name] for name in AddArguments.model_fields if name in given}


OneOrMany = Annotated[
    Annotated[NewRecord, Tag(ONE)]
    | Annotated[list[NewRecord], Field(max_length=limits.BATCH_RECORDS), Tag(MANY)],
    Discriminator(lambda body: MANY if isinstance(body, list) else ONE),
]
RecordId = Annotated[PercentEncoded, Path(description="The record's id, percent-encoded.")]
Limit = Annotated[limits.PageSize, Query(description="The most results on this page.")]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,9}$", description="The last page's `next_cursor`.")
]

router = APIRouter(prefix=IN_NAMESPACE, tags=["records"])


@router.post(
    "/records", status_code=201, response_model=schemas.Record | schemas.Page[schemas.Record]
)
async def add(memory: Writable, body: Annotated[OneOrMany, Body()]) -> Response:
    """Store one record, or a list. An id that exists gets a new version, if anything differs.

    One bad record in a list refuses them all.
    """
    if not isinstance(body, list):
        return reply(await called(memory.add, **body.arguments()), 201)
    records = [record.arguments() for record in body]
    try:
        return reply(tagwell.Page(await memory.add_many(records)), 201)
    except tagwell.InputError as error:
        raise Refusal(422, str(error), _field_in_list(str(error), records)) from None


@router.post("/delete", response_model=schemas.Deleted)
async def delete_matching(memory: Writable, body: Conditions) -> Response:
    """Delete the records that match, and say how many. With no condition it is refused."""
    return reply({"deleted": await called(memory.delete, body)})


@router.get("/records/{id}/history", response_model=schemas.Page[schemas.Version])
async def history(
    memory: Readable, id: RecordId, limit: Limit = 100, cursor: Cursor = None
) -> Response:
    """Every version of a record, oldest first, deletions included."""
    return reply(_page(await called(memory.history, id=id), limit, cursor))


@router.get("/records/{id}/tags", response_model=schemas.Page[schemas.DerivedTag])
async def tags(
    memory: Readable, id: RecordId, limit: Limit = limits.PAGE_RESULTS, cursor: Cursor = None
) -> Response:
    """The tags derived from a record, each with the plugin version that made it."""
    return reply(_page(await called(memory.tags, id=id), limit, cursor))


@router.get("/records/{id:path}", response_model=schemas.Record)
async def get(
    memory: Readable,
    id: RecordId,
    as_of: Annotated[str | None, Query(description="Read it as it stood at this time.")] = None,
) -> Response:
    """One record, even if it is superseded or has expired."""
    return reply(await called(memory.get, id=id, as_of=as_of))


@router.patch("/records/{id:path}", response_model=schemas.Record)
async def update(memory: Writable, id: RecordId, body: Changes) -> Response:
    """Make a new version of a record. What the body leaves out stays as it is.

    A null `data` or `expires_at` removes it.
    """
    removed = dict.fromkeys(body.model_fields_set & {"data", "expires_at"})
    return reply(await called(memory.update, body, id=id, **removed))


@router.delete("/records/{id:path}", response_model=schemas.Deleted)
async def delete(
    memory: Writable,
    id: RecordId,
    purge: Annotated[bool, Query(description="Erase its history too, for ever.")] = False,
) -> Response:
    """Delete a record. Its history is kept, unless it is purged."""
    return reply({"deleted": await called(memory.delete, id=id, purge=purge)})


def _page(items: Sequence[Any], limit: int, cursor: str | None) -> tagwell.Page[Any]:
    start = int(cursor or 0)
    end = start + limit
    next_cursor = str(end) if end < len(items) else None
    return tagwell.Page(items[start:end], total=len(items), next_cursor=next_cursor)


def _field_in_list(message: str, records: list[dict[str, Any]]) -> str | None:
    """The store counts a list's records from 1; a field such as `2.content` counts from 0."""
    if not (numbered := re.match(r"record (\d+): ", message)):
        return None
    index = int(numbered[1]) - 1
    field = field_in(message, records[index])
    return f"{index}.{field}" if field else str(index)
