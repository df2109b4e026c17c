"""Text that has the form of a date but gets no tag: parts of URLs and names, and years B.C.E."""

import re

from tagwell_chrono.site import Site

_URL_REACH = 300
_URL_START = re.compile(r"://|\bwww\.|\.(?:com|org|net|io)/|\bdoi:", re.IGNORECASE)
_URL_DELIMITER = re.compile(r"""[\s<>(),|]|\\[nt]|["'][:,]""")
# A date in one of these is a version or a catalogue number.
_IDENTIFIER_URL = re.compile(
    r"w3\.org|\bschemas?\b|xmlns|\bns\.|oasis-open|purl\.org|\bdoi\b|arxiv|version=", re.IGNORECASE
)
_NUMBERED_PAGE = re.compile(r"(?:\b(?:item|issue|pull|order|product|ticket|user)s?|id)[/=]\Z")

_STANDARD = re.compile(
    r"""\b (?: ISO | IEC | IEEE | ANSI | POSIX | EN | DIN | BS | ASTM | ASME | NIST | FIPS | ITU
             | ECMA | ECMAScript | Fortran | COBOL | SQL | CVE | GHSA | Directive | Regulation )
        (?: [ ] Std \.? )? (?P<gap> [ ./:-] ) (?: [A-Z]? [0-9.]{0,12} [-:]? ) \Z""",
    re.VERBOSE,
)
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")

_BEFORE_COMMON_ERA = re.compile(
    r"""(?: \s? (?: [-–—/] | to | and | or | until ) \s? (?: about | around | ca?\. )? \s?
            [0-9]{1,4} s? )?
        \s? (?: B \.? \s? C (?: \.? E )? | B \.? P | b\.c | bce ) \b""",
    re.VERBOSE,
)


def is_lookalike(site: Site) -> bool:
    return bool(_BEFORE_COMMON_ERA.match(site.after)) or _names_standard(site) or _is_url_part(site)


def _names_standard(site: Site) -> bool:
    """As in "POSIX.1-2008" and "EN 1992-1-1", but not "in ISO 2027-03-01"."""
    name = site.words[0].isdigit() and _STANDARD.search(site.before)
    if not name or any(map(str.isalpha, site.words)):
        return False
    return name["gap"] != " " or not _ISO_DAY.match(site.words)


def _is_url_part(site: Site) -> bool:
    """In a URL only a whole day with a full year is a date: "/2027/03/01/", not "/2001/04/"."""
    if not site.before or site.before[-1].isspace():
        return False
    word = _URL_DELIMITER.split(site.text[max(site.start - _URL_REACH, 0) : site.start])[-1]
    if not _URL_START.search(word):
        return False
    if _IDENTIFIER_URL.search(word) or (site.words.isdigit() and _NUMBERED_PAGE.search(word)):
        return True
    return any(point.day is None or point.short_year for point in site.points)
