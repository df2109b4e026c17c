"""What search gives out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.records import Record
from tagwell.contracts.serializable import Serializable

REASONS = {
    "terms": "Has the word",
    "prefix": "Has a word that starts so",
    "typo": "Has a near spelling",
    "rare": "Has a rare word",
    "topic": "Has a word on the same topic",
    "title": "Its title has the word",
    "mentioned": "Mentions the date",
    "written": "Was written then",
    "neighbours": "A neighbour has the word",
    "coverage": "Lacks some of the words",
    "nearby": "Its neighbours lack some too",
    "indirect": "Lacks the word itself",
    "property": "Has the named property",
    "near_date": "Is near the date",
    "time_answer": "Speaks of a time",
    "name_answer": "Holds a name",
    "role": "Is by the speaker asked for",
    "assistant": "Is the assistant's",
    "first_person": "The user speaks of themself",
    "opening": "Comes early in its thread",
    "asking": "Asks rather than tells",
    "replying": "Answers a question",
    "feature": "Has the rank feature",
    "meaning": "Nearness in meaning",
    "rerank": "The reranker's judgement",
    "recency": "Its place in time among equal answers",
    "phrase": "Has the phrase",
    "exact_title": "Has exactly this title",
}


@dataclass(frozen=True, slots=True)
class Snippet(Serializable):
    """A short stretch of content. `marks` are the (start, end) of matched words in it."""

    text: str
    marks: list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Contribution(Serializable):
    """What one signal added to a score, through which tag, made by which plugin version."""

    signal: str
    score: float
    tag: str | None = None
    plugin: str | None = None
    plugin_version: str | None = None

    @property
    def reason(self) -> str:
        """The signal in plain words."""
        return REASONS.get(self.signal, self.signal)


class _LazyFields:
    """A field's slot may stay empty until it is read, which is when `__getattr__` runs."""

    __slots__ = ("_makers",)
    _LAZY = ("snippet", "dates", "explanation", "before", "after")

    if not TYPE_CHECKING:  # A type checker would accept any attribute.

        def __getattr__(self, name):
            if name in self._LAZY:
                object.__setattr__(self, name, self._makers.get(name, list)())
            return object.__getattribute__(self, name)


@dataclass(frozen=True, slots=True)
class Hit(_LazyFields, Serializable):
    record: Record
    score: float
    matched: bool
    """False when only its neighbours, its topic or a faint likeness in meaning brought it."""
    snippet: Snippet
    explanation: list[Contribution] = field(default_factory=list)
    before: list[Record] = field(default_factory=list)
    after: list[Record] = field(default_factory=list)
    dates: list[ResolvedDate] = field(default_factory=list)
    """What its relative dates meant, under a profile that resolves them."""
    cosine: float | None = None
    """How near it is to the query in meaning, under a profile that makes vectors."""
    namespace: str | None = None
    """Where the record is, if the search read several namespaces."""

    _OPTIONAL = ("explanation", "before", "after", "dates", "cosine", "namespace")


def lazy_hit(
    record: Record,
    score: float,
    matched: bool,
    cosine: float | None,
    namespace: str | None,
    **makers: Callable[[], Any],
) -> Hit:
    """A hit whose other fields are made when they are read: by `makers`, or as empty lists."""
    hit, assign = object.__new__(Hit), object.__setattr__
    assign(hit, "record", record)
    assign(hit, "score", score)
    assign(hit, "matched", matched)
    assign(hit, "cosine", cosine)
    assign(hit, "namespace", namespace)
    assign(hit, "_makers", makers)
    return hit
