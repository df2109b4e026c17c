"""What replies look like, and how each is kept within the cap."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar

from tagwell import Interval, Page, Record, Snippet, without_passwords
from tagwell_server.mcp.names import StandIns
from tagwell_server.mcp.sizes import clip, cost, most

Item = TypeVar("Item")
Json = dict[str, Any]

# A name may take a fourteenth of the cap, a result's content an eighth, and so on.
NAME, CONTENT, LIST, WARNINGS = 14, 8, 16, 8
# A UUID is shown whole under any cap.
NAME_TOKENS = 40
# About the cost of the smallest result. It bounds how many are fetched for one reply.
RESULT_TOKENS = 16
CHARACTERS_BEFORE_MATCH = 10
ESSENTIAL = {
    *("id", "namespace", "written_at", "score", "matched", "mention"),
    *("via", "cue", "tag", "property", "records"),
}


def iso(time: datetime) -> str:
    return time.isoformat().replace("+00:00", "Z")


def moment(time: datetime) -> str:
    return iso(time.replace(microsecond=0))


def span(interval: Interval | None) -> Json | None:
    return {"start": iso(interval.start), "end": iso(interval.end)} if interval else None


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def stretch(content: str, start: int, text: str) -> Json:
    """`text` is the part of `content` that begins at `start`."""
    if len(text) == len(content):
        return {"content": text}
    return {"content": text, "truncated": True, "offset": start, "length": len(content)}


class Replies:
    """Builds one call's reply. `notices` are the warnings that must go out with it."""

    def __init__(self, cap: int, namespace: str, stand_ins: StandIns, notices: list[str]) -> None:
        self.cap = cap
        self.notices = notices
        self._namespace = namespace
        self._stand_ins = stand_ins

    def short(self, name: str) -> str:
        """The name, or a stand-in for it if it is long."""
        return self._stand_ins.short(self._namespace, name, max(self.cap // NAME, NAME_TOKENS))

    def whole(self, name: str) -> str:
        return self._stand_ins.whole(self._namespace, name)

    def reply(self, **fields: Any) -> Json:
        return present(now=moment(datetime.now(UTC)), **fields, warnings=self.warnings() or None)

    def refusal(self, message: str) -> str:
        message = self.clipped(without_passwords(message), self.cap // 2)
        return "\nwarning: ".join([message, *self.warnings()])

    def fits(self, reply: Json) -> bool:
        return cost(reply) <= self.cap

    def warnings(self) -> list[str]:
        """The latest first, so that a call's own come before those that were waiting."""
        room = self.cap // WARNINGS
        notices = [self.clipped(each, room) for each in dict.fromkeys(reversed(self.notices))]
        shown = max(most(len(notices), lambda count: cost(notices[:count]) <= room), 1)
        rest = len(notices) - shown
        return notices[:shown] + ([f"and {rest} more"] if rest > 0 else [])

    @staticmethod
    def clipped(message: str, tokens: int) -> str:
        start = clip(message, tokens)
        return start if start == message else f"{start}…"

    def some(self, names: list[str]) -> list[str]:
        """The first few."""
        room = self.cap // LIST
        first = [self.short(name) for name in names[:room]]
        return first[: most(len(first), lambda count: cost(first[:count]) <= room)]

    def heading(self, record: Record) -> Json:
        return present(
            id=self.short(record.id),
            written_at=moment(record.written_at),
            thread=record.thread and self.short(record.thread),
            superseded_by=record.superseded_by and self.short(record.superseded_by),
            expires_at=record.expires_at and moment(record.expires_at),
        )

    def data(self, record: Record) -> Json:
        """A record's `data` if it is small. A part of it would not be JSON."""
        if record.data is None:
            return {}
        return (
            {"data": record.data} if cost(record.data) <= self.cap // LIST else {"more_data": True}
        )

    def excerpt(
        self,
        record: Record,
        snippet: Callable[[], Snippet] | None = None,
        namespace: str | None = None,
    ) -> Json:
        """A record as one result of several. A long one is cut to its snippet, or its start."""
        content, room = record.content, self.cap // CONTENT
        start, text = 0, clip(content, room)
        if text != content and snippet:
            start, text = _placed(snippet(), content, room)
        properties = self.some(record.properties)
        return self.heading(record) | present(
            namespace=namespace and self.short(namespace),
            **stretch(content, start, text),
            properties=properties or None,
            more_properties=len(record.properties) - len(properties) or None,
            **self.data(record),
        )

    def page(
        self,
        fetch: Callable[[int], Page[Item]],
        limit: int,
        view: Callable[[Item], Json],
        if_empty: Callable[[], str | None] = lambda: None,
        note: str | None = None,
        **fields: Any,
    ) -> Json:
        """A page that is too long is fetched again shorter, so its cursor is the store's own."""
        limit = min(limit, self.cap // RESULT_TOKENS)
        while True:
            page = fetch(limit)
            results = [view(item) for item in page]
            reply = self.reply(
                **fields,
                about=span(page.about),
                written=span(page.written),
                total=page.total,
                results=results,
                next_cursor=page.next_cursor and self.short(page.next_cursor),
                note=note if page else if_empty(),
            )
            if self.fits(reply):
                return reply
            if len(results) <= 1:
                return reply | {"results": [_bare(result) for result in results]}
            limit = max(self._fitting(reply), 1)

    def _fitting(self, reply: Json) -> int:
        results = reply["results"]
        return most(len(results), lambda count: self.fits(reply | {"results": results[:count]}))


def _placed(snippet: Snippet, content: str, tokens: int) -> tuple[int, str]:
    """Where a snippet starts in its content, and its text, keeping the match if it must be cut."""
    text = snippet.text.strip("…")
    start = content.find(text)
    if cost(text) > tokens and snippet.marks:
        skipped = max(snippet.marks[0][0] - snippet.text.find(text) - CHARACTERS_BEFORE_MATCH, 0)
        start, text = start + skipped, text[skipped:]
    return start, clip(text, tokens)


def _bare(result: Json) -> Json:
    """Under a small cap, a result whose names are all long leaves no room for anything else."""
    return {key: value for key, value in result.items() if key in ESSENTIAL} | {"truncated": True}
