"""New accounts to try, suggested by the slopes of a plain one."""

import numpy as np

from peira.models.gp.accounts import Account, Guess, Runs
from peira.space import Floats, Ints

_MOST_MODES = 6
_RUNS_A_MODE = 5
_MOST_RIDGES = 3
_MOST_RIDGE_COLUMNS = 32


def with_ridges(runs: Runs[Account], plain: Account, rng: np.random.Generator) -> Guess | None:
    """The surfaces also vary along a few blends of factors: the main directions of the slopes.

    On log scales, a blend is a product of powers, such as a Reynolds number.
    """
    columns = runs.inputs[0].columns.shape[1]
    if not 1 < columns <= _MOST_RIDGE_COLUMNS or len(runs.points) <= 2 * min(columns, 12) + 5:
        return None
    rank = int(rng.integers(min(_MOST_RIDGES, columns - 1))) + 1
    directions = np.linalg.svd(plain.posteriors[0].slopes(runs.points), full_matrices=False)[2]
    theta = plain.guess.thetas[0].copy()
    relevance = theta[: len(runs.space.factors)]
    ridges = directions[:rank] * min(np.exp(relevance.max() / 2), 1.5)
    relevance -= 2
    return plain.guess._replace(thetas=np.append(theta, ridges)[None])


def with_modes(
    runs: Runs[Account], plain: Account, contender: Guess | None, rng: np.random.Generator
) -> Guess | None:
    """The response is the worst of several modes. Runs that slope alike start in the same one.

    Where an account with modes is a `contender` already, most proposals resemble it.
    """
    side, modes = int(rng.choice([-1, 1])), int(rng.choice([2, 2, 3, 3, 4]))
    if contender is not None and rng.random() < 0.75:
        side, modes = contender.side, len(contender.thetas) + int(rng.choice([0, 1, 1]))
    rows = runs.telling(side)
    modes = min(modes, _MOST_MODES, len(rows) // _RUNS_A_MODE)
    if modes < 2:
        return None
    owners = np.full(len(runs.points), -1)
    owners[rows] = _group(plain.posteriors[0].slopes(runs.points[rows]), modes, rng)
    basis = plain.guess.basis if rng.random() < 0.5 else int(rng.integers(len(runs.bases)))
    thetas = np.tile(runs.prior(modes).mean, (modes, 1))
    return Guess(basis, side, thetas, runs.notes_for(owners, modes))


def _group(slopes: Floats, groups: int, rng: np.random.Generator) -> Ints:
    """k-means on directions, from centres that start far apart."""
    slopes = _directions(slopes)
    centres = slopes[rng.integers(len(slopes), size=1)]
    for _ in range(groups - 1):
        gaps = (1 - (slopes @ centres.T).max(axis=1)) ** 2 + 1e-12
        centres = np.vstack([centres, slopes[rng.choice(len(slopes), p=gaps / gaps.sum())]])
    for _ in range(4):
        nearest: Ints = (slopes @ centres.T).argmax(axis=1)
        centres = _directions(np.eye(groups)[nearest].T @ slopes)
    return nearest


def _directions(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300))
