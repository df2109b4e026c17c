"""A namespace's archive as a download."""

import tempfile
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from starlette.responses import StreamingResponse

import tagwell

ARCHIVE_TYPE = "application/x-ndjson"
CHUNK_BYTES = 1 << 20


def archive_of(memory: tagwell.Memory) -> StreamingResponse:
    """Blocks while it exports to a temporary file, so a slow client holds no snapshot open."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        memory.export(file)
    except BaseException:
        file.close()
        raise
    name = quote(f"{memory.namespace}.tagwell.jsonl", safe="")
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=ARCHIVE_TYPE)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
