"""A search's cursor is the set of records already shown.

Any write changes scores, so neither an offset nor a last score could keep a later page from
repeating or skipping a record.
"""

import base64
import zlib

import numpy as np

from tagwell.contracts.errors import InputError
from tagwell.contracts.pages import FOREIGN_CURSOR
from tagwell.store.index.postings import Ints

GAP = np.dtype("<u4")


def cursor_after(shown: Ints) -> str:
    gaps = np.diff(np.sort(shown), prepend=0).astype(GAP)
    # With the gaps' high bytes together, a record costs a byte or two.
    packer = zlib.compressobj(wbits=9, memLevel=2)
    packed = packer.compress(gaps.view(np.uint8).reshape(-1, GAP.itemsize).T.tobytes())
    packed += packer.flush()
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def shown_before(cursor: str, docs: int) -> Ints:
    """The docs in a cursor, of a namespace that has given out no more than `docs`."""
    try:
        unpacker = zlib.decompressobj()
        packed = base64.urlsafe_b64decode(cursor + "==")
        data = unpacker.decompress(packed, GAP.itemsize * (docs + 1))
        gaps = np.frombuffer(data, np.uint8).reshape(GAP.itemsize, -1).T.copy().view(GAP)
        shown = gaps.cumsum(dtype=np.int64)
        if unpacker.eof and shown.max() < docs:
            return shown
    except (ValueError, TypeError, zlib.error):
        pass
    raise InputError(FOREIGN_CURSOR)
