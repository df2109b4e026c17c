"""The stretch of a record that best shows why it matched, with the matching words marked."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tagwell.contracts.hits import Snippet

WIDTH = 240
# Content up to this long is read whole. In longer content, only likely places are read.
SHORT = 1500
LOOKED_FOR = 8
PLACES_PER_TERM = 4
# How far a long record is read for a form that is spelled quite unlike its term.
FURTHEST = 50_000

_TOKEN = re.compile(r"[^\s、。，]{1,200}")
_PART = re.compile(r"[^\W_][^\0-/:-@\[-`{-\x7f‘’“”–—…]*")
_PUNCTUATION = "\"'()[]{}<>.,;:!?*‘’“”«»…"

TermsOf = Callable[[str], tuple[str, ...]]


class _Mark(NamedTuple):
    start: int
    end: int
    term: str


def snippet(
    content: str,
    terms_of: TermsOf,
    weights: Mapping[str, float],
    phrases: Iterable[str] = (),
    occurrences: float = math.inf,
) -> Snippet:
    """About `WIDTH` characters around the weightiest terms. `phrases` are marked as spelled.

    If the number of `occurrences` of the terms is known, most words need not be tagged.
    """
    marks = _marks_in(content, terms_of, weights, occurrences) if weights else []
    dates = dict.fromkeys(islice(filter(None, phrases), LOOKED_FOR), 1 + sum(weights.values()))
    for phrase in dates:
        if (start := content.find(phrase)) >= 0:
            marks.append(_Mark(start, start + len(phrase), phrase))
    marks.sort()
    start, end = 0, len(content)
    if len(content) > WIDTH:
        start, end = _window(content, _densest(marks, {**weights, **dates}))
    opening = "…" if start else ""
    shift = len(opening) - start
    spans: list[tuple[int, int]] = []
    for mark in marks:
        if mark.start < end and mark.end > start:
            left, right = max(mark.start, start) + shift, min(mark.end, end) + shift
            if spans and left <= spans[-1][1]:
                left, right = spans[-1][0], max(right, spans.pop()[1])
            spans.append((left, right))
    return Snippet(opening + content[start:end] + ("…" if end < len(content) else ""), spans)


def _marks_in(
    content: str, terms_of: TermsOf, weights: Mapping[str, float], occurrences: float
) -> list[_Mark]:
    def read(start: int, end: int) -> Iterator[_Mark]:
        for token in _TOKEN.finditer(content, start, end):
            word = token[0].strip(_PUNCTUATION)
            if not wanted.isdisjoint(terms_of(word)):
                yield from _narrowed(word, token.start() + token[0].find(word), terms_of, wanted)

    wanted = set(filter(None, weights))
    lowered = content.replace("İ", "I").lower()  # Only that letter would change the length.
    if len(content) <= SHORT:
        # Most forms keep their term's stem, so the words that hold one are tried first.
        stems = [stem for stem in set(map(_stem, wanted)) if stem in lowered]
        likely = [t.span() for t in _TOKEN.finditer(lowered) for stem in stems if stem in t[0]]
        marks = [mark for span in dict.fromkeys(likely) for mark in read(*span)]
        return marks if len(marks) >= occurrences else list(read(0, len(content)))
    near = {
        mark
        for place in _likely_places(lowered, weights)
        for mark in read(*_whole_words(content, place - WIDTH, place + WIDTH))
    }
    return list(near or islice(read(0, FURTHEST), LOOKED_FOR))


def _likely_places(lowered: str, weights: Mapping[str, float]) -> Iterator[int]:
    """Where the weightiest terms, or else their stems, start a word."""
    for term in sorted(weights, key=lambda term: -weights[term])[:LOOKED_FOR]:
        for stem in dict.fromkeys((term, _stem(term))):
            # The look-behind comes last, which lets the search skip ahead to the stem.
            spelled = re.escape(stem)
            bounded = f"{spelled}(?<![a-z]{spelled})[a-z]{{0,5}}(?![a-z])"
            found = re.finditer(bounded if stem.isascii() else spelled, lowered)
            if places := [match.start() for match in islice(found, PLACES_PER_TERM)]:
                yield from places
                break


def _stem(term: str) -> str:
    return term[: max(len(term) - 2, 3)]


def _narrowed(word: str, start: int, terms_of: TermsOf, wanted: set[str]) -> list[_Mark]:
    """Within a compound, a URL or unspaced text, mark the parts that account for the match."""
    terms = wanted.intersection(terms_of(word))
    if len(terms_of(word)) == 1 and word.isalnum():
        return [_Mark(start, start + len(word), *terms)]
    parts = [] if word.isalnum() else [p for p in _PART.finditer(word) if p[0] != word]
    marks = [
        mark
        for part in parts
        if not terms.isdisjoint(terms_of(part[0]))
        for mark in _narrowed(part[0], start + part.start(), terms_of, terms)
    ]
    if not parts and len(terms_of(word)) > 1 and len(lowered := word.lower()) == len(word):
        marks = [
            _Mark(start + match.start(), start + match.start() + len(term), term)
            for term in terms
            for match in re.finditer(f"(?={re.escape(term)})", lowered)
        ]
    unplaced = terms - {mark.term for mark in marks}
    return marks + [_Mark(start, start + len(word), term) for term in unplaced]


def _densest(marks: list[_Mark], weights: Mapping[str, float]) -> tuple[int, int]:
    """The earliest run of marks within `WIDTH` whose distinct terms weigh most."""
    best, most, first = (0, 0), 0.0, 0
    counts: Counter[str] = Counter()
    for last, mark in enumerate(marks):
        counts[mark.term] += 1
        while first < last and (
            mark.end - marks[first].start > WIDTH or counts[marks[first].term] > 1
        ):
            counts[marks[first].term] -= 1
            first += 1
        if (weight := sum(weights[term] for term, count in counts.items() if count)) > most:
            best, most = (marks[first].start, mark.end), weight
    return best


def _window(content: str, core: tuple[int, int]) -> tuple[int, int]:
    """Widen `core` to `WIDTH`, a third before it, and cut at spaces where there are any."""
    start = max(0, min(core[0] - max(WIDTH - (core[1] - core[0]), 0) // 3, len(content) - WIDTH))
    end = start + WIDTH
    if start and (space := content.find(" ", start - 1, core[0])) >= 0:
        start = space + 1
    if end < len(content) and (space := content.rfind(" ", max(core[1], end - 30), end + 1)) > 0:
        end = space
    return start, end


def _whole_words(content: str, start: int, end: int) -> tuple[int, int]:
    """Widen a stretch to the nearest spaces, so that half a word is not taken for a word."""
    start = max(start, 0)
    before, after = content.rfind(" ", max(start - 40, 0), start), content.find(" ", end, end + 40)
    return before if before >= 0 else max(start - 40, 0), after if after >= 0 else end
