"""The limits of one request, beside those of the store itself in `tagwell.limits`."""

from typing import Annotated, Any

from pydantic import Field

BODY_BYTES = 32 * 1024 * 1024
UPLOAD_BYTES = 1024 * 1024 * 1024
# All that is read from a client that has shown no token.
ANONYMOUS_BODY_BYTES = 16 * 1024
# A write with a larger body takes its turn with imports.
BULK_BODY_BYTES = 256 * 1024
# The time that a request's headers may take, and the longest pause in its body.
BODY_SECONDS = 20
SLOWEST_BYTES_A_SECOND = 1024
# For one token at once: bodies that are waiting for their next part, and bodies in memory.
UNFINISHED_BODIES = 128
HELD_BYTES = 4 * BODY_BYTES
BATCH_RECORDS = 1000
MESSAGES = 10_000
PAGE_RESULTS = 1000

PageSize = Annotated[int, Field(ge=1, le=PAGE_RESULTS)]
# LangChain also writes a message as its text alone, or as a role and a text.
Messages = Annotated[list[dict[str, Any] | str | list[Any]], Field(max_length=MESSAGES)]
Breadth = Annotated[int, Field(ge=1, le=100)]

# Whole-number arguments that Python leaves unbounded.
BOUNDED = {
    "limit": PageSize,
    "around": Annotated[int, Field(ge=0, le=20)],
    "max_tokens": Annotated[int, Field(ge=1, le=1_000_000)],
    "depth": Annotated[int, Field(ge=1, le=10)],
    "cues_per_hop": Breadth,
    "tags_per_cue": Breadth,
    "records_per_tag": Breadth,
}
