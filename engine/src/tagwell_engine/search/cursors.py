"""A search's cursor is the set of records already shown.

Any write changes scores, so neither an offset nor a last score could keep a later page from
repeating or skipping a record.
"""

import base64
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import msgspec
import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import FOREIGN_CURSOR
from tagwell_engine.store.indexes.terms.postings import NO_INTS, Ints

_decode_gaps = msgspec.msgpack.Decoder(list[Annotated[int, msgspec.Meta(ge=1)]]).decode


def cursor_after(shown: Sequence[Ints]) -> str:
    """Given each namespace's docs, the gaps between them, which mostly fit in a byte or three."""
    numbers = [doc * len(shown) + at for at, docs in enumerate(shown) for doc in docs.tolist()]
    gaps = [number - previous for previous, number in pairwise([-1, *sorted(numbers)])]
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(gaps)).decode().rstrip("=")


def shown_before(cursor: str | None, sizes: Sequence[int]) -> list[Ints]:
    """The docs in a cursor, for namespaces that have given out no more docs than `sizes`."""
    if not cursor:
        return [NO_INTS] * len(sizes)
    try:
        gaps = _decode_gaps(base64.urlsafe_b64decode(cursor + "=="))
        if 0 < sum(gaps) <= max(sizes) * len(sizes):
            docs, places = np.divmod(np.cumsum(gaps) - 1, len(sizes))
            return [docs[places == at] for at in range(len(sizes))]
    except (ValueError, TypeError, msgspec.DecodeError):
        pass
    raise InputError(FOREIGN_CURSOR)
