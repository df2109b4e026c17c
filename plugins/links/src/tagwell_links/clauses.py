"""Cut a text into clauses: who and what each is about, and what it says of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tagwell_links import roles
from tagwell_links.lexicon import CACHED_WORDS, Lexicon, Word

# Over the role letters of roles.py. Every repeat is bounded or consumed, so the cost is linear.
CHUNK = re.compile(
    r"""(?P<nouns> A?N{1,6} )
      | (?P<stop> [.;] )
      | (?P<verbs> (?:[bhx!t]{0,4}V){1,4} | [bhx!]{1,4} )
      | (?P<adjective> A(?![AN]) )
      | (?P<subject> [ikp] | [c,](?=[dmAPN]{0,8}[PN][bhx!V]) )
      | (?P<speaker> [mj] )
      | (?P<address> (?<=[.,])(?<![PN],)P(?=[.,;](?![Pc])) )
      | (?P<name> P{1,4} )""",
    re.VERBOSE,
)


MAX_SUBJECTS = 4


class Phrase(NamedTuple):
    """A name or a noun phrase: the cues that it is found by, and its label when it is a tag."""

    cues: tuple[str, ...]
    label: str
    is_name: bool


@dataclass(slots=True)
class Clause:
    phrases: list[Phrase] = field(default_factory=list)
    subjects: list[Phrase] | None = None
    """The phrases before its verb, or None until it has a verb."""
    predicate: str = ""
    negated: bool = False


@lru_cache(CACHED_WORDS)
def name_phrase(name: str) -> Phrase:
    words = name.split()
    return Phrase(tuple(dict.fromkeys([name, *words])), " ".join(words[-2:]).lower(), True)


@lru_cache(CACHED_WORDS)
def noun_phrase(words: tuple[Word, ...], has_adjective: bool) -> list[Phrase]:
    nouns = [word.noun for word in words[has_adjective:] if word.noun]
    if not nouns:
        return []
    compound = " ".join([word.noun for word in words if word.noun][-2:])
    return [Phrase(tuple(dict.fromkeys([compound, *nouns])), " ".join(nouns[-2:]), False)]


def clauses(text: str, speaker: list[Phrase], lexicon: Lexicon) -> Iterator[Clause]:
    """`speaker` holds whoever "I" is, if that is known."""
    words, letters = roles.read(text, lexicon)
    clause = Clause()
    person: list[Phrase] = []
    for chunk in CHUNK.finditer(letters):
        start, end = chunk.span()
        match chunk.lastgroup:
            case "nouns":
                clause.phrases += noun_phrase(tuple(words[start:end]), letters[start] == "A")
            case "stop":
                yield clause
                clause = Clause()
            case "verbs":
                before = letters[start - 1]
                if clause.subjects is not None:
                    yield clause
                    # "a dog chasing", "a plan that works"; else as in "signed and paid".
                    attached = before in "NPs" and letters[start] != "t"
                    clause = Clause(clause.phrases[-1:] if attached else clause.subjects)
                elif before == "." and words[start].kind == "e":
                    clause.phrases += speaker
                clause.subjects = clause.phrases[-MAX_SUBJECTS:]
                person = [each for each in clause.subjects if each.is_name and each not in speaker] or person
                clause.predicate = lexicon.phrasal(words[end - 1], words[end]) if letters[end - 1] == "V" else ""
                clause.negated = "!" in chunk[0]
            case "adjective":
                clause.predicate = clause.predicate or words[start].noun
            case "subject":
                if clause.subjects is not None:
                    yield clause
                    clause = Clause()
                clause.phrases += {"i": speaker, "k": person[:1]}.get(chunk[0], ())
            case "speaker":
                clause.phrases += speaker
            case "name":
                clause.phrases.append(name_phrase(" ".join([word.written for word in words[start:end]])))
