"""The lines of a context.

    # The user's standing statements
    2 May 2026 [user] > I'm allergic to shellfish.

    # 8 June 2026, thread support-17
    [Dana; org:Acme] > We signed last Friday (5 June 2026).
      | A second line of the same record.

A record's text only ever follows `> ` or `  | `, and a label or a thread holds no line break or
bracket. So nothing that a user stored can start a heading or another record.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from tagwell.contracts.context import ResolvedDate
from tagwell.contracts.records import Record
from tagwell.contracts.text import fold
from tagwell.contracts.times import now
from tagwell_engine.pipeline.resolved_dates import spelled

# Controls, direction overrides and tag characters, all of which can hide or reorder text.
INVISIBLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
WORD_START, WORD_END = re.compile("(?<![A-Za-z])"), re.compile("(?![A-Za-z0-9])")
NUMBER = re.compile(r"\d+")
BRACKETS = str.maketrans("[]<>;", "()(),")
LONGEST_LABEL = 60
MAX_LABELS = 4
# These say nothing about the passage shown, and a note's importer adds many links.
HIDDEN_LABELS = ("link", "alias", "aliases", "standing")
ROLES = frozenset(["speaker:user", "speaker:assistant"])
STANDING_HEADING = "# The user's standing statements"


@lru_cache(maxsize=1024)
def heading(day: date, thread: str | None, namespace: str | None) -> str:
    shared = f"[{_label(namespace)}] " if namespace else ""
    return f"# {shared}{spelled(day)}" + (f", thread {_label(thread)}" if thread else "")


def entry(record: Record, text: str, dates: Iterable[ResolvedDate], day: date) -> str:
    """One record's lines. `text` is its content, or a passage of it."""
    lines = _with_dates(text, _that_add_something(dates, day)).splitlines()
    quoted = "> " + "\n  | ".join(filter(None, (_visible(line).rstrip() for line in lines)))
    labels = "; ".join(map(_label, _labels(record, text)))
    return f"[{labels}] {quoted}" if labels else quoted


def standing_entry(record: Record, text: str, dates: Iterable[ResolvedDate], day: date) -> str:
    """The same after its date, since no heading gives that."""
    return f"{spelled(day)} {entry(record, text, dates, day)}"


def _labels(record: Record, text: str) -> list[str]:
    """The speaker, the title and the first other properties, unless the text already says them."""
    said, speakers, others = fold(text), [], []
    listed = "\n".join(["", *record.properties])
    # Which program a chat was held in tells a reader nothing.
    is_chat = not ROLES.isdisjoint(record.properties)
    hidden = (*HIDDEN_LABELS, "source") if is_chat else HIDDEN_LABELS
    for each in sorted(record.properties, key=lambda each: not each.startswith("title:")):
        label, _, value = each.partition(":")
        # A note is in each of the folders above its own too.
        if label in hidden or (label == "folder" and f"\n{each}/" in listed):
            continue
        if label != "speaker":
            others += [] if fold(value or label) in said else [each]
        elif not said.startswith(fold(f"{value}:")):
            speakers.append(value)
    is_expired = record.expires_at is not None and record.expires_at <= now()
    status = ["superseded"] if record.superseded_by else ["expired"] if is_expired else []
    return [*status, *speakers, *others][:MAX_LABELS]


@lru_cache(maxsize=1024)
def _label(text: str) -> str:
    line = " ".join(INVISIBLE.sub(" ", text).translate(BRACKETS).split())
    return line if len(line) <= LONGEST_LABEL else line[: LONGEST_LABEL - 1] + "…"


def _visible(line: str) -> str:
    return line if line.isprintable() else INVISIBLE.sub(" ", line)


def _that_add_something(dates: Iterable[ResolvedDate], day: date) -> Iterator[ResolvedDate]:
    """Under a heading of 2026, "March 3" need not be followed by "3 March 2026"."""
    for each in dates:
        number, _, month = each.meaning.removesuffix(f" {day.year}").partition(" ")
        said = fold(each.text)
        if not (month.isalpha() and fold(month[:3]) in said and number in NUMBER.findall(said)):
            yield each


def _with_dates(text: str, dates: Iterable[ResolvedDate]) -> str:
    meanings = defaultdict(list)
    for each in dates:
        meanings[each.text].append(each.meaning)
    spans = [span for phrase in meanings for span in _spans_of(phrase, text)]
    parts, last = [], 0
    # Longest first, so that "the day before yesterday" is not taken for "yesterday".
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= last:
            meaning = " or ".join(meanings[text[start:end]])
            stop = end + 2 * text.startswith(("'s", "’s"), end)
            parts += [text[last:stop], f" ({meaning})"]
            last = stop
    return "".join([*parts, text[last:]])


def _spans_of(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a phrase stands as whole words."""
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        if WORD_START.match(text, start) and WORD_END.match(text, start + len(phrase)):
            yield start, start + len(phrase)
