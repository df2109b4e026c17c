"""The other terms that a query's word should reach, each weighing less than the word itself."""

import re
from collections.abc import Iterator

from tagwell_wordnet.lemmas import frequency, lemma, readings
from tagwell_wordnet.lexicon import NOUN, VERB, look_up

RESPELLED = 0.9
INFLECTED = 0.8
DERIVED = 0.5
SYNONYM = 0.3
PART = 0.2

PARTICLES = frozenset({"in", "on", "up", "out", "off", "over", "down"})

_HISSING = ("s", "x", "z", "ch", "sh")
_CONSONANT_Y = re.compile(r"[^aeiou]y\Z")
_MAY_DOUBLE = re.compile(r"(?:[^aeiou]|qu)[aeiou][^aeiouwxy]\Z")
_ISE = re.compile(r"(?<=.{3}[iy])[sz](?=(?:e[drs]?|ers|ing|ations?|able)\Z)")
_UMLAUT_WRITTEN_OUT = re.compile(r"(?<=[ao])e|(?<=u)(?<![aeoq]u)e|(?<=a)a")
_COMMON = 2  # A frequency above which a spelling is an everyday word.
_SHORTEST_PART = 3


def related_forms(word: str, may_be_name: bool) -> dict[str, float]:
    """Return the terms related to a lower-case word, with their weights, nearest first."""
    base = lemma(word)
    entry = look_up(base)
    own = readings(word)
    respelled = [form for each in own or [base] for form in look_up(each).spellings]
    if not entry.is_common:
        respelled += _guessed_spellings(word)
    weights: dict[str, float] = {}
    for weight, forms in (
        (RESPELLED, map(lemma, respelled)),
        (INFLECTED, [*own, lemma(base), *_inflected(base)] if own else [_other_number(base)]),
        (INFLECTED, (form for spelling in respelled for form in _inflected(spelling))),
        (DERIVED, (lemma(form) for each in (base, *respelled) for form in look_up(each).derived)),
        (PART, map(lemma, entry.parts if own or may_be_name else _parts(word))),
    ):
        for form in forms:
            weights.setdefault(form, weight)
    weights.pop(base, None)
    return weights


def _other_number(unknown: str) -> str:
    """No dictionary says whether "grafanas" is a plural, so each number reaches the other."""
    return unknown[:-1] if unknown.endswith("s") and len(unknown) > 2 else lemma(unknown + "s")


def _inflected(base: str) -> list[str]:
    """The terms of a word's inflections, some of which are tagged apart, as "meeting" is."""
    entry = look_up(base)
    regular = (
        form for form in _regular_forms(base, VERB in entry.counts) if base in readings(form)
    )
    return [lemma(form) for form in (*regular, *entry.irregulars)]


def _regular_forms(base: str, is_verb: bool) -> Iterator[str]:
    stem = base[:-1] + "i" if _CONSONANT_Y.search(base) else base
    yield stem + ("es" if stem != base or base.endswith(_HISSING) else "s")
    if is_verb:
        yield stem.removesuffix("e") + "ed"
        yield (base if base.endswith("ee") else base.removesuffix("e")) + "ing"
        if _MAY_DOUBLE.search(base):
            yield from (base + base[-1] + ending for ending in ("ed", "ing"))


def _guessed_spellings(word: str) -> Iterator[str]:
    """For a name or an unknown word: "tokenise" for "tokenize", "Müller" for "Mueller"."""
    if ending := _ISE.search(word):
        yield _ISE.sub("s" if ending[0] == "z" else "z", word)
    plain = _UMLAUT_WRITTEN_OUT.sub("", word)
    if plain != word and not (look_up(plain).is_common and frequency(plain) > _COMMON):
        yield plain


def _parts(unknown: str) -> list[str]:
    """Split a word that the dictionary lacks into two that it has: "datacenter", "signup"."""
    best, best_score = [], 1.0
    for cut in range(_SHORTEST_PART, len(unknown) - 1):
        first, second = unknown[:cut], unknown[cut:]
        if not look_up(first).is_common:
            continue
        if second.removesuffix("s") in PARTICLES and VERB in look_up(first).counts:
            return [first]
        if len(second) >= _SHORTEST_PART and look_up(lemma(second)).counts.keys() & {NOUN, VERB}:
            score = frequency(first) * frequency(second)
            if score > best_score:
                best, best_score = [first, second], score
    return best
