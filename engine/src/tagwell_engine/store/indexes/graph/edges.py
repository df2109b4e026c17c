"""A record's edges, and the form in which they are stored."""

from collections.abc import Iterable

import msgspec
import zstandard

from tagwell.contracts.errors import StoreError


class Edge(msgspec.Struct, array_like=True, frozen=True, order=True, gc=False):
    """A link as one record spells it, with the numbers of its cue and its associative tag."""

    cue_text: str
    tag_text: str
    cue: int
    tag: int


_decode = msgspec.msgpack.Decoder(list[Edge]).decode


def pack(edges: Iterable[Edge]) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(sorted(edges)))


def unpack(packed: bytes) -> list[Edge]:
    try:
        return _decode(zstandard.decompress(packed))
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeDecodeError):
        raise StoreError("the graph is damaged; run 'tagwell check --repair'") from None
