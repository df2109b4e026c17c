"""Finding the standing statements of a text, each with its span."""

import re
from functools import lru_cache
from typing import NamedTuple

from tagwell_standing.cues import cue_phrases, has_cue
from tagwell_standing.rules import RULES, Rule, without_degree
from tagwell_standing.spelling import any_of, plain
from tagwell_standing.voice import MAX_LENGTH, own_length, without_quotations

# In characters. Of a longer sentence, the clauses before the statement are left out.
LONG_SENTENCE = 160
# In characters. A statement that runs on for longer is likely part of a transcript.
RAMBLING = 300
# A rule with less confidence gives way to any sign that the clause is meant otherwise.
SURE = 0.9

_SENTENCE = re.compile(r"[^\s.!?](?:[^.!?\n]++|[.!?]++(?!\s|\Z))*+[.!?]*+")
_CLAUSE_START = re.compile(
    r"[,;:—–(] ?| - | (?=(?:but|so|because|since(?! \d)|(?:al)?though) )"
    r"| (?=(?:and|n) (?:i|we|always|never|do ?n|stop|please))"
)
_JOINING = re.compile("(?:and|but|so) ")
_AUXILIARY = any_of("do does did can could should would will shall may am are is have")
_WH = any_of("what which who where when why how")
_QUESTION = re.compile(
    rf" (?:(?:and|but|so|or|also) )?(?:{_AUXILIARY} (?:i|we|you|it|there|that|this)|{_WH}"
    r" (?!i |we |you )|any (?:tips|ideas|advice)|i am (?:wondering|not sure))"
)
_REQUEST = re.compile(" (?:(?:can|could|would|will) you|do (?:it|that|this)) ")
# What follows one of these in a clause is supposed, asked about, or over.
_UNASSERTED = re.compile(
    rf" (?:(?:if|unless|whether|in case|wish|hope|{_AUXILIARY}|used to (?:say|think)) (?:i|we)"
    r"|(?:thinks?|assumes?|claims?|not that|not like) (?:that )?i(?<!i think i)) "
)
# What follows one of these is unreal to the end of the sentence.
_SUPPOSING = re.compile(r" (?:if (?:i|we) (?:were|was|had|\w+ed)|what if|hypothetically) |^ say i ")
# What follows one of these is someone else's speech.
_REPORTING = re.compile(r" (?:(?<! doctor )says|(?:is|was|\S+'s) like) (?:$|i )")
# Casual English drops the subject: "Can't do stairs", "Never been a fan", "Not big on fish".
_DROPPED_SUBJECTS = {
    " i ": re.compile("^ (?=can not |have not |(?:hate|prefer) |only ever )"),
    " i have ": re.compile("^ (?=been |(?:never|always) (?:been|liked|loved|hated) )"),
    " i am ": re.compile("^ (?=not (?:really )?(?:big on|into|keen on|one for) )"),
}
_ADDRESSING = re.compile(" (?:i|me|my|we|you|your|please|also|ok|when|if|for) ")
_INTENDING = re.compile(" (?:i|we) (?:will|need to|want to|have to|am going to) ")
_THIS_ONCE = re.compile(
    r" (?:today|tonight|right now|this (?:time|once|week|weekend|one)|for now|at the moment) "
)


class Statement(NamedTuple):
    kind: str
    confidence: float
    start: int
    end: int


def statements(text: str) -> tuple[Statement, ...]:
    return _statements(text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH].rpartition(" ")[0])


# Both hooks ask about each record of a batch in turn.
@lru_cache(maxsize=2048)
def _statements(text: str) -> tuple[Statement, ...]:
    # Replacing the one letter whose lower case is longer keeps every offset.
    text = without_quotations(text.replace("İ", "I").lower())
    phrases = cue_phrases(text)
    cued = (each for each in _SENTENCE.finditer(text) if has_cue(each[0], phrases))
    found = list(filter(None, map(_statement, cued)))
    # Few texts get this far, so only they are searched for what was pasted.
    if found and (end := own_length(text)) < len(text):
        found = list(filter(None, map(_statement, _SENTENCE.finditer(text, 0, end))))
    return tuple(_with_what_it_stresses(text, each) for each in found)


def _with_what_it_stresses(text: str, statement: Statement) -> Statement:
    """A bare "Always." is about the sentence before it."""
    if " " in text[statement.start : statement.end]:
        return statement
    starts = [each.start() for each in _SENTENCE.finditer(text, 0, statement.start)]
    return statement._replace(start=starts[-1]) if starts else statement


def _statement(sentence: re.Match[str]) -> Statement | None:
    text = sentence[0].rstrip()
    breaks = list(_CLAUSE_START.finditer(text))
    starts = [0, *(each.end() for each in breaks)]
    ends = [*(each.start() for each in breaks), len(text)]
    clauses = [plain(text[start:end]) for start, end in zip(starts, ends, strict=True)]
    matched: dict[int, Rule] = {}
    for place, clause in enumerate(clauses):
        if _SUPPOSING.search(clause) or _REPORTING.search(clause):
            break
        rule = _rule_for(without_degree(clause if place else _with_subject(clause)))
        if rule and not _has_subject(clauses, place, text[: starts[place]]):
            matched[place] = rule
    if not matched:
        return None
    first, last = min(matched), max(matched)
    while last + 1 < len(clauses) and not _QUESTION.match(clauses[last + 1]):
        last += 1
    if first == last < len(clauses) - 1 and clauses[first].startswith((" if i ", " when i ")):
        # "If I paste code, can you check it?" instructs. "If I say no, will it hurt?" only asks.
        last += 1
        if not _REQUEST.match(clauses[last]):
            return None
    # "I prefer it" needs the clause before it.
    is_whole = ends[last] <= LONG_SENTENCE or " it " in clauses[first]
    rule = max(matched.values(), key=lambda each: (each.kind == "withdrawal", each.confidence))
    joining = _JOINING.match(text, starts[first])
    start = sentence.start() + (0 if is_whole else joining.end() if joining else starts[first])
    end = sentence.start() + ends[last]
    if end - start > RAMBLING and rule.confidence < SURE:
        return None
    return Statement(rule.kind, rule.confidence, start, end)


def _with_subject(clause: str) -> str:
    for subject, opening in _DROPPED_SUBJECTS.items():
        clause = opening.sub(subject, clause)
    return clause


def _has_subject(clauses: list[str], place: int, before: str) -> bool:
    """Whether "always" goes on from an earlier subject, and so starts no imperative.

    As in "I'll turn it off and always show it", or "Works of art, however old, always tell".
    """
    earlier = "".join(clauses[:place])
    if clauses[place].startswith((" and always ", " and never ")):
        return bool(_INTENDING.search(earlier))
    is_adverb = clauses[place].startswith((" always ", " never "))
    return is_adverb and before.count(",") > 1 and not _ADDRESSING.search(earlier)


def _rule_for(clause: str) -> Rule | None:
    for rule in RULES:
        if match := rule.pattern.search(clause):
            if _UNASSERTED.search(clause, 0, match.start() + len(" we ")):
                return None
            is_passing = rule.confidence < SURE and _THIS_ONCE.search(clause, match.start())
            return None if is_passing else rule
    return None
