"""Lin and Shaw's strategy: experiment near the examples that the network gets wrong.

Near means on the factors that carried the network's answer. The others are drawn afresh.
"""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from peira.errors import PeiraError
from peira.models.network.committee import Recipe
from peira.models.network.hypothesis import Hypothesis, Outcomes
from peira.models.protocol import FittedModel
from peira.space import Evidence, Floats, Ints, Mask, Points, Space, distinct
from peira.strategies.space_filling import SpaceFilling

_NETWORK = Recipe(members=1, squares=False, sparsity=2.0, decay=0.03, steps=150)
_HELD_OUT = 0.3
_FEWEST_RUNS = 10
_DRAWS = 50  # for each experiment, so that constraints and runs already made leave some
_ROWS_SEARCHED = 4_000  # where drawing in the box fails, as it does in a pool


@dataclass(frozen=True)
class SalientNeighbors:
    """A factor is salient when its relative effect reaches `beta`: by default, an even share."""

    beta: float | None = None

    def __post_init__(self) -> None:
        if self.beta is not None and not (isinstance(self.beta, Real) and 0 <= self.beta <= 1):
            raise PeiraError(f"beta must be a number from 0 to 1, not {self.beta!r}.")

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        chosen = evidence.taken[:0]
        boxes = self._neighborhoods(space, Outcomes.of(space, evidence), n, rng)
        for box in boxes:
            point = _draw(space, box, np.vstack([evidence.taken, chosen]), rng)
            chosen = np.vstack([chosen, point])
        if len(chosen) == n:
            return chosen
        # The paper's step yields one experiment for each mistake. The rest of the batch explores.
        rest = SpaceFilling().choose(space, evidence.awaiting(chosen), model, n - len(chosen), rng)
        return np.vstack([chosen, rest])

    def _neighborhoods(
        self, space: Space, outcomes: Outcomes, n: int, rng: np.random.Generator
    ) -> list[Floats]:
        """A box to draw from, as factors × (low, high), for up to `n` held-out mistakes."""
        order = rng.permutation(len(outcomes.codes))
        test, train = map(outcomes.take, np.split(order, [round(_HELD_OUT * len(order))]))
        if len(order) < _FEWEST_RUNS or not train.varied:
            return []
        # The study's own model has seen every run, so it has no held-out mistakes to offer.
        hypothesis = Hypothesis.of(space, train, _NETWORK, rng)
        answers = hypothesis.classify(test.points)
        positions, boxes = space.to_unit(outcomes.points), []
        for row in np.flatnonzero(answers != test.codes)[:n]:
            box = np.tile([0.0, 1.0], (len(space.factors), 1))
            terms = hypothesis.contributions(test.points[row])[:, answers[row]]
            position = space.to_unit(test.points[row])
            for i in np.flatnonzero(salient(terms, self.beta) & ~np.isnan(position)):
                if space.nominal[i]:
                    box[i] = position[i]
                else:
                    box[i] = same_class_interval(positions[:, i], outcomes.codes, position[i])
            boxes.append(np.clip(box, 0, 1))
        return boxes


def salient(terms: Floats, beta: float | None) -> Mask:
    """The factors whose relative effect reaches `beta`, and always the strongest.

    Sizes are compared, since the paper's signed denominator can be zero or negative.
    """
    sizes = np.abs(terms)
    share = 1 / len(sizes) if beta is None else beta
    chosen: Mask = sizes >= min(share * sizes.sum(), sizes.max())
    return chosen


def same_class_interval(positions: Floats, codes: Ints, position: float) -> tuple[float, float]:
    """The stretch of neighbouring values of one factor whose runs share the class at `position`.

    A value seen with several classes stands alone. A stretch of one value is widened half way
    to the next on each side, or to the end of the scale (0 to 1).
    """
    known = ~np.isnan(positions)
    values, index = np.unique(positions[known], return_inverse=True)
    least, most = np.full(len(values), codes.max()), np.full(len(values), codes.min())
    np.minimum.at(least, index, codes[known])
    np.maximum.at(most, index, codes[known])
    pure = least == most
    joined = pure[1:] & pure[:-1] & (least[1:] == least[:-1])
    stretches = np.concatenate([[0], np.cumsum(~joined)])
    here = int(np.searchsorted(values, position))
    members = values[stretches == stretches[here]]
    if len(members) > 1:
        return members[0], members[-1]
    edges = np.concatenate([[0.0], (values[1:] + values[:-1]) / 2, [1.0]])
    return edges[here], edges[here + 1]


def _draw(space: Space, box: Floats, taken: Points, rng: np.random.Generator) -> Points:
    """A new point at random in the box or, failing that, the nearest. None if none is left."""
    low, high = box.T
    candidates = taken[:0]
    if space.pool is None:
        draws = space.from_unit(rng.uniform(low, high, (_DRAWS, len(low))))
        candidates = distinct(draws[space.allows(draws)], taken)
    if len(candidates):
        return candidates[:1]
    candidates = space.candidates(_ROWS_SEARCHED, rng, taken)
    unit = space.to_unit(candidates)
    gaps = np.maximum(np.maximum(low - unit, unit - high), 0)
    gaps = np.where(space.nominal, gaps > 0, gaps)
    gaps = np.where(np.isnan(unit), 1 - (high - low), gaps)
    return candidates[np.argsort(gaps.sum(axis=1), kind="stable")[:1]]
