from datetime import UTC, datetime

import pytest
from dateutil.relativedelta import relativedelta

import tagwell
from tagwell_chrono import Chrono

UNIT_BY_LENGTH = {4: "years", 7: "months", 10: "days", 13: "hours", 16: "minutes", 19: "seconds"}


def moment(text):
    return datetime.fromisoformat(text + "0000-01-01"[len(text) :]).replace(tzinfo=UTC)


@pytest.fixture(scope="session")
def bounds():
    """Read "2027-03, 2027-05-01/2027-05-04" as a month and a range of three days."""

    def one(text):
        start, _, end = text.partition("/")
        if end:
            return moment(start), moment(end)
        return moment(start), moment(start) + relativedelta(**{UNIT_BY_LENGTH[len(start)]: 1})

    return lambda text: [one(part.strip()) for part in text.split(",") if part.strip()]


@pytest.fixture(scope="session")
def chrono():
    return lambda **settings: Chrono(Chrono.Settings(**settings))


@pytest.fixture(scope="session")
def tagged(chrono):
    """The bounds of the tags that a record gets."""

    def extract(text, written_at="2026-06-10T12:00", **settings):
        record = tagwell.Record(content=text, written_at=moment(written_at))
        return [(tag.start, tag.end) for tag in chrono(**settings).extract(record)]

    return extract
