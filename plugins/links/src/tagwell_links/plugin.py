"""The plugin: split a record into turns, and link each clause's cues to what it says of them."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tagwell
from tagwell_links import budget, lexicon, phrases
from tagwell_links.clauses import Clause, clauses
from tagwell_links.phrases import Phrase

# "Caroline: ", "[10:32] Dr. Priya Shah: " or "**user:** " at the start of a line.
LABEL = re.compile(
    r"""^(?:\[[^\]\n]{1,40}\]\ )? \*{0,2}
        ([^\W\d_][\w\u0300-\u036f.'-]{0,30} (?:\ [^\W\d_a-z][\w\u0300-\u036f.'-]{0,30}){0,2})
        \*{0,2} : \*{0,2} \s""",
    re.VERBOSE | re.MULTILINE,
)
TOPICS_PER_NAME = 3
# A tag is immutable, and checking its texts takes as long as finding it.
new_link = lru_cache(lexicon.CACHE_SIZE)(tagwell.Link)


def turns(content: str) -> Iterator[tuple[list[Phrase], str]]:
    """Yield each stretch of text with its speaker, or with nobody."""
    parts = iter(LABEL.split(content))
    yield [], next(parts)
    known = lexicon.load()
    for label in parts:
        speaker = [phrases.name(*map(known.word, label.split()))]
        yield [] if label.lower() in known.headings else speaker, next(parts)


@lru_cache(lexicon.CACHE_SIZE)
def links(phrase: Phrase, tag: str) -> dict[tuple[str, str], tuple[str, str]]:
    """Each (cue, tag), under a key that is the same in any case."""
    return {(cue.lower(), tag): (cue, tag) for cue in phrase.cues if tag not in ("", cue.lower())}


def negated(label: str) -> str:
    return "not " + label.replace(" ", "-")


def statements(clause: Clause) -> Iterator[tuple[Phrase, str]]:
    """Pair each phrase with what the clause says of it."""
    predicate = clause.predicate
    if predicate and clause.negated:
        predicate = negated(predicate)

    def tag(label: str) -> str:
        # With no verb to carry the negation, the phrase carries it: "Tom is not a nurse".
        return negated(label) if label and clause.negated and not predicate else label

    for name in clause.names:
        for topic in clause.topics[:TOPICS_PER_NAME]:
            yield name, tag(topic.label)
            yield name, tag(topic.head)
    # With only a vague verb, all that a clause says of a phrase is what it goes with.
    first, *others = clause.topics + clause.names
    yield first, predicate or (tag(others[0].label) if others else first.label)
    for phrase in others:
        yield phrase, predicate or tag(first.label)


class Links(tagwell.Plugin):
    """Cue-tag links from English clauses, with no model."""

    kinds = (tagwell.Link,)

    def fingerprint(self) -> str:
        return lexicon.fingerprint()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        found = {}
        for speaker, text in budget.excerpts(list(turns(record.content))):
            for clause in clauses(text, speaker):
                if clause.names or clause.topics:
                    for phrase, tag in statements(clause):
                        found.update(links(phrase, tag))
        return [new_link(*link) for link in budget.best([*found.values()], len(record.content))]
