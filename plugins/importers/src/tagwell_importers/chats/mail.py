"""Mail: an mbox file, such as Google Takeout's, or one message in an eml file."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import tagwell
from tagwell_importers.chats.messages import Entry

# Only this much of a message is read. Its text comes before its attachments.
MESSAGE_BYTES = 32 * 2**20
ENVELOPE = re.compile(rb"From (?:\S+\s*$|.{0,300}\d:\d\d)")
FULL_ENVELOPE = re.compile(rb"From \S+ +\w{3} \w{3} +\d\d? \d\d:\d\d.{0,20}\d{4}\s*$")
HEADER = re.compile(rb"([A-Za-z][!-9;-~]{0,100}):")
HEADER_NAMES = re.compile(rb"^([A-Za-z][A-Za-z-]*):", re.MULTILINE)
BLANK_LINE = re.compile(rb"\n\r?\n")
ESCAPED_FROM = re.compile(rb">+From ")
# Headers that a program writes. From, Date and Subject alone can be the top of someone's note.
MAILER_HEADERS = {b"message-id", b"received", b"mime-version", b"return-path", b"delivered-to"}
NOTE_SUFFIXES = (".md", ".markdown", ".txt")


class Mbox(tagwell.Importer):
    """Reads a mailbox one message at a time. `mailbox.mbox` cannot: it needs a file on disk."""

    suffixes = (".mbox",)

    def recognizes(self, source: tagwell.Source) -> bool:
        head = _trimmed(source.head)
        if not head.startswith(b"From "):
            return False
        first, *rest = head.splitlines()
        is_sure = FULL_ENVELOPE.match(first) or (rest and HEADER.match(rest[0]))
        return bool(is_sure) and b"from" in _header_names(b"\n".join(rest))

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        from tagwell_importers.chats.mail_message import entries_of

        if not _trimmed(source.head).startswith(b"From "):
            raise tagwell.InputError("it is not an mbox file, which starts with 'From '")
        with source.open() as file:
            for line, raw in _messages(file):
                yield from entries_of(_trimmed(raw), source.label, line)


class Eml(tagwell.Importer):
    """Reads one message."""

    suffixes = (".eml",)

    def recognizes(self, source: tagwell.Source) -> bool:
        head = _trimmed(source.head)
        names = _header_names(head) if HEADER.match(head) else set()
        if not MAILER_HEADERS.isdisjoint(names):
            return b"from" in names
        is_note = source.name.lower().endswith(NOTE_SUFFIXES)
        return not is_note and {b"from", b"date", b"subject"} <= names

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        from tagwell_importers.chats.mail_message import entries_of

        with source.open() as file:
            yield from entries_of(_trimmed(file.read(MESSAGE_BYTES)), source.label, 0)


def _trimmed(start: bytes) -> bytes:
    return start.removeprefix(codecs.BOM_UTF8).lstrip()


def _header_names(start: bytes) -> set[bytes]:
    return set(HEADER_NAMES.findall(BLANK_LINE.split(start, maxsplit=1)[0].lower()))


def _messages(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each message, with the number of its first line."""
    message, start, number = bytearray(), 1, 1
    # Latin-1 keeps each byte as it is, and the wrapper knows every system's line ends.
    text = io.TextIOWrapper(file, "latin-1")
    line = text.readline(MESSAGE_BYTES).encode("latin-1").removeprefix(codecs.BOM_UTF8)
    while line:
        following = text.readline(MESSAGE_BYTES).encode("latin-1")
        # Not every program escapes a body's "From ", so it takes a header after it, or a
        # whole date, to start a message.
        is_envelope = line.startswith(b"From ") and ENVELOPE.match(line)
        if is_envelope and (HEADER.match(following) or FULL_ENVELOPE.match(line)):
            if message.strip():
                yield start, bytes(message)
            message, start = bytearray(), number
        if len(message) < MESSAGE_BYTES:
            message += line[1:] if ESCAPED_FROM.match(line) else line
        line, number = following, number + 1
    yield start, bytes(message)
