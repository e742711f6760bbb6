"""Noticing that the system has changed.

A surprise proves nothing, since the model may only have found a part of the space that is new to
it. So surprises raise a suspicion, and checks settle it: runs right beside earlier ones, which
give the earlier result again unless the system itself has moved.
"""

import math
from typing import NamedTuple

import numpy as np

from peira.explain.scores import Score
from peira.explain.wording import counted
from peira.space import Floats

_SETTLED_RUNS = 20  # a younger model is surprised by everything
_SUSPECT = 4.0  # the sum of surprises that raises a suspicion
_WARIER = 1.0  # what each dismissed suspicion adds to that
_FORGIVE = 0.99  # and how fast that wears off, per result
_CONFIRM, _DISMISS = 5.0, -2.0  # the log odds at which the checks have decided
_FLIP_CHANCE = 0.75  # that a check contradicts its earlier run, if the system has moved
_PATIENCE = 10  # how many runs may be chosen under a suspicion without any being a check
_STALE_WEIGHT = 0.05
_FADING_RUNS = 30


class Drift(NamedTuple):
    """What the scores so far say of drift. Places are those in the order of results."""

    changes: tuple[int, ...] = ()  # for each change, the place of the first result after it
    confirmed: int = 0  # the place of the result that confirmed the latest
    suspected: int = 0  # the place of the result that raised the open suspicion, if there is one
    odds: float = 0.0  # the log odds of the checks on it
    checks: int = 0
    unchecked: int = 0
    sums: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # a cumulative sum for each kind of surprise
    starts: tuple[int, ...] = (0, 0, 0, 0)  # the place at which each last stood at zero
    wariness: float = 0.0

    @property
    def since(self) -> int:
        """Results before this place are stale."""
        return self.changes[-1] if self.changes else 0

    @property
    def calm(self) -> int:
        """The place of the last result before the surprises began."""
        return self.starts[self.sums.index(max(self.sums))]

    def after(self, score: Score) -> "Drift":
        """The state once one more result is scored."""
        if self.suspected:
            return self._checked(score)
        if score.check and score.check[0] and score.after >= self.confirmed:
            odds = math.log(_FLIP_CHANCE / score.check[1])
            return self._replace(suspected=score.finished, odds=odds, checks=1)
        if score.check:
            return self
        if score.runs < _SETTLED_RUNS or score.after < self.confirmed:
            return self._replace(sums=(0.0,) * 4, starts=(score.finished,) * 4)
        steps = _surprises(score)
        sums = tuple(max(0.0, total + step) for total, step in zip(self.sums, steps, strict=True))
        starts = (
            a if total else score.finished for total, a in zip(sums, self.starts, strict=True)
        )
        return self._replace(
            suspected=score.finished if max(sums) > _SUSPECT + self.wariness else 0,
            sums=sums,
            starts=tuple(starts),
            wariness=_FORGIVE * self.wariness,
        )

    def _checked(self, score: Score) -> "Drift":
        """Wald's sequential test, on whether the checks contradict their earlier runs."""
        state = self
        if score.after >= self.suspected and score.check:
            flipped, chance = score.check
            ratio = _FLIP_CHANCE / chance if flipped else (1 - _FLIP_CHANCE) / (1 - chance)
            state = self._replace(odds=self.odds + math.log(ratio), checks=self.checks + 1)
        elif score.after > self.suspected:
            state = self._replace(unchecked=self.unchecked + 1)
        fresh = Drift(self.changes, self.confirmed, starts=(score.finished,) * 4)
        if state.odds >= _CONFIRM:
            return fresh._replace(changes=(*self.changes, self.suspected), confirmed=score.finished)
        if state.odds <= _DISMISS or state.unchecked > _PATIENCE * (1 + state.checks):
            return fresh._replace(wariness=self.wariness + _WARIER)
        return state

    def news(self, stale: int) -> str:
        """What to tell the user, given how many runs are stale."""
        if not self.changes:
            return ""
        times = f" {len(self.changes)} times, last" if len(self.changes) > 1 else ""
        return (
            f"The system drifted{times} after about {counted(stale, 'run')}. Those runs are kept, "
            "but discounted."
        )


def _surprises(score: Score) -> tuple[float, ...]:
    """Four ways to be surprised: wrong when sure, passing too much or too little, a number off."""
    usual = min(0.5, 1.5 * score.doubt + 0.02)
    wrong = math.log(0.5 / usual if score.loss == 1 else 0.5 / (1 - usual))
    shock = min(4.1, max(-1.0, 3 * math.log(max(score.shock, 0.1) / 2.5)))
    return wrong, 2 * (score.lean - 0.2), 2 * (-score.lean - 0.2), shock


def weights(stale: int, fresh: int) -> Floats:
    """A weight for each run. Stale ones still teach the shape until fresh ones can replace them."""
    faded = fresh >= max(_FADING_RUNS, stale)
    return np.repeat([0.0 if faded else _STALE_WEIGHT, 1.0], [stale, fresh])
