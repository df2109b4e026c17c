"""The plugin's settings and hooks. The grammar is loaded only when a text passes the gate."""

from datetime import datetime
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

import pydantic

import tagwell
from tagwell_chrono import gate
from tagwell_chrono.zones import zone_named

if TYPE_CHECKING:
    from tagwell_chrono.reader import Reader


class Chrono(tagwell.Plugin):
    """Tags each date, time or range as a half-open interval."""

    kinds = (tagwell.Interval,)

    class Settings(pydantic.BaseModel):
        model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

        timezone: str = "UTC"
        date_order: Literal["DMY", "MDY", "YMD"] | None = None
        relative: Literal["ignore", "anchor"] = "ignore"
        culture: Literal["en-us", "es-es", "fr-fr", "zh-cn"] = "en-us"

        @pydantic.field_validator("timezone")
        @classmethod
        def _known_zone(cls, name: str) -> str:
            if zone_named(name) is None:
                raise ValueError(
                    f"unknown time zone {name!r}; give UTC or an IANA name such as Europe/London"
                )
            return name

        @pydantic.field_validator("date_order", mode="before")
        @classmethod
        def _any_case(cls, order: object) -> object:
            return order.upper() if isinstance(order, str) else order

        @pydantic.field_validator("culture", mode="before")
        @classmethod
        def _any_region(cls, culture: object) -> object:
            by_language = {"en": "en-us", "es": "es-es", "fr": "fr-fr", "zh": "zh-cn"}
            language = str(culture).lower().replace("_", "-").partition("-")[0]
            return by_language.get(language, culture)

        @pydantic.field_validator("culture")
        @classmethod
        def _installed(cls, culture: str) -> str:
            if culture != "en-us" and find_spec("recognizers_date_time") is None:
                raise ValueError(
                    f"{culture} needs recognizers-text-date-time: install the 'recognizers' extra"
                )
            return culture

    settings: Settings

    @property
    def reads_written_at(self) -> bool:
        return self.settings.relative == "anchor"

    def fingerprint(self) -> str:
        if self.settings.culture == "en-us":
            return ""
        from importlib.metadata import version

        return f"recognizers {version('recognizers-text-date-time')}"

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Interval]:
        anchored = self.settings.relative == "anchor"
        clues = gate.clues(record.content, anchored)
        if not clues and self.settings.culture == "en-us":
            return []
        now = record.written_at if anchored else None
        return self._reader.find(record.content, clues, now, is_query=False)

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Interval]:
        clues = gate.clues(text, relative=True)
        if not clues and self.settings.culture == "en-us":
            return []
        return self._reader.find(text, clues, now, is_query=True)

    @tagwell.hookimpl
    def read_when(self, text: str, now: datetime) -> tagwell.Interval | None:
        return self._reader.read_whole(text, now)

    @cached_property
    def _reader(self) -> "Reader":
        from tagwell_chrono.reader import Reader

        return Reader(self.settings.timezone, self.settings.date_order, self.settings.culture)
