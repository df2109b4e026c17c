"""Removes inline markup, which can split a date: "3<sup>rd</sup> June", "4&nbsp;May"."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right

_INLINE_TAGS = "a|abbr|b|big|code|em|font|i|ins|mark|nobr|small|span|strong|sub|sup|time|tt|u"
# Attributes and link targets are kept if they hold a year, because they may hold a date.
_NO_YEAR = r"(?![12][0-9]{3}-)"
_MARKS = r"&<*_`\[\]=~^$\\%\tˢⁿʳᵗ"
_ANY_MARK = re.compile(f"[{_MARKS}]")
_MARKUP = re.compile(
    rf"""(?= [{_MARKS}'] )
    (?: (?P<entity> & (?: [a-z]{{2,8}} | \#[0-9]{{2,5}} | \#x[0-9a-f]{{2,4}} ) ; )
      | (?P<cell> </t[dh]> \s{{0,40}} <t[dh] (?: \s [^<>]{{0,200}} )? > )
      | (?P<space> %20 | (?<=[0-9]) ~ (?=[a-z]) | (?<=[a-z.,]) ~ (?=[0-9])  # URLs, LaTeX
                 | \\u00a0 | \\u202f                                         # JSON
                 | \t (?= [0-9][0-9]?:[0-9][0-9] ) )                        # a column of times
      | (?: \$?\^\{{? | \\textsuperscript\{{ ) (?P<ending> st|nd|rd|th ) (?: \^ | \}}\$? )?
      | (?P<raised> ˢᵗ | ⁿᵈ | ʳᵈ | ᵗʰ )
      | </? (?:{_INLINE_TAGS}) (?: \s (?: {_NO_YEAR} [^<>] ){{0,200}} )? >
      | (?<![\w*=]) (?: \*{{1,3}}+ | _{{1,3}}+ | `+ | '{{2,3}}+ | ==(?=[^=\n]{{1,60}}==) ) (?=\S)
      | (?<=\S) (?: \*{{1,3}}+ | _{{1,3}}+ | `+ | '{{2,3}}+ | == ) (?![\w*=])
      | \[\[ | \]\] | \[/?[biu]\]
      | \[ (?= [^\[\]\n]{{1,60}} \]\( ) | \] \( (?: {_NO_YEAR} [^()\s] ){{1,300}} \)
      | \\ (?=[-.])
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class PlainText:
    """A text without its markup, which can say where each part of it came from."""

    def __init__(self, original: str) -> None:
        self._original = original
        # After each removal: the position in `text`, and how far the original is ahead there.
        self._positions = [-1]
        self._offsets = [0]
        is_plain = "''" not in original and not _ANY_MARK.search(original)  # A quicker test.
        self.text = original if is_plain else _MARKUP.sub(self._replace, original)

    def as_written(self, start: int, end: int) -> str:
        """Return the part of the original that `text[start:end]` came from."""
        start += self._offsets[bisect_right(self._positions, start) - 1]
        end += self._offsets[bisect_left(self._positions, end) - 1]
        return self._original[start:end]

    def _replace(self, match: re.Match[str]) -> str:
        plain = _plain(match)
        offset = self._offsets[-1] + len(match[0]) - len(plain)
        self._positions.append(match.end() - offset)
        self._offsets.append(offset)
        return plain


def _plain(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "entity":
            return html.unescape(match[0])
        case "cell":
            return "|"
        case "space":
            return " "
        case "ending":
            return match["ending"]
        case "raised":
            return unicodedata.normalize("NFKC", match[0])
        case _:
            return ""
