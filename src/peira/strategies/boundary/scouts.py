"""Runs at levels that no run has had.

A model that has found a factor idle is sure of its untried levels too, though any one of them may
behave like no other.
"""

import numpy as np

from peira.space import Floats, Points, Space

_GAP = 5  # at most one run in so many is a scout
_OVERDUE = 0.5  # a level is worth a run once random runs would have met it this often


def scouts(space: Space, survey: Points, stakes: Floats, taken: Points, n: int) -> Points:
    """The scouts among the next `n` runs: survey points whose untried levels cover the most."""
    chosen = survey[:0]
    for _ in range((len(taken) + n) // _GAP - len(taken) // _GAP):
        untried = _untried(space, survey, np.vstack([taken, chosen]))
        if not untried.any():
            break
        chosen = np.vstack([chosen, survey[np.lexsort((stakes, untried))[-1]]])
    return chosen


def _untried(space: Space, survey: Points, taken: Points) -> Floats:
    """For each point, the shares of the space that have its overdue levels, summed."""
    total = np.zeros(len(survey))
    for column, tried in zip(survey.T[space.nominal], taken.T[space.nominal], strict=True):
        levels, level_of, counts = np.unique(column, return_inverse=True, return_counts=True)
        shares = (counts - 1) / len(survey)  # a level that was drawn once may be very rare
        overdue = ~np.isin(levels, tried) & ~np.isnan(levels) & (shares * len(taken) >= _OVERDUE)
        total += (shares * overdue)[level_of]
    return total
