"""Properties that hold for any date and for any text."""

import re
import sys
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagwell
from tagwell_chrono import Chrono, rules, vocabulary
from tagwell_chrono.grammar.mentions import WHEN
from tagwell_chrono.tokens import Lexer

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

PLAIN = Chrono()
ANCHORED = Chrono(Chrono.Settings(relative="anchor", timezone="Pacific/Apia", date_order="YMD"))
DAYS = st.dates(date(1900, 1, 1), date(2099, 12, 31))
ANY_NOW = st.datetimes(timezones=st.just(UTC))

LEXER = Lexer(WHEN)
SAMPLE_TOKENS = [
    *map(str, range(62)),
    *("00", "01", "09", "123", "830", "0530", "2400", "1000", "1990", "2027", "2999", "101500"),
    *(
        "101500250",
        "20270301",
        "20271399",
        "20270301101500",
        "UTC",
        "EST",
        "Europe/London",
        "Asia/Atlantis",
    ),
    *(vocabulary.MONTHS | vocabulary.WEEKDAYS | vocabulary.SEASONS | vocabulary.UNITS),
    *(vocabulary.CARDINALS | vocabulary.ORDINALS | vocabulary.DECADES),
]


@cache
def tokens_of_kind(kind):
    return [word for word in SAMPLE_TOKENS if kind in LEXER.split(word, 0, 99)[0][0].shape] or [
        kind
    ]


def sentence(rule, dice):
    """Run the grammar backwards. A backspace marks where two tokens must touch."""
    if isinstance(rule, rules.Terminal):
        return " " + dice.choice(tokens_of_kind(dice.choice(sorted(rule.first))))
    if isinstance(rule, rules.Choice):
        return sentence(dice.choice(rule.items), dice)
    items = rule.items * dice.randrange(3) if isinstance(rule, rules.Repeat) else rule.items
    return "\b" if rule is rules.GLUED else "".join(sentence(item, dice) for item in items)


GRAMMATICAL = st.randoms(use_true_random=True).map(
    lambda dice: re.sub("\b+ ", "", sentence(WHEN, dice))
)
DATE_LIKE = st.lists(
    st.one_of(GRAMMATICAL, GRAMMATICAL, st.sampled_from(SAMPLE_TOKENS), st.text(max_size=3)),
    min_size=1,
    max_size=3,
).map("".join)


def spans(text, plugin=PLAIN):
    return [(tag.start, tag.end) for tag in plugin.extract(tagwell.Record(content=text))]


def days(first, last):
    start, end = (datetime(*day.timetuple()[:3], tzinfo=UTC) for day in (first, last))
    return start, end + timedelta(days=1)


@settings(seeded, max_examples=1000)
@given(DATE_LIKE, ANY_NOW)
@pytest.mark.slow
def test_any_text_gives_tags_or_a_refusal(text, now):
    for plugin in (PLAIN, ANCHORED):
        tags = plugin.extract(tagwell.Record(content=text, written_at=now))
        assert all(tag.text in text for tag in [*tags, *plugin.read_query(text, now)])
        with suppress(tagwell.InputError):
            interval = plugin.read_when(text, now)
            assert interval is None or not interval.ambiguous


@seeded
@given(DATE_LIKE, ANY_NOW, ANY_NOW)
def test_tags_do_not_depend_on_the_time_of_writing(text, one, other):
    first, second = (
        PLAIN.extract(tagwell.Record(content=text, written_at=t)) for t in (one, other)
    )
    assert first == second
    assert not any(tag.relative for tag in first)


@seeded
@given(DAYS, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%A, %b %d, %Y", "%d-%b-%Y", "%G-W%V-%u"]))
def test_a_day_is_read_back_however_it_is_written(day, form):
    assert spans(f"It is due {day.strftime(form)}, at last.") == [days(day, day)]


@seeded
@given(DAYS, st.integers(1, 360))
def test_a_range_borrows_its_year_from_its_end(first, length):
    last = first + timedelta(days=length)
    assert spans(f"Away {first:%d %B} to {last:%d %B %Y}.") == [days(first, last)]


@seeded
@given(
    st.datetimes(datetime(1980, 1, 1), datetime(2037, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(["Europe/London", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"]),
)
def test_zones_agree_with_the_standard_library(moment, zone):
    moment = moment.replace(microsecond=0)
    local, expected = moment.astimezone(ZoneInfo(zone)), (moment, moment + timedelta(seconds=1))
    assert expected in spans(f"{local:%Y-%m-%d %H:%M:%S} {zone}")
    assert spans(local.isoformat()) == spans(f"{local:%a, %d %b %Y %H:%M:%S %z}") == [expected]


@settings(seeded, max_examples=15)
@given(DAYS, st.integers(0, 300))
def test_no_date_is_lost_at_the_edge_of_a_window(first, padding):
    dates = [first + timedelta(days=count) for count in range(700)]
    text = "x" * padding + "".join(f" We met on {day:%A, %d %B %Y}." for day in dates)
    assert spans(text) == [days(day, day) for day in dates]


def calls_to_read(text):
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += 1

    spans(text, ANCHORED)  # The automaton is built as it is used.
    sys.setprofile(note)
    try:
        spans(text, ANCHORED)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "unit", ["1", "2027, ", "1, 2 May, ", "2027-", "May ", "twenty ", "1/", "*2027* "]
)
def test_work_grows_with_the_length_alone(unit):
    assert calls_to_read(unit * 800) < 5 * calls_to_read(unit * 200)


@settings(seeded, max_examples=12)
@given(DATE_LIKE)
def test_work_grows_with_the_length_of_any_text(unit):
    assert calls_to_read(f"{unit} " * 160) < 6 * calls_to_read(f"{unit} " * 40)
