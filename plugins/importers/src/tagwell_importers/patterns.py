"""Regular expressions that come from a user's files, such as a vault's settings."""

import re
import warnings

LONGEST = 1000
# Each repeat multiplies the work of a failed match by the length of the text.
MOST_REPEATS = 3
ESCAPE_OR_SET = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]", re.DOTALL)
REPEAT = re.compile(r"[*+{]")
CHOICE = re.compile(r"(?<![(*+}])\?|\((?=[^)]*\|)")
MOST_CHOICES = 8
REPEATED_GROUP = re.compile(r"\)[*+{]")


def bounded_pattern(source: str, flags: int = 0) -> re.Pattern[str] | None:
    """The pattern, or None if it is invalid, or could take exponential time to match."""
    shape = ESCAPE_OR_SET.sub("x", source[:LONGEST])
    if len(source) > LONGEST or REPEATED_GROUP.search(shape):
        return None
    if len(REPEAT.findall(shape)) > MOST_REPEATS or len(CHOICE.findall(shape)) > MOST_CHOICES:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return re.compile(source, flags)
        except (re.error, OverflowError):
            return None
