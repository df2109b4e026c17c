"""Holidays that a rule of the Gregorian calendar fixes. Where countries differ, the US date."""

from calendar import MONDAY, SUNDAY, THURSDAY
from typing import NamedTuple


class Holiday(NamedTuple):
    """A day of a month, its `nth` weekday (-1 is the last) or, with no month, Easter Sunday."""

    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    nth: int | None = None
    days_later: int = 0


# Each word in brackets may be left out, and so may any possessive ending.
HOLIDAYS = {
    "new year|years [day]": Holiday(1, 1),
    "new year|years eve": Holiday(12, 31),
    "martin luther king [jr] [.] day": Holiday(1, weekday=MONDAY, nth=3),
    "mlk day": Holiday(1, weekday=MONDAY, nth=3),
    "australia day": Holiday(1, 26),
    "groundhog day": Holiday(2, 2),
    "[saint|st] [.] valentine|valentines [day]": Holiday(2, 14),
    "president|presidents day": Holiday(2, weekday=MONDAY, nth=3),
    "[international] women|womens day": Holiday(3, 8),
    "saint|st [.] patrick|patricks [day]": Holiday(3, 17),
    "april fool|fools [day]": Holiday(4, 1),
    "earth day": Holiday(4, 22),
    "saint|st [.] george|georges day": Holiday(4, 23),
    "anzac day": Holiday(4, 25),
    "mardi gras": Holiday(days_later=-47),
    "shrove tuesday": Holiday(days_later=-47),
    "ash wednesday": Holiday(days_later=-46),
    "palm sunday": Holiday(days_later=-7),
    "maundy thursday": Holiday(days_later=-3),
    "good friday": Holiday(days_later=-2),
    "easter [sunday|day]": Holiday(),
    "easter monday": Holiday(days_later=1),
    "ascension day": Holiday(days_later=39),
    "pentecost|whitsun": Holiday(days_later=49),
    "may day": Holiday(5, 1),
    "[international] worker|workers day": Holiday(5, 1),
    "cinco de mayo": Holiday(5, 5),
    "mother|mothers day": Holiday(5, weekday=SUNDAY, nth=2),
    "memorial day": Holiday(5, weekday=MONDAY, nth=-1),
    "father|fathers day": Holiday(6, weekday=SUNDAY, nth=3),
    "juneteenth": Holiday(6, 19),
    "canada day": Holiday(7, 1),
    "independence day": Holiday(7, 4),
    "bastille day": Holiday(7, 14),
    "labor day": Holiday(9, weekday=MONDAY, nth=1),
    "columbus day": Holiday(10, weekday=MONDAY, nth=2),
    "canadian thanksgiving": Holiday(10, weekday=MONDAY, nth=2),
    "halloween": Holiday(10, 31),
    "all saint|saints day": Holiday(11, 1),
    "guy fawkes day|night": Holiday(11, 5),
    "veteran|veterans|remembrance|armistice day": Holiday(11, 11),
    "thanksgiving [day]": Holiday(11, weekday=THURSDAY, nth=4),
    "black friday": Holiday(11, weekday=THURSDAY, nth=4, days_later=1),
    "cyber monday": Holiday(11, weekday=THURSDAY, nth=4, days_later=4),
    "christmas|xmas eve": Holiday(12, 24),
    "christmas|xmas [day]": Holiday(12, 25),
    "boxing day": Holiday(12, 26),
}
