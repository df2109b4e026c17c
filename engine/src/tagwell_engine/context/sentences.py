"""Cutting a long record down to the sentences and list items that answer a query."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagwell_engine.context.words import Occurrence

Span = tuple[int, int]


class Sentence(NamedTuple):
    """Or a list item, with any heading or lead-in that comes straight before it."""

    span: Span
    match: int
    """Where its first word of the query is, or else its start."""


LINE = re.compile(r"(\S(?:[^\n]*\S)?)(\s*)")
# The stop of "1." or "Dr." ends no sentence.
SENTENCE_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])\s*(?=\S)|(?<![\n ]\d\.)(?<!\A\d\.)(?<!\n\d\d\.)(?<!\b[A-Za-z]\.)"
    r"(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!\bMrs\.)[\"')*]* +)"
)
LEAD_IN = re.compile(r"#{1,6} |```\w|.*:\**$|(?:[-*•] |\d+[.)] )?\*\*[^*]*\*\*$")
ITEM = re.compile(r"(?:[-*•|]|\d+[.)]) ")
MID_SENTENCE = re.compile(r"[^\W\d]|[,`]")
WORD = re.compile(r"\w")
# In characters. A shorter line was not broken to fit a width.
LONGEST_ITEM, SHORTEST_WRAPPED = 200, 50
# In characters. Of a longer record, only this much on each side of the densest matches is read.
REACH = 10_000
# The share of a sentence's score that the next one inherits, since an answer tends to follow the
# words of the question; that the one before inherits; and that a list item has from its lead-in.
FORWARD, BACKWARD, INTO_LIST = 0.5, 0.25, 0.8
# A record's first sentence tends to say what it is about.
OPENING = 0.4
# What a word still counts for once a chosen sentence holds it.
REPEATED = 0.5


def best_sentences(
    text: str, found: list[Occurrence], weights: list[float], nearest: int | None, min_share: float
) -> Iterator[Sentence]:
    """Best first.

    `nearest` is where the passage nearest in meaning starts. Sentences that score under
    `min_share` of the best are left out.
    """
    start, end = _stretch(text, found, weights, nearest)
    spans = _sentences(text, start, end)
    starts = [first for first, _ in spans]
    held: dict[int, dict[int, int]] = {}
    for offset, number in found:
        if start <= offset < end:
            held.setdefault(bisect_right(starts, offset) - 1, {}).setdefault(number, offset)
    own = [0.0] * len(spans)
    told: set[int] = set()
    for place in sorted(held, key=lambda place: -sum(weights[number] for number in held[place])):
        own[place] = sum(weights[n] * (REPEATED if n in told else 1) for n in held[place])
        told.update(held[place])
    best = max(own, default=0) or 1
    if nearest is not None and start <= nearest < end:
        own[bisect_right(starts, nearest) - 1] += best * FORWARD
    if start == 0 and own:
        own[0] = max(own[0], best * OPENING)
    scores = _spread(text, spans, own)
    least = min_share * max(own, default=0)
    good = [place for place, score in enumerate(scores) if score >= least]
    for place in sorted(good, key=scores.__getitem__, reverse=True):
        yield Sentence(spans[place], min(held.get(place, {}).values(), default=starts[place]))


def opening_sentences(text: str) -> Iterator[Sentence]:
    yield from (Sentence(span, span[0]) for span in _sentences(text, 0, min(len(text), REACH)))


def _stretch(text: str, found: list[Occurrence], weights: list[float], nearest: int | None) -> Span:
    if len(text) <= 2 * REACH:
        return 0, len(text)
    pages: dict[int, dict[int, int]] = {}
    for offset, number in found:
        pages.setdefault(offset // REACH, {}).setdefault(number, offset)
    page = max(pages.values(), key=lambda page: sum(weights[n] for n in page), default={})
    middle = page[max(page, key=weights.__getitem__)] if page else nearest or 0
    return max(middle - REACH, 0), min(middle + REACH, len(text))


def _sentences(text: str, start: int, end: int) -> list[Span]:
    starts = [start]
    for line in LINE.finditer(text, start, end):
        words = line[1]
        # A list item or a table's row is read as one, unless it is long.
        if len(words) > LONGEST_ITEM or not ITEM.match(words):
            starts += [each.end() for each in SENTENCE_END.finditer(text, *line.span(1))]
        is_wrapped = (
            len(words) >= SHORTEST_WRAPPED
            and line[2].count("\n") == 1
            and MID_SENTENCE.match(words[-1])
            and not ITEM.match(text, line.end())
        )
        # A heading or a lead-in says nothing alone, so it stays with what follows it.
        if not (is_wrapped or LEAD_IN.match(words)):
            starts.append(line.end())
    return [(a, b) for a, b in zip(starts, [*starts[1:], end], strict=True) if a < b]


def _spread(text: str, spans: list[Span], own: list[float]) -> list[float]:
    scores = list(own)
    lead_in = 0.0
    for place in range(1, len(spans)):
        start = spans[place][0]
        is_item = bool(ITEM.match(text, start))
        if "\n" in text[slice(*spans[place - 1])].rstrip():
            lead_in = max(scores[place - 1], lead_in * FORWARD)
        if text[start - 1] == "\n" and not is_item:
            lead_in = 0
        inherited = FORWARD * scores[place - 1]
        scores[place] = max(
            own[place] + FORWARD * own[place - 1], inherited, INTO_LIST * lead_in * is_item
        )
    for place in range(len(spans) - 1, 0, -1):
        scores[place - 1] = max(scores[place - 1], BACKWARD * scores[place])
    return scores


def joined(text: str, spans: Sequence[Span]) -> str:
    """The spans in order, with "…" wherever words are left out."""
    shown, last = "", 0
    for start, end in sorted(spans):
        if not WORD.search(text, last, start):
            shown += text[last:end]
        elif text[start - 1] == "\n" and shown:
            shown = f"{shown.rstrip()} …\n{text[start:end]}"
        else:
            shown = f"{shown.rstrip()} … {text[start:end]}"
        last = end
    return shown.strip() + (" …" if WORD.search(text, last) else "")
