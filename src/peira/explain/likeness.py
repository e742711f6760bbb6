"""How far apart designs are, and how to pick some that differ."""

import numpy as np

from peira.space import Floats, Ints, Points, Space


def distances(space: Space, unit: Floats, origin: Floats, weights: Floats | None = None) -> Floats:
    """From one position in the unit cube to others: the root mean square over the factors."""
    gaps = np.abs(unit - origin)
    gaps = np.where(space.nominal, np.sign(gaps) / 2, gaps)
    gaps = np.where(np.isnan(gaps), (np.isnan(unit) != np.isnan(origin)) / 2, gaps)
    weights = np.ones(len(origin)) if weights is None else weights
    return np.asarray(np.sqrt(gaps**2 @ weights / (weights.sum() or 1)))


def most_typical(space: Space, points: Points, weights: Floats | None = None) -> int:
    """The row nearest to the median of each scale and the commonest of each set of levels."""
    unit = space.to_unit(points)
    centre = np.full(unit.shape[1], np.nan)
    for index, column in enumerate(unit.T):
        known = column[~np.isnan(column)]
        if len(known) and space.nominal[index]:
            levels, counts = np.unique(known, return_counts=True)
            centre[index] = levels[np.argmax(counts)]
        elif len(known):
            centre[index] = np.median(known)
    return int(np.argmin(distances(space, unit, centre, weights)))


def spread_out(space: Space, points: Points, n: int, radius: float = np.inf) -> Ints:
    """Rows of up to `n` points, which are given best first.

    Each is the best that lies `radius` from those before it; failing that, the furthest.
    """
    unit = space.to_unit(points)
    nearest = np.full(len(points), np.inf)
    chosen = []
    for _ in range(min(n, len(points))):
        row = int(np.argmax(np.minimum(nearest, radius)))
        chosen.append(row)
        nearest = np.minimum(nearest, distances(space, unit, unit[row]))
        nearest[row] = -1
    return np.array(chosen, dtype=np.int64)
