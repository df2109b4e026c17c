"""What changed between two versions of a record."""

import re
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

import tagwell
from tagwell_server.explorer.formatting import clipped, in_zone, iso, pretty_json

# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between words.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\uffef"
PUNCTUATION = r"!-/:-@\[-`{-~\u2010-\u2027"
SENTENCE = re.compile(r"[^\n.。]*[\n.。]|[^\n.。]+")
WORD = re.compile(rf"\d+(?:[,:]\d+)+|[^\s{PUNCTUATION}{UNSPACED}]+|\r\n|.", re.DOTALL)
# Aligning takes time in proportion to the edits. With more, a stretch counts as rewritten.
MOST_EDITS = 5000
# In an abridged difference: the characters on each side of a change, in a change, and in all.
CONTEXT_LENGTH, CHANGE_LENGTH, ABRIDGED_LENGTH = 100, 2000, 8000


class Piece(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    text: str


class Difference(NamedTuple):
    """How one field changed. `is_cut` if some of the changes are not among the pieces."""

    field: str
    pieces: list[Piece]
    is_cut: bool = False

    def abridged(self) -> "Difference":
        """With less of the unchanged text, and no longer than a list of versions can bear."""
        pieces: list[Piece] = []
        length, is_cut = 0, False
        for kind, text in map(_with_less_context, self.pieces):
            if length > ABRIDGED_LENGTH and kind != "kept":
                return Difference(self.field, pieces, is_cut=True)
            pieces.append(Piece(kind, clipped(text, CHANGE_LENGTH)))
            length += len(pieces[-1].text)
            is_cut |= len(text) > CHANGE_LENGTH
        return Difference(self.field, pieces, is_cut)


def between(old: tagwell.Record, new: tagwell.Record, zone: tzinfo) -> list[Difference]:
    """The content, and each other field that changed."""
    before, after = as_texts(old, zone), as_texts(new, zone)
    if set(old.properties) != set(new.properties):
        # An update moves a label to the end, which would make its neighbours look changed.
        before["Properties"], after["Properties"] = (
            "\n".join(sorted(each.properties)) for each in (old, new)
        )
    return [
        Difference(field, in_text(before[field], text))
        for field, text in after.items()
        if field == "Content" or text != before[field]
    ]


def as_texts(record: tagwell.Record, zone: tzinfo) -> dict[str, str]:
    """All that a version holds, under the names that a page gives its fields."""
    return {
        "Content": record.content,
        "Properties": "\n".join(record.properties),
        "Thread": record.thread or "",
        "Written": iso(in_zone(record.written_at, zone)),
        "Expires": iso(in_zone(record.expires_at, zone)) if record.expires_at else "",
        "Supersedes": "\n".join(record.supersedes),
        "Data": "" if record.data is None else pretty_json(record.data),
    }


def in_text(old: str, new: str) -> list[Piece]:
    """Sentence by sentence, and then word by word in the sentences that differ."""
    pairs = [
        words
        for before, after in _aligned(SENTENCE, old, new)
        for words in _aligned(WORD, before, after)
    ]
    pieces = []
    for is_kept, run in groupby(enumerate(pairs), lambda each: _is_kept(pairs, each[0])):
        before, after = map("".join, zip(*(pair for _, pair in run), strict=True))
        changed = [Piece("removed", before), Piece("added", after)]
        pieces += [Piece("kept", after)] if is_kept else changed
    return [piece for piece in pieces if piece.text]


def _aligned(token: re.Pattern[str], old: str, new: str) -> Iterator[tuple[str, str]]:
    """Stretches of the two texts, side by side, which are the same and different by turns."""
    if old == new:
        yield old, new
        return
    before, after = token.findall(old), token.findall(new)
    edits = Levenshtein.distance(before, after, score_cutoff=MOST_EDITS, score_hint=1)
    if edits > MOST_EDITS:
        yield old, new
        return
    opcodes = Levenshtein.opcodes(before, after, score_hint=edits)
    for _, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        run = list(group)
        yield (
            "".join(before[run[0].src_start : run[-1].src_end]),
            "".join(after[run[0].dest_start : run[-1].dest_end]),
        )


def _is_kept(pairs: Sequence[tuple[str, str]], index: int) -> bool:
    """A lone space between two changes joins them, so that a new phrase reads as one."""
    before, after = pairs[index]
    if before == after == " " and 0 < index < len(pairs) - 1:
        return any(old == new for old, new in (pairs[index - 1], pairs[index + 1]))
    return before == after


def _with_less_context(piece: Piece) -> Piece:
    kind, text = piece
    if kind == "kept" and len(text) > 3 * CONTEXT_LENGTH:
        start, end = text[:CONTEXT_LENGTH], text[-CONTEXT_LENGTH:]
        return Piece(kind, f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}")
    return piece
