"""Import and export. A file travels in the body: no route takes a path on the server."""

import asyncio
import tempfile
from functools import partial
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

import tagwell
from tagwell_server.http import schemas
from tagwell_server.http.access import IN_NAMESPACE, Readable, Writable
from tagwell_server.http.bodies import query_of
from tagwell_server.http.calls import answer, run
from tagwell_server.http.downloads import ARCHIVE_TYPE, archive_of
from tagwell_server.http.scheduling import Lane
from tagwell_server.signatures import keywords

if TYPE_CHECKING:
    ImportOptions = BaseModel
else:
    ImportOptions = query_of(
        "ImportOptions",
        tagwell.Memory.import_files,
        # These reach beyond the upload and the namespace: to paths, processes and other hosts.
        *("paths", "root", "all_namespaces", "create_namespaces", "jobs", "dask"),
        map=list[str],
        properties=list[str],
    )

BINARY = {"schema": {"type": "string", "format": "binary"}}

router = APIRouter(prefix=IN_NAMESPACE, tags=["transfer"])


@router.post(
    "/import",
    response_model=schemas.shape_of(tagwell.ImportReport),
    openapi_extra={"requestBody": {"content": {"application/octet-stream": BINARY}}},
)
async def import_file(
    request: Request, memory: Writable, options: Annotated[ImportOptions, Query()]
) -> Response:
    """Import the file in the body: anything that `tagwell import` reads, or a zip of such files.

    Rows that cannot be read are listed in `problems`, and the others are stored.
    """
    arguments = {"name": "upload", **keywords(options)}
    with tempfile.TemporaryFile() as file:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        file.seek(0)
        importing = partial(memory.import_files, file)
        return await answer(request, memory.namespace, importing, arguments, Lane.BULK)


@router.get(
    "/export", response_class=Response, responses={200: {"content": {ARCHIVE_TYPE: BINARY}}}
)
async def export(request: Request, memory: Readable) -> Response:
    """The namespace's records and their history, as an archive that `import` restores."""
    return await run(request, memory.namespace, Lane.BULK, lambda: archive_of(memory))
