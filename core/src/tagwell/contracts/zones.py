"""The time zone in which a lookup's dates are read."""

import time
from datetime import UTC, datetime, timedelta, tzinfo

from tagwell.contracts.errors import InputError
from tagwell.contracts.times import EPOCH

_OUT_OF_RANGE = (OverflowError, OSError, ValueError)


def zone_of(name: str | tzinfo | None = None) -> tzinfo:
    """The zone with an IANA name, or with None the machine's."""
    if name is None:
        return _MACHINE if time.timezone or time.altzone else UTC
    if isinstance(name, tzinfo):
        return name
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError):
        raise InputError(
            f"unknown time zone {name!r:.80}; give UTC or an IANA name such as Europe/London"
        ) from None


class _MachineZone(tzinfo):
    """Local time, with its summers. Unlike a zone that is named, it yields to a profile's."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        clock = moment.replace(microsecond=0, tzinfo=None)
        try:
            return clock.replace(tzinfo=UTC) - EPOCH - timedelta(seconds=clock.timestamp())
        except _OUT_OF_RANGE:
            return timedelta()

    def fromutc(self, moment: datetime) -> datetime:
        seconds = moment.replace(microsecond=0, tzinfo=UTC).timestamp()
        try:
            clock = datetime.fromtimestamp(seconds)  # noqa: DTZ006
        except _OUT_OF_RANGE:
            return moment
        return clock.replace(microsecond=moment.microsecond, tzinfo=self)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


_MACHINE = _MachineZone()
