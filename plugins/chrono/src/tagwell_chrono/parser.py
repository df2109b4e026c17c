"""What the hooks do once a text has passed the gate: English first, then the profile's culture."""

from dataclasses import replace
from datetime import UTC, datetime, tzinfo

import tagwell
from tagwell_chrono import gate, scanner
from tagwell_chrono.markup import PlainText
from tagwell_chrono.points import DAY, ImpossibleError, MisreadError
from tagwell_chrono.resolving import Assumptions


class DateParser:
    def __init__(self, date_order: str | None, culture: str) -> None:
        self._date_order = date_order
        self._culture = culture

    def find(
        self, text: str, candidates: list[int], zone: tzinfo, now: datetime | None, is_query: bool
    ) -> list[tagwell.Interval]:
        """Return the intervals of every mention, in order and without repeats."""
        assumed = self._assumptions(zone, now)
        plain = PlainText(text)
        has_markup = plain.text != text
        if has_markup:
            text, candidates = plain.text, gate.candidates(plain.text, relative=now is not None)
        mentions = scanner.scan(text, candidates, assumed, is_query)
        if self._culture != "en-us":
            from tagwell_chrono import cultures

            mentions = iter(cultures.merge(list(mentions), text, self._culture, assumed))
        intervals = [
            replace(each, text=plain.as_written(found.start, found.end)) if has_markup else each
            for found in mentions
            for each in found.intervals
        ]
        return list(dict.fromkeys(intervals)) if len(intervals) > 1 else intervals

    def read_whole(self, text: str, zone: tzinfo, now: datetime) -> tagwell.Interval | None:
        text = " ".join(text.split())
        assumed = self._assumptions(zone, now)
        try:
            intervals = scanner.read_whole(text, assumed)
            if not intervals and self._culture != "en-us":
                from tagwell_chrono import cultures

                intervals = cultures.read_whole(text, self._culture, assumed)
        except (ImpossibleError, MisreadError) as problem:
            raise tagwell.InputError(f"{text!r} is not a possible time: {problem}") from None
        if len(intervals) > 1:
            raise tagwell.InputError(self._why_not_one(text, intervals, zone))
        return intervals[0] if intervals else None

    def _assumptions(self, zone: tzinfo, now: datetime | None) -> Assumptions:
        if now is not None and now.tzinfo is None:
            now = now.replace(tzinfo=UTC)
        return Assumptions(zone, self._date_order, now)

    def _why_not_one(self, text: str, intervals: list[tagwell.Interval], zone: tzinfo) -> str:
        if not intervals[0].ambiguous:
            return f"{text!r} names {len(intervals)} separate times; give one, or a range"
        days = sorted({str(each.start.astimezone(zone).date()) for each in intervals})
        if abs(intervals[-1].start - intervals[0].start) < DAY / 2:
            return f"{text!r} is ambiguous: the clocks go back and show it twice; add a UTC offset"
        return (
            f"{text!r} is ambiguous: the day or the month may come first ({' or '.join(days)}); "
            "write it as YYYY-MM-DD, or set chrono's date_order to DMY or MDY in the profile"
        )
