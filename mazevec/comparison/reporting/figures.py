"""Formatting numbers, times and sizes for tables and charts."""

TIME_UNITS = {"µs": 1e-6, "ms": 1e-3, "s": 1.0}
SIZE_UNITS = {"B": 1.0, "kB": 1e3, "MB": 1e6, "GB": 1e9}


def rounded(value: float) -> str:
    """Return two significant digits of a small number, and the whole part of a large one.

    >>> [rounded(value) for value in (0.00004321, 1, 1.04, 9.97, 1234.5)]
    ['0.000043', '1', '1.0', '10', '1,234']
    """
    if value >= 9.95 or value in (0, 1):
        return f"{value:,.0f}"
    exponent = int(f"{value:.1e}".partition("e")[2])  # after rounding to two digits
    return f"{value:.{1 - exponent}f}"


def as_count(count: float | None) -> str:
    return "" if count is None else f"{count:,.0f}"


def as_ratio(ratio: float | None) -> str:
    return "" if ratio is None else f"{rounded(ratio)}×"


def as_time(seconds: float | None) -> str:
    return _scaled(seconds, TIME_UNITS)


def as_size(size: float | None) -> str:
    return _scaled(size, SIZE_UNITS)


def choose_unit(value: float, units: dict[str, float]) -> str:
    """Return the largest unit of which the value, once rounded, is at least one."""
    smallest, *larger = units
    return next((unit for unit in reversed(larger) if value >= 0.9995 * units[unit]), smallest)


def _scaled(value: float | None, units: dict[str, float]) -> str:
    if value is None:
        return ""
    unit = choose_unit(value, units)
    return f"{rounded(value / units[unit])} {unit}"
