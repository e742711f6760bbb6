"""Responses: what an experiment measures, and what counts as passing."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from peira.errors import PeiraError
from peira.space.arrays import Floats, Mask
from peira.space.values import Value, as_number, folded, plain


@dataclass(frozen=True, kw_only=True)
class Number:
    """A measured number. A run passes when it is at least `min` and at most `max`."""

    min: float | None = None
    max: float | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        for name in ("min", "max"):
            if (limit := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_number(limit))
                if not math.isfinite(getattr(self, name)):
                    raise PeiraError(f"{name} must be finite. Leave it out for no limit.")
        low, high = self.bounds
        if not low < high:
            raise PeiraError(f"min ({low:g}) must be less than max ({high:g}).")

    @property
    def limited(self) -> bool:
        """Whether the response has a say in the verdict."""
        return self.min is not None or self.max is not None

    @property
    def bounds(self) -> tuple[float, float]:
        """The passing interval, with an infinity for each limit not set."""
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )

    def read(self, value: object) -> float:
        """The value as it is stored."""
        return as_number(value)

    def passes(self, values: Floats) -> Mask:
        """Which values are within the limits."""
        low, high = self.bounds
        return (values >= low) & (values <= high)


@dataclass(frozen=True, init=False)
class Label:
    """A class. New labels may appear at any time; a run passes with any of those in `passing`."""

    passing: tuple[Value, ...] | None

    def __init__(self, passing: Iterable[object] | None = None) -> None:
        if isinstance(passing, str | bool | int):
            passing = [passing]
        labels = None if passing is None else tuple(dict.fromkeys(map(plain, passing)))
        if labels == ():
            raise PeiraError("passing is empty. Name a passing label, or leave it out.")
        object.__setattr__(self, "passing", labels)

    @property
    def limited(self) -> bool:
        """Whether the response has a say in the verdict."""
        return self.passing is not None

    def read(self, value: object) -> Value:
        """The label as it is stored: a passing label takes the spelling it was declared with."""
        label, passing = plain(value), self.passing or ()
        if label in passing:
            return passing[passing.index(label)]
        return next((each for each in passing if folded(each) == folded(label)), label)

    def accepts(self, label: Value) -> bool:
        """Whether a run with this label can pass."""
        return self.passing is None or self.read(label) in self.passing


Response: TypeAlias = Number | Label
