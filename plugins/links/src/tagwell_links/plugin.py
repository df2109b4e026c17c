"""The plugin: split a record into turns, and link each clause's cues to what it says of them."""

import re
from collections.abc import Iterator
from functools import cached_property

import tagwell
from tagwell_links import lexicon
from tagwell_links.clauses import Clause, clauses, name_phrase

# "Caroline: ", "[10:32] Dr. Priya Shah: ", "**user:** ", at the start of a line.
TURN = re.compile(
    r"""^(?:\[[^\]\n]{1,40}\]\ )? \*{0,2}
        ([^\W\d_][\w.'-]{0,30} (?:\ [^\W\d_a-z][\w.'-]{0,30}){0,2})
        \*{0,2} : \*{0,2} \s""",
    re.VERBOSE | re.MULTILINE,
)
TOPICS_PER_NAME = 3


def pairs(clause: Clause) -> Iterator[tuple[str, str]]:
    predicate = clause.predicate
    if predicate and clause.negated:
        predicate = "not " + predicate.split()[0]
    topics = [phrase.label for phrase in clause.phrases if not phrase.is_name][:TOPICS_PER_NAME]
    for phrase in clause.phrases:
        tags = [predicate] if predicate else []
        if phrase.is_name:
            tags += topics
        if not tags:
            others = topics + [other.label for other in clause.phrases[:2]]
            tags = [label for label in others if label != phrase.label][:1] or [phrase.label]
        for cue in phrase.cues:
            for tag in tags:
                if tag != cue.lower():
                    yield cue, tag


class Links(tagwell.Plugin):
    """Cue-tag links from English clauses, with no model."""

    kinds = (tagwell.Link,)

    @cached_property
    def _lexicon(self) -> lexicon.Lexicon:
        return lexicon.Lexicon()

    def fingerprint(self) -> str:
        return lexicon.fingerprint()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        found = {}
        parts = ["", *TURN.split(record.content)]
        for label, text in zip(parts[::2], parts[1::2], strict=True):
            named = label and label.lower() not in self._lexicon.headings
            speaker = [name_phrase(label)] if named else []
            for clause in clauses(text, speaker, self._lexicon) if text else ():
                if clause.phrases:
                    found.update(dict.fromkeys(pairs(clause)))
        return [tagwell.Link(cue, tag) for cue, tag in found]
