"""One lemma for each spelling, whatever its case or context, so that query and record agree.

A spelling's candidates are those of WordNet's morphy, less the ones that English spelling rules
out. They are ranked by how often each was tagged in WordNet's corpus.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tagwell_wordnet.lexicon import (
    ADJECTIVE,
    ADVERB,
    KEPT,
    NAME,
    NOUN,
    PROPER,
    VERB,
    look_up,
)

# Roughly how much of a word's use falls to one inflected form.
_S_SHARE, _ING_SHARE, _PAST_SHARE, _DEGREE_SHARE, _IRREGULAR_SHARE = 0.3, 0.2, 0.7, 0.05, 0.5
# The count of a word that the corpus never shows.
_UNSEEN = 0.5

# An ending, what it replaced, the parts of speech that take it, and its share.
_RULES = (
    ("s", "", NOUN + VERB + NAME, _S_SHARE),
    ("es", "", NOUN + VERB, _S_SHARE),
    ("ies", "y", NOUN + VERB, _S_SHARE),
    ("men", "man", NOUN + NAME, _S_SHARE),
    ("ed", "e", VERB, _PAST_SHARE),
    ("ed", "", VERB, _PAST_SHARE),
    ("ied", "y", VERB, _PAST_SHARE),
    ("ing", "e", VERB, _ING_SHARE),
    ("ing", "", VERB, _ING_SHARE),
    ("er", "e", ADJECTIVE, _DEGREE_SHARE),
    ("er", "", ADJECTIVE, _DEGREE_SHARE),
    ("ier", "y", ADJECTIVE, _DEGREE_SHARE),
    ("est", "e", ADJECTIVE, _DEGREE_SHARE),
    ("est", "", ADJECTIVE, _DEGREE_SHARE),
    ("iest", "y", ADJECTIVE, _DEGREE_SHARE),
)
_ENDINGS = tuple(rule[0] for rule in _RULES)
_VOWELS = frozenset("aeiouy")
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")
# One syllable that ends in a vowel and a consonant doubles it: "rated" cannot be from "rat".
_MUST_DOUBLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")

_STRETCHED = re.compile(r"([a-z])\1{2,}")
_PREFIXES = frozenset({"auto", "co", "de", "dis", "mis", "multi", "non", "pre", "re", "un"})
_COINED_NOUN = re.compile(r".{3,}(?:ist|ism|ian|tion|ment|izer|able|up)s")
_COINED_VERB = re.compile(r"(.{4,}i[sz])(?:es|ed|ing)")


@lru_cache(maxsize=4096)
def lemma(word: str) -> str:
    """Return the likeliest dictionary form of a lower-case word."""
    entry = look_up(word)
    is_plain = entry.counts and not entry.bases and not word.endswith(_ENDINGS)
    if is_plain or KEPT in entry.counts:
        return word
    scores = readings(word)
    return max(scores, key=scores.__getitem__) if scores else _guess(word)


@lru_cache(maxsize=4096)
def readings(word: str) -> dict[str, float]:
    """Return each dictionary word that this spelling can be, with how often it would be so."""
    scores: dict[str, float] = {}
    base_counts: dict[str, int] = {}
    for base, part, share in _analyses(word):
        counts = look_up(base).counts
        count = counts.get(part)
        if part == NAME and PROPER in counts and not base.endswith(("an", "day")):
            continue  # "Matthews" is a name of its own, unlike "Romans" and "Sundays".
        # Nearly any two letters are some abbreviation: "Les" and "CMS" are no plurals.
        if count is not None and (len(base) > 2 or (count and not _VOWELS.isdisjoint(base))):
            scores[base] = scores.get(base, 0) + (count + 1) * share
            base_counts[part] = max(count, base_counts.get(part, 0))
    own_counts = look_up(word).counts
    if not own_counts:
        return scores
    weights = _own_weights(word, base_counts)
    own = sum((count + _UNSEEN) * weights.get(part, 1) for part, count in own_counts.items())
    return {word: own} | scores


def frequency(word: str) -> float:
    """Return how common a spelling is: zero if the dictionary cannot read it."""
    return sum(readings(word).values())


def _own_weights(word: str, base_counts: dict[str, int]) -> dict[str, float]:
    """Say how far to trust each part of speech under which WordNet lists the spelling itself."""
    if word.endswith("ics"):  # Most are fields of study: "physics" is not several of "physic".
        return {}
    if word.endswith("s"):  # WordNet lists many plain plurals: "eggs", "words".
        plain = dict.fromkeys((NOUN, ADJECTIVE, ADVERB), 0.01 if base_counts.keys() - {NAME} else 1)
        is_common = base_counts.get(NOUN, 0) > 1  # "States" is a plural, "Wales" is not.
        return plain | dict.fromkeys((NAME, PROPER), 0.01 if is_common else 100)
    if ADJECTIVE in base_counts or ADVERB in base_counts:  # And comparatives: "larger".
        return {ADJECTIVE: 0, ADVERB: 0}
    if word.endswith("ing"):
        return {NOUN: 1.3, ADJECTIVE: 0.7}
    if word.endswith(("a", "i")):  # "Cola" and "stamina" are seldom Latin plurals.
        return {NOUN: 100}
    return {}


def _analyses(word: str) -> Iterator[tuple[str, str, float]]:
    """Yield each base that `word` could inflect, with a part of speech and the form's share."""
    irregular = look_up(word).bases
    for part, base in irregular:
        if base != word:
            yield base, part, _ING_SHARE if word.endswith("ing") else _IRREGULAR_SHARE
    if not word.endswith(_ENDINGS) or word.endswith("ss"):
        return
    settled = {part for part, _ in irregular}
    for ending, replaced, parts, share in _RULES:
        if word.endswith(ending):
            for base in _bases(word.removesuffix(ending), ending, replaced):
                yield from ((base, part, share) for part in parts if part not in settled)


def _bases(stem: str, ending: str, replaced: str) -> list[str]:
    if len(stem + replaced) < 2:
        return []
    if replaced or ending == "s":
        return [stem + replaced]
    if ending == "es":
        return [stem] if stem.endswith(_TAKES_ES) else []
    if _MUST_DOUBLE.fullmatch(stem):
        return []
    is_doubled = stem[-1] == stem[-2] and VERB not in look_up(stem).counts
    return [stem, stem[:-1]] if is_doubled else [stem]


def _guess(word: str) -> str:
    """Shorten a word that the dictionary lacks, but only on evidence: most such are names."""
    if _STRETCHED.search(word):  # "cooool", "veryyy"
        relaxed = _STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)
        likeliest = max(relaxed, key=frequency)
        if frequency(likeliest) > 2 and len(word) > 3 and len(likeliest) > 1:
            return lemma(likeliest)
    if not word.endswith(("s", "ed", "ing")):
        return word
    if compound := _compound_lemma(word):
        return compound
    if verb := _COINED_VERB.fullmatch(word):
        return verb[1] + "e"
    if _COINED_NOUN.fullmatch(word) or (word.endswith("ers") and _is_verb(word[:-3] + "ed")):
        return word[:-1]
    return word


def _is_verb(form: str) -> bool:
    return any(VERB in look_up(base).counts for base in readings(form))


def _compound_lemma(word: str) -> str | None:
    """Inflect a compound as its last part does: "webhooks" as "hooks"."""
    for start in range(2, len(word) - 3):
        first, last = word[:start], word[start:]
        if readings(last):
            base = lemma(last)
            is_long = start > 2 and start + len(base) > 6  # Unlike "Daw|kins".
            starts_well = first in _PREFIXES or (is_long and look_up(first).is_common)
            # An everyday noun is evidence enough. Others may be chance: "Mer|cedes", "Hend|ricks".
            is_plural = last.endswith("s") and not last.endswith(("as", "is", "us"))
            ends_well = is_plural and len(base) > 3 and look_up(base).counts.get(NOUN, 0) > 0
            if starts_well or ends_well:
                return first + base
    return None
