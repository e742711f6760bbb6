"""Moving every numeric property at once, by sequential linear programming.

That trims the cost of a passing design. It also rescues a design whose checks pull one property
both ways, where remedies taken one at a time go round in circles.
"""

import math

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from peira.bridge.analysis import Analysis
from peira.bridge.analyst import Analyst
from peira.bridge.scope import Scope
from peira.space import Floats

_ROUNDS = 6  # each measures fresh slopes, with one analysis for each property
_STEPS = 5  # taken on one set of slopes
_PROBE = 0.04  # of a property's range
_AIM = 0.997  # leaves room for rounding the properties
_PENALTY = 2.0  # what a unit of shortfall is worth, against the logarithm of the cost
_HIGHEST_PENALTY = 15.0
# The parts of a shortfall: utilisation above 1, the most reserve that any check loses, and the sum
# that they all lose. The last keeps checks that need not be near their limits away from them.
_EXCESS, _MOST_LOST, _ALL_LOST = 2.0, 0.85, 0.15
_WORTHWHILE = 0.006  # of the cost


def trim(start: Analysis, scope: Scope, analyst: Analyst, reserve: float = 0.0) -> Analysis:
    """The cheapest passing design found near `start` or, if none passes, the nearest miss.

    With a `reserve`, it pays to keep that share of every limit unused, as far as that can be done.
    """
    search = _Search(start, scope, analyst, reserve)
    for _ in range(_ROUNDS if search.free else 0):
        before = search.merit(search.current)
        search.descend()
        if before - search.merit(search.current) < _WORTHWHILE:
            if search.best.passes or search.penalty >= _HIGHEST_PENALTY:
                break
            search.penalty *= 5  # passing costs more here than the penalty was worth
    return search.best


def rescue(start: Analysis, scope: Scope, analyst: Analyst) -> Analysis:
    """The first passing design found near `start`, or else the nearest miss."""
    search = _Search(start, scope, analyst, reserve=0.05)
    search.penalty = _HIGHEST_PENALTY
    for _ in range(_ROUNDS if search.free and not start.passes else 0):
        before = search.best.excess
        search.descend(until_passing=True)
        if search.best.passes or before - search.best.excess < _WORTHWHILE:
            break
    return search.best


def standing(analysis: Analysis) -> tuple[float, float]:
    """A sort key: passing designs by cost, and then the others by how far they miss."""
    return analysis.excess, analysis.cost


class _Search:
    """A trust-region search, in which each free property runs from 0 to 1."""

    def __init__(self, start: Analysis, scope: Scope, analyst: Analyst, reserve: float) -> None:
        self.current = self.best = start
        self.penalty = _PENALTY
        self._scope, self._analyst, self._reserve = scope, analyst, reserve
        bounds = scope.bounds(start.design.family)
        self.free = [name for name, (low, high) in bounds.items() if low < high]
        self._fixed = {name: low for name, (low, _) in bounds.items()}
        self._low = np.array([bounds[name][0] for name in self.free])
        self._width = np.array([bounds[name][1] for name in self.free]) - self._low
        self._radius = 0.4

    def merit(self, analysis: Analysis) -> float:
        """What the search lowers: the cost, with penalties for failing and for lost reserve."""
        lost = np.clip(_outcome(analysis)[1:] - (1 - self._reserve), 0, self._reserve)
        shortfall = _EXCESS * analysis.excess + _MOST_LOST * lost.max() + _ALL_LOST * lost.sum()
        return math.log(analysis.cost) + self.penalty * float(shortfall)

    def descend(self, until_passing: bool = False) -> None:
        """Measure the slopes, then step while they promise a gain, correcting them as we go."""
        slopes = self._slopes()
        for _ in range(_STEPS):
            if until_passing and self.best.passes:
                return
            here = self._place(self.current)
            trial = self._try(here + self._step(self.current, slopes, self._radius))
            moved = self._place(trial) - here
            if not moved.any():
                return
            surprise = _outcome(trial) - _outcome(self.current) - slopes @ moved
            slopes += np.outer(surprise, moved / (moved @ moved))  # Broyden's update
            if not trial.passes:
                back = self._try(here + moved + self._step(trial, slopes, self._radius / 3))
                trial = min(trial, back, key=self.merit)
            gain = self.merit(self.current) - self.merit(trial)
            if gain > 0:
                self.current = trial
            else:
                self._radius = max(float(np.abs(moved).max()) / 2, 0.02)
            if 0 <= gain < _WORTHWHILE / 6 and trial.passes:
                return
        self._radius = max(self._radius, 0.15)

    def _slopes(self) -> Floats:
        here, base = self._place(self.current), _outcome(self.current)
        slopes = np.zeros((len(base), len(here)))
        for index, name in enumerate(self.free):
            probe = here.copy()
            size = 1 / self._width[index] if name == "stays" else _PROBE
            probe[index] += size if here[index] + size <= 1 + 1e-9 else -size
            trial = self._try(probe)
            if moved := self._place(trial)[index] - here[index]:
                slopes[:, index] = (_outcome(trial) - base) / moved
        return slopes

    def _step(self, analysis: Analysis, slopes: Floats, radius: float) -> Floats:
        """The step with the best merit, if the slopes hold.

        Its unknowns are the step, each check's excess, the reserve that each check loses, and the
        most that any loses.
        """
        here, ratios = self._place(analysis), _outcome(analysis)[1:]
        count = len(ratios)
        each, ones = np.eye(count), np.ones((count, 1))
        rows = np.block([
            [slopes[1:], -each, -each, 0 * ones],
            [0 * slopes[1:], 0 * each, each, -ones],
        ])  # fmt: skip
        weights = np.repeat([_EXCESS, _ALL_LOST, _MOST_LOST], [count, count, 1])
        solution = milp(
            [*slopes[0], *self.penalty * weights],
            constraints=LinearConstraint(rows, ub=[*_AIM - self._reserve - ratios, *[0] * count]),
            bounds=Bounds(
                [*np.maximum(-here, -radius), *[0] * len(weights)],
                [*np.minimum(1 - here, radius), *[np.inf] * count, *[self._reserve] * (count + 1)],
            ),
        )
        return solution.x[: len(here)] if solution.success else np.zeros(len(here))

    def _place(self, analysis: Analysis) -> Floats:
        values = np.array([getattr(analysis.design, name) for name in self.free])
        place: Floats = (values - self._low) / self._width
        return place

    def _try(self, place: Floats) -> Analysis:
        values = dict(zip(self.free, self._low + place * self._width, strict=True))
        design = self._scope.settle(self.current.design.family, self._fixed | values)
        trial = self._analyst(design)
        self.best = min(self.best, trial, key=lambda each: (each.excess, self.merit(each)))
        return trial


def _outcome(analysis: Analysis) -> Floats:
    return np.array([math.log(analysis.cost), *(c.ratio for c in analysis.checks.values())])
