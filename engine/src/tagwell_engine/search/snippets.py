"""The stretch of a record that best shows why it matched, with the matching words marked."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tagwell.contracts.hits import Snippet

WIDTH = 240
LOOKED_FOR = 8
# In a long record, only this many of the words that resemble a term are looked at.
PLACES_PER_STEM = 30
# How far a long record is read for a form that is spelled quite unlike its term.
FURTHEST = 50_000
LONGEST_WORD = 200

_TOKEN = re.compile(rf"[^\s、。，]{{1,{LONGEST_WORD}}}")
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
    wanted = set(filter(None, weights))
    spelled = dict.fromkeys(islice(filter(None, phrases), LOOKED_FOR), 1 + sum(weights.values()))
    marks = {_Mark(at, at + len(each), each) for each in spelled if (at := content.find(each)) >= 0}

    def window(candidates: Iterable[_Mark]) -> tuple[int, int]:
        if len(content) <= WIDTH:
            return 0, len(content)
        return _window(content, _densest(sorted({*marks, *candidates}), {**weights, **spelled}))

    def words_at(places: Iterable[tuple[int, int]]) -> set[_Mark]:
        spans = {_whole_words(content, *place) for place in places}
        return {mark for span in spans for mark in _read(content, *span, terms_of, wanted)}

    # Tagging words is slow, so the window is chosen by likeness, and only what it shows is tagged.
    likely = list(_likenesses(content, wanted))
    start, end = window(likely)
    shown = [(mark.start, mark.end) for mark in likely if start <= mark.start < end]
    found = words_at(shown)
    if wanted and len(likely) - len(shown) + len(found) < occurrences:
        found = words_at([(start, end)])
    if wanted and not found and occurrences > 0:
        found = words_at((mark.start, mark.end) for mark in likely)
        found = found or set(islice(_read(content, 0, FURTHEST, terms_of, wanted), LOOKED_FOR))
        start, end = window(found)
    marks |= found
    opening = "…" if start else ""
    shift = len(opening) - start
    spans: list[tuple[int, int]] = []
    for mark in sorted(marks):
        if mark.start < end and mark.end > start:
            left, right = max(mark.start, start) + shift, min(mark.end, end) + shift
            if spans and left <= spans[-1][1]:
                left, right = spans[-1][0], max(right, spans.pop()[1])
            spans.append((left, right))
    return Snippet(opening + content[start:end] + ("…" if end < len(content) else ""), spans)


def _likenesses(content: str, wanted: set[str]) -> Iterator[_Mark]:
    """Where words hold the stem of a term, as most of its forms do."""
    lowered = content.replace("İ", "I").lower()  # Only that letter would change the length.
    # Where stems nest, the shortest stands for all.
    seen: set[int] = set()
    for term in sorted(sorted(wanted), key=len):
        stem = _stem(term)
        at, places = lowered.find(stem), 0
        while at >= 0 and places < PLACES_PER_STEM:
            # In the middle of a word, Latin letters are a chance likeness: "art" in "start".
            is_inside = (
                at and stem.isascii() and content[at - 1].islower() and content[at].islower()
            )
            if not is_inside and at not in seen:
                seen.add(at)
                places += 1
                yield _Mark(at, at + len(stem), term)
            at = lowered.find(stem, at + len(stem))


def _read(
    content: str, start: int, end: int, terms_of: TermsOf, wanted: set[str]
) -> Iterator[_Mark]:
    for token in _TOKEN.finditer(content, start, end):
        word = token[0].strip(_PUNCTUATION)
        if not wanted.isdisjoint(terms_of(word)):
            yield from _narrowed(word, token.start() + token[0].find(word), terms_of, wanted)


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
    before = content[max(start - LONGEST_WORD // 2, 0) : start][::-1]
    left, right = _TOKEN.match(before), _TOKEN.match(content, end, end + LONGEST_WORD // 2)
    return start - (left.end() if left else 0), right.end() if right else end
