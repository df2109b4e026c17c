"""Telling what people typed in a WhatsApp export from what the app added, in any language."""

import re

import tagwell
from tagwell_importers.chats.messages import NOTICE

# iOS starts its own words with this left-to-right mark. So do polls, places and some typed text.
IOS_MARK = "\u200e"
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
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
# The patterns below are tried only on one line that has the mark. Text in a language that they
# lack is kept, since a stored notice does less harm than a lost message.
ENCRYPTION = re.compile(
    "encrypted|verschlüsselt|cifrad|chiffr|crittograf|criptograf|versleuteld|krypter|szyfrow"
    "|şifreli|шифрован|加密|暗号化|암호화|מוצפנ|مشفر|terenkripsi",
    re.IGNORECASE,
)
OMITTED = re.compile(
    r"\b(?:omitted|weggelassen|omitid[oa]|ocultad[oa]|omise?|absente?|omess[oa]|weggelaten"
    r"|utelämna\w+|udeladt|utelatt|pominię\w+|vynechán\w*|dahil edilmedi|отсутствует|הושמט\w*"
    r"|tidak disertakan)\b|已忽略|省略|생략|لم يتم إدراج"
    r"|^(?:this message was deleted|you deleted this message|diese nachricht wurde gelöscht"
    r"|du hast diese nachricht gelöscht|se eliminó este mensaje|eliminaste este mensaje"
    r"|ce message a été supprimé|vous avez supprimé ce message|mensagem apagada)",
    re.IGNORECASE,
)
APP_NOTICE = re.compile(
    r"^(?:(?:missed|silenced) )?(?:group )?(?:voice|video) call\b|^waiting for this message"
    r"|^(?:verpasster )?(?:sprach|video)anruf|^(?:video)?llamada\b|^appel (?:vocal|vidéo)"
    r"|^you (?:added|removed|left$|created|changed|(?:un)?blocked|pinned|turned|joined)"
    r"|^you're (?:now|no longer) an admin|^your security code|^disappearing messages"
    r"| (?:added|removed) you$| (?:created|changed) (?:this|the) group| pinned a message",
    re.IGNORECASE,
)


def typed_text(text: str, author: str, *, holds_media: bool) -> str | tagwell.Skipped:
    """What the author typed, or else what kind of entry this is.

    Args:
        text: What follows the author's name.
        author: The name.
        holds_media: Whether the line itself starts with the mark, as iOS's attachments do.
    """
    text = text.strip()
    if not author or text.lstrip(IOS_MARK).startswith(ENCRYPTION_NOTICE):
        return NOTICE
    bare = DIRECTION_MARKS.sub("", text).strip()
    if not text.startswith(IOS_MARK):
        # The placeholder follows the caption.
        caption, _, rest = text.partition(IOS_MARK)
        text = caption if holds_media and (OMITTED.search(rest) or "<" in rest) else text
    elif may_be_notice(text):
        if OMITTED.search(bare):
            return MEDIA
        # iOS files "Rui added Ana" under one of their names.
        names_author = re.search(rf"(?<!\w){re.escape(author)}(?!\w)", " ".join(bare.split()))
        if names_author or ENCRYPTION.search(bare) or APP_NOTICE.search(bare):
            return NOTICE
    return DIRECTION_MARKS.sub("", PLACEHOLDER.sub("", text.lstrip(IOS_MARK))).strip() or MEDIA


def may_be_notice(text: str) -> bool:
    """A poll has several lines, and a place has an address on the web."""
    return text.startswith(IOS_MARK) and "\n" not in text.strip() and "://" not in text
