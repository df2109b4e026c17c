"""Accuracy and speed of chrono beside recognizers-text-date-time, dateparser and datefinder.

    python benchmarks/dates.py --labelled SPECS.jsonl --sentences en_ewt-ud-dev.conllu

A labelled file has `text` and its `intervals` on each line. The peers return points, or ranges of
their own convention, and resolve relative dates. So each adapter widens a point to the unit that
was written, joins two points with "to" between them into a range, and keeps only what is the same
under two different reference times. Speed is that of each library's own call, with no adapter.
"""

import argparse
import json
import random
import re
import time
import warnings
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import datefinder
from dateparser.search import search_dates
from dateutil.relativedelta import relativedelta

import tagwell
from tagwell_chrono import Chrono

with warnings.catch_warnings(action="ignore"):
    from recognizers_date_time import DateTimeRecognizer

Bounds = tuple[datetime, datetime]

OWN_CASES = Path(__file__).parents[1] / "plugins/chrono/tests/cases/dates.jsonl"
REFERENCES = (datetime(2031, 5, 14, tzinfo=UTC), datetime(2043, 10, 27, tzinfo=UTC))
UNITS = ("year", "month", "day", "hour", "minute", "second")
RANGE_JOINER = re.compile(r"\s*(?:to|until|till|through|[-–~/])?\s*")
SECONDS_PER_LIBRARY = 3.0


class Hit(NamedTuple):
    """A point that a peer found: its words, its value under each reference, and its last unit."""

    words: str
    values: tuple[datetime, ...]
    unit: str


class Library(NamedTuple):
    name: str
    call: Callable[[Any], object]
    intervals: Callable[[str], set[Bounds]]
    prepare: Callable[[str], Any] = str


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def widen(moment: datetime, unit: str) -> Bounds:
    known = moment.timetuple()[: UNITS.index(unit) + 1]
    fields: dict[str, Any] = dict(
        zip(UNITS, (*known, *(1, 1, 1, 0, 0, 0)[len(known) :]), strict=True)
    )
    step: dict[str, Any] = {f"{unit}s": 1}
    start = moment.replace(**fields, microsecond=0)
    return in_utc(start), in_utc(start + relativedelta(**step))


def span(first: Bounds, last: Bounds, last_unit: str) -> Bounds:
    return first[0], last[0] if last_unit in UNITS[3:] else last[1]


def unit_written(words: str) -> str:
    """The clock unit that the words show, or else the day."""
    if clock := re.search(r"\d:\d\d(:\d\d)?", words):
        return "second" if clock[1] else "minute"
    return "hour" if re.search(r"\d ?[ap]\.?m\b", words, re.IGNORECASE) else "day"


def from_hits(text: str, hits: list[Hit]) -> set[Bounds]:
    found: list[Bounds] = []
    done = None
    for words, values, unit in hits:
        # Whatever moves with the reference was not in the text.
        fixed = [name for name in UNITS if len({getattr(value, name) for value in values}) == 1]
        if "year" not in fixed:
            continue
        unit = "year" if "month" not in fixed else "month" if "day" not in fixed else unit
        bounds = widen(values[0], unit)
        start = text.find(words, done or 0)
        between = text[done:start] if done is not None and start >= 0 else "?"
        if RANGE_JOINER.fullmatch(between) or (between == " and " and "between" in text):
            bounds = span(found.pop(), bounds, unit)
        found.append(bounds)
        done = max(start, 0) + len(words)
    return set(found)


def dateparser_library() -> Library:
    def call(text: str, now: datetime = REFERENCES[0]) -> Any:
        settings = {"RELATIVE_BASE": now.replace(tzinfo=None)}
        return search_dates(text, languages=["en"], settings=settings) or []

    def intervals(text: str) -> set[Bounds]:
        runs = zip(*(call(text, now) for now in REFERENCES), strict=False)
        hits = [Hit(words, (one, other), unit_written(words)) for (words, one), (_, other) in runs]
        return from_hits(text, hits)

    return Library("dateparser", call, intervals)


def datefinder_library() -> Library:
    def call(text: str, now: datetime = REFERENCES[0]) -> Any:
        return datefinder.extract(text, reference_dt=now)

    def intervals(text: str) -> set[Bounds]:
        hits = [
            Hit(one.text, (one.value.datetime_value, other.value.datetime_value), one.grain)
            for one, other in zip(*(call(text, now) for now in REFERENCES), strict=False)
            if one.kind == other.kind == "absolute" and one.grain in UNITS
        ]
        return from_hits(text, hits)

    return Library("datefinder", call, intervals)


def from_timex(value: dict[str, str]) -> Bounds | None:
    def point(timex: str) -> tuple[Bounds, str]:
        unit = UNITS[len(re.findall(r"\d+", timex)) - 1]
        return widen(datetime.fromisoformat(timex + "0000-01-01"[len(timex) :]), unit), unit

    timex = value.get("timex", "")
    try:
        if re.fullmatch(r"[\d:T-]+", timex):
            return point(timex)[0]
        if ends := re.fullmatch(r"\((.+),(.+),P.*([DMY])\)", timex):
            (first, _), (last, unit) = point(ends[1]), point(ends[2])
            if unit == "day" and ends[3] != "D":
                unit = "year" if ends[3] == "Y" else "month"
                if not re.search(
                    r"\b(?:to|till|until|through|and)\b|[–~]|\d{4}-\d{4}", value["text"]
                ):
                    return first[0], last[0]  # a quarter or a decade, already half-open
            return span(first, widen(last[0], unit), unit)
        if value["type"] == "date":  # a holiday
            return point(value["value"])[0]
        return point(value["start"])[0][0], point(value["end"])[0][0]
    except (KeyError, ValueError, IndexError):
        return None


def recognizers_library() -> Library:
    model = DateTimeRecognizer("en-us").get_datetime_model()

    def call(text: str, now: datetime = REFERENCES[0]) -> Any:
        return model.parse(text, now.replace(tzinfo=None))

    def intervals(text: str) -> set[Bounds]:
        one, other = (
            {
                from_timex({**result.resolution["values"][0], "text": result.text})
                for result in call(text, now)
                if result.resolution and result.resolution["values"]
            }
            for now in REFERENCES
        )
        return {bounds for bounds in one & other if bounds}

    return Library("recognizers-text-date-time", call, intervals)


def chrono_library(name: str, **settings: Any) -> Library:
    plugin = Chrono(Chrono.Settings(**settings))

    def prepare(text: str) -> tagwell.Record:
        return tagwell.Record(content=text)

    def intervals(text: str) -> set[Bounds]:
        return {(tag.start, tag.end) for tag in plugin.extract(prepare(text)) if not tag.relative}

    return Library(name, plugin.extract, intervals, prepare)


def f1(library: Library, path: Path) -> float:
    """Only an interval with exactly the labelled start and end is right."""
    right = total = 0
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        labelled = {tuple(map(datetime.fromisoformat, pair)) for pair in case["intervals"]}
        found = library.intervals(case["text"])
        right += len(found & labelled)
        total += len(found) + len(labelled)
    return 2 * right / total


def records_per_second(library: Library, sentences: list[str]) -> float:
    """The best of its passes. A slow library gets through part of one, in shuffled order."""
    inputs = [library.prepare(text) for text in random.Random(0).sample(sentences, len(sentences))]
    deadline = time.process_time() + SECONDS_PER_LIBRARY
    rates: list[float] = []
    while time.process_time() < deadline:
        started, count = time.process_time(), 0
        while count < len(inputs) and time.process_time() < deadline:
            for each in (batch := inputs[count : count + 100]):
                library.call(each)
            count += len(batch)
        if count == len(inputs) or not rates:
            rates.append(count / (time.process_time() - started))
    return max(rates)


def large_texts(sentences: list[str]) -> Iterator[tuple[str, Callable[[], str]]]:
    dice = random.Random(0)

    def log_line() -> str:
        moment = datetime.fromtimestamp(dice.randrange(1_700_000_000, 1_800_000_000), UTC)
        return f"{moment:%Y-%m-%d %H:%M:%S} INFO worker {dice.randrange(4000)} served a request\n"

    yield "digits", lambda: f"{dice.randrange(10 ** dice.randint(1, 6))}{dice.choice(' ,.-/:')}"
    yield "logs", log_line
    if sentences:
        yield "prose", lambda: dice.choice(sentences) + " "


def print_scaling(chrono: Library, sentences: list[str]) -> None:
    print("\n| chrono on one record of | 1 MB | 10 MB | Ratio |\n|---|---|---|---|")
    for name, piece in large_texts(sentences):
        text = ""
        while len(text) < 10_000_000:
            text += "".join(piece() for _ in range(10_000))
        seconds = []
        for size in (1_000_000, 10_000_000):
            record, started = chrono.prepare(text[:size]), time.process_time()
            chrono.call(record)
            seconds.append(time.process_time() - started)
        small, large = seconds
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--labelled", type=Path, nargs="*", default=[], help="JSON Lines files")
    parser.add_argument("--sentences", type=Path, help="a CoNLL-U file, for speed on web text")
    parser.add_argument("--no-scaling", action="store_true", help="skip the 1 and 10 MB records")
    arguments = parser.parse_args()

    labelled = [*arguments.labelled, OWN_CASES]
    lines = (
        arguments.sentences.read_text(encoding="utf-8").splitlines() if arguments.sentences else []
    )
    sentences = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    libraries = [
        chrono_library("chrono"),
        chrono_library("chrono, `relative: anchor`", relative="anchor"),
        recognizers_library(),
        dateparser_library(),
        datefinder_library(),
    ]
    columns = ["Library", *(f"F1, {path.stem}" for path in labelled), "Records/s"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for library in libraries:
        scores = [f"{f1(library, path):.3f}" for path in labelled]
        speed = f"{records_per_second(library, sentences):,.0f}" if sentences else "–"
        print(f"| {' | '.join([library.name, *scores, speed])} |", flush=True)
    if not arguments.no_scaling:
        print_scaling(libraries[0], sentences)


if __name__ == "__main__":
    main()
