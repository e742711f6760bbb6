"""The error of a study's map, or why it cannot be told yet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peira.explain.interval import interval
from peira.explain.reading import Reading
from peira.explain.scores import Score
from peira.explain.wording import counted, number, percent
from peira.models.doubt import POCKET

FEWEST_RUNS = 10  # before this, no model is fitted for the sake of the error alone
FEWEST_AUDITS = 2
_USUAL_PACE = 1.0  # the error falls as the runs to minus this power
_UNSETTLED = 60  # runs, before which a study's own pace counts for less than that
_MOST_GROWTH = 20  # a count of the runs still needed means little past this many times those made


@dataclass(frozen=True)
class Assessment:
    """The error and its 90% interval. When it cannot be told they are None, and `note` says why.

    The error is the share of the space where the verdict or class is wrong or, for a bare
    surface, the RMSE over the response's standard deviation.
    """

    runs: int  # the finished runs that it rests on
    error: float | None = None
    low: float | None = None
    high: float | None = None
    runs_needed: int | None = None  # roughly, for `high` to reach the target, or else to halve
    target: float | None = None
    audits: int = 0  # how many random runs have tested the model
    stale: int = 0  # earlier runs, from before the system drifted
    exact: bool = False  # every design has been run
    note: str = ""

    @property
    def on_target(self) -> bool:
        """Whether the interval's upper end is under the target."""
        return self.high is not None and self.target is not None and self.high < self.target

    def __str__(self) -> str:
        if self.error is None or self.low is None or self.high is None:
            return self.note
        if self.exact:
            return f"{percent(self.error)} exactly, as every design has been run."
        span = f"90% interval {percent(self.low)} to {percent(self.high)}"
        return " ".join(filter(None, [f"{percent(self.error)} ({span}).", self._ahead, self.note]))

    @property
    def _ahead(self) -> str:
        aim = "halve it"
        if self.target is not None:
            aim = f"show that it is under {number(100 * self.target)}%"
        if self.on_target:
            return f"That is under the target of {number(100 * (self.target or 0))}%."
        needed = self.runs_needed or 0
        if needed >= _MOST_GROWTH * self.runs:
            return f"At this pace, even {counted(needed, 'more run')} would not {aim}."
        return f"Roughly {counted(needed, 'more run')} would {aim}."


def assessed(
    readings: Sequence[Reading], scores: Sequence[Score], runs: int, target: float | None
) -> Assessment:
    """The assessment after `runs` runs, from the latest reading, which may predate some of them."""
    reading = readings[-1]
    audits = sum(score.weight is not None for score in scores)
    if not reading.shares:
        error = reading.error
        return Assessment(runs, error, error, error, 0, target, audits, exact=True)
    if audits < FEWEST_AUDITS:
        note = (
            "The error cannot be told yet: it takes runs that peira draws at random to test the "
            f"model, and {audits} of the first {FEWEST_AUDITS} have a result. Ask for more runs."
        )
        return Assessment(runs, target=target, audits=audits, note=note)
    low, error, high = interval(readings, scores)
    if (behind := reading.runs / runs) < 1:  # the newest runs may have taught much, or nothing
        low, error = (0.0 if reading.finite else low * behind**3), error * behind**0.5
    needed = _runs_needed(readings, runs, high, target or high / 2)
    return Assessment(runs, error, low, high, needed, target, audits)


def _runs_needed(readings: Sequence[Reading], runs: int, high: float, target: float) -> int:
    """Follow the power law along which the model's own estimate has been falling."""
    if high < target:
        return 0
    last = readings[-1]
    recent = [each for each in readings if 3 * each.runs >= last.runs and each.expected > 0]
    pace = _USUAL_PACE
    if len(recent) > 1 and recent[0].runs < 0.8 * recent[-1].runs:
        sizes, errors = np.log([(each.runs, each.expected) for each in recent]).T
        seen = -np.polyfit(sizes, errors, 1)[0] / (2 if last.variances else 1)
        pace += (seen - pace) * runs / (runs + _UNSETTLED)
    # However slowly that falls, the allowance for an unseen pocket shrinks in step with the runs.
    pace, unseen = float(np.clip(pace, 0.25, 1.5)), min(POCKET / runs, high)
    growths = np.geomspace(1 + _MOST_GROWTH, 1, 200)
    highs = (high - unseen) * growths**-pace + unseen * growths ** -max(pace, 1)
    needed = runs * (float(np.interp(target, highs, growths)) - 1)
    if last.finite:
        needed = min(needed, runs * sum(last.shares) / max(1 - sum(last.shares), 1e-9))
    return max(1, round(min(float(f"{needed:.2g}"), _MOST_GROWTH * runs)))
