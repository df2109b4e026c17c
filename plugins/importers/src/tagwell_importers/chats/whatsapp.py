"""WhatsApp's "Export chat": a text file from Android, or `_chat.txt` from iOS."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import tagwell
from tagwell_importers.chats.json_stream import ENTRY_LENGTH, bounded_lines
from tagwell_importers.chats.known_chats import KnownChats
from tagwell_importers.chats.messages import NOTICE, Entry, digest, message
from tagwell_importers.chats.whatsapp_text import (
    DIRECTION_MARKS,
    ENCRYPTION,
    IOS_MARK,
    may_be_notice,
    typed_text,
)
from tagwell_importers.chats.whatsapp_times import (
    Day,
    Header,
    date_of,
    dates_of,
    header_of,
    likeliest_orders,
)

IOS_FILE = "_chat.txt"
BOM = "\ufeff"
AUTHOR = re.compile(r"([^:\n]{1,80}):(?:[ \xa0]|$)", re.MULTILINE)
LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b")
COPY_SUFFIX = re.compile(r"(?: ?\(\d\d?\))?(?:\.txt|\.zip)?$")
HEAD_LINES = 200
# A chat may open with a long run of notices, so this many messages are enough to know it by.
ENOUGH_MESSAGES = 10
MIXED_ORDERS = "its dates are not all in one order, so each was read to fit those around it"


class _Line(NamedTuple):
    """A message or a notice, with the lines that continue it."""

    number: int
    header: Header
    author: str
    text: str

    @property
    def typed(self) -> str | tagwell.Skipped:
        holds_media = self.header.layout != "-" and IOS_MARK in self.header.text[:2]
        return typed_text(self.text, self.author, holds_media=holds_media)

    def key(self, text: str) -> str:
        """It has the date as written, so that correcting the order keeps each id."""
        return digest(str(self.header.day), str(self.header.clock), self.author, text)


class WhatsApp(tagwell.Importer):
    """Reads one chat. Its times have no zone, so they are given the import's."""

    exclusive = False

    def __init__(
        self, options: tagwell.ImportOptions, when: Callable[[str], tagwell.Interval]
    ) -> None:
        super().__init__(options, when)
        self.known = KnownChats({})
        """An import into a store replaces it by that store's."""

    def recognizes(self, source: tagwell.Source) -> bool:
        lines = source.head_text.lstrip().split("\n", HEAD_LINES)[:HEAD_LINES]
        is_named = source.name == IOS_FILE or "whatsapp" in source.name.lower()
        if not header_of(lines[0]):
            return is_named and source.name.endswith(".txt") and any(map(header_of, lines))
        if is_named:
            return True
        # Under another name, it could be a log or a diary.
        authors = [line.author for line in _joined(iter(lines))]
        if source.name.endswith((".log", ".md")) or any(map(LOG_LEVEL.search, authors)):
            return False
        return sum(map(bool, authors)) >= min(len(authors) / 2, ENOUGH_MESSAGES)

    def claims(self, folder: tagwell.Folder) -> bool:
        is_export = folder.name.endswith(".zip") or "whatsapp chat" in folder.name.lower()
        names = (n for n in folder.names() if n == IOS_FILE or re.match(".*WhatsApp.*txt$", n))
        has_chat = is_export and any(f and self.recognizes(f) for f in map(folder.file, names))
        # An export has no folders in it.
        return has_chat and all(folder.file(n) for n in folder.names() if n != "__MACOSX")

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        if not (first := next(_lines(source), None)):
            raise tagwell.InputError("no line starts with a date and time as WhatsApp writes them")
        if "".join(source.head_text.split("\n")[: first.number - 1]).strip():
            cause = "skipped the text above the first message"
            yield tagwell.Problem(source.label, cause, 1, refused=False)
        days = [day for day, _ in groupby(line.header.day for line in _lines(source))]
        order, doubt = self._order(days, first.header)
        dates = dates_of(days, order)
        if dates != [date_of(day, order) for day in days]:
            doubt = MIXED_ORDERS
        if doubt:
            yield tagwell.Problem(source.label, doubt, refused=False)
        chat = self.known.identify(_chat_name(source), _opening(source))
        group = _group_name(source, first)
        by_day = groupby(_lines(source), lambda line: line.header.day)
        repeats: Counter[str] = Counter()
        for date, (_, lines) in zip(dates, by_day, strict=True):
            for line in lines:
                text = NOTICE if line.author == group else line.typed
                if not isinstance(text, str):
                    yield text
                elif not date:
                    cause = f"{line.header.text.strip()!r} is not a date"
                    yield tagwell.Problem(source.label, cause, line.number)
                else:
                    repeats[key := line.key(text)] += 1
                    yield message(
                        "whatsapp",
                        digest(chat.thread, key, str(repeats[key])),
                        text,
                        thread=chat.thread,
                        time=datetime.combine(date, line.header.clock),
                        speaker=line.author,
                        conversation=chat.name,
                    )
            repeats.clear()

    def _order(self, days: list[Day], first: Header) -> tuple[str, str]:
        """The order of the dates' fields, and a warning if it is a guess."""
        orders = likeliest_orders(days, self.options.get("date_order"))
        either_way = orders[:2] == ["dmy", "mdy"] and any(day[0] != day[1] for day in days)
        # Dates with dots have the day first.
        if not either_way or re.match(r"\W*\d+\.", first.text):
            return orders[0], ""
        order = self._profile_order() or ("mdy" if re.search("[AP]M", first.text) else "dmy")
        other = "mdy" if order == "dmy" else "dmy"
        return order, (
            f"its dates can be read either way, and the first was read as "
            f"{date_of(first.day, order)}; if that is wrong, import it again with "
            f"--date-order {other}"
        )

    def _profile_order(self) -> str | None:
        try:
            day = self.when("03/04/2027")
        except tagwell.InputError:
            return None
        return None if day.ambiguous else "dmy" if day.start.month == 4 else "mdy"


def _chat_name(source: tagwell.Source) -> str:
    """The name that WhatsApp gave the export, or "" if the user has changed it."""
    name = source.folder.name if source.name == IOS_FILE and source.folder else source.name
    name = DIRECTION_MARKS.sub("", COPY_SUFFIX.sub("", name))
    return name if "WhatsApp" in name and len(name.split()) > 2 else ""


def _opening(source: tagwell.Source) -> str:
    """A key made of the first plain message, which a later export repeats."""
    plain = (line for line in _lines(source) if not line.text.lstrip().startswith(IOS_MARK))
    for lines in plain, _lines(source):
        for line in lines:
            if isinstance(text := line.typed, str):
                return f"whatsapp:{line.key(text)}"
    return "whatsapp"


def _group_name(source: tagwell.Source, first: _Line) -> str | None:
    """On iOS, a group is the author of its first notice, and of nothing but notices."""
    if not (may_be_notice(first.text) and ENCRYPTION.search(first.text)):
        return None
    others = set()
    for line in _lines(source):
        if line.author == first.author and not may_be_notice(line.text):
            return None
        others.add(line.author)
    # With only one other person, the first author may be the other end of a private chat.
    return first.author if len(others - {"", first.author}) > 1 else None


def _lines(source: tagwell.Source) -> Iterator[_Line]:
    with source.open_text() as stream:
        yield from _joined(line.removesuffix("\n") for line in bounded_lines(stream))


def _joined(lines: Iterator[str]) -> Iterator[_Line]:
    start, header, body, length = 0, None, [], 0
    for number, line in enumerate(lines, 1):
        found = header_of(line)
        # A header in another layout was pasted into a message, unless a new file starts there.
        if found and (header is None or found.layout == header.layout or line.startswith(BOM)):
            if header:
                yield _split(start, header, body)
            start, header, body, length = number, found, [line.removeprefix(found.text)], 0
        elif (length := length + len(line) + 1) <= ENTRY_LENGTH:
            body.append(line)
    if header:
        yield _split(start, header, body)


def _split(number: int, header: Header, body: list[str]) -> _Line:
    text = "\n".join(map(str.rstrip, body))
    author = AUTHOR.match(text)
    # An open quote shows a colon inside a notice: Ana changed the subject to "Trip: May".
    if not author or len(re.findall('["“”„«»]', author[1])) % 2:
        return _Line(number, header, "", text)
    name = " ".join(DIRECTION_MARKS.sub("", author[1]).split()).removeprefix("~ ")
    return _Line(number, header, name, text[author.end() :])
