"""Running one plugin over records, and tidying what it returns into a derivation."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tagwell.contracts import limits
from tagwell.contracts.derivations import Outcome, Span, Tags, to_span
from tagwell.contracts.records import Record
from tagwell.contracts.tags import MAX_COUNT, Interval, Link, Term
from tagwell.contracts.times import EPOCH
from tagwell.pipeline.host import LoadedPlugin, describe


class Deriver:
    def __init__(self, plugin: LoadedPlugin) -> None:
        self._plugin = plugin
        self._reads_properties = plugin.version.reads_properties
        # Most property values recur on many records.
        self._read_properties = lru_cache(maxsize=4096)(self._read_property)

    def derive(self, records: Sequence[Record]) -> list[Outcome]:
        """One outcome for each record. A plugin's failure is an outcome, never an exception."""
        try:
            results = self._plugin.extract_batch(records)
        except Exception as error:
            if len(records) == 1:
                return [describe(error)]
            # One bad record must not cost the rest of its batch their tags.
            return [outcome for record in records for outcome in self.derive([record])]
        return [self._outcome(*pair) for pair in zip(records, results, strict=True)]

    def _outcome(self, record: Record, result: Iterable[object] | Exception) -> Outcome:
        if isinstance(result, Exception):
            return describe(result)
        try:
            tags = tidy(result)
        except Exception as error:
            return describe(error)
        if self._reads_properties:
            found = tags.property_terms
            for text in record.properties:
                terms, spans = self._read_properties(text)
                for term in terms:
                    found[term] = found.get(term, 0) + 1
                if spans:
                    tags.property_spans.extend(spans)
        return tags.pack()

    def _read_property(self, text: str) -> tuple[list[str], list[Span]]:
        label, _, value = text.partition(":")
        try:
            tags = self._read(value)
            # Only its label says whether a bare number is a time: year:2022 is, port:2022 is not.
            if tags.spans and value.isdecimal():
                tags = tags._replace(spans=self._read(f"{label.replace('_', ' ')} {value}").spans)
        except Exception:
            # A plugin is written for content: one that cannot read a bare value still tags that.
            return [], []
        spans: list[Span] = [
            (start, end, text[: limits.TAG_LENGTH], ambiguous, relative)
            for start, end, _, ambiguous, relative in tags.spans
            if not relative
        ]
        return list(tags.terms), spans

    def _read(self, text: str) -> Tags:
        return tidy(self._plugin.extract(Record(content=text, written_at=EPOCH)))


def tidy(found: Iterable[object]) -> Tags:
    """Sum repeated terms, drop repeats and blanks, cut over-long text, and refuse non-tags."""
    terms: dict[str, int] = {}
    spans: dict[Span, None] = {}
    links: dict[tuple[str, str], None] = {}
    longest = limits.TAG_LENGTH
    for tag in found:
        if isinstance(tag, Term):
            term = tag.term[:longest]
            terms[term] = min(terms[term] + tag.count, MAX_COUNT) if term in terms else tag.count
        elif isinstance(tag, Link):
            cue, label = (" ".join(text[:longest].split()) for text in (tag.cue, tag.tag))
            if cue and label:
                links[cue, label] = None
        elif isinstance(tag, Interval):
            start, end, text, ambiguous, relative = to_span(tag)
            spans[start, end, text[:longest], ambiguous, relative] = None
        else:
            raise TypeError(f"expected a Term, Interval or Link, got {type(tag).__name__}")
    terms.pop("", None)
    if len(terms) + len(spans) + len(links) > limits.TAGS_PER_RECORD:
        raise ValueError(f"more than the limit of {limits.TAGS_PER_RECORD:,} tags on one record")
    return Tags(terms, list(spans), list(links), {}, [])
