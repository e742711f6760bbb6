"""Factors: the inputs of an experiment, and the values that each may take."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

import numpy as np

from peira import limits
from peira.errors import PeiraError, suggest
from peira.space.arrays import Floats, Mask
from peira.space.values import Value, as_number, as_text, folded, plain

# Continuous values are set to a millionth of their range, or finer: short enough to read in a
# solver's input, and far below what any model resolves.
DIGITS = 6

_SPOKEN_TRUTHS = {
    "yes": "true",
    "y": "true",
    "1": "true",
    "no": "false",
    "n": "false",
    "0": "false",
}


@dataclass(frozen=True)
class Range:
    """A number from `low` to `high`, on a log scale if `log`, in multiples of `step` if given.

    With whole bounds and a whole step, the simulator is handed an integer.
    """

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        for name in ("low", "high") if self.step is None else ("low", "high", "step"):
            object.__setattr__(self, name, as_number(getattr(self, name)))
        if not math.isfinite(self.high - self.low):
            raise PeiraError("low and high must be finite numbers.")
        if not self.low < self.high:
            raise PeiraError(
                f"low ({self.low:g}) must be less than high ({self.high:g}). "
                "For a fixed value, give levels with one entry."
            )
        if self.log and self.low <= 0:
            raise PeiraError("a log scale needs low above 0. Raise low, or take log away.")
        span = self.high - self.low
        if self.step is not None and not span * 1e-15 < self.step <= span * (1 + 1e-9):
            raise PeiraError(f"step must be above 0 and at most high - low ({span:g}).")

    @property
    def count(self) -> int | None:
        """How many values the factor takes, or None when it is continuous."""
        if self.step is None:
            return None
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1

    @property
    def whole(self) -> bool:
        """Whether every value is an integer."""
        return self.step is not None and self.low % 1 == self.step % 1 == 0

    def encode(self, value: object) -> float:
        """The value as a point holds it. It may lie outside the range, as an earlier run can."""
        number = as_number(value)
        if not math.isfinite(number):
            raise PeiraError(f"{value} is not a finite number.")
        if self.log and number <= 0:
            raise PeiraError(f"{number:g} is not above 0, which a log scale needs.")
        return number

    def decode(self, code: float) -> Value:
        """The value as a simulator receives it."""
        return int(code) if self.whole and code % 1 == 0 else float(code)

    def holds(self, codes: Floats) -> Mask:
        """Which values lie within the bounds."""
        return (codes >= self.low) & (codes <= self.high)

    def to_unit(self, codes: Floats) -> Floats:
        """Positions from 0 to 1 along the factor's scale."""
        start, end = self._edges
        return ((np.log(codes) if self.log else codes) - start) / (end - start)

    def from_unit(self, unit: Floats) -> Floats:
        """The settable values nearest to these positions. Uniform positions give uniform values."""
        start, end = self._edges
        scaled = start + np.clip(unit, 0, 1) * (end - start)
        return self.settable(np.exp(scaled) if self.log else scaled)

    def settable(self, codes: Floats, digits: int = DIGITS) -> Floats:
        """The nearest values on the step or, without one, with `digits` digits of the range."""
        if self.step is not None and self.count is not None:
            steps = np.clip(np.round((codes - self.low) / self.step), 0, self.count - 1)
            places = max(_decimal_places(self.low), _decimal_places(self.step))
            return _rounded(self.low + steps * self.step, np.float64(places))
        span = np.float64(self.high - self.low)
        codes = np.clip(codes, self.low, self.high)
        size = np.minimum(codes, span) if self.log else span
        return np.clip(_rounded(codes, digits - np.floor(np.log10(size))), self.low, self.high)

    @cached_property
    def _edges(self) -> tuple[float, float]:
        """The ends of the scale. Half a step beyond each end value gives it its full share."""
        start, end = self.low, self.high
        if self.step is not None and self.count is not None:
            start, end = start - self.step / 2, start + (self.count - 0.5) * self.step
        return (math.log(max(start, self.low / 2)), math.log(end)) if self.log else (start, end)


@dataclass(frozen=True, init=False)
class Levels:
    """One of a list of values. With `ordered`, neighbours in the list are taken to be alike."""

    levels: tuple[Value, ...]
    ordered: bool
    unit: str | None

    def __init__(
        self, levels: Iterable[object], *, ordered: bool = False, unit: str | None = None
    ) -> None:
        if isinstance(levels, str):
            raise PeiraError(f"levels must be a list, such as [{levels!r}].")
        if isinstance(levels, set | frozenset):
            levels = sorted(levels, key=str)  # a set's own order differs from process to process
        values = tuple(each.item() if isinstance(each, np.generic) else each for each in levels)
        limits.within(len(values), limits.LEVELS, "levels")
        if not values:
            raise PeiraError("levels is empty. List at least one.")
        for value in values:
            if not isinstance(value, bool | int | float | str) or value != value:
                raise PeiraError(f"the level {value!r} must be text, a number, true or false.")
        object.__setattr__(self, "levels", values)
        object.__setattr__(self, "ordered", ordered)
        object.__setattr__(self, "unit", unit)
        for index, value in enumerate(self.levels):
            if self._by_spelling[_spelling(value)] != index:
                raise PeiraError(f"the level {value!r} is listed twice. Keep one.")

    @property
    def count(self) -> int:
        """How many values the factor takes."""
        return len(self.levels)

    def encode(self, value: object) -> float:
        """The level's index. Letter case is ignored unless it tells two levels apart."""
        if (index := self._by_spelling.get(_spelling(value))) is not None:
            return float(index)
        key = folded(value)
        matches = self._by_folded.get(key) or self._by_folded.get(_SPOKEN_TRUTHS.get(key, key), [])
        if len(matches) != 1:
            advice = suggest(value, map(as_text, self.levels))
            raise PeiraError(f"{str(value)[:80]!r} is not one of the levels. {advice}")
        return float(matches[0])

    def decode(self, code: float) -> Value:
        """The level as it was declared."""
        return self.levels[int(code)]

    def holds(self, codes: Floats) -> Mask:
        """Which codes name a level."""
        return (codes >= 0) & (codes < self.count)

    def to_unit(self, codes: Floats) -> Floats:
        """The middle of each level's equal share of 0 to 1."""
        return (codes + 0.5) / self.count

    def from_unit(self, unit: Floats) -> Floats:
        """The level whose share holds each position."""
        return self.settable(unit * self.count - 0.5)

    def settable(self, codes: Floats, digits: int = DIGITS) -> Floats:
        """The nearest levels."""
        return np.clip(np.floor(codes + 0.5), 0.0, self.count - 1.0)

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {_spelling(level): index for index, level in enumerate(self.levels)}

    @cached_property
    def _by_folded(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, level in enumerate(self.levels):
            indices.setdefault(folded(level), []).append(index)
        return indices


Factor: TypeAlias = Range | Levels


def _spelling(value: object) -> str:
    return value if isinstance(value, str) else as_text(plain(value))


def _decimal_places(number: float) -> int:
    return max(0, -int(Decimal(repr(number)).normalize().as_tuple().exponent))


def _rounded(values: Floats, places: Floats | np.float64) -> Floats:
    """Round to decimal places that may differ from value to value."""
    # Whole powers of ten are exact, so dividing by one gives the shortest spelling.
    up, down = 10.0 ** np.clip(places, 0, 290), 10.0 ** np.maximum(-places, 0)
    return np.where(places > 290, values, np.round(values * up / down) * down / up + 0.0)
