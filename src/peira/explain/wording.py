"""Numbers, shares and results as people read them."""

import math
from collections.abc import Sequence
from typing import Any

from peira.space.values import Value, as_text


def number(value: float, digits: int = 4) -> str:
    """About `digits` digits, and no exponent until the zeros become hard to count."""
    if not math.isfinite(value):
        return "–"
    if value and not 1e-4 <= abs(value) < 10 ** max(9, digits):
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


def with_unit(text: str, unit: str | None) -> str:
    """A value or a range, followed by its unit if it has one."""
    return f"{text} {unit}" if unit else text


def chance(probability: float) -> str:
    """A model's probability, which never reads as certain."""
    return percent(min(max(probability, 1e-9), 1 - 1e-9))


def brief(value: Value | None, digits: int = 4) -> str:
    """A value for reading at a glance. One that was set or typed keeps all its digits."""
    if not isinstance(value, float):
        return setting(value)
    typed = float(f"{value:.{13 if abs(value) > 1e6 else 9}g}") == value
    return setting(value) if typed else number(value, digits)


def setting(value: Value | None, unit: str | None = None) -> str:
    """A factor's value in full, as it would be typed."""
    if value is None:
        return "–"
    return with_unit(f"{value:.13g}" if isinstance(value, float) else as_text(value), unit)


def listing(items: Sequence[str], last: str = "and") -> str:
    """Items as in "a, b and c"."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of cells as indented lines, in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


class Printed:
    """A result that reads the same at a prompt, in a notebook and from `print`."""

    note: str

    def lines(self) -> list[str]:
        """The result as text, without its note."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), self.note]).strip("\n")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))
