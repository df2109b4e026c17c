"""The graph's results, and how its nodes are numbered."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from tagwell.contracts import limits
from tagwell.contracts.pages import Page
from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable
from tagwell.contracts.text import fold

# The associative tag of a step that search took. Its cue is the question.
SEARCH_TAG = "(search)"
# The values of these properties are cues, and the label is their associative tag.
CUE_LABELS = frozenset({"link", "tag", "tags", "title", "alias", "aliases"})
SPEAKER = "speaker"
# A person is linked to this many of the first things that a record speaks of.
TOPICS_PER_SPEAKER = 6
# These speak in half of all turns, so that what they speak of tells nothing about them.
ROLES = ("user", "assistant")


def property_links(
    properties: Iterable[str], derived: Sequence[tuple[str, str]]
) -> list[tuple[str, str]]:
    """The (cue, tag) of each property that names something, a speaker's first.

    Args:
        properties: The record's properties.
        derived: The (cue, tag) pairs that plugins made of it. Without any, its speaker is no cue.
    """
    spoken, named = [], []
    for label, _, value in (each.partition(":") for each in properties):
        label, cue = label.lower(), " ".join(value[: limits.TAG_LENGTH].split())
        if label in CUE_LABELS:
            named.append((cue, label))
        elif label == SPEAKER and derived:
            spoken += [(cue, tag) for tag in (SPEAKER, *_topics(cue.lower(), derived))]
    return list(dict.fromkeys(spoken + named))


def _topics(speaker: str, derived: Sequence[tuple[str, str]]) -> list[str]:
    if speaker in ROLES:
        return []
    names = (speaker, *speaker.split())
    topics = dict.fromkeys(text.lower() for link in derived for text in link)
    return [topic for topic in topics if topic not in names][:TOPICS_PER_SPEAKER]


def is_name(cue: str) -> bool:
    """Link plugins keep a name's capitals, and give other nouns in lower case."""
    return cue != cue.lower()


def node_number(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


def tag_number(label: str) -> int:
    """A function of the label alone, so an associative tag has the same id in every store."""
    return node_number(f"tag {' '.join(fold(label).split())}")


def pair_number(cue: int, tag: int) -> int:
    return node_number(f"{cue} {tag}")


class CueNaming(NamedTuple):
    """Gives all forms of a cue one number. `signature` changes whenever the numbers may."""

    signature: str
    number: Callable[[str], int]


@dataclass(frozen=True, slots=True)
class AssociativeTag(Serializable):
    """One of a cue's associative tags, with the number of records that join the two."""

    id: str
    tag: str
    records: int


@dataclass(frozen=True, slots=True)
class CueCount(Serializable):
    cue: str
    records: int


@dataclass(frozen=True, slots=True)
class TagNode(Serializable):
    """An associative tag across all its cues."""

    id: str
    tag: str
    records: int
    cues: Page[CueCount]


@dataclass(frozen=True, slots=True)
class Step(Serializable):
    """From a cue, through an associative tag, to the record with this id."""

    cue: str
    tag: str
    id: str


@dataclass(frozen=True, slots=True)
class Reached(Serializable):
    record: Record
    path: list[Step]


@dataclass(slots=True)
class Cut(Serializable):
    """What a walk saw and did not follow."""

    cues: int = 0
    tags: int = 0
    records: int = 0


@dataclass(frozen=True, slots=True)
class Walk:
    cues: list[str]
    """The cues that it started from, besides any hits of search."""
    reached: list[Reached]
    cut: Cut


# Given a cue and some of its associative tags, gives those to follow, best first.
ChooseTags = Callable[[str, list[AssociativeTag]], Iterable[AssociativeTag]]
