"""The spellings of each unit, and its size in the one unit of its label."""

from fractions import Fraction

from tagwell_quantities.quantity import Unit


def _table(label: str, name: str, rows: str) -> dict[str, Unit]:
    """Each row is a size, a colon, and spellings. One that ends in + may also take an "s"."""
    units = {}
    for size, _, spellings in (row.partition(":") for row in rows.strip().splitlines()):
        for spelling in map(str.strip, spellings.split(",")):
            unit = Unit(label, name, Fraction(size))
            units[spelling.removesuffix("+")] = units[spelling.replace("+", "s")] = unit
    return units


def _degrees(scale: str) -> list[str]:
    """The ways to write a scale of temperature after a number, such as "°C" and "degrees C"."""
    marks = ("°", "° ", "º", "˚", "degree ", "degrees ", "deg ", "deg")
    return [scale, scale[0], *(mark + word for mark in marks for word in (scale, scale[0]))]


_LENGTHS = """
    1e-9: nm, nanometre+, nanometer+
    1e-6: µm, μm, micrometre+, micrometer+, micron+
    0.001: mm, millimetre+, millimeter+
    0.01: cm, centimetre+, centimeter+
    1: m, metre+, meter+
    1000: km+, kilometre+, kilometer+
    0.0254: in, inch, inches, ", ”, ″, ''
    0.3048: ft, foot, feet, ', ’, ′
    0.9144: yd+, yard+
    1609.344: mi, mile+
    1852: nautical mile+
"""
_MASSES = """
    1e-9: µg, μg, mcg, microgram+
    1e-6: mg, milligram+
    0.001: g, gram+, gramme+
    1: kg+, kilo+, kilogram+, kilogramme+
    1000: tonne+, metric ton+
    0.028349523125: oz, ounce+
    0.45359237: lb+, pound+
    6.35029318: stone
    907.18474: ton+
"""
# Cups, pints and gallons are those of the United States.
_VOLUMES = """
    0.001: ml, cc, millilitre+, milliliter+
    0.01: cl, centilitre+, centiliter+
    0.1: dl, decilitre+, deciliter+
    1: l, ltr+, litre+, liter+
    1000: m³, m3, cubic metre+, cubic meter+
    0.00492892159375: tsp+, teaspoon+
    0.01478676478125: tbsp+, tablespoon+
    0.0295735295625: fl oz, fl. oz, fluid ounce+
    0.2365882365: cup+
    0.473176473: pint+
    0.946352946: qt, quart+
    3.785411784: gal, gallon+
"""
# A month is 30 days, and a year 365.
_DURATIONS = """
    1e-9: ns, nanosecond+
    1e-6: µs, μs, microsecond+
    0.001: ms, msec+, millisecond+
    1: s, sec+, second+
    60: min+, minute+
    3600: h, hr+, hour+
    86400: d, day+, business day+, working day+
    604800: wk+, week+
    1209600: fortnight+
    2592000: mo, mth+, month+
    31536000: yr+, year+
    315360000: decade+
"""
_SIZES = """
    1: byte+
    1e3: kb, kilobyte+
    1e6: mb, megabyte+, meg+
    1e9: gb, gigabyte+
    1e12: tb, terabyte+
    1e15: pb, petabyte+
    1024: kib, kibibyte+
    1048576: mib, mebibyte+
    1073741824: gib, gibibyte+
    1099511627776: tib, tebibyte+
"""
_CELSIUS = Unit("temperature", "°C")
_FAHRENHEIT = _CELSIUS._replace(factor=Fraction(5, 9), offset=Fraction(-32))

UNITS = {
    **_table("percent", "%", "1: %, ％, percent, per cent, pct"),
    **_table("length", "m", _LENGTHS),
    **_table("mass", "kg", _MASSES),
    **_table("volume", "L", _VOLUMES),
    **_table("duration", "s", _DURATIONS),
    **_table("size", "bytes", _SIZES),
    **dict.fromkeys([*_degrees("celsius"), *_degrees("centigrade"), "℃"], _CELSIUS),
    **dict.fromkeys([*_degrees("fahrenheit"), "℉"], _FAHRENHEIT),
    "kelvin": _CELSIUS._replace(offset=Fraction("-273.15")),
}
# What a bare number counts after each of these, as in "5 foot 11", "11 stone 4" and "1h30".
NEXT_SMALLER = {
    UNITS[larger]: UNITS[smaller]
    for larger, smaller in {"ft": "in", "m": "cm", "stone": "lb", "h": "min", "min": "s"}.items()
}
