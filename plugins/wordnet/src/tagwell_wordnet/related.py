"""The other terms that a query's word should reach, each weighing less than the word itself."""

from tagwell_wordnet.lemmas import lemma, readings
from tagwell_wordnet.lexicon import look_up

INFLECTED = 0.8
DERIVED = 0.5
SYNONYM = 0.3


def related_forms(word: str) -> dict[str, float]:
    """Return the terms related to a lower-case word, with their weights, nearest first."""
    base = lemma(word)
    weights = dict.fromkeys(_inflected(word, base), INFLECTED)
    for form in look_up(base).derived:
        weights.setdefault(lemma(form), DERIVED)
    weights.pop(base, None)
    return weights


def _inflected(word: str, base: str) -> list[str]:
    """Forms of the same word that are tagged apart from it, as "meeting" is from "meet"."""
    if not readings(word):
        # No dictionary says whether "grafanas" is a plural, so each number reaches the other.
        return [base[:-1] if base.endswith("s") and len(base) > 2 else lemma(base + "s")]
    stem = base[:-1] + "i" if base.endswith("y") else base.removesuffix("e")
    regular = [base + "s", stem + "es", stem + "ed", base.removesuffix("e") + "ing"]
    regular += [base + suffix for suffix in ("ed", "ing", base[-1] + "ed", base[-1] + "ing")]
    forms = [form for form in regular if base in readings(form)] + look_up(base).irregulars
    return [*readings(word), lemma(base), *map(lemma, forms)]
