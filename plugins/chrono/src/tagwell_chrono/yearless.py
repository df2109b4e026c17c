"""Which year or week a date without one lies in, or both where the sentence does not tell."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import tagwell
from tagwell_chrono import tense
from tagwell_chrono.points import DAY, ImpossibleError
from tagwell_chrono.resolving import Assumptions, resolve
from tagwell_chrono.site import Site
from tagwell_chrono.tense import Tense

# With no tense to go by, a date this near is taken to be the one meant.
_NEAR = 150 * DAY
# A date this near on the wrong side of now is in doubt despite its tense: what "is due" on a day
# last month is more likely overdue than due next year.
_TOO_NEAR = {Tense.PAST: 30 * DAY, Tense.PLANNED: 45 * DAY, Tense.FUTURE: 14 * DAY}


def resolve_in_its_tense(
    site: Site, is_range: bool, assumed: Assumptions, last_dated: datetime | None
) -> list[tagwell.Interval]:
    """`last_dated` is the start of the last date with a year, if one came shortly before."""

    def read(way: Tense) -> list[tagwell.Interval]:
        return resolve(site.points, is_range, site.words, assumed._replace(tense=way))

    said, now = tense.of(site), assumed.now
    likeliest = read(said)
    cycles = {point.recurs_every for point in site.points}
    is_counted = any(point.direction is not None for point in site.points)
    if now is None or is_counted:
        return likeliest
    if cycles == {"week"} and said is Tense.UNKNOWN and likeliest[-1].end <= now:
        # Said on a Wednesday, "Monday works" may well be the next one.
        return _ambiguous(likeliest + read(Tense.FUTURE))
    if "year" not in cycles:
        return likeliest
    if last_dated and said is Tense.PAST and last_dated.year < now.year:
        # The text may go on in that year: "In March 2019 we moved. In June we had a baby".
        with suppress(ImpossibleError):
            midyear = last_dated.replace(month=7, day=1)
            then = resolve(site.points, is_range, site.words, assumed._replace(now=midyear))
            if then != likeliest:
                return _ambiguous(sorted(then + likeliest, key=lambda each: each.start))
    if said is Tense.UNKNOWN and _distance(likeliest, now) <= _NEAR:
        return likeliest
    try:
        last, coming = read(Tense.PAST), read(Tense.FUTURE)
    except ImpossibleError:  # 29 February
        return likeliest
    if not _distance(last, now):
        return last  # A range that is under way.
    other = coming if said is Tense.PAST else last
    # In speech, "I got" is also "I have".
    doubted_as = Tense.PLANNED if said is Tense.PAST and "got" in site.preceding else said
    if said is Tense.UNKNOWN or _distance(other, now) < _TOO_NEAR[doubted_as]:
        return _ambiguous(last + coming)
    return likeliest


def _ambiguous(readings: list[tagwell.Interval]) -> list[tagwell.Interval]:
    return [replace(each, ambiguous=True) for each in readings]


def _distance(intervals: list[tagwell.Interval], now: datetime) -> timedelta:
    """From `now` to the nearest of them; zero within one."""
    return min(max(each.start - now, now - each.end, timedelta(0)) for each in intervals)
