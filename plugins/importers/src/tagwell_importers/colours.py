"""Text that comes from a terminal."""

import re

ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~])?")


def without_colours(text: str) -> str:
    """Without its colour codes, cursor movements and stray escape characters."""
    return ESCAPE_SEQUENCE.sub("", text)
