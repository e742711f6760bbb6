"""The few hundred points among which runs are planned."""

import numpy as np

from peira.space import Floats, Ints, Points
from peira.strategies.boundary.stakes import Stakes

_WITNESSES = 250
_OUTPOSTS = 200


def witnesses(stakes: Stakes, survey: Points, totals: Floats, rng: np.random.Generator) -> Points:
    """Points drawn in proportion to what is at stake, so that each stands for the same amount."""
    rows = _resample(totals, _WITNESSES, rng)
    points, totals = survey[rows], totals[rows]
    # Late in a study few draws are in doubt. Metropolis steps spread their copies out again.
    for _ in range(2 if stakes.space.listed is None else 0):
        points, totals = _step(stakes, points, totals, rng, climb=False)
    return points


def outposts(stakes: Stakes, draws: int, rng: np.random.Generator) -> Points:
    """Doubtful points pushed toward the faces of the space, where a run has most leverage."""
    space = stakes.space
    unit = space.to_unit(space.sample(draws, rng))
    wide = space.from_unit(0.5 + (unit - 0.5) * rng.uniform(1, 2, (len(unit), 1)))
    wide = wide[space.allows(wide)]
    if not len(wide):
        return wide
    totals = stakes.at(wide)
    rows = _resample(totals, _OUTPOSTS, rng)
    points, totals = wide[rows], totals[rows]
    for _ in range(3):
        points, totals = _step(stakes, points, totals, rng, climb=True)
    return points


def by_stake(stakes: Stakes, points: Points, rng: np.random.Generator) -> Points:
    """The points in a random order that puts those with most at stake early."""
    return points[np.argsort(rng.exponential(size=len(points)) / stakes.at(points))]


def _resample(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    edges = np.cumsum(weights)
    return np.asarray(np.searchsorted(edges, (np.arange(size) + rng.random()) / size * edges[-1]))


def _step(
    stakes: Stakes, points: Points, totals: Floats, rng: np.random.Generator, *, climb: bool
) -> tuple[Points, Floats]:
    """Move each point at random: uphill only if `climb`, and otherwise by Metropolis's rule."""
    space = stakes.space
    lengths = 10 ** rng.uniform(-2, -0.5, (len(points), 1))
    unit = space.to_unit(points) + lengths * rng.standard_normal(points.shape)
    moved = space.from_unit(unit if climb else 1 - np.abs(1 - np.abs(unit)))
    there = stakes.at(moved) * space.allows(moved)
    taken = there > totals * (1 if climb else rng.random(len(points)))
    return np.where(taken[:, None], moved, points), np.where(taken, there, totals)
