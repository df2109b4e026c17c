"""The plugin's settings and hooks. The grammar is loaded only when a text passes the gate."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

import tagwell
from tagwell_chrono import gate
from tagwell_chrono.zones import zone_named

if TYPE_CHECKING:
    from tagwell_chrono.parser import DateParser

_UNIT = "second|minute|hour|day|week|month|quarter|year|decade"
_COUNTED = rf"in .+ (?P<ahead>{_UNIT})s?(?:'? time)?|.+ (?P<unit>{_UNIT})s? (?:ago|from now|later)"
_ISO_DAY = re.compile("[12][0-9]{3}-[0-9]{2}-[0-9]{2}")
_CULTURES = {"en": "en-us", "es": "es-es", "fr": "fr-fr", "zh": "zh-cn"}


class Chrono(tagwell.Plugin):
    """Tags each date, time or range as a half-open interval."""

    kinds = (tagwell.Interval,)
    output_version = "0.3.0"

    @dataclass(frozen=True, kw_only=True)
    class Settings:
        timezone: str | None = None
        """The IANA zone of dates that name none. By default, a record's own offset from UTC."""
        date_order: str | None = None
        """DMY, MDY or YMD: how to read 03/04/2027."""
        relative: Literal["ignore", "anchor"] = "ignore"
        """Whether "last week" in a record is tagged, counting from its `written_at`."""
        culture: str = "en-us"
        """A language whose dates are read besides English ones: es-es, fr-fr or zh-cn."""

        def __post_init__(self) -> None:
            if self.timezone is not None and zone_named(self.timezone) is None:
                raise ValueError(
                    f"timezone: unknown time zone {self.timezone!r}; "
                    "give UTC or an IANA name such as Europe/London"
                )
            if self.date_order is not None:
                self._choose("date_order", self.date_order.upper(), ("DMY", "MDY", "YMD"))
            self._choose("relative", self.relative, ("ignore", "anchor"))
            language = self.culture.lower().replace("_", "-").partition("-")[0]
            self._choose("culture", _CULTURES.get(language, ""), _CULTURES.values())
            if self.culture != "en-us" and find_spec("recognizers_date_time") is None:
                raise ValueError(
                    f"culture: {self.culture} needs recognizers-text-date-time; "
                    + tagwell.install_advice("recognizers")
                )

        def _choose(self, key: str, value: str, choices: Collection[str]) -> None:
            if value not in choices:
                raise ValueError(f"{key}: expected one of {', '.join(choices)}")
            object.__setattr__(self, key, value)

    settings: Settings

    @property
    def reads_written_at(self) -> bool:
        return self.settings.relative == "anchor" or self.settings.timezone is None

    def fingerprint(self) -> str:
        if self.settings.culture == "en-us":
            return ""
        from importlib.metadata import version

        return f"recognizers {version('recognizers-text-date-time')}"

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Interval]:
        anchored = self.settings.relative == "anchor"
        candidates = gate.candidates(record.content, anchored)
        if not candidates and self.settings.culture == "en-us":
            return []
        zone = self._zone or record.written_at.tzinfo or UTC
        now = record.written_at if anchored else None
        return self._parser.find(record.content, candidates, zone, now, is_query=False)

    @tagwell.hookimpl
    def extract_batch(self, records: Sequence[tagwell.Record]) -> list[list[tagwell.Interval]]:
        # Most records take less time than a call through the host does.
        return list(map(self.extract, records))

    @tagwell.hookimpl
    def read_query(self, text: str, now: datetime) -> list[tagwell.Interval]:
        candidates = gate.candidates(text, relative=True)
        if not candidates and self.settings.culture == "en-us":
            return []
        return self._parser.find(text, candidates, self._asked_in(now), now, is_query=True)

    @tagwell.hookimpl
    def read_when(self, text: str, now: datetime) -> tagwell.Interval | None:
        if _ISO_DAY.fullmatch(text):
            from tagwell_chrono.resolving import iso_day

            # The commonest argument needs no grammar, which is slow to load.
            with suppress(ValueError):
                return iso_day(text, self._asked_in(now))
        return self._parser.read_whole(text, self._asked_in(now), now)

    @tagwell.hookimpl
    def read_moment(self, text: str, now: datetime) -> datetime | None:
        """As a time, "in a year" is all of next year. As an expiry, it is a year from now."""
        if not (
            (counted := re.fullmatch(_COUNTED, text.lower()))
            and (whole := self.read_when(text, now))
        ):
            return None
        from tagwell_chrono.anchoring import time_into

        elapsed = time_into(
            counted["ahead"] or counted["unit"], now.astimezone(self._asked_in(now))
        )
        return min(whole.start + elapsed, whole.end - timedelta.resolution)

    def _asked_in(self, now: datetime) -> tzinfo:
        """A zone that the lookup names comes before the setting, and that before the machine's."""
        if self._zone is None:
            return now.tzinfo or UTC
        from zoneinfo import ZoneInfo

        return now.tzinfo if isinstance(now.tzinfo, ZoneInfo) else self._zone

    @cached_property
    def _zone(self) -> tzinfo | None:
        return zone_named(self.settings.timezone) if self.settings.timezone else None

    @cached_property
    def _parser(self) -> "DateParser":
        from tagwell_chrono.parser import DateParser

        return DateParser(self.settings.date_order, self.settings.culture)
