"""From the stored runs to a fitted model, and from that to the next runs."""

import io
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from peira.errors import PeiraError
from peira.models.catalogue import model_from
from peira.models.protocol import FittedModel, Memory, Model, Prediction
from peira.space import Evidence, Points, Space, distinct, fingerprints
from peira.space.factors import DIGITS
from peira.strategies.catalogue import strategy_from
from peira.strategies.protocol import Strategy
from peira.study.runs import Batch, Run
from peira.study.store import Store

_FIT, _CHOOSE = 0, 1  # separate random streams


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
        self._choices = (model, strategy)
        self.inputs_of = inputs_of or space.decode
        self._points: dict[int, tuple[dict[str, Any], Points | None]] = {}
        self._fit: tuple[object, FittedModel] | None = None
        self._lock = threading.RLock()

    @cached_property
    def model(self) -> Model:
        return model_from(self._choices[0])

    @cached_property
    def strategy(self) -> Strategy:
        return strategy_from(self._choices[1])

    def finished(self, runs: Sequence[Run]) -> list[Run]:
        """The runs that the evidence is made of, in its order."""
        usable = [r for r in runs if r.state in ("done", "failed") and self._point(r) is not None]
        return sorted(usable, key=lambda run: run.finished or 0)

    def evidence(self, runs: Sequence[Run] | None = None) -> Evidence:
        """The runs so far, as arrays."""
        runs = self.store.runs() if runs is None else runs
        finished = self.finished(runs)
        return Evidence.of(
            self.space,
            self._stack(finished),
            [run.responses if run.state == "done" else None for run in finished],
            pending=self._stack([run for run in runs if run.state == "pending"]),
            seed=self.seed,
        )

    def fitted(self, evidence: Evidence | None = None) -> FittedModel:
        """The model of the finished runs. Asking for it has no effect on later choices."""
        evidence = self.evidence() if evidence is None else evidence
        arrays = [evidence.points, evidence.failed, evidence.weights]
        arrays += [*evidence.numbers.values(), *evidence.labels.values()]
        stored = self.store.blob("memory")
        key = ([array.tobytes() for array in arrays], evidence.classes, stored)
        with self._lock:
            if self._fit is None or self._fit[0] != key:
                rng = np.random.default_rng([self.seed, _FIT, len(evidence)])
                self._fit = key, self.model.fit(self.space, evidence, _unpack(stored), rng)
            return self._fit[1]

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
        batch = Batch()
        while len(batch) < n:
            runs = self.store.runs()
            wanted = min(n - len(batch), _room(runs, budget))
            if wanted == 0:
                return Batch(batch, f"The budget of {budget} runs is spent{_waiting(runs)}.")
            model = _Lazy(self, self.evidence(runs))
            points, repeated = self._choose(runs, model, wanted, replicates, digits)
            if not len(points):
                return Batch(batch, f"The space is used up: none left{_waiting(runs)}.")
            with self.store.writing():
                now = self.store.runs()
                for point in distinct(points, self._stack(now[len(runs) :]))[: _room(now, budget)]:
                    run = Run(0, self.inputs_of(point), session=session)
                    batch.append(
                        self.store.add(replace(run, origin="repeated") if repeated else run)
                    )
                if model.used is not None:
                    self.store.put_blob("memory", _pack(model.used.memory))
        return batch

    def _choose(
        self, runs: Sequence[Run], model: "_Lazy", n: int, replicates: bool, digits: int
    ) -> tuple[Points, bool]:
        """New points if there are any; then abandoned ones; then, on request, the least run."""
        evidence = model.evidence
        abandoned = self._stack([run for run in runs if run.state == "abandoned"])
        rounds = [(np.vstack([evidence.taken, abandoned]), False)]
        if len(abandoned):
            rounds.append((evidence.taken, False))
        if replicates and len(evidence.taken):
            digests = fingerprints(evidence.taken).tolist()
            counts = Counter(digests)
            most_run = np.array([counts[digest] for digest in digests]) > min(counts.values())
            rounds.append((evidence.taken[most_run], True))
        for taken, repeated in rounds:
            rng = np.random.default_rng([self.seed, _CHOOSE, len(runs)])
            seen = replace(evidence, taken=taken)
            points = np.asarray(self.strategy.choose(self.space, seen, model, n, rng), dtype=float)
            points = distinct(points.reshape(-1, len(self.space.factors)), taken)[:n]
            if not self.space.allows(points).all():
                raise PeiraError("The strategy chose a point outside the bounds or constraints.")
            if len(points):
                coarse = distinct(self.space.rounded(points, digits), taken)
                return (coarse if len(coarse) == len(points) else points), repeated
        return evidence.taken[:0], False

    def _point(self, run: Run) -> Points | None:
        """A run's point, or None when the study file no longer has one of its levels."""
        inputs, point = self._points.get(run.id, (None, None))
        if inputs != run.inputs:
            point = None
            with suppress(PeiraError):
                point = self.space.encode(run.inputs)
            self._points[run.id] = run.inputs, point
        return point

    def _stack(self, runs: Sequence[Run]) -> Points:
        points = [point for run in runs if (point := self._point(run)) is not None]
        return np.reshape(np.array(points, dtype=float), (len(points), len(self.space.factors)))


class _Lazy:
    """A fitted model that is only fitted if the strategy turns out to use it."""

    def __init__(self, planner: Planner, evidence: Evidence) -> None:
        self._planner = planner
        self.evidence = evidence
        self.used: FittedModel | None = None

    @property
    def name(self) -> str:
        return self._model().name

    @property
    def memory(self) -> Memory:
        return self._model().memory

    def predict(self, points: Points) -> Prediction:
        return self._model().predict(points)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model(), name)

    def _model(self) -> FittedModel:
        if self.used is None:
            self.used = self._planner.fitted(self.evidence)
        return self.used


def _room(runs: Sequence[Run], budget: int | None) -> int:
    return 2**62 if budget is None else max(0, budget - sum(run.spent for run in runs))


def _waiting(runs: Sequence[Run]) -> str:
    pending = sum(run.state == "pending" for run in runs)
    return f", {pending} pending" if pending else ""


def _pack(memory: Memory) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, *memory.values(), names=np.array(list(memory), dtype=str))
    return buffer.getvalue()


def _unpack(stored: bytes | None) -> Memory:
    if stored is None:
        return {}
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        return {str(name): arrays[f"arr_{index}"] for index, name in enumerate(arrays["names"])}
