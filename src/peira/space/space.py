"""The space of a study: its factors, responses and constraints, and the points they allow."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from peira import limits
from peira.errors import PeiraError, suggest
from peira.space.arrays import Floats, Mask, Points, distinct
from peira.space.constraints import Constraint
from peira.space.factors import Factor, Levels, Range
from peira.space.responses import Label, Number, Response
from peira.space.sampling import Region
from peira.space.values import Value, is_gap

_MOST_LISTED_CELLS = 2_000_000  # a grid larger than this is sampled, never listed
_RESERVED = ("run", "state", "note", "p_pass", "passes")


class Space:
    """What can be set, what is measured, and which settings are allowed.

    With a `pool`, the space is those points alone, less any that break a constraint.
    """

    def __init__(
        self,
        factors: Mapping[str, Factor],
        responses: Mapping[str, Response],
        constraints: Iterable[str] = (),
        pool: Points | None = None,
    ) -> None:
        self.factors = dict(factors)
        self.responses = dict(responses)
        texts = [constraints] if isinstance(constraints, str) else list(constraints)
        limits.within(len(texts), limits.CONSTRAINTS, "constraints")
        _check_names(self.factors, self.responses)
        self.constraints = [Constraint(text, self.factors) for text in texts]
        self.pool = pool[self.violation(pool) == 0] if pool is not None and texts else pool

    @property
    def numbers(self) -> dict[str, Number]:
        """The numeric responses."""
        return {name: r for name, r in self.responses.items() if isinstance(r, Number)}

    @property
    def labels(self) -> dict[str, Label]:
        """The class responses."""
        return {name: r for name, r in self.responses.items() if isinstance(r, Label)}

    @property
    def goal(self) -> Literal["verdict", "classes", "surface"]:
        """What the study's error is measured on."""
        if any(response.limited for response in self.responses.values()):
            return "verdict"
        return "classes" if self.labels else "surface"

    @cached_property
    def nominal(self) -> Mask:
        """Which factors have levels without an order."""
        return np.array([isinstance(f, Levels) and not f.ordered for f in self.factors.values()])

    def encode(self, inputs: Mapping[str, object]) -> Points:
        """One point, as a vector. Keys that are not factors are passed over."""
        return np.array([self.encode_value(name, inputs.get(name)) for name in self.factors])

    def encode_value(self, name: str, value: object) -> float:
        """One factor's value as a point holds it."""
        if name not in self.factors:
            raise PeiraError(f"{name!r} is not a factor. {suggest(name, self.factors)}")
        factor = self.factors[name]
        if is_gap(value) and not (isinstance(factor, Levels) and value == "" in factor.levels):
            if self.pool is None:
                raise PeiraError(f"The factor {name!r} has no value. Give every factor one.")
            return math.nan
        try:
            return factor.encode(value)
        except PeiraError as error:
            raise PeiraError(f"The factor {name!r}: {error}") from None

    def decode(self, point: Points) -> dict[str, Any]:
        """One point as a simulator receives it. A gap is None."""
        values: dict[str, Value | None] = {}
        for (name, factor), code in zip(self.factors.items(), point.tolist(), strict=True):
            values[name] = None if math.isnan(code) else factor.decode(code)
        return values

    def to_unit(self, points: Points) -> Floats:
        """Positions in the unit cube, along each factor's own scale. Gaps stay NaN."""
        return self._by_factor(points, lambda factor, column: factor.to_unit(column))

    def from_unit(self, unit: Floats) -> Points:
        """The settable points nearest to positions in the unit cube. They may break constraints."""
        return self._by_factor(unit, lambda factor, column: factor.from_unit(column))

    def rounded(self, points: Points, digits: int) -> Points:
        """The points with `digits` digits of each continuous range, where constraints allow."""
        if self.pool is not None:
            return points
        coarse = self._by_factor(points, lambda factor, column: factor.settable(column, digits))
        return np.where(self.allows(coarse)[:, None], coarse, points)

    def allows(self, points: Points) -> Mask:
        """Which points are within the bounds and keep every constraint."""
        allowed: Mask = self.violation(points) == 0
        for factor, column in zip(self.factors.values(), points.T, strict=True):
            allowed &= factor.holds(column) | np.isnan(column)
        return allowed

    def violation(self, points: Points) -> Floats:
        """Zero where every constraint holds; elsewhere, roughly how far the point is from that."""
        return sum((np.log1p(c.violation(points)) for c in self.constraints), np.zeros(len(points)))

    @cached_property
    def listed(self) -> Points | None:
        """Every distinct point of a pool or a small grid; None for any other space."""
        if self.pool is not None:
            return distinct(self.pool)
        counts = [factor.count or _MOST_LISTED_CELLS + 1 for factor in self.factors.values()]
        if math.prod(counts) * len(counts) > _MOST_LISTED_CELLS:
            return None
        grid, repeats = np.empty((math.prod(counts), len(counts))), 1
        for column, (factor, count) in enumerate(zip(self.factors.values(), counts, strict=True)):
            index = np.arange(len(grid)) // repeats % count * 1.0
            if isinstance(factor, Range):
                index = factor.settable(factor.low + index * (factor.step or 0))
            grid[:, column], repeats = index, repeats * count
        return grid[self.allows(grid)]

    def sample(self, n: int, rng: np.random.Generator) -> Points:
        """`n` independent draws from the distribution that a study's error is measured on."""
        self.require_room()
        if self.pool is not None:
            return self.pool[rng.integers(len(self.pool), size=n)]
        if not self.constraints:
            return self.from_unit(rng.random((n, len(self.factors))))
        if self._region.empty and self.listed is not None:
            return self.listed[rng.integers(len(self.listed), size=n)]
        return self.from_unit(self._region.sample(n, rng))

    def candidates(self, n: int, rng: np.random.Generator, taken: Points) -> Points:
        """Up to `n` distinct random points that are not `taken`. Fewer means no more are left."""
        self.require_room()
        if self.listed is None:
            found = distinct(self.sample(n, rng), taken)
            if len(found) < n:
                more = self.sample(2 * (n + len(taken)) + 1000, rng)
                found = distinct(np.vstack([found, more]), taken)
            return found[:n]
        size = min(n + len(taken), len(self.listed))
        return distinct(self.listed[rng.choice(len(self.listed), size, replace=False)], taken)[:n]

    def require_room(self) -> None:
        """Refuse a space with no point in it, naming the constraints that leave none."""
        if self.pool is None and not self.constraints:
            return
        if len(self.listed) if self.listed is not None else not self._region.empty:
            return
        if not self.constraints:
            raise PeiraError("The pool has no rows.")
        raise PeiraError(
            f"No design keeps the constraints: {'; '.join(c.text for c in self.constraints)}. "
            "Loosen one or widen the factors. For an equality between continuous factors, take "
            "one factor out and work it out in the simulator."
        )

    @cached_property
    def _region(self) -> Region:
        return Region(len(self.factors), lambda unit: self.violation(self.from_unit(unit)))

    def _by_factor(self, rows: Floats, change: Callable[[Factor, Floats], Floats]) -> Floats:
        changed = np.empty(rows.shape)
        for index, factor in enumerate(self.factors.values()):
            changed[..., index] = change(factor, rows[..., index])
        return changed


def _check_names(factors: Mapping[str, Factor], responses: Mapping[str, Response]) -> None:
    limits.within(len(factors), limits.FACTORS, "factors")
    limits.within(len(responses), limits.RESPONSES, "responses")
    for kind, parts, types in (
        ("factor", factors, (Range, Levels)),
        ("response", responses, (Number, Label)),
    ):
        forms = " or ".join(f"peira.{each.__name__}(...)" for each in types)
        if not parts:
            raise PeiraError(f"A study needs at least one {kind}. Add one under {kind}s.")
        for name, part in parts.items():
            if not isinstance(name, str) or not name.strip():
                raise PeiraError(f"The {kind} name {name!r} must be text that is not blank.")
            if not isinstance(part, types):
                raise PeiraError(f"The {kind} {name!r} must be {forms}.")
    spreads = {f"{name}_std" for name, part in responses.items() if isinstance(part, Number)}
    for name in (*factors, *responses):
        if name in _RESERVED or name in spreads:
            raise PeiraError(f"{name!r} names a column that peira writes itself. Rename it.")
        if name in factors and name in responses:
            raise PeiraError(f"{name!r} is both a factor and a response. Rename one.")
