"""Runs at the rows of a pool that are least like any run.

Real rows come in clusters, and a small one may break the rule that all the others keep. Nothing
hints at that, so the model has no doubt there.
"""

import numpy as np
from scipy.spatial.distance import cdist

from peira.models.doubt import POCKET
from peira.models.features import Features
from peira.space import Points, Space

_MOST_SHARE = 0.5  # of a batch
_FAR = 4  # times the median fourth power. In an evenly spread pool, few rows are so far
_CONSIDERED, _FARTHEST = 2_000, 600


def remote_count(error: float, runs: int, n: int, rng: np.random.Generator) -> int:
    """How many of `n` runs to send: more as the expected error sinks to the size of a pocket."""
    share = min(POCKET / (POCKET + error * runs), _MOST_SHARE)
    return int(n * share + rng.random())


def remote_rows(space: Space, unused: Points, taken: Points, n: int) -> Points:
    """Up to `n` of the unused rows, each the one that brings the far rows nearest to a run.

    Distance counts by its fourth power, so a far cluster comes before a lone stray or a near crowd.
    """
    if not n:
        return unused[:0]
    features = Features.of(space)
    columns = features(unused[:_CONSIDERED])
    gaps = cdist(columns, features(taken), "sqeuclidean").min(axis=1) ** 2
    far = np.count_nonzero(gaps > _FAR * np.median(gaps))
    rows = np.argsort(-gaps, kind="stable")[: min(far, _FARTHEST)]
    apart, gaps = cdist(columns[rows], columns[rows], "sqeuclidean") ** 2, gaps[rows]
    chosen: list[int] = []
    while len(chosen) < n and gaps.any():
        chosen.append(int(np.maximum(gaps - apart, 0).sum(axis=1).argmax()))
        gaps = np.minimum(gaps, apart[chosen[-1]])
    return unused[rows[chosen]]
