"""Strategies that need no model: an even spread, and plain chance."""

import numpy as np

from peira.models.protocol import FittedModel
from peira.space import Evidence, Points, Space, distinct

_MOST_SOBOL_CELLS = 2**20


class Random:
    """Independent uniform draws."""

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        return space.candidates(n, rng, evidence.taken)


class SpaceFilling:
    """The next points of the study's scrambled Sobol sequence that the space allows.

    Where the sequence finds too few (a pool, a tight constraint, a grid that is nearly used up),
    the rest are spread out over random candidates.
    """

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        chosen = _next_sobol(space, evidence, n) if space.pool is None else evidence.taken[:0]
        if len(chosen) < n:
            taken = np.vstack([evidence.taken, chosen])
            chosen = np.vstack([chosen, _spread(space, taken, n - len(chosen), rng)])
        return chosen


def _next_sobol(space: Space, evidence: Evidence, n: int) -> Points:
    from scipy.stats.qmc import Sobol

    sequence = Sobol(len(space.factors), rng=evidence.seed)
    found, size = evidence.taken[:0], 64
    enough = max(_MOST_SOBOL_CELLS // len(space.factors), 2 * (len(evidence.taken) + n))
    while len(found) < n and sequence.num_generated < enough:
        points = space.from_unit(sequence.random(size))
        found = distinct(np.vstack([found, points[space.allows(points)]]), evidence.taken)
        size = sequence.num_generated
    return found[:n]


def _spread(space: Space, taken: Points, n: int, rng: np.random.Generator) -> Points:
    """Best-candidate sampling: of a few random points, keep the one furthest from all others.

    A few, not thousands, so that the choice follows a pool's density and not its outliers.
    """
    tries = 8
    candidates = space.candidates(n * tries, rng, taken)
    if len(candidates) <= n:
        return candidates
    placed = np.empty((len(taken) + n, len(space.factors)))
    placed[: len(taken)] = space.to_unit(taken)
    chosen = []
    for count, group in enumerate(np.array_split(candidates, n), start=len(taken)):
        unit = space.to_unit(group)
        gaps = np.abs(unit[:, None] - placed[max(0, count - 1000) : count])
        gaps = np.nan_to_num(np.where(space.nominal, (gaps > 0) / 2, gaps), nan=0.25)
        best = np.argmax((gaps**2).sum(axis=2).min(axis=1, initial=np.inf))
        placed[count] = unit[best]
        chosen.append(group[best])
    return np.array(chosen)
