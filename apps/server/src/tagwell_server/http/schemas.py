"""The shapes of replies, for the OpenAPI document. Their values come from `to_json` methods."""

from datetime import datetime
from typing import Any, Generic, NotRequired, TypeVar

from typing_extensions import TypedDict

Item = TypeVar("Item")


class Problem(TypedDict):
    """Why a request was refused. `field` is the argument or header at fault, if one is."""

    status: int
    field: str | None
    message: str


class Error(TypedDict):
    error: Problem


class Span(TypedDict):
    """A stretch of time, without its end."""

    start: datetime
    end: datetime


class Page(TypedDict, Generic[Item]):
    """Some results. For more, repeat the request with `next_cursor` as `cursor`."""

    results: list[Item]
    next_cursor: str | None
    total: NotRequired[int]
    about: NotRequired[Span]
    written: NotRequired[Span]


class Record(TypedDict):
    id: str
    content: str
    properties: list[str]
    thread: str | None
    written_at: datetime
    version: int
    data: NotRequired[Any]
    supersedes: NotRequired[list[str]]
    superseded_by: NotRequired[str]
    expires_at: NotRequired[datetime]


class Version(Record):
    """One state of a record. A deletion has no content."""

    changed_at: datetime
    origin: str
    sequence: int
    deleted: bool


class Snippet(TypedDict):
    """A stretch of content. Each mark is the start and end of a match, in code points."""

    text: str
    marks: list[list[int]]


class Contribution(TypedDict):
    """What one signal added to a score."""

    signal: str
    score: float
    tag: str | None
    plugin: str | None
    plugin_version: str | None


class ResolvedDate(Span):
    """A relative date in a record, and what it meant when the record was written."""

    text: str
    meaning: str


class Hit(Record):
    score: float
    matched: bool
    snippet: Snippet
    cosine: NotRequired[float]
    dates: NotRequired[list[ResolvedDate]]
    explanation: NotRequired[list[Contribution]]
    before: NotRequired[list[Record]]
    after: NotRequired[list[Record]]


class Context(TypedDict):
    """Text for a prompt, and the ids of the records in it."""

    text: str
    ids: list[str]
    tokens: int


class Mention(Span):
    text: str
    ambiguous: bool
    relative: bool


class TimelineEntry(Record):
    mention: Mention | None


class Bucket(Span):
    records: int


class PropertyCount(TypedDict):
    property: str
    records: int


class DerivedTag(TypedDict):
    """A tag and the plugin that made it. Its `kind` decides which other keys it has."""

    kind: str
    plugin: str
    plugin_version: str
    term: NotRequired[str]
    count: NotRequired[int]
    start: NotRequired[datetime]
    end: NotRequired[datetime]
    text: NotRequired[str]
    cue: NotRequired[str]
    tag: NotRequired[str]


class AssociativeTag(TypedDict):
    id: str
    tag: str
    records: int


class CueCount(TypedDict):
    cue: str
    records: int


class TagNode(AssociativeTag):
    cues: list[CueCount]
    next_cursor: str | None


class Step(TypedDict):
    cue: str
    tag: str
    id: str


class Reached(Record):
    path: list[Step]


class Walk(TypedDict):
    """The records that a walk reached, the cues that it began with, and what it left."""

    results: list[Reached]
    next_cursor: None
    cues: list[str]
    cut: dict[str, int]


class Deleted(TypedDict):
    deleted: int


class NamespaceSize(TypedDict):
    namespace: str
    records: int


class ImportProblem(TypedDict):
    source: str
    cause: str
    line: int
    refused: bool


class ImportReport(TypedDict):
    added: int
    updated: int
    deleted: int
    unchanged: int
    refused: int
    skipped: int
    skipped_by_reason: dict[str, int]
    problems: list[ImportProblem]


class Health(TypedDict):
    status: str
