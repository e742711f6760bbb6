"""Greedy choice of the runs that would remove the most expected error."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import sger

from peira.models.learner import Outlook
from peira.space import Floats, Mask


class Lookahead:
    """One response's uncertainty at a shortlist of points, as runs are planned among them.

    The first points are witnesses, each standing for a known amount of expected error. That error
    is taken to shrink in step with the witness's standard deviation.
    """

    def __init__(self, outlook: Outlook, stakes: Floats, usable: Floats) -> None:
        self._covariance = np.asfortranarray(outlook.correlation, dtype=np.float32)
        self._noise = (outlook.noise + 1e-4).astype(np.float32)
        self._stakes = stakes.astype(np.float32)
        self._usable = usable  # the chance that a run at each point tells anything
        self._left = np.ones((len(stakes), 1), dtype=np.float32)  # of each witness's variance

    def gains(self) -> Floats:
        """The error that one run at each point would remove."""
        after = np.square(self._covariance[: len(self._stakes)])
        after *= -1 / (np.maximum(self._covariance.diagonal(), 0) + self._noise)
        after += self._left
        np.sqrt(np.maximum(after, 0, out=after), out=after)
        np.subtract(np.sqrt(self._left), after, out=after)
        return np.asarray(self._stakes @ after * self._usable)

    def plan(self, point: int) -> None:
        """Count on a run at this point."""
        shared = self._covariance[:, point].copy()
        rate = self._usable[point] / (max(shared[point], 0) + self._noise[point])
        self._covariance = sger(-rate, shared, shared, a=self._covariance, overwrite_a=True)
        self._left = np.maximum(self._left - rate * shared[: len(self._left), None] ** 2, 0)


def best_runs(views: Sequence[Lookahead], free: Mask, n: int) -> list[int]:
    """`n` of the free points, each the best given the ones before it."""
    free, chosen = free.copy(), []
    for _ in range(min(n, int(free.sum()))):
        gains = sum(view.gains() for view in views)
        chosen.append(int(np.argmax(np.where(free, gains, -np.inf))))
        free[chosen[-1]] = False
        for view in views:
            view.plan(chosen[-1])
    return chosen
