"""Numbers in standard units as people write them, and back. Other units are left as they are."""

import math
import re

import tagwell

# Each unit's multiples, in order of preference.
SCALES: dict[str, dict[str, float]] = {
    "s": {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}
    | {"seconds": 1, "milliseconds": 1e-3},
    "bytes": {"TB": 1e12, "GB": 1e9, "MB": 1e6, "kB": 1e3}
    | {"TiB": 2**40, "GiB": 2**30, "MiB": 2**20, "KiB": 2**10, "bytes": 1},
    "m": {"km": 1e3, "m": 1, "cm": 1e-2, "mm": 1e-3},
    "kg": {"tonnes": 1e3, "kg": 1, "g": 1e-3, "mg": 1e-6},
    "L": {"L": 1, "mL": 1e-3},
}
THOUSANDS = re.compile(r"[, ](?=\d{3}(?!\d))")


def written(value: float, unit: str) -> str:
    """In the first multiple that gives a short, exact number, or else rounded."""
    scales = SCALES.get(unit, {}).items()
    numbers = [(value / size, name) for name, size in scales if abs(value) >= size]
    for number, name in numbers:
        short = round(number) if 100 <= abs(number) < 10_000 else float(f"{number:.3g}")
        if math.isclose(short, number):
            return f"{short:,.12g} {name.removesuffix('s') if short == 1 else name}"
    if numbers:
        number, name = numbers[0]
        return f"≈{float(f'{number:.3g}'):,.12g} {name}"
    return f"{value:,.12g} {unit}".rstrip()


def read(text: str, unit: str) -> float:
    """A bare number is in `unit` itself."""
    scales = SCALES.get(unit, {})
    sizes = {_plain(name): size for name, size in {"": 1, unit: 1, **scales}.items()}
    typed = _plain(THOUSANDS.sub("", text.removeprefix("≈")))
    name = max(filter(typed.endswith, sizes), key=len)
    try:
        number = float(typed.removesuffix(name))
    except ValueError:
        hint = f", alone or in {', '.join(scales)}" if scales else ""
        raise tagwell.InputError(f"{text[:80]!r} is not a number such as 1200.50{hint}") from None
    # Multiplying leaves an error in the last digit, which would put a value outside its own range.
    return number if sizes[name] == 1 else float(f"{number * sizes[name]:.15g}")


def is_scaled(unit: str) -> bool:
    return unit in SCALES


def _plain(name: str) -> str:
    return name.casefold().removesuffix("s")
