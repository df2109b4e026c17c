"""A search's cursor is the set of records already shown.

Any write changes scores, so neither an offset nor a last score could keep a later page from
repeating or skipping a record.
"""

import base64
from itertools import accumulate, pairwise
from typing import Annotated

import msgspec
import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import FOREIGN_CURSOR
from tagwell_engine.store.indexes.terms.postings import Ints

_decode_gaps = msgspec.msgpack.Decoder(list[Annotated[int, msgspec.Meta(ge=1)]]).decode


def cursor_after(shown: Ints) -> str:
    """The gaps between the sorted docs, which are mostly small enough for a byte or three."""
    gaps = [doc - previous for previous, doc in pairwise([-1, *sorted(shown.tolist())])]
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(gaps)).decode().rstrip("=")


def shown_before(cursor: str, docs: int) -> Ints:
    """The docs in a cursor, of a namespace that has given out no more than `docs`."""
    try:
        gaps = _decode_gaps(base64.urlsafe_b64decode(cursor + "=="))
        if 0 < sum(gaps) <= docs:
            return np.array([total - 1 for total in accumulate(gaps)])
    except (ValueError, TypeError, msgspec.DecodeError):
        pass
    raise InputError(FOREIGN_CURSOR)
