"""Writing and listing records, and reading one with its history and tags."""

import re
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request, Response
from pydantic import BaseModel, Discriminator, Field, Tag
from pydantic.json_schema import SkipJsonSchema

import tagwell
from tagwell_server.http import limits, schemas
from tagwell_server.http.access import IN_NAMESPACE, PercentEncoded, Readable, Writable
from tagwell_server.http.bodies import body_of, optional_if_empty, query_of, reply
from tagwell_server.http.calls import Limit, Offset, answer, only_parameters, page_of, run
from tagwell_server.http.errors import MANY, ONE, field_in, refused_input
from tagwell_server.http.scheduling import Lane
from tagwell_server.signatures import keywords

# A type checker cannot follow a class that is made at run time.
if TYPE_CHECKING:
    AddArguments = BaseModel
    Changes = BaseModel
    Conditions = BaseModel
    Listing = BaseModel
    Chat = BaseModel
else:
    AddArguments = body_of("AddArguments", tagwell.Memory.add, "if_version")
    Changes = optional_if_empty(body_of("Changes", tagwell.Memory.update, "id"))
    Conditions = optional_if_empty(body_of("Conditions", tagwell.Memory.delete))
    Chat = body_of("Chat", tagwell.Memory.add_messages, messages=limits.Messages)
    Listing = query_of(
        "Listing", tagwell.Memory.timeline, "query", "by", "reverse", "filter", "also_read"
    )


class NewRecord(AddArguments):
    """One of a list of records to store."""

    version: int | None = Field(None, description="Ignored: the store numbers the versions.")
    superseded_by: str | None = Field(None, description="Ignored: it follows from `supersedes`.")

    def arguments(self) -> dict[str, Any]:
        return {k: v for k, v in keywords(self).items() if k not in ("version", "superseded_by")}


class AddRequest(NewRecord):
    """A record to store. One that the API gave out can be sent back as it is."""

    if_version: int | None = Field(
        None, description="Refuse unless this is the id's last version, or 0 for none."
    )


Batch = Annotated[list[NewRecord], Field(max_length=limits.BATCH_RECORDS)]
# In the document a list has its own operation, so that a generated `add` has one kind of reply.
OneOrMany = Annotated[
    Annotated[AddRequest, Tag(ONE)]
    | Annotated[SkipJsonSchema[Batch], Field(min_length=1), Tag(MANY)],
    Discriminator(lambda body: MANY if isinstance(body, list) else ONE),
]
RecordId = Annotated[PercentEncoded, Path(description="The record's id, percent-encoded.")]
RECORD, RECORDS = schemas.shape_of(tagwell.Record), schemas.page_of(tagwell.Record)

router = APIRouter(prefix=IN_NAMESPACE, tags=["records"])


@router.post("/records", status_code=201, response_model=RECORD)
async def add(request: Request, memory: Writable, body: Annotated[OneOrMany, Body()]) -> Response:
    """Store a record. An id that exists gets a new version, if anything differs."""
    if isinstance(body, list):
        return await add_many(request, memory, body)
    return await answer(request, memory.namespace, memory.add, body.arguments(), Lane.WRITE, 201)


@router.post("/batch", status_code=201, response_model=RECORDS)
async def add_many(request: Request, memory: Writable, body: Annotated[Batch, Body()]) -> Response:
    """Store a list of records. One bad record refuses them all."""
    records = [record.arguments() for record in body]
    try:
        return await run(
            request, memory.namespace, Lane.WRITE, lambda: reply(memory.add_many(records), 201)
        )
    except tagwell.InputError as error:
        raise refused_input(error, _field_in_list(str(error), records)) from None


@router.post("/messages", status_code=201, response_model=RECORDS)
async def add_messages(request: Request, memory: Writable, body: Chat) -> Response:
    """Store a chat's turns, and give those that were new. A history can be sent again."""
    arguments = keywords(body)
    return await answer(request, memory.namespace, memory.add_messages, arguments, Lane.WRITE, 201)


@router.get("/records", response_model=RECORDS)
async def list_records(
    request: Request, memory: Readable, listing: Annotated[Listing, Query()]
) -> Response:
    """The records that pass the filters, latest first."""

    def latest_first(**arguments: Any) -> tagwell.Page[tagwell.Record]:
        entries = memory.timeline(by="written", reverse=True, **arguments)
        return tagwell.Page((entry.record for entry in entries), **vars(entries))

    return await answer(request, memory.namespace, latest_first, keywords(listing))


@router.post("/delete", response_model=schemas.Deleted, dependencies=[only_parameters()])
async def delete_matching(request: Request, memory: Writable, body: Conditions) -> Response:
    """Delete the records that match, and say how many. With no condition it is refused."""
    return await _delete(request, memory, keywords(body))


@router.get("/records/{id}/history", response_model=schemas.page_of(tagwell.Version))
async def history(
    request: Request,
    memory: Readable,
    id: RecordId,
    limit: Limit = 100,
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None,
    reverse: Annotated[bool, Query(description="Newest first.")] = False,
) -> Response:
    """Every version of a record, oldest first, deletions included."""
    arguments = {"id": id, "limit": limit, "cursor": cursor, "reverse": reverse}
    return await answer(request, memory.namespace, memory.history, arguments)


@router.get("/records/{id}/tags", response_model=schemas.page_of(tagwell.DerivedTag))
async def tags(
    request: Request,
    memory: Readable,
    id: RecordId,
    limit: Limit = limits.PAGE_RESULTS,
    cursor: Offset = None,
) -> Response:
    """The tags derived from a record, each with the plugin version that made it."""
    return await answer(
        request, memory.namespace, lambda id: page_of(memory.tags(id), limit, cursor), {"id": id}
    )


@router.get("/records/{id:path}", response_model=RECORD)
async def get(
    request: Request,
    memory: Readable,
    id: RecordId,
    as_of: Annotated[str | None, Query(description="Read it as it stood at this time.")] = None,
) -> Response:
    """One record, even if it is superseded or has expired."""
    return await answer(request, memory.namespace, memory.get, {"id": id, "as_of": as_of})


@router.patch("/records/{id:path}", response_model=RECORD)
async def update(request: Request, memory: Writable, id: RecordId, body: Changes) -> Response:
    """Make a new version of a record. What the body leaves out stays as it is.

    A null `data` or `expires_at` removes it.
    """
    removed = dict.fromkeys(body.model_fields_set & {"data", "expires_at"})
    arguments = {"id": id, **removed, **keywords(body)}
    return await answer(request, memory.namespace, memory.update, arguments, Lane.WRITE)


@router.delete(
    "/records/{id:path}",
    response_model=schemas.Deleted,
    dependencies=[only_parameters("purge", "if_version")],
)
async def delete(
    request: Request,
    memory: Writable,
    id: RecordId,
    purge: Annotated[bool, Query(description="Erase its history too, for ever.")] = False,
    if_version: Annotated[
        int | None, Query(description="Refuse unless it is at this version.")
    ] = None,
) -> Response:
    """Delete a record. Its history is kept, unless it is purged."""
    return await _delete(request, memory, {"id": id, "purge": purge, "if_version": if_version})


async def _delete(request: Request, memory: tagwell.Memory, arguments: dict[str, Any]) -> Response:
    def count_deleted(**arguments: Any) -> schemas.Deleted:
        return {"deleted": memory.delete(**arguments)}

    return await answer(request, memory.namespace, count_deleted, arguments, Lane.WRITE)


def _field_in_list(message: str, records: list[dict[str, Any]]) -> str | None:
    """The store counts a list's records from 1; a field such as `2.content` counts from 0."""
    if not (numbered := re.match(r"record (\d+): ", message)):
        return None
    index = int(numbered[1]) - 1
    field = field_in(message, records[index])
    return f"{index}.{field}" if field else str(index)
