"""Cut a text into clauses: who and what each is about, and what it says of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tagwell_links import lexicon, phrases, roles
from tagwell_links.phrases import Phrase

# Over the letters of roles.py. Every repeat is bounded, so the cost is linear.
CHUNK = re.compile(
    r"""(?P<topic> A?N{1,6} )
      | (?P<stop> [.;] )
      | (?P<verbs> (?:[bhx!t]{0,4}V){1,4} | [bhx!]{1,4} )    # did not want to renew
      | (?P<adjective> A(?![AN]) )
      | (?P<subject> [ikp] | [c,](?=[dmAPN]{0,8}[PN][bhx!V]) | ,(?=cPcPV) )
      | (?P<speaker> [mj] )
      | (?P<greeted> (?<=[.,])(?<![PN],)P(?=[.;]|,[^Pc]) )   # Thanks, Maria!
      | (?P<name> P{1,4} )""",
    re.VERBOSE,
)
# A second verb that speaks of the phrase just before it: "a dog chasing", "a plan that works".
ATTACHED = re.compile(
    r"""(?P<to_name> (?<=P)[^t] | (?<=Ps). | (?<=VP)t )    # "asked Priya to sign"
      | (?<=[Ns])[^t]""",
    re.VERBOSE,
)
# Subjects pass from clause to clause, so a list of them must not grow with the text.
MAX_SUBJECTS = 4


@dataclass(slots=True)
class Clause:
    names: list[Phrase] = field(default_factory=list)
    topics: list[Phrase] = field(default_factory=list)
    predicate: str = ""
    negated: bool = False

    def subjects(self) -> "Clause":
        """Start a clause about what this one has named so far."""
        return Clause(self.names[-MAX_SUBJECTS:], self.topics[-MAX_SUBJECTS:])


def clauses(text: str, speaker: list[Phrase]) -> Iterator[Clause]:
    """`speaker` holds whoever "I" is, if that is known."""
    words, letters = roles.read(text)
    predicate = lexicon.load().predicate
    # In "Acme: renewal is late" the label is what the line is about.
    clause = Clause(speaker.copy() if text[0].islower() else [])
    subjects = None  # until the clause has a verb
    person: list[Phrase] = []  # whoever "he" or "she" is
    for chunk in CHUNK.finditer(letters, 1):
        start, end = chunk.span()
        match chunk.lastgroup:
            case "topic":
                if topic := phrases.topic(letters[start] == "A", *words[start:end]):
                    clause.topics.append(topic)
            case "stop":
                yield clause
                clause, subjects = Clause(), None
            case "verbs":
                if subjects:
                    yield clause
                    if not (attached := ATTACHED.match(letters, start)):
                        clause = subjects
                    elif attached["to_name"]:
                        clause = Clause(names=clause.names[-1:])
                    else:
                        clause = Clause(topics=clause.topics[-1:])
                elif letters[start - 1] == "." and words[start].kind == "e":
                    clause.names += speaker  # "Went hiking."
                subjects = clause.subjects()
                if clause.names and clause.names[-1] not in speaker:
                    person = clause.names[-1:]
                clause.predicate = predicate(words[end - 1], words[end])
                clause.negated = "!" in chunk[0]
            case "adjective":
                clause.predicate = clause.predicate or words[start].noun
            case "subject":
                if subjects:
                    yield clause
                    clause, subjects = Clause(), None
                if chunk[0] in ("i", "k"):
                    clause.names += speaker if chunk[0] == "i" else person
            case "speaker":
                clause.names += speaker
            case "name":
                clause.names.append(phrases.name(*words[start:end]))
