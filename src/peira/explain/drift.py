"""Noticing that the system has changed.

A surprise proves nothing, since the model may only have found a part of the space that is new to
it. So surprises raise a suspicion, and checks settle it: runs right beside earlier ones, which
give the earlier result again unless the system itself has moved.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from peira.explain.scores import Score
from peira.explain.wording import counted
from peira.space import Floats

_SETTLED_RUNS = 20  # a younger model is surprised by everything
_SUSPECT = 4.0  # the sum of surprises that raises a suspicion
_YOUTH = 60.0  # this over the number of runs is added to it
_WARIER = 2.0  # and this for each suspicion that was dismissed
_FORGIVE = 0.99  # which wears off by this factor with each result
_LEANING = 6.0  # how much a moved boundary multiplies the odds of the outcome that it favours
_STRIKE = 2.5
_CONFIRM, _DISMISS = 5.0, -2.0  # the log odds at which the checks have decided
_FLIP_CHANCE = 0.75  # that a check contradicts its earlier run, if the system has moved
_MOST_CHECKS = 14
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
    strikes: int = 0  # further results since then that were surprising in themselves
    # A cumulative sum for each kind of surprise, and the place at which it last stood at zero.
    sums: Mapping[str, tuple[float, int]] = {}
    calm: int = 0  # the place of the last result before the surprises began
    wariness: float = 0.0

    @property
    def since(self) -> int:
        """Results before this place are stale."""
        return self.changes[-1] if self.changes else 0

    @property
    def likely(self) -> bool:
        """Whether an open suspicion is grave enough to void the error."""
        return self.odds > 0 or (self.strikes > 1 and not self.checks)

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
            return self._replace(sums={}, calm=score.finished)
        sums = dict(self.sums)
        for kind, step in _surprises(score).items():
            total, start = sums.pop(kind, (0.0, self.calm or score.after))
            if total + step > 0:
                sums[kind] = total + step, start
        total, start = max(sums.values(), default=(0.0, 0))
        if total > _SUSPECT + _YOUTH / score.runs + self.wariness:
            return self._replace(suspected=score.finished, calm=start)
        return self._replace(sums=sums, calm=score.finished, wariness=_FORGIVE * self.wariness)

    def _checked(self, score: Score) -> "Drift":
        """Wald's sequential test, on whether the checks contradict their earlier runs."""
        state = self
        if score.after >= self.suspected and score.check:
            flipped, chance = score.check
            ratio = _FLIP_CHANCE / chance if flipped else (1 - _FLIP_CHANCE) / (1 - chance)
            state = self._replace(odds=self.odds + math.log(ratio), checks=self.checks + 1)
        elif not score.check:
            state = self._replace(
                unchecked=self.unchecked + (score.after > self.suspected),
                strikes=self.strikes + (max(_surprises(score).values()) > _STRIKE),
            )
        fresh = Drift(self.changes, self.confirmed, calm=score.finished)
        if state.odds >= _CONFIRM:
            return fresh._replace(changes=(*self.changes, self.suspected), confirmed=score.finished)
        undecided = state.checks >= _MOST_CHECKS or state.unchecked > _PATIENCE * (1 + state.checks)
        if state.odds <= _DISMISS or undecided:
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


def _surprises(score: Score) -> dict[str, float]:
    """About the log odds for drift: a number far off, wrong when sure, or an outcome too often."""
    found = {"shock": min(7.5, max(-1.0, 3 * math.log(max(score.shock, 0.1) / 2.5)))}
    if score.outcomes:
        usual = min(0.5, 1.5 * score.doubt + 0.02)
        found["wrong"] = math.log(0.5 / (usual if score.loss else 1 - usual))
    for outcome, (came, chance) in score.outcomes.items():
        found[outcome] = came * math.log(_LEANING) - math.log1p((_LEANING - 1) * max(chance, 0.01))
    return found


def weights(stale: int, fresh: int) -> Floats:
    """A weight for each run. Stale ones still teach the shape until fresh ones can replace them."""
    faded = fresh >= max(_FADING_RUNS, stale)
    return np.repeat([0.0 if faded else _STALE_WEIGHT, 1.0], [stale, fresh])
