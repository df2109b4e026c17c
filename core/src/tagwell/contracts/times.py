"""Times are aware datetimes in the API, and whole microseconds since 1970 in the store."""

from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache

from tagwell.contracts.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EARLIEST = datetime.min.replace(tzinfo=UTC)
LATEST = datetime.max.replace(tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def now() -> datetime:
    return datetime.now(UTC)


def aware(moment: datetime) -> datetime:
    """A caller's time, with its own offset. A naive one is local time, as elsewhere in Python."""
    if moment.utcoffset() is not None:
        if moment.year in (1, 9999):
            as_utc(moment)
        return moment
    try:
        return moment.astimezone()
    except (OverflowError, OSError, ValueError):  # The system knows no offset that far away.
        return moment.replace(tzinfo=UTC)


def as_utc(moment: datetime) -> datetime:
    """Convert to UTC. A naive time is taken as UTC: tags must not depend on the machine's zone."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"{moment.isoformat()} is outside the years 1 to 9999 in UTC") from None


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def from_micros(micros: int, utc_offset: int = 0) -> datetime:
    moment = EPOCH + timedelta(0, 0, micros)
    return moment.astimezone(_zone(utc_offset)) if utc_offset else moment


def offset_of(moment: datetime) -> int:
    """Seconds east of UTC. The odd seconds of old local mean times do not fit RFC 3339."""
    offset = moment.utcoffset()
    return int(offset.total_seconds() / 60) * 60 if offset else 0


@lru_cache
def _zone(utc_offset: int) -> timezone:
    return timezone(timedelta(seconds=utc_offset))


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
