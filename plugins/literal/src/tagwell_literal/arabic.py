"""Arabic writes its article, and a preposition before that, as part of the word."""

import re
from collections.abc import Iterator

# In the letters that `simplify` leaves: al-, also after wa-, fa-, bi- or ka-; and li-l-.
_WITH_ARTICLE = "(?<![ء-ۿ])[وف]?(?:[بک]?ال|لل)([ء-ۿ]{2,60})(?![ء-ۿ])"
# What would be left of God, "who", "which" and "now", whose al- is no article.
_NOT_WORDS = frozenset({"له", "ذی", "تی", "ذین", "ان"})


def without_article(chunk: str) -> Iterator[str]:
    """Yield each word that stands behind an article. The whole is a dictionary's to tag."""
    return (word for word in re.findall(_WITH_ARTICLE, chunk) if word not in _NOT_WORDS)
