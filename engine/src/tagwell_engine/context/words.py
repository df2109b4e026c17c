"""Finding a query's words in a long text, without reading every word of it."""

import re
from collections.abc import Callable, Iterator, Sequence

from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange

# A term of this many letters may lose its last to an ending ("bake", "baking"), and any term
# may gain one of up to so many. That is near enough to choose sentences by.
LONG_TERM, LONGEST_ENDING = 4, 4
MAX_OCCURRENCES = 200
# In characters: how much of a text is read word by word, where that is needed.
READ_IN_FULL = 2000
REST_OF_WORD = re.compile("[a-z]*")

# An offset in a text, and the number of the query's word that is there.
Occurrence = tuple[int, int]


class QueryWords:
    def __init__(
        self,
        words: Sequence[tuple[Sequence[Lookup], float]],
        terms_of: Callable[[str], tuple[str, ...]],
    ) -> None:
        """`words` has each word's forms, and its weight."""
        self.weights = [weight for _, weight in words]
        self._terms_of = terms_of
        self._numbers: dict[Lookup, int] = {}
        for number, (forms, _) in enumerate(words):
            for form in forms:
                self._numbers.setdefault(form, number)
        self._stems = [(*_stem(form), number) for form, number in self._numbers.items()]

    def found_in(self, text: str) -> list[Occurrence]:
        """By their spelling, in order."""
        # Replacing the one letter whose lower case is longer keeps every offset.
        lower = text.replace("İ", "I").lower()
        return sorted(
            (offset, number)
            for stem, ending, number in self._stems
            if stem in lower
            for offset in _offsets(lower, stem, ending)
        )

    def found_by_terms(self, text: str) -> list[Occurrence]:
        """Slowly, but also in forms that are spelt otherwise, such as "bought" or "élan"."""
        return [
            (word.start(), self._numbers[term])
            for word in re.finditer(r"\S+", text[:READ_IN_FULL])
            for term in self._terms_of(word[0])
            if term in self._numbers
        ]


def _stem(form: Lookup) -> tuple[str, float]:
    """What every spelling of a term starts with, and how many letters may follow."""
    if isinstance(form, TermRange):
        return form.low, float("inf")
    if len(form) >= LONG_TERM:
        return form[:-1] if form[-1] in "ey" else form, LONGEST_ENDING
    return form, len(form) if len(form) > 2 else 0


def _offsets(text: str, stem: str, ending: float) -> Iterator[int]:
    """Scripts that are written without spaces have no boundaries to check."""
    offset = -1
    for _ in range(MAX_OCCURRENCES):
        if (offset := text.find(stem, offset + 1)) < 0:
            return
        before, end = text[offset - 1 : offset], offset + len(stem)
        rest = REST_OF_WORD.match(text, end)
        if not (before.isalnum() and before.isascii()) and rest and rest.end() - end <= ending:
            yield offset
