"""Times are aware UTC datetimes in the API, and whole microseconds since 1970 in the store."""

from datetime import UTC, datetime, timedelta

from tagwell.contracts.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EARLIEST = datetime.min.replace(tzinfo=UTC)
LATEST = datetime.max.replace(tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def now() -> datetime:
    return datetime.now(UTC)


def as_utc(moment: datetime) -> datetime:
    """Convert to UTC. A naive time is taken as UTC, so the machine's zone never matters."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC)
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"{moment.isoformat()} is outside the years 1 to 9999 in UTC") from None


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + timedelta(0, 0, micros)


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
