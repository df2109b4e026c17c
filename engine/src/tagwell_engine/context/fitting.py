"""Choosing as many of a record's sentences as fit in some tokens."""

from collections.abc import Callable, Iterable

from tagwell_engine.context.sentences import Sentence, Span

# Prose has fewer than this, so a longer text cannot fit and is not counted.
MAX_CHARACTERS_PER_TOKEN = 8
# In characters. No sentence is cut shorter.
SHORTEST_PART = 40
# Choosing ends once this many sentences have not fitted.
MAX_SKIPPED = 3


def that_fit(
    text: str,
    sentences: Iterable[Sentence],
    room: int,
    count: Callable[[str], int],
    *,
    in_part: bool,
) -> list[Span]:
    """Whole sentences, best first; or part of the best, which tells more than a worse one."""
    spans: list[Span] = []
    skipped = 0
    for sentence in sentences:
        start, end = sentence.span
        may_fit = end - start <= room * MAX_CHARACTERS_PER_TOKEN
        if may_fit and (tokens := count(f" {text[start:end].rstrip()}")) <= room:
            spans.append(sentence.span)
            room -= tokens
        elif not spans:
            return _part_of(text, sentence, room, count) if in_part else []
        elif (skipped := skipped + 1) >= MAX_SKIPPED:
            break
    return spans


def _part_of(text: str, sentence: Sentence, room: int, count: Callable[[str], int]) -> list[Span]:
    width = room * MAX_CHARACTERS_PER_TOKEN
    while width >= SHORTEST_PART:
        start, end = _around_match(text, sentence, width)
        if (tokens := count(text[start:end])) <= room:
            return [(start, end)]
        width = int((end - start) * min(room / tokens, 0.9))
    return []


def _around_match(text: str, sentence: Sentence, width: int) -> Span:
    """At most `width` characters, in whole clauses if that leaves enough, or else whole words."""
    (first, last), match = sentence
    start = (
        first if match - first < width // 2 else max(min(match - width // 3, last - width), first)
    )
    if start > first:
        breaks = (text.find(mark, start - 1, match) for mark in (", ", " "))
        start = next((text.index(" ", at) + 1 for at in breaks if at >= 0), start)
    if (end := start + width) >= last:
        return start, last
    breaks = (text.rfind(mark, max(match, start + width // 2), end + 1) for mark in (", ", " "))
    return start, next((at for at in breaks if at > start), end)
