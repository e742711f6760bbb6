"""The part of a space that keeps the values a user has given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from peira.errors import PeiraError
from peira.explain.wording import listing, setting
from peira.space import Floats, Levels, Mask, Points, Range, Space, distinct
from peira.space.factors import DIGITS
from peira.space.sampling import Region

_READABLE_DIGITS = 3


@dataclass(frozen=True)
class _Choice:
    """What one factor may be: any of `values`, or else from `low` to `high`."""

    values: Floats | None = None
    low: float = -np.inf
    high: float = np.inf

    def holds(self, codes: Floats) -> Mask:
        if self.values is not None:
            return np.isin(codes, self.values)
        return (codes >= self.low) & (codes <= self.high)


class Given:
    """Designs that keep the constraints and the given values.

    A factor is given as a value, as a list of values, or as `(low, high)` with None for no bound.
    """

    def __init__(self, space: Space, given: Mapping[str, Any]) -> None:
        self._space = space
        self._names = list(given)
        choices = {name: _choice(space, name, value) for name, value in given.items()}
        self._choices = {list(space.factors).index(name): each for name, each in choices.items()}
        self._digits = _READABLE_DIGITS

    def listed(self) -> Points | None:
        """Every such design of a pool or a small grid; None for any other space."""
        self._space.require_room()
        if (points := self._space.listed) is None:
            return None
        for index, choice in self._choices.items():
            points = points[choice.holds(points[:, index])]
        if not len(points):
            raise self._impossible()
        return points

    def sample(self, n: int, rng: np.random.Generator) -> Points:
        """Up to `n` distinct designs, with few digits where the constraints leave room for that."""
        dimensions = len(self._space.factors)
        if not self._space.constraints:
            return distinct(self._placed(rng.random((n, dimensions))))
        for digits in (_READABLE_DIGITS, DIGITS):
            self._digits = digits
            region = Region(dimensions, lambda unit: self._space.violation(self._placed(unit)))
            if not region.empty:
                return distinct(self._placed(region.sample(n, rng)))
        raise self._impossible()

    def near(self, points: Points, reach: float, rng: np.random.Generator) -> Points:
        """Such designs around the points, at most one for each."""
        unit = self._space.to_unit(points)
        moving = rng.random(unit.shape) < np.maximum(rng.random((len(unit), 1)), 1 / unit.shape[1])
        steps = rng.normal(0, reach, unit.shape) * 10 ** rng.uniform(-1, 0.3, (len(unit), 1))
        redrawn = rng.random(unit.shape) < 0.3 / unit.shape[1]  # lets a level jump
        unit = np.where(redrawn, rng.random(unit.shape), unit + moving * steps)
        moved = self._rounded(unit)
        for index, choice in self._choices.items():
            moved[:, index] = np.where(
                choice.holds(moved[:, index]), moved[:, index], points[:, index]
            )
        return moved[self._space.allows(moved)]

    def _rounded(self, unit: Floats) -> Points:
        factors = self._space.factors.values()
        columns = zip(factors, unit.T, strict=True)
        return np.column_stack([f.settable(f.from_unit(u), self._digits) for f, u in columns])

    def _placed(self, unit: Floats) -> Points:
        """Positions in the unit cube, with each given factor's axis laid over what it may be."""
        points, factors = self._rounded(unit), list(self._space.factors.values())
        for index, choice in self._choices.items():
            factor, along = factors[index], np.clip(unit[:, index], 0, 1 - 1e-12)
            if choice.values is not None:
                points[:, index] = choice.values[(along * len(choice.values)).astype(np.int64)]
            else:
                start, end = factor.to_unit(np.array([choice.low, choice.high]))
                codes = factor.settable(
                    factor.from_unit(start + along * (end - start)), self._digits
                )
                points[:, index] = np.clip(codes, choice.low, choice.high)
        return points

    def _impossible(self) -> PeiraError:
        given = f"the given {listing(self._names)}"
        if self._space.pool is not None:
            return PeiraError(f"No row of the pool has {given}. Give a range, or fewer factors.")
        texts = "; ".join(constraint.text for constraint in self._space.constraints)
        return PeiraError(
            f"No design with {given} keeps the constraints: {texts}. Give other values, or fewer."
        )


def _choice(space: Space, name: str, given: Any) -> _Choice:
    encode = partial(space.encode_value, name)
    factor = space.factors.get(name)
    scale = isinstance(factor, Range) or (factor is not None and factor.ordered)
    if isinstance(given, tuple) and len(given) == 2 and scale and factor is not None:
        return _interval(name, factor, given, encode)
    several = isinstance(given, list | tuple | set | frozenset)
    values = np.unique([encode(value) for value in (given if several else [given])])
    if not len(values):
        raise PeiraError(f"The list given for {name!r} is empty. Give a value, or leave it out.")
    if isinstance(factor, Range) and space.pool is None:
        nearest = factor.settable(values) if factor.step else values.clip(factor.low, factor.high)
        for value, settable in zip(values.tolist(), nearest.tolist(), strict=True):
            if abs(value - settable) > 1e-9 * (factor.step or 0):
                raise PeiraError(
                    f"{name} cannot be {setting(value)}: it goes {_extent(factor)}. "
                    f"The nearest is {setting(settable)}."
                )
        values = nearest
    return _Choice(values)


def _interval(
    name: str, factor: Range | Levels, ends: tuple[Any, Any], encode: Callable[[Any], float]
) -> _Choice:
    first, last = (factor.low, factor.high) if isinstance(factor, Range) else (0, factor.count - 1)
    low = first if ends[0] is None else max(first, encode(ends[0]))
    high = last if ends[1] is None else min(last, encode(ends[1]))
    if isinstance(factor, Range) and factor.step and low <= high:
        steps = (np.array([low, high]) - first) / factor.step
        inward = np.array([np.ceil(steps[0] - 1e-9), np.floor(steps[1] + 1e-9)])
        low, high = (
            factor.settable(first + inward * factor.step) if inward[0] <= inward[1] else (1, 0)
        )
    if low > high:
        raise PeiraError(
            f"No value of {name} lies in the given range. It goes {_extent(factor)}; "
            "give the lower end first."
        )
    if isinstance(factor, Levels):
        return _Choice(np.arange(low, high + 1.0))
    return _Choice(low=low, high=high)


def _extent(factor: Range | Levels) -> str:
    if isinstance(factor, Levels):
        return f"from {setting(factor.levels[0])} to {setting(factor.levels[-1])}"
    steps = f" in steps of {setting(factor.step)}" if factor.step else ""
    return f"from {setting(factor.low)} to {setting(factor.high, factor.unit)}{steps}"
