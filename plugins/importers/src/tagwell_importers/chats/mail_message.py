"""One mail message as a record."""

import csv
import email
import email.policy
import email.utils
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.message import Message

import tagwell
from tagwell_importers.chats.messages import Entry, digest, message

MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
REPLY_PREFIX = re.compile(r"^(?:(?:re|fwd?|aw|wg|sv):\s*)+", re.IGNORECASE)
FORWARD_PREFIX = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc):", re.IGNORECASE)
MAIL_HEADER = re.compile(rb"(?:from|to|cc|date|subject|message-id|content-[\w-]+) *:", re.I)
HEADER_LINE = re.compile(rb"[ \t]|[!-9;-~]+:")
SPACE_BEFORE_COLON = re.compile(rb"^([\w-]+) +:")
HEADERS_END = re.compile(rb"\n\r?\n|\Z")
RECIPIENTS = 50
# A plain alternative this short may only say that the message is in HTML.
STUB_LENGTH = 200
# Gmail's own search leaves these out too.
UNWANTED_LABELS = {"spam", "trash", "bin", "papierkorb", "corbeille", "papelera", "cestino"}
STATE_LABELS = {"unread", "opened"}
BLOCK_TAGS = ["br", "p", "div", "li", "tr", "td", "th", "pre", "blockquote", "hr"]
BLOCK_TAGS += [f"h{level}" for level in range(1, 7)]


def entries_of(raw: bytes, label: str, line: int) -> Iterator[Entry]:
    """The message's record, and a count of its attachments. `label` and `line` place a problem."""
    try:
        # The default parser, because `policy.default` raises on malformed addresses and ids.
        mail = email.message_from_bytes(_repaired(raw))
        parts = list(_shown_parts(mail))
        texts = [_text(part) for part in parts if _is_body(part)]
    except RecursionError:
        yield tagwell.Problem(label, "the message's parts are nested too deeply", line)
        return
    # Reversed, so that the first of a repeated header wins.
    headers = {name.lower(): value for name, value in reversed(list(mail.raw_items()))}
    if headers.keys().isdisjoint({"from", "date", "subject", "message-id"}):
        yield tagwell.Problem(label, "it is not mail: it has no From, Date or Subject header", line)
        return
    labels = _labels(headers.get("x-gmail-labels", ""))
    if UNWANTED_LABELS.intersection(map(str.lower, labels)):
        yield tagwell.Skipped("spam and trash")
        return
    if attachments := [part for part in parts if not _is_body(part)]:
        yield tagwell.Skipped("attachments", len(attachments))
    properties = [("label", each) for each in labels if each.lower() not in STATE_LABELS]
    properties += [("attachment", _file_name(part)) for part in attachments[:RECIPIENTS]]
    yield _record(headers, "\n\n".join(texts), mail.get_unixfrom() or "", properties)


def _repaired(raw: bytes) -> bytes:
    """The parser takes the first line that is no header for the start of the body."""
    end = next(HEADERS_END.finditer(raw)).start()
    lines = [SPACE_BEFORE_COLON.sub(rb"\1:", line) for line in raw[:end].split(b"\n")]
    last = max((n for n, line in enumerate(lines) if MAIL_HEADER.match(line)), default=0)
    for number, line in enumerate(lines[:last]):
        if not (HEADER_LINE.match(line) or (number == 0 and line.startswith(b"From "))):
            is_of_subject = number and lines[number - 1].lower().startswith(b"subject:")
            lines[number] = (b" " if is_of_subject else b"X-Damaged: ") + line
    return b"\n".join(lines) + raw[end:]


def _labels(header: str) -> list[str]:
    """Gmail puts a label in quotes if it has a comma."""
    names = next(csv.reader([_decoded(header[: tagwell.limits.PROPERTY_LENGTH])]), [])
    return [name.strip() for name in names[:RECIPIENTS]]


def _file_name(part: Message) -> str:
    try:
        return _decoded(part.get_filename(""))
    except (LookupError, ValueError, TypeError):  # a damaged RFC 2231 parameter
        return ""


def _record(
    headers: dict[str, str], body: str, envelope: str, properties: list[tuple[str, str]]
) -> Entry:
    subject, sender, date = (headers.get(name, "") for name in ("subject", "from", "date"))
    subject = _decoded(subject)
    name, address = next(iter(_addresses(sender)), ("", ""))
    own = "".join(headers.get("message-id", "").split()).strip("<>")
    key = own or digest(_decoded(sender), date, subject, *body.split())
    ancestors = MESSAGE_ID.findall(headers.get("references", "") + headers.get("in-reply-to", ""))
    recipients = [
        (field, value)
        for field in ("to", "cc", "bcc")
        for pair in _addresses(headers.get(field, ""))
        for value in pair[::-1]
    ]
    is_reply = ancestors and not FORWARD_PREFIX.match(subject)
    return message(
        "mail",
        key,
        f"{subject}\n\n{_without_quoted_end(body) if is_reply else body}",
        thread="mail:" + (headers.get("x-gm-thrid", "").strip() or next(iter(ancestors), key)),
        time=_time(date) or _time(" ".join(envelope.split()[2:])),
        speaker=name or address or _decoded(sender),
        conversation=REPLY_PREFIX.sub("", subject),
        properties=[("from", address), *recipients, *properties],
    )


def _addresses(header: str) -> list[tuple[str, str]]:
    """Each name and address in a header."""
    try:
        pairs = email.utils.getaddresses([header])
    except RecursionError:  # comments within comments
        return []
    return [(_decoded(name), _decoded(address)) for name, address in pairs[:RECIPIENTS]]


def _decoded(header: str) -> str:
    """A header's text, whether it is in encoded words or in plain UTF-8."""
    unfolded = " ".join(header.split())
    return str(email.policy.default.header_factory("subject", unfolded)) if unfolded else ""


def _time(text: str) -> datetime | None:
    try:
        time = email.utils.parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    # The zone -0000 means UTC, and is read as no zone.
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _shown_parts(part: Message) -> Iterator[Message]:
    """The bodies and attachments. Of alternatives, only one: the plain one, unless it is a stub."""
    # A forwarded message or a digest's is read, unless it was sent as an attachment.
    is_inline_mail = part.get_content_type() == "message/rfc822" and not _is_attachment(part)
    if not (part.is_multipart() and (is_inline_mail or part.get_content_maintype() == "multipart")):
        yield part
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_subtype() == "alternative":
        plain = [c for c in children if c.get_content_type() == "text/plain" and _text(c).strip()]
        rich = [c for c in reversed(children) if _is_body(c)]
        if plain and rich and (length := len(_text(plain[0]))) < STUB_LENGTH:
            shown = (_text(each) for each in _shown_parts(rich[0]) if _is_body(each))
            plain *= sum(map(len, shown)) < 2 * length + STUB_LENGTH
        children = [*plain, *rich][:1]
    for child in children:
        yield from _shown_parts(child)


def _is_body(part: Message) -> bool:
    # A multipart whose boundary is missing is not split, and is read as text.
    is_text = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
    return is_text and not _is_attachment(part)


def _is_attachment(part: Message) -> bool:
    return part.get_content_disposition() == "attachment"


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    raw = payload if isinstance(payload, bytes) else b""
    try:
        text = raw.decode(part.get_content_charset("utf-8"), "replace")
    except (LookupError, ValueError):  # a charset that Python does not know
        text = raw.decode("utf-8", "replace")
    text = text.replace("\r\n", "\n").strip("\n")
    return _html_text(text) if part.get_content_subtype() == "html" else text


def _html_text(html: str) -> str:
    from bs4 import BeautifulSoup, Tag

    # The wrapper keeps Beautiful Soup from warning that a body looks like a URL or like XML.
    page = BeautifulSoup(f"<div>{' '.join(html.split())}</div>", "html.parser")
    for title in page.find_all("title"):
        title.clear()
    for block in page.find_all(BLOCK_TAGS):
        if isinstance(block, Tag):
            block.insert(0, "\n")
            block.append("\n")
    return "\n".join(filter(None, map(str.strip, page.get_text().split("\n"))))


def _without_quoted_end(body: str) -> str:
    """Drop the quoted message under a reply, which has its own record, and the line above it."""
    lines = body.rstrip().split("\n")
    end = len(lines)
    while end and (lines[end - 1].startswith(">") or not lines[end - 1].strip()):
        end -= 1
    if 1 < end < len(lines) and lines[end - 1].rstrip().endswith(":"):
        end -= 1
    return "\n".join(lines[:end])
