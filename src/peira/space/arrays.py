"""The array types that every layer shares.

A *point* is one row of floats with a column for each factor: a `Range` holds its value in the
user's unit, a `Levels` the index of its level, and NaN is a gap (only pools have gaps).
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = Floats


def fingerprints(points: Points) -> NDArray[np.uint64]:
    """A 64-bit hash of each point, so that sets of points are cheap to compare."""
    digest = np.zeros(len(points), dtype=np.uint64)
    for column in points.T:
        # Adding zero merges -0.0 with 0.0, and NaN has many bit patterns.
        digest += np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        digest += np.uint64(0x9E3779B97F4A7C15)
        for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            digest = (digest ^ (digest >> np.uint64(shift))) * np.uint64(multiplier)
        digest ^= digest >> np.uint64(31)
    return digest


def distinct(points: Points, besides: Points | None = None) -> Points:
    """The points in their order, less repeats and any that are among `besides`."""
    digests = fingerprints(points)
    keep = np.sort(np.unique(digests, return_index=True)[1])
    if besides is not None:
        keep = keep[~np.isin(digests[keep], fingerprints(besides))]
    return points[keep]


def spread_of(values: Floats) -> float:
    """The interquartile range of the finite values; 0 when there are none."""
    finite = values[np.isfinite(values)]
    return float(np.subtract(*np.quantile(finite, [0.75, 0.25]))) if len(finite) else 0.0
