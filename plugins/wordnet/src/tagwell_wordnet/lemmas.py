"""One lemma for each spelling, whatever its case or context, so that query and record agree."""

import re
from collections.abc import Iterator

from tagwell_wordnet.lexicon import ADJECTIVE, NAME, NOUN, VERB, look_up, words_beginning

# ending, its replacement, the part of speech that inflects so, and that form's share of its uses
_RULES = (
    ("s", "", NOUN, 0.3),
    ("es", "", NOUN, 0.3),
    ("ies", "y", NOUN, 0.3),
    ("men", "man", NOUN, 0.3),
    ("s", "", NAME, 0.1),
    ("s", "", VERB, 0.1),
    ("es", "", VERB, 0.1),
    ("ies", "y", VERB, 0.1),
    ("ed", "e", VERB, 0.3),
    ("ed", "", VERB, 0.3),
    ("ied", "y", VERB, 0.3),
    ("ing", "e", VERB, 0.1),
    ("ing", "", VERB, 0.1),
    ("er", "e", ADJECTIVE, 0.05),
    ("er", "", ADJECTIVE, 0.05),
    ("ier", "y", ADJECTIVE, 0.05),
    ("est", "e", ADJECTIVE, 0.05),
    ("est", "", ADJECTIVE, 0.05),
    ("iest", "y", ADJECTIVE, 0.05),
)
_ENDINGS = tuple({rule[0] for rule in _RULES})
_IRREGULAR_SHARE = 0.3
_UNSEEN = 0.5
_MUST_DOUBLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")
_INVARIANT = frozenset("data media news species series physics".split())


def lemma(word: str) -> str:
    """Return the likeliest dictionary form of a lower-case word."""
    if word in _INVARIANT:
        return word
    scores = readings(word)
    return max(scores, key=scores.__getitem__) if scores else _guess(word)


def readings(word: str) -> dict[str, float]:
    """Return each dictionary word that this spelling can be, with how often it would be so."""
    entry = look_up(word)
    scores: dict[str, float] = {}
    if entry.counts:
        scores[word] = sum(entry.counts.values()) + _UNSEEN
    for base, part, share in _analyses(word):
        count = look_up(base).counts.get(part)
        if count is not None:
            scores[base] = scores.get(base, 0) + (count + _UNSEEN) * share
    return scores


def _analyses(word: str) -> Iterator[tuple[str, str, float]]:
    irregular = look_up(word).bases
    for part, base in irregular:
        if base != word:
            yield base, part, _IRREGULAR_SHARE
    if not word.endswith(_ENDINGS) or word.endswith("ss"):
        return
    settled = {part for part, _ in irregular}
    for ending, replacement, part, share in _RULES:
        if word.endswith(ending) and part not in settled:
            stem = word.removesuffix(ending)
            if len(stem + replacement) < 2:
                continue
            if replacement or ending == "s":
                yield stem + replacement, part, share
            elif ending == "es":
                if stem.endswith(("s", "x", "z", "ch", "sh", "o")):
                    yield stem, part, share
            elif not _MUST_DOUBLE.fullmatch(stem):
                yield stem, part, share
                if stem[-1] == stem[-2]:
                    yield stem[:-1], part, share


def _guess(word: str) -> str:
    if not word.endswith(("s", "ed", "ing")):
        return word
    for start in range(2, len(word) - 4):
        if readings(word[start:]):
            return word[:start] + lemma(word[start:])
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "aeisu" and words_beginning(word[:-1]):
        return word[:-1]
    return word
