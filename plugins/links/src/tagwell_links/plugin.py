"""The plugin: split a record into turns, and link each clause's cues to what it says of them."""

import re
from collections.abc import Iterator
from functools import lru_cache

import tagwell
from tagwell_links import lexicon, phrases
from tagwell_links.clauses import Clause, clauses
from tagwell_links.phrases import Phrase

# "Caroline: ", "[10:32] Dr. Priya Shah: " or "**user:** " at the start of a line.
LABEL = re.compile(
    r"""^(?:\[[^\]\n]{1,40}\]\ )? \*{0,2}
        ([^\W\d_][\w\u0300-\u036f.'-]{0,30} (?:\ [^\W\d_a-z][\w\u0300-\u036f.'-]{0,30}){0,2})
        \*{0,2} : \*{0,2} \s""",
    re.VERBOSE | re.MULTILINE,
)
# A long text is read a passage at a time, each ending with its sentence, to bound the memory used.
PASSAGE = re.compile(r".{1,50000}[^.\n]{0,2000}", re.DOTALL)
TOPICS_PER_NAME = 3


def turns(content: str) -> Iterator[tuple[list[Phrase], str]]:
    """Yield each stretch of text with its speaker, or with nobody."""
    parts = iter(LABEL.split(content))
    yield [], next(parts)
    known = lexicon.load()
    for label in parts:
        speaker = [phrases.name(*map(known.word, label.split()))]
        yield [] if label.lower() in known.headings else speaker, next(parts)


@lru_cache(lexicon.CACHE_SIZE)
def links(phrase: Phrase, tag: str) -> dict[tuple[str, str], tagwell.Link]:
    return {
        (cue.lower(), tag): tagwell.Link(cue, tag)
        for cue in phrase.cues
        if tag not in ("", cue.lower())
    }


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
        for speaker, text in turns(record.content):
            for passage in PASSAGE.findall(text):
                for clause in clauses(passage, speaker):
                    if clause.names or clause.topics:
                        for phrase, tag in statements(clause):
                            found.update(links(phrase, tag))
        return list(found.values())
