"""What changed between two versions of a record."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Literal, NamedTuple

import tagwell
from tagwell_server.explorer.formatting import clipped, moment, pretty_json

WORD = re.compile(r"\w+|\s+|.")
# Matching takes quadratic time, so a longer changed stretch is shown as one replacement.
MOST_WORDS = 600
CONTEXT_LENGTH, CHANGE_LENGTH = 120, 2000


class Piece(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    text: str


def in_content(old: str, new: str) -> list[Piece]:
    """Word by word, with long unchanged stretches shortened."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    pieces = [
        Piece("kept", old[:head]),
        *_match(before, after),
        Piece("kept", old[len(old) - tail :]),
    ]
    return [_shortened(piece) for piece in pieces if piece.text]


def in_fields(old: tagwell.Record, new: tagwell.Record) -> list[Piece]:
    """The properties and other fields that a version removed and added."""
    before, after = _fields(old), _fields(new)
    return [
        *(Piece("removed", field) for field in before if field not in after),
        *(Piece("added", field) for field in after if field not in before),
    ]


def _shared_start(old: str, new: str) -> int:
    """The length of what both start with, in whole words."""
    if old == new:
        return len(old)
    return commonprefix([old, new]).rfind(" ") + 1  # noqa: RUF071


def _match(old: str, new: str) -> list[Piece]:
    before, after = (WORD.findall(text[:CHANGE_LENGTH]) for text in (old, new))
    if max(len(old), len(new)) > CHANGE_LENGTH or max(len(before), len(after)) > MOST_WORDS:
        return [Piece("removed", old), Piece("added", new)]
    pieces = []
    for action, i, j, k, m in SequenceMatcher(str.isspace, before, after, False).get_opcodes():
        removed, added = "".join(before[i:j]), "".join(after[k:m])
        changed = [Piece("removed", removed), Piece("added", added)]
        pieces += [Piece("kept", added)] if action == "equal" else changed
    return pieces


def _shortened(piece: Piece) -> Piece:
    kind, text = piece
    if kind == "kept" and len(text) > 3 * CONTEXT_LENGTH:
        return Piece(kind, f"{text[:CONTEXT_LENGTH]} … {text[-CONTEXT_LENGTH:]}")
    return Piece(kind, clipped(text, CHANGE_LENGTH))


def _fields(record: tagwell.Record) -> list[str]:
    return [
        *record.properties,
        *([f"thread {record.thread}"] if record.thread else []),
        f"written {moment(record.written_at)}",
        *([f"expires {moment(record.expires_at)}"] if record.expires_at else []),
        *(f"supersedes {each}" for each in record.supersedes),
        *([] if record.data is None else [f"data {pretty_json(record.data)}"]),
    ]
