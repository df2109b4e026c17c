"""Reading a walk's question: the cues in it, and how well an associative tag fits it."""

from itertools import pairwise

from tagwell.contracts.graph import AssociativeTag, tag_number
from tagwell.contracts.times import now
from tagwell_engine.pipeline.cues import cue_words
from tagwell_engine.pipeline.query_parser import QueryParser
from tagwell_engine.store.indexes.graph.reading import Pair

LONGEST_CUE_WORDS = 3
MOST_WORDS = 200
TAGS_OFFERED = 50


def as_tag(pair: Pair) -> AssociativeTag:
    return AssociativeTag(f"{pair.tag:016x}", pair.tag_text, pair.records)


def phrases(text: str) -> list[str]:
    """Every run of words that could be a cue."""
    words = cue_words(text)[:MOST_WORDS]
    return [
        " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST_CUE_WORDS, len(words)) + 1)
    ]


class Question:
    def __init__(self, text: str, parser: QueryParser) -> None:
        self.text = text
        self._parser = parser
        terms = parser.query(text, now()).terms[:MOST_WORDS]
        self._weights = {term.term: term.weight for term in sorted(terms, key=lambda t: t.weight)}
        said = [term.term for term in terms if term.weight >= 1]
        labels = [*phrases(text), *self._weights, *map(" ".join, pairwise(said))]
        self.named_tags = set(map(tag_number, labels))
        """Associative tags that it may name outright, which are looked up however rare they are."""

    def fit(self, text: str) -> float:
        """The summed weight of the question's terms that a tag holds."""
        return sum(self._weights.get(term, 0) for term in set(self._parser.terms_of(text)))

    def choose(self, cue: str, tags: list[AssociativeTag]) -> list[AssociativeTag]:
        """The default: tags that fit the question, then the commonest unless the cue is busy."""
        ranked = sorted(tags, key=lambda tag: (-self.fit(tag.tag), -tag.records))
        fitting = [tag for tag in ranked if self.fit(tag.tag)]
        return fitting if fitting and len(tags) >= TAGS_OFFERED else ranked
