"""What the graph gives out, and how its nodes are named."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from tagwell.contracts.pages import Page
from tagwell.contracts.records import Record
from tagwell.contracts.text import fold


def node_number(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


def tag_number(label: str) -> int:
    """A function of the label alone, so a tag has the same id in every store."""
    return node_number(f"tag {' '.join(fold(label).split())}")


def pair_number(cue: int, tag: int) -> int:
    return node_number(f"{cue} {tag}")


class CueNaming(NamedTuple):
    """Gives all forms of a cue one number. `signature` changes whenever the numbers may."""

    signature: str
    number: Callable[[str], int]


@dataclass(frozen=True, slots=True)
class AssociativeTag:
    """One of a cue's tags, with the number of records that join the two."""

    id: str
    tag: str
    records: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class CueCount:
    cue: str
    records: int


@dataclass(frozen=True, slots=True)
class TagNode:
    """An associative tag across all its cues."""

    id: str
    tag: str
    records: int
    cues: Page[CueCount]

    def to_json(self) -> dict[str, Any]:
        cues = [asdict(cue) for cue in self.cues]
        return {"id": self.id, "tag": self.tag, "records": self.records, "cues": cues}


@dataclass(frozen=True, slots=True)
class Step:
    """From a cue, through a tag, to the record with this id."""

    cue: str
    tag: str
    id: str


@dataclass(frozen=True, slots=True)
class Reached:
    record: Record
    path: list[Step]

    def to_json(self) -> dict[str, Any]:
        return {**self.record.to_json(), "path": [asdict(step) for step in self.path]}


@dataclass(slots=True)
class Cut:
    """What a walk saw and did not follow."""

    cues: int = 0
    tags: int = 0
    records: int = 0

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Walk:
    cues: list[str]
    """Those that it started from."""
    reached: list[Reached]
    cut: Cut


# Given a cue and some of its tags, gives those to follow, best first.
ChooseTags = Callable[[str, list[AssociativeTag]], Iterable[AssociativeTag]]
