"""Numbers and shares as people read them."""

import math


def number(value: float, digits: int = 4) -> str:
    """About `digits` digits, and no exponent until the zeros become hard to count."""
    if not math.isfinite(value):
        return "–"
    if value and not 1e-4 <= abs(value) < 1e9:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):.{digits}g}e{int(exponent)}"
    return f"{value:.0f}" if abs(value) >= 10**digits - 0.5 else f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    """A share, which reads as 0% or 100% only when it is."""
    if not math.isfinite(share):
        return "–"
    if 0 < share < 0.0001:
        return "<0.01%"
    if 0.999 < share < 1:
        return ">99.9%"
    places = 2 if 0 < share < 0.00095 else 1 if 0 < share < 0.0995 or 0.99 < share < 1 else 0
    return f"{share:.{places}%}"


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 run" or "1,200 runs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
