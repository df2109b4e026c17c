"""Whether one text is an edit of another, or another text altogether."""

import re
from itertools import pairwise

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
HEADING = re.compile(r"\s*# +(.+)")
# One changed word in three gives 0.6. Unrelated prose in one language gives about 0.2.
LEAST_DICE = 0.6
CHARACTERS_COMPARED = 100_000


def resembles(old: str, new: str, id_: str = "", least: float = LEAST_DICE) -> bool:
    """By the Dice coefficient of their words and word pairs.

    Args:
        old: The stored text.
        new: The text that would replace it.
        id_: Their common id. Unrelated rows often repeat it, so it is no evidence.
        least: The lowest coefficient that counts.
    """
    if old == new or new.startswith(f"{old}\n"):
        return True
    headings = HEADING.match(old), HEADING.match(new)
    if len({heading[1].strip() for heading in headings if heading}) > 1:
        return False
    first, second = _shingles(old, id_), _shingles(new, id_)
    return bool(first) and 2 * len(first & second) >= least * (len(first) + len(second))


def _shingles(text: str, id_: str) -> set[str | tuple[str, str]]:
    words = [word for word in WORD.findall(text[:CHARACTERS_COMPARED].casefold()) if word != id_]
    return {*words, *pairwise(words)}
