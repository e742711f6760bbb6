"""The loop that every peer runs in: scaled inputs, a Sobol start, then batches of its choosing."""

import warnings

import numpy as np

from peira.space import Evidence
from peira.strategies.space_filling import SpaceFilling

BATCH = 10
FIRST_DESIGN = 20


def scaler(space):
    """A function from points to columns: standardised along each scale, or one for each level."""
    sample = space.to_unit(space.sample(4096, np.random.default_rng(0)))[:, ~space.nominal]
    centre, spread = np.nanmean(sample, axis=0), np.nanstd(sample, axis=0)
    counts = [factor.count for factor in space.factors.values()]

    def scale(points):
        numeric = np.nan_to_num((space.to_unit(points)[:, ~space.nominal] - centre) / spread)
        levels = [points[:, [i]] == np.arange(counts[i]) for i in np.flatnonzero(space.nominal)]
        return np.hstack([numeric, *levels])

    return scale


def adaptive_curve(build, problem, mode, seed, checkpoints):
    """The true error at each checkpoint, when the peer chooses its own runs."""
    space, rng = problem.space, np.random.default_rng(seed)
    scale, peer, error = scaler(space), build(problem, mode, seed), _scorer(problem, seed)
    spread = spread_points(space, max(checkpoints), seed)
    points = spread[:FIRST_DESIGN]
    values = problem.measure(points, seed)
    while True:
        _fit(peer, scale(points), values)
        if len(points) in checkpoints:
            yield {"runs": len(points), "error": error(peer)}
        if len(points) >= max(checkpoints):
            return
        if mode == "verdict" and len(set(problem.passes(values))) == 1:
            batch = spread[len(points) : len(points) + BATCH]
        else:
            count = peer.candidates if space.pool is None else len(space.pool)
            candidates = space.candidates(count, rng, points)
            batch = candidates[peer.choose(scale(candidates), BATCH)]
        points, new = np.vstack([points, batch]), problem.measure(batch, seed)
        values = {name: np.append(values[name], new[name]) for name in values}


def sobol_curve(build, problem, mode, seed, checkpoints):
    """The same, when the peer's model is given space-filling runs."""
    scale, peer, error = scaler(problem.space), build(problem, mode, seed), _scorer(problem, seed)
    points = spread_points(problem.space, max(checkpoints), seed)
    values = problem.measure(points, seed)
    for runs in checkpoints:
        _fit(peer, scale(points[:runs]), {name: column[:runs] for name, column in values.items()})
        yield {"runs": runs, "error": error(peer)}


def spread_points(space, n, seed):
    """Sobol points. A pool has none, so there the rows are drawn at random."""
    nothing = Evidence.of(space, np.empty((0, len(space.factors))), [], seed=seed)
    rng = np.random.default_rng([seed, 2])
    if space.pool is not None:
        return space.candidates(n, rng, nothing.taken)
    return SpaceFilling().choose(space, nothing, None, n, rng)


def _scorer(problem, seed):
    points, truth = problem.test_set(seed)
    inputs = scaler(problem.space)(points)
    return lambda peer: float(np.mean(peer.passes(inputs) != truth))


def _fit(peer, inputs, values):
    # scikit-learn warns whenever an optimiser stops early or a length scale meets its bound.
    with warnings.catch_warnings(action="ignore"):
        peer.fit(inputs, values)
