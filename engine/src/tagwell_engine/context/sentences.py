"""Cutting a long record down to the sentences and list items that answer a query."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tagwell_engine.store.indexes.terms.terms import Lookup, TermRange

Span = tuple[int, int]

# A line break, or the end of a sentence. The stop of "1." or "Dr." ends none.
BREAK = re.compile(
    r"\n\s*|[。！？]\s*|[.!?](?<![\n ]\d\.)(?<!\A\d\.)(?<!\n\d\d\.)(?<!\b[A-Za-z]\.)"
    r"(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!\bMrs\.)[\"')*]* \s*"
)
LIST_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")
# A word is looked for by this many of its first letters, and then checked by its terms.
STEM = 3
MAX_OCCURRENCES = 200
LONGEST_WORD = 100
# In characters. Of a longer record, only this much on each side of the densest matches is read.
REACH = 10_000
# The share of a sentence's score that the next one inherits, since an answer tends to follow the
# words of the question; that the one before inherits; and that a list item has from its lead-in.
FORWARD, BACKWARD, INTO_LIST = 0.5, 0.25, 0.8
# A record's first sentence tends to say what it is about.
OPENING = 0.4
# What a word still counts for once a chosen sentence holds it.
REPEATED = 0.5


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
            words = re.finditer(r"\S+", text[:REACH])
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


def best_sentences(
    text: str, words: QueryWords, nearest: int | None, min_share: float
) -> Iterator[tuple[Span, int]]:
    """Each sentence with the offset of its first match, best first.

    `nearest` is where the passage nearest in meaning starts. Sentences that score under
    `min_share` of the best are left out.
    """
    found = words.found_in(text)
    start, end = _stretch(text, found, words.weights, nearest)
    spans = _sentences(text, start, end)
    starts = [first for first, _ in spans]
    held: dict[int, dict[int, int]] = {}
    for offset, number in found:
        if start <= offset < end:
            held.setdefault(bisect_right(starts, offset) - 1, {}).setdefault(number, offset)
    own = [0.0] * len(spans)
    weights = list(words.weights)
    for place in sorted(held, key=lambda place: -sum(weights[number] for number in held[place])):
        own[place] = sum(weights[number] for number in held[place])
        for number in held[place]:
            weights[number] = words.weights[number] * REPEATED
    best = max(own, default=0) or 1
    if nearest is not None and start <= nearest < end:
        own[bisect_right(starts, nearest) - 1] += best * FORWARD
    if start == 0 and own:
        own[0] = max(own[0], best * OPENING)
    scores = _spread(text, spans, own)
    for place in sorted(range(len(spans)), key=lambda place: -scores[place]):
        if scores[place] < min_share * max(own):
            return
        yield spans[place], min(held[place].values()) if place in held else starts[place]


def _stretch(
    text: str, found: list[tuple[int, int]], weights: list[float], nearest: int | None
) -> Span:
    if len(text) <= 2 * REACH:
        return 0, len(text)
    pages: dict[int, dict[int, int]] = {}
    for offset, number in found:
        pages.setdefault(offset // REACH, {}).setdefault(number, offset)
    page = max(pages.values(), key=lambda page: sum(weights[n] for n in page), default={})
    middle = page[max(page, key=weights.__getitem__)] if page else nearest or 0
    return max(middle - REACH, 0), min(middle + REACH, len(text))


def _sentences(text: str, start: int, end: int) -> list[Span]:
    starts = [start, *(each.end() for each in BREAK.finditer(text, start, end))]
    return [(a, b) for a, b in zip(starts, [*starts[1:], end], strict=True) if a < b]


def _spread(text: str, spans: list[Span], own: list[float]) -> list[float]:
    scores = list(own)
    lead_in = 0.0
    for place, (start, _) in islice(enumerate(spans), 1, None):
        before = text[slice(*spans[place - 1])].rstrip()
        if before.endswith((":", ":**")) or before.startswith("#"):
            lead_in = max(scores[place - 1], lead_in * FORWARD)
        elif text[start - 1] == "\n" and not LIST_ITEM.match(text, start):
            lead_in = 0
        listed = INTO_LIST * lead_in if lead_in and LIST_ITEM.match(text, start) else 0
        scores[place] = max(
            own[place] + FORWARD * own[place - 1], FORWARD * scores[place - 1], listed
        )
    for place in range(len(spans) - 1, 0, -1):
        scores[place - 1] = max(scores[place - 1], BACKWARD * scores[place])
    return scores


def around(text: str, span: Span, match: int, width: int) -> Span:
    """At most `width` characters of an over-long sentence, in whole words, with `match` in them."""
    start = max(min(match - width // 3, span[1] - width), span[0])
    end = min(start + width, span[1])
    if start > span[0] and (space := text.find(" ", start - 1, match)) >= 0:
        start = space + 1
    if end < span[1] and (space := text.rfind(" ", max(match, end - width // 3), end + 1)) > start:
        end = space
    return start, end


def joined(text: str, spans: Sequence[Span]) -> str:
    """The spans in order, with "…" wherever words are left out."""
    parts, last = [], 0
    for start, end in sorted(spans):
        if text[last:start].strip() if start - last < LONGEST_WORD else True:
            parts.append("… " if last else "…")
        elif last:
            parts.append(text[last:start])
        parts.append(text[max(start, last) : end])
        last = max(end, last)
    is_cut = len(text) - last >= LONGEST_WORD or any(map(str.isalnum, text[last:]))
    return "".join(parts).strip() + ("…" if is_cut else "")
