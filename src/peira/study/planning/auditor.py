"""Which of the next runs test the model, and where they go."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from peira.explain.assessment import FEWEST_AUDITS, FEWEST_RUNS
from peira.explain.drift import weights
from peira.models.protocol import FittedModel
from peira.space import Points, Space, fingerprints
from peira.strategies.audit import SURE, Checks, audits
from peira.study.planning.fits import Fits
from peira.study.planning.ledger import Books, Ledger, place
from peira.study.planning.view import View
from peira.study.runs import Run

_GAP = 10  # one run in so many is an audit
_FIRST_GAP = 4  # until there are enough for a first figure
_CLOSING_GAP = 3  # while the model believes that it has met the target
_CHECKS_AT_ONCE = (2, 4)  # at first, and once they lean toward drift
_SPOT_CHECKS = 6  # when a study that had met its target is given more runs
_RECALLED = 30  # scores that show how well the model did before a surprise
_FEWEST_MISSES = 4


class Trials(NamedTuple):
    """Runs that test the model: their places in the batch, points, and terms for the forecast."""

    slots: Sequence[int]
    points: Points
    terms: Sequence[dict[str, Any]]


class Auditor:
    """Sets some of each batch aside for audits, and for checks while drift is suspected."""

    def __init__(self, space: Space, ledger: Ledger, fits: Fits) -> None:
        self._space, self._ledger, self._fits = space, ledger, fits

    def audits(
        self,
        runs: Sequence[Run],
        books: Books,
        model: FittedModel | None,
        taken: Points,
        n: int,
        target: float | None,
        rng: np.random.Generator,
    ) -> Trials:
        """The audits among the next `n` runs. Without a model, they are uniform draws."""
        slots = self._slots(runs, books, n, target)
        terms: dict[str, Any] = {"layout": self._ledger.layout}
        if not slots:
            return Trials([], taken[:0], [])
        if model is None:
            points = self._space.candidates(len(slots), rng, taken)
            drawn, terms = np.ones(len(points)), terms | {"uniform": True}
        else:
            points, drawn = audits(self._space, model, taken, len(slots), rng)
        return Trials(slots[: len(points)], points, [terms | {"weight": w} for w in drawn])

    def checks_due(self, runs: Sequence[Run], books: Books, budget: int | None) -> int:
        """How many checks for drift to ask for now."""
        if books.drift.suspected:
            waiting = sum(run.state == "pending" and _is_check(run) for run in runs)
            return max(0, _CHECKS_AT_ONCE[books.drift.odds > 0] - waiting)
        met = self._ledger.store.note("met")
        raised = met and budget and met["budget"] and budget > met["budget"]
        if raised and books.drift.confirmed == met["drift"]:  # and no drift has been found since
            return max(0, int(met["runs"]) + _SPOT_CHECKS - len(runs))
        return 0

    def checks(self, view: View, taken: Points, n: int, rng: np.random.Generator) -> Trials:
        """Up to `n` checks of the runs from before the surprises."""
        runs, books, evidence, _ = view
        # Spot checks may already show a change, so they are no part of the past.
        latest = next(run for run in reversed(books.finished) if not _is_check(run))
        calm = books.drift.calm if books.drift.suspected else place(latest)
        earlier = np.array([place(run) <= calm for run in books.finished])
        past = evidence.subset(earlier)
        discounts = weights(len(past), len(evidence) - len(past))
        moved = replace(evidence, weights=np.minimum(evidence.weights, discounts))
        # A run that was itself a fluke would contradict every check of it, so each gets only one.
        used = [r.forecast["check"]["anchor"] for r in runs if r.forecast and "check" in r.forecast]
        unused = ~np.isin(fingerprints(past.points), np.array(used, dtype=np.uint64))
        anchors = past.subset(unused & (past.weights >= 1))
        if not len(anchors):
            return Trials([], taken[:0], [])
        checks = Checks(
            self._space,
            anchors,
            self._fits.cold(past),
            self._fits.warm(moved, "moved"),
        )
        points, terms = checks.choose(taken, n, *self._noise(books, calm), rng)
        return Trials(range(len(points)), points, [{"check": each} for each in terms])

    def _noise(self, books: Books, calm: int) -> tuple[dict[str, float], float]:
        """Before the surprises: each number's usual miss, and how often a sure label was wrong."""
        since = books.drift.confirmed
        scores = [each for each in books.scores if each.finished <= calm][-_RECALLED:]
        # A young model's misses are its own ignorance, and say little of the noise.
        missed = [each.misses for each in scores if each.misses]
        missed = missed[-max(len(missed) // 2, _FEWEST_MISSES) :]
        numbers = self._space.numbers if missed else ()
        misses = {name: float(np.median([each[name] for each in missed])) for name in numbers}
        sure = [each.loss for each in scores if each.outcomes and each.doubt < SURE]
        # Checks that differed in a suspicion that came to nothing have measured the noise.
        flips = [s.check[0] for s in books.scores if s.check and since < s.finished <= calm]
        wrong = max((sum(sure) + 0.3) / (len(sure) + 2), sum(flips) / (len(flips) + 2))
        return misses, wrong

    def _slots(self, runs: Sequence[Run], books: Books, n: int, target: float | None) -> list[int]:
        """Audits are spaced by count, so they are the same share of batches of any size."""
        ledger, since = self._ledger, books.drift.confirmed
        count, distance = 0, None
        for back, run in enumerate(reversed(runs), start=1):
            drawn = run.forecast or {}
            if run.state == "abandoned" or "weight" not in drawn:
                continue
            if drawn.get("goal", ledger.goal) != ledger.goal or drawn.get("after", 0) < since:
                break
            count, distance = count + 1, distance or back
            if count >= FEWEST_AUDITS:
                break
        readings = books.readings
        closing = target is not None and bool(readings) and readings[-1].error < target
        slots: list[int] = []
        slot = -(distance or _GAP)
        while True:
            gap = _CLOSING_GAP if closing else _GAP if count >= FEWEST_AUDITS else _FIRST_GAP
            slot = max(slot + gap, 0, FEWEST_RUNS - len(runs))
            if slot >= n:
                return slots
            slots.append(slot)
            count += 1


def _is_check(run: Run) -> bool:
    return "check" in (run.forecast or ())
