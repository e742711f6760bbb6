"""From the stored runs to a fitted model, and from that to the next runs and to the error."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from peira.errors import PeiraError
from peira.explain.assessment import FEWEST_RUNS, Assessment
from peira.explain.wording import number, percent
from peira.models.protocol import FittedModel, Model
from peira.space import Evidence, Points, Space, distinct, fingerprints
from peira.space.factors import DIGITS
from peira.strategies.catalogue import strategy_from
from peira.strategies.protocol import Strategy
from peira.strategies.space_filling import Random, SpaceFilling
from peira.study.planning.auditor import Auditor, Trials
from peira.study.planning.fits import Fits
from peira.study.planning.ledger import Books, Ledger, Workings
from peira.study.planning.monitor import Monitor
from peira.study.planning.view import View, Viewer
from peira.study.runs import Batch, Run
from peira.study.store import Store, StoreError

_CHOOSE, _TEST = 1, 3  # separate random streams
_WITHIN_REACH = 1.5  # an upper end under this many targets is worth a fresh look at every ask


class _Request(NamedTuple):
    budget: int | None
    target: float | None
    replicates: bool
    digits: int
    session: str | None


class Planner:
    """Chooses runs. What it chooses depends on the seed and the store alone."""

    def __init__(
        self,
        space: Space,
        store: Store,
        *,
        model: object,
        strategy: object,
        seed: int,
        inputs_of: Callable[[Points], dict[str, Any]] | None = None,
    ) -> None:
        self.space = space
        self.store = store
        self.seed = seed
        self.inputs_of = inputs_of or space.decode
        self._strategy = strategy
        self._fits = Fits(space, store, model, seed)
        self._ledger = Ledger(store, space.responses)
        self._viewer = Viewer(space, self._ledger, self._fits, seed)
        self._monitor = Monitor(space, self._ledger, self._fits, seed)
        self._auditor = Auditor(space, self._ledger, self._fits)
        self._review: tuple[object, Workings] = (None, Workings())

    @property
    def model(self) -> Model:
        return self._fits.model

    @cached_property
    def strategy(self) -> Strategy:
        return strategy_from(self._strategy)

    def finished(self, runs: Sequence[Run]) -> list[Run]:
        """The runs that the evidence is made of, in its order."""
        return list(self._viewer.books(runs).finished)

    def evidence(self, runs: Sequence[Run] | None = None) -> Evidence:
        """The runs so far, as arrays."""
        return self._viewer.view(runs).evidence

    def fitted(self, evidence: Evidence | None = None) -> FittedModel:
        """The model of the finished runs. Asking for it has no effect on later choices."""
        return self._fits.warm(self.evidence() if evidence is None else evidence)

    def assess(self, target_error: float | None = None) -> Assessment:
        """The error of that model. `status` gives the same figures from then on."""
        return self._reviewed().assessment(target_error or self.store.note("target"))

    def history(self) -> list[Assessment]:
        """The assessments that had figures, by rising number of runs, up to the present."""
        return self._reviewed().history()

    def ask(
        self,
        n: int,
        *,
        budget: int | None = None,
        target_error: float | None = None,
        session: str | None = None,
        replicates: bool = False,
        digits: int = DIGITS,
    ) -> Batch:
        """Choose `n` runs and store them as pending.

        Choosing is slow, so it happens outside any transaction. A choice that another process
        stored meanwhile is dropped and made again.
        """
        batch, request = Batch(), _Request(budget, target_error, replicates, digits, session)
        # A baseline needs no model. It gets one only where a target or a person awaits the error.
        at_bench = session is None and self.store.path is not None
        watching = not self._baseline or target_error is not None or at_bench
        if self.store.note("target") != target_error:
            self.store.put_note("target", target_error)
        while len(batch) < n:
            runs = self.store.runs()
            wanted = min(n - len(batch), _room(runs, budget))
            if wanted == 0:
                return Batch(batch, f"The budget of {budget} runs is spent{_waiting(runs)}.")
            view = self._viewer.view(runs)
            watched = watching and len(view.evidence) >= FEWEST_RUNS
            for step in (self._monitor.hindcast, self._monitor.read) if watched else ():
                if step(view.books, view.evidence):
                    view = self._viewer.view(runs)
            watched = watched and bool(view.books.readings)
            trials = self._checks(view, wanted, request) if watched else None
            if watched and not trials and (note := self._target_met(view, request)):
                return Batch(batch, note)
            points, planned = self._plan(view, wanted, trials, request, watched)
            if not planned:
                return Batch(batch, f"The space is used up: none left{_waiting(runs)}.")
            batch += self._store(view, points, planned, request)
        return batch

    @property
    def _baseline(self) -> bool:
        """Whether every chosen run is a uniform draw, and so an audit in itself."""
        return type(self.strategy) in (SpaceFilling, Random)

    def _reviewed(self) -> Books:
        """The books, brought up to today's model."""
        _, books, evidence, _ = self._viewer.view()
        if not books.worth_reading(self.space):
            return books
        key = (books.finished, books.workings, self.store.blob("memory"))
        if self._review[0] != key:
            self._review = key, self._monitor.review(books, evidence)
        with suppress(StoreError):  # a study that is read-only may still be assessed
            self._ledger.keep("assessed", self._review[1])
        return self._ledger.informed(books, self._review[1])

    def _target_met(self, view: View, request: _Request) -> str:
        """Words that say so, if it is."""
        books, target = view.books, request.target
        if target is None or books.drift.suspected:
            return ""
        high = books.assessment(target).high
        if high is None or high > _WITHIN_REACH * target:
            return ""
        present = self._monitor.present(books, view.evidence, {})
        found = self._ledger.informed(books, present).assessment(target)
        if found.high is None or not found.on_target:
            return ""
        self._ledger.keep("assessed", present)
        met = {"budget": request.budget, "runs": len(view.runs), "drift": books.drift.confirmed}
        self.store.put_note("met", met)
        return (
            f"The target is met: the error is at most {percent(found.high)}, under "
            f"{number(100 * target)}%{_waiting(view.runs)}."
        )

    def _checks(self, view: View, n: int, request: _Request) -> Trials | None:
        due = min(n, self._auditor.checks_due(view.runs, view.books, request.budget))
        if not due:
            return None
        rng = np.random.default_rng([self.seed, _TEST, len(view.runs)])
        taken = view.evidence.pending if request.replicates else self._viewer.spoken_for(view)
        trials = self._auditor.checks(view, taken, due, rng)
        return trials if trials.slots else None

    def _plan(
        self, view: View, n: int, trials: Trials | None, request: _Request, watched: bool
    ) -> tuple[Points, list[Run]]:
        """The next points, and a run for each that holds what the model says of it."""
        runs, books, evidence, model = view
        taken = self._viewer.spoken_for(view)
        if trials is None and not self._baseline:
            rng = np.random.default_rng([self.seed, _TEST, len(runs)])
            tested = model if watched else None
            trials = self._auditor.audits(runs, books, tested, taken, n, request.target, rng)
        slots, tests, terms = trials or Trials([], taken[:0], [])
        tests = self._settable(tests, taken, request.digits)
        chosen, repeated = self._choose(
            view._replace(evidence=evidence.awaiting(tests)), n - len(tests), request
        )
        drawn = {"layout": self._ledger.layout, "uniform": True, "weight": 1.0}
        plan: list[tuple[Points, Any, dict[str, Any]]] = [
            (point, "repeated", {"aside": True}) if repeated
            else (point, "chosen", drawn if self._baseline else {})
            for point in chosen
        ]  # fmt: skip
        for slot, point, term in zip(slots, tests, terms, strict=True):
            plan.insert(slot, (point, "audit", term))
        points = np.reshape([point for point, _, _ in plan], (len(plan), len(self.space.factors)))
        said: list[dict[str, Any]] = [{}] * len(plan)
        if watched and plan:
            said = self._monitor.forecasts(model, points, books.readings[-1], books, len(evidence))
        return points, [
            Run(0, self.inputs_of(point), origin=origin, forecast=(forecast | term) or None)
            for (point, origin, term), forecast in zip(plan, said, strict=True)
        ]

    def _store(self, view: View, points: Points, runs: list[Run], request: _Request) -> list[Run]:
        """Store the runs, less any that another process took meanwhile or the budget now lacks."""
        with self.store.writing():
            now = self.store.runs()
            others = self._viewer.stack(now[len(view.runs) :])
            lost = np.isin(fingerprints(points), fingerprints(others))
            kept = list(compress(runs, ~lost))[: _room(now, request.budget)]
            self._ledger.keep_drift(view.books.drift)
            if view.model.used is not None:
                self._fits.remember(view.model.used)
            return [self.store.add(replace(run, session=request.session)) for run in kept]

    def _choose(self, view: View, n: int, request: _Request) -> tuple[Points, bool]:
        """New points if there are any; then abandoned ones; then, on request, the least run."""
        evidence = view.evidence
        rounds = [(self._viewer.spoken_for(view), False)]
        if len(rounds[0][0]) > len(evidence.taken):
            rounds.append((evidence.taken, False))
        if request.replicates and len(evidence.taken):
            digests = fingerprints(evidence.taken).tolist()
            counts = Counter(digests)
            most_run = np.array([counts[digest] for digest in digests]) > min(counts.values())
            rounds.append((evidence.taken[most_run], True))
        for taken, repeated in rounds if n else ():
            rng = np.random.default_rng([self.seed, _CHOOSE, len(view.runs)])
            seen = replace(evidence, taken=taken)
            points = np.asarray(self.strategy.choose(self.space, seen, view.model, n, rng), float)
            points = distinct(points.reshape(-1, len(self.space.factors)), taken)[:n]
            if not self.space.allows(points).all():
                raise PeiraError("The strategy chose a point outside the bounds or constraints.")
            if len(points):
                return self._settable(points, taken, request.digits), repeated
        return evidence.taken[:0], False

    def _settable(self, points: Points, taken: Points, digits: int) -> Points:
        """The points in fewer digits, unless that would repeat one."""
        coarse = distinct(self.space.rounded(points, digits), taken) if len(points) else points
        return coarse if len(coarse) == len(points) else points


def _room(runs: Sequence[Run], budget: int | None) -> int:
    return 2**62 if budget is None else max(0, budget - sum(run.spent for run in runs))


def _waiting(runs: Sequence[Run]) -> str:
    pending = sum(run.state == "pending" for run in runs)
    return f", {pending} pending" if pending else ""
