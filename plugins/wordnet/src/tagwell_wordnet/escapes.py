"""Tells the backslashes of a Windows path from JSON's escapes, and decodes the escapes."""

import json
import re

from tagwell_wordnet.lemmas import frequency

_BACKSLASHED = re.compile(
    r"""(?= [\\%.] | .: )  # Spares most characters the alternatives.
    (?: (?P<path>  # A drive, a variable, a share or "." starts it. "Q:\n" and "A:\n" are dialogue.
            (?: \b[C-PR-Zc-pr-z]: | %\w{1,40}% | (?<![\w\\])\\\\[\w.-]{1,60} | (?<!\S)\.\.? )
            (?: \\ (?![nrt][^a-z]) \w [^"\n]*+ | (?: \\\\ [^"\\\n]*+ )++ )
        )
      | (?P<units> (?: \\{1,4} u[0-9a-fA-F]{4} )++ )  # JSON within JSON doubles each backslash.
      | \\ (?P<letter> [nrt] ) (?= (?P<rest> [a-z]{0,30} ) )
    )""",
    re.VERBOSE,
)


def unescape(text: str) -> str:
    """Return `text` with its escapes decoded and its paths as they are."""
    is_quoted = '"' in text or bool(re.search(r"'(?:(?<!\w')|(?<=\bb'))", text))
    return _BACKSLASHED.sub(lambda match: _decode(match, is_quoted), text)


def _decode(match: re.Match[str], is_quoted: bool) -> str:
    if match["path"]:
        return match["path"]
    if match["units"]:
        return str(json.loads('"' + match["units"].replace("\\", "").replace("u", "\\u") + '"'))
    # The dictionary tells "one\nrenewal", a line break, from "src\tests", a path.
    letter, rest = match["letter"], match["rest"]
    if len(rest) <= 2:
        return " " if is_quoted or not frequency(letter + rest) or not rest else " " + letter
    with_letter, without = frequency(letter + rest), frequency(rest)
    # Of two unknown words, only one in quotes is likely to follow an escape.
    is_path = with_letter > 10 * without or not (without or is_quoted)
    return " " + letter if is_path else " "
