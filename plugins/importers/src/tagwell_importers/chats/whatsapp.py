"""WhatsApp's "Export chat": a text file from Android, or `_chat.txt` from iOS."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import tagwell
from tagwell_importers.chats.json_stream import ENTRY_LENGTH, bounded_lines
from tagwell_importers.chats.messages import NOTICE, Entry, digest, message
from tagwell_importers.chats.whatsapp_times import (
    Day,
    Header,
    date_of,
    header_of,
    likeliest_orders,
    time_of,
)

IOS_FILE = "_chat.txt"
# iOS starts its own words with this left-to-right mark.
IOS_MARK = "\u200e"
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
AUTHOR = re.compile(r"([^:\n]{1,80}):(?:[ \xa0]|$)", re.MULTILINE)
LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b")
COPY_SUFFIX = re.compile(r"(?: ?\(\d\d?\))?(?:\.txt|\.zip)?$")
HEAD_LINES = 200

MEDIA = tagwell.Skipped("media and deleted messages")
# Placeholders are translated, so most are known by their shape. A caption can follow one.
PLACEHOLDER = re.compile(
    r"""
    \A<(?=[^<>\n]*[^!-~])[^<>=/\n]{2,200}>$                   # <Media omitted>
    | \A\S+-WA\d+\.\w+\ \([^()\n]+\)$                         # IMG-20230204-WA0001.jpg (...)
    | \A.{1,200}\.\w{2,5}\ \(file\ attached\)$
    | \A(?:null|This\ message\ was\ deleted|You\ deleted\ this\ message)\.?\Z
    | \A(?:image|video|audio|sticker|GIF|document)\ omitted\Z
    | \u200e<[^<>\n]{2,200}>$ | <This\ message\ was\ edited>$
    """,
    re.VERBOSE | re.MULTILINE,
)
ENCRYPTION_NOTICE = "Messages and calls are end-to-end encrypted."


class _Line(NamedTuple):
    """A message or a notice, with the lines that continue it."""

    number: int
    header: Header
    author: str
    text: str


class WhatsApp(tagwell.Importer):
    """Reads one chat. Its times have no zone, so they are given the import's."""

    def recognizes(self, source: tagwell.Source) -> bool:
        lines = source.head_text.lstrip().split("\n", HEAD_LINES)[:HEAD_LINES]
        if not header_of(lines[0]):
            return False
        if source.name == IOS_FILE or "whatsapp" in source.name.lower():
            return True
        # Under another name, it could be a log or a diary.
        authors = [line.author for line in _joined(iter(lines))]
        if source.name.endswith((".log", ".md")) or any(map(LOG_LEVEL.search, authors)):
            return False
        return 2 * sum(map(bool, authors)) >= len(authors)

    def claims(self, folder: tagwell.Folder) -> bool:
        is_export = folder.name.endswith(".zip") or "whatsapp chat" in folder.name.lower()
        names = (n for n in folder.names() if n == IOS_FILE or re.match(".*WhatsApp.*txt$", n))
        return is_export and any(f and self.recognizes(f) for f in map(folder.file, names))

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        days = [day for day, _ in groupby(line.header.day for line in _lines(source))]
        if not days:
            raise tagwell.InputError("no line starts with a date and time as WhatsApp writes them")
        order, doubt = self._order(days, next(_lines(source)).header)
        if doubt:
            yield tagwell.Problem(source.label, doubt, refused=False)
        name = chat = _chat_name(source)
        for _, lines in groupby(_lines(source), lambda line: line.header.day):
            repeats: Counter[str] = Counter()
            for line in lines:
                if not line.author or line.text.startswith(ENCRYPTION_NOTICE):
                    yield NOTICE
                elif not (text := _typed(line)):
                    yield MEDIA
                elif not (time := time_of(line.header, order)):
                    cause = f"{line.header.text.strip()!r} is not a date in the order {order}"
                    yield tagwell.Problem(source.label, cause, line.number)
                else:
                    # The date as written, so that correcting the order keeps each id.
                    key = digest(str(line.header.day), str(time.time()), line.author, text)
                    chat = chat or f"whatsapp:{key}"
                    repeats[key] += 1
                    yield message(
                        "whatsapp",
                        digest(chat, key, str(repeats[key])),
                        text,
                        thread=chat,
                        time=time,
                        speaker=line.author,
                        conversation=name,
                    )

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
    """The name that WhatsApp gave the export, or "" if the user has changed it.

    A chat without one is known by its first message, which a later export repeats.
    """
    name = source.folder.name if source.name == IOS_FILE and source.folder else source.name
    name = DIRECTION_MARKS.sub("", COPY_SUFFIX.sub("", name))
    return name if "WhatsApp" in name and len(name.split()) > 2 else ""


def _lines(source: tagwell.Source) -> Iterator[_Line]:
    with source.open_text() as stream:
        yield from _joined(line.removesuffix("\n") for line in bounded_lines(stream))


def _joined(lines: Iterator[str]) -> Iterator[_Line]:
    start, header, body, length = 0, None, [], 0
    for number, line in enumerate(lines, 1):
        found = header_of(line)
        # A header in the other system's style was pasted into a message.
        if found and (header is None or found.is_ios == header.is_ios):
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


def _typed(line: _Line) -> str:
    """What the author typed, without WhatsApp's own words."""
    text = line.text.strip()
    if line.header.is_ios:
        if text.startswith(IOS_MARK):
            return ""
        # A marked line holds media, and its placeholder follows the caption.
        if line.header.text.startswith(IOS_MARK):
            text = text.partition(IOS_MARK)[0]
    return DIRECTION_MARKS.sub("", PLACEHOLDER.sub("", text.lstrip(IOS_MARK))).strip()
