"""Running one plugin over records and their property values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, tzinfo
from functools import lru_cache

from msgspec.structs import replace

from tagwell.contracts import limits
from tagwell.contracts.derivations import (
    NO_TAGS,
    TITLE_LABELS,
    Outcome,
    Tags,
)
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Tag
from tagwell.contracts.text import checked_name, fold
from tagwell.contracts.times import EPOCH
from tagwell.pipeline.discovery import describe
from tagwell.pipeline.host import LoadedPlugin
from tagwell.pipeline.tidying import tidy


class Deriver:
    def __init__(self, plugin: LoadedPlugin) -> None:
        self._plugin = plugin
        self._reads_properties = plugin.version.reads_properties
        self._reads_written_at = plugin.version.reads_written_at
        # Most property values recur on many records.
        self._property_tags = lru_cache(maxsize=4096)(self._read_property)

    def derive(
        self, records: Sequence[Record], needed: Sequence[Sequence[Tag]] | None = None
    ) -> list[Outcome]:
        """One outcome for each record. A plugin's failure is an outcome, never an exception."""
        try:
            features = self._plugin.rank_features(records)
            results = self._plugin.extract_batch(records, needed)
        except Exception as error:
            if len(records) == 1:
                return [describe(error)]
            # One bad record must not cost the rest of its batch their tags.
            return [
                self.derive([record], needed and [needed[place]])[0]
                for place, record in enumerate(records)
            ]
        return list(map(self._outcome, records, results, features))

    def _outcome(
        self,
        record: Record,
        result: Iterable[object] | Exception,
        features: Mapping[str, float] | None,
    ) -> Outcome:
        if isinstance(result, Exception):
            return describe(result)
        try:
            tags = tidy(result) if result != [] else None
            if features:
                tags = tags or Tags()
                tags.features = _percentages(features)
        except Exception as error:
            return describe(error)
        zone = record.written_at.tzinfo if self._reads_written_at else UTC
        for text in record.properties if self._reads_properties else ():
            if found := self._property_tags(text, zone):
                tags = tags or Tags()
                for term in found.terms:
                    tags.property_terms[term] = tags.property_terms.get(term, 0) + 1
                if found.intervals or found.title_terms:
                    tags.property_intervals += found.intervals
                    tags.title_terms |= found.title_terms
        return tags.pack() if tags else NO_TAGS

    def _read_property(self, text: str, zone: tzinfo) -> Tags | None:
        label, _, value = text.partition(":")
        try:
            tags = self._read(value, zone)
            # Only its label says whether a bare number is a time: year:2022 is, port:2022 is not.
            if tags.intervals and value.isdecimal():
                tags.intervals = self._read(f"{label.replace('_', ' ')} {value}", zone).intervals
        except Exception:
            # Plugins are written for content, so failing on a bare value does not fail the record.
            return None
        if fold(label) in TITLE_LABELS:
            tags.title_terms = dict.fromkeys(tags.terms, 1)
        text = text[: limits.TAG_LENGTH]
        tags.intervals = [replace(each, text=text) for each in tags.intervals if not each.relative]
        return tags if tags.terms or tags.intervals else None

    def _read(self, text: str, zone: tzinfo) -> Tags:
        return tidy(self._plugin.extract(Record(content=text, written_at=EPOCH.astimezone(zone))))


@lru_cache(maxsize=256)
def _feature_name(name: str) -> str:
    return checked_name(name, "a rank feature")


def _percentages(features: Mapping[str, float]) -> dict[str, int]:
    percentages = {}
    for name, value in features.items():
        if not 0 <= value <= 1:
            raise ValueError(f"the rank feature {name!r} must be from 0 to 1, not {value!r}")
        if value:
            percentages[_feature_name(name)] = math.ceil(100 * value - 1e-9)
    return percentages
