"""The plugin's hooks. They import the rules on first use, so that a search compiles no pattern."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from tagwell import Field, Plugin, Record, hookimpl
from tagwell_standing.questions import SEARCH_DEFAULTS


class Standing(Plugin):
    """Sentences that state or withdraw a lasting preference, and what a turn does in a chat."""

    kinds = (Field,)
    output_version = 1
    search_defaults = SEARCH_DEFAULTS

    @dataclass(frozen=True, kw_only=True)
    class Settings:
        max_length: Annotated[int, Meta(ge=1)] | None = None
        """Skip records of more characters than this, to save time where few are turns of a chat."""

    settings: Settings

    @hookimpl
    def extract(self, record: Record) -> list[Field]:
        if self._skips(record):
            return []
        from tagwell_standing.statements import statements

        found = statements(record.content)
        return [Field("standing", each.kind, start=each.start, end=each.end) for each in found]

    @hookimpl
    def extract_batch(self, records: Sequence[Record]) -> list[list[Field]]:
        # Most records take less time than a call through the host does.
        return list(map(self.extract, records))

    @hookimpl
    def rank_features(self, record: Record) -> dict[str, float]:
        if self._skips(record):
            return {}
        from tagwell_standing.statements import statements
        from tagwell_standing.turns import turn_features

        features = turn_features(record.content)
        if found := statements(record.content):
            features["standing"] = max(each.confidence for each in found)
        if any(each.kind == "withdrawal" for each in found):
            features["withdrawal"] = features["change"] = 1
        return features

    @hookimpl
    def rank_features_batch(self, records: Sequence[Record]) -> list[dict[str, float]]:
        return list(map(self.rank_features, records))

    def _skips(self, record: Record) -> bool:
        return bool(self.settings.max_length and len(record.content) > self.settings.max_length)
