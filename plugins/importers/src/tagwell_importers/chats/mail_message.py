"""One mail message as a record."""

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
RECIPIENTS = 50
BLOCK_TAGS = ["br", "p", "div", "li", "tr", "td", "th", "pre", "blockquote", "hr"]
BLOCK_TAGS += [f"h{level}" for level in range(1, 7)]


def entries_of(raw: bytes, label: str, line: int) -> Iterator[Entry]:
    """The message's record, and a count of its attachments. `label` and `line` place a problem."""
    try:
        # The default parser, because `policy.default` raises on malformed addresses and ids.
        mail = email.message_from_bytes(raw)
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
    if len(parts) > len(texts):
        yield tagwell.Skipped("attachments", len(parts) - len(texts))
    yield _record(headers, "\n\n".join(texts), mail.get_unixfrom() or "")


def _record(headers: dict[str, str], body: str, envelope: str) -> Entry:
    subject, sender, date = (headers.get(name, "") for name in ("subject", "from", "date"))
    subject = _decoded(subject)
    name, address = next(iter(_addresses(sender)), ("", ""))
    own = "".join(headers.get("message-id", "").split()).strip("<>")
    key = own or digest(_decoded(sender), date, subject, *body.split())
    ancestors = MESSAGE_ID.findall(headers.get("references", "") + headers.get("in-reply-to", ""))
    recipients = _addresses(headers.get("to", ""))
    return message(
        "mail",
        key,
        f"{subject}\n\n{_without_quoted_end(body) if ancestors else body}",
        thread="mail:" + (headers.get("x-gm-thrid", "").strip() or next(iter(ancestors), key)),
        time=_time(date) or _time(" ".join(envelope.split()[2:])),
        speaker=name or address or _decoded(sender),
        conversation=REPLY_PREFIX.sub("", subject),
        properties=[("from", address), *(("to", each) for _, each in recipients)],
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
    """The bodies and attachments. Of alternatives, only one: the plain one, unless it is empty."""
    # A forwarded message or a digest's is read, unless it was sent as an attachment.
    is_inline_mail = part.get_content_type() == "message/rfc822" and not _is_attachment(part)
    if not (part.is_multipart() and (is_inline_mail or part.get_content_maintype() == "multipart")):
        yield part
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_subtype() == "alternative":
        plain = (c for c in children if c.get_content_type() == "text/plain" and _text(c).strip())
        rich = (c for c in reversed(children) if _is_body(c))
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
