"""Finding a query's words in a long text, without reading every word of it."""

import re
from collections.abc import Callable, Iterator, Sequence

from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange

# A word is looked for by this many of its first letters, and then checked by its terms.
STEM = 3
MAX_OCCURRENCES = 200
LONGEST_WORD = 100
# In characters: how much of a text is read word by word if that finds nothing.
READ_IN_FULL = 1000


class QueryWords:
    """Finds a query's words in a text, in any of their forms."""

    def __init__(
        self,
        words: Sequence[tuple[Sequence[Lookup], float]],
        terms_of: Callable[[str], tuple[str, ...]],
    ) -> None:
        self.weights = [weight for _, weight in words]
        self._terms_of = terms_of
        self._forms = {
            TermRange.of(form).low: (number, form)
            for number, (forms, _) in reversed(list(enumerate(words)))
            for form in forms
        }

    def found_in(self, text: str) -> list[tuple[int, int]]:
        """(offset, the word's number) for each occurrence."""
        # Replacing the one letter whose lower case is longer keeps every offset.
        lower = text.replace("İ", "I").lower()
        found, stems = set(), set()
        for spelling, (number, form) in self._forms.items():
            if isinstance(form, str) and spelling.isalpha() and spelling.isascii():
                stems.add(spelling[:STEM])
            else:
                found |= {(offset, number) for offset in _offsets(lower, spelling)}
        for stem in stems:
            for offset in _offsets(lower, stem):
                word = text[offset : offset + LONGEST_WORD].split(maxsplit=1)[0]
                found |= {(offset, number) for number in self._numbers(word)}
        if not found:  # An irregular form, such as "bought", starts unlike its term.
            words = re.finditer(r"\S+", text[:READ_IN_FULL])
            found = {(word.start(), n) for word in words for n in self._numbers(word[0])}
        return sorted(found)

    def _numbers(self, word: str) -> list[int]:
        terms = self._terms_of(word.rstrip(".,:;!?*)"))
        return [self._forms[term][0] for term in terms if term in self._forms]


def _offsets(text: str, start: str) -> Iterator[int]:
    """Where a word starts so. Scripts without spaces have no such boundary."""
    offset = -1
    for _ in range(MAX_OCCURRENCES):
        if (offset := text.find(start, offset + 1)) < 0:
            return
        if not (offset and text[offset - 1].isalnum() and text[offset - 1].isascii()):
            yield offset
