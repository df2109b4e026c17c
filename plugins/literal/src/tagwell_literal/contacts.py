"""E-mail addresses, phone numbers and URLs, as fields."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

from tagwell import Field

_MOST_PER_RECORD = 10_000
# JSON content keeps its escapes, so a "\n" may stand just before.
_URL = r"""(?xi) (?: (?<![\w@./\\-]) | (?<=\\[nrt]) ) (?: (?:https?|ftp):// | www\.(?=[\w-]+\.\w) )
    (?: \w | \[ [0-9a-f:]{2,39} \] )
    (?: [^\s<>"'`\\()\[\]{}|“”‘’«»，。、（）] | \( [^\s()]{0,200} \) )*+"""
_EMAIL = r"""(?x) (?: (?<![\w.+%/\\-]) | (?<=\\[nrt]) ) (?<!\w')
    [A-Za-z0-9_] (?: [\w.+%-] | '(?=\w) ){0,63}+ @ (?! [0-9]x\. )     # Not logo@2x.png.
    (?: [\w-]{1,63}+ \. ){1,8} [A-Za-z]{2,24}+
    (?! [A-Za-z0-9_-] | \.\w | :[\w~/] )                              # Nor git@host:path."""
_DIGITS = r"""(?x) [+(0-9] (?<![0-9A-Za-z_.,/#$€£=+-].) (?: (?<=\() \+ )?
    (?: [0-9] | [ \u00a0.‑–/-]? \(? [0-9] | \) [ .-]? [0-9] ){6,}+ (?! [A-Za-z_%] | [,:][0-9] )"""
# These say that they are phone numbers by their layout alone.
_PHONE = r"""(?x) \(? \+ [1-9] (?! [0-9]*\.[0-9]+\Z ) .*
    | (?:1[ .-])? (?: \( [2-9][0-9]{2} \) [ ]? | [2-9][0-9]{2} [.-] ) [0-9]{3} [ .-] [0-9]{4}
    | \(? 0[1-9][0-9]{0,3} \)? (?: [ /-] [0-9]{3,8} ){1,2}
    | 0[1-9] (?: [ .] [0-9]{2} ){4}"""
_PHONE_LABEL = r"""(?xi) \b
    (?: (?:tele)?phone | tel | call | calling | mobile | cell | fax | whatsapp | dial
      | ring | text | sms | (?:my|his|her|new|contact)[ ]number )
    (?: [\W_]+ (?: me | us | him | her | at | on | is | number | no | now ) \b ){0,3} \W{0,5} \Z"""
_OTHER_LABEL = r"""(?xi) \b (?: order | invoice | isbn | id | ref | account | serial | part | sku )
    \W{0,3} (?: no | number )? \W{0,3} \Z"""
_DATE = r"[0-9]{4}([-./])[0-9][0-9]?\1[0-9][0-9]?\b|[0-9][0-9]?([-./])[0-9][0-9]?\2[0-9]{4}\b"
_SHORTEST_PHONE, _SHORTEST_UNLABELLED, _LONGEST_PHONE = 7, 9, 15
# Compiled on first use, as most text has none of the three.
_compiled = cache(re.compile)


def contact_fields(text: str, *, has_number: bool) -> list[Field]:
    found: list[Iterator[Field]] = []
    if "://" in text or "www." in text:
        found.append(_urls(text))
        # What looks like an address or a number inside a URL is part of it.
        text = _compiled(_URL).sub(lambda url: " " * len(url[0]), text)
    if "@" in text:
        emails = _compiled(_EMAIL).finditer(text)
        found.append(Field("email", each[0].lower(), "", *each.span()) for each in emails)
    if has_number:
        found.append(_phones(text))
    return list(islice(chain(*found), _MOST_PER_RECORD)) if found else []


def _urls(text: str) -> Iterator[Field]:
    for match in _compiled(_URL).finditer(text):
        url = match[0].rstrip(".,;:!?*_~")
        yield Field("url", url, "", match.start(), match.start() + len(url))


def _phones(text: str) -> Iterator[Field]:
    """Each as its digits, after a "+" if it has a calling code."""
    for match in _compiled(_DIGITS).finditer(text):
        written, (start, end) = match[0], match.span()
        if written[0] == "(" and ")" not in written:
            written, start = written[1:], start + 1
        digits = "".join(filter(str.isdigit, written.replace("(0)", "")))
        if not _SHORTEST_PHONE <= len(digits) <= _LONGEST_PHONE or _compiled(_DATE).match(written):
            continue
        before = text[max(start - 40, 0) : start]
        if _compiled(_PHONE_LABEL).search(before) or (
            len(digits) >= _SHORTEST_UNLABELLED
            and _compiled(_PHONE).fullmatch(written)
            and not _compiled(_OTHER_LABEL).search(before)
        ):
            yield Field("phone", "+" * ("+" in written) + digits, "", start, end)
