"""A whole model from a learner that knows one response at a time.

Each response gets its own fit, and so does the simulator's failing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from peira.models.protocol import LabelForecast, Memory, NumberForecast, Prediction
from peira.space import Evidence, Floats, Ints, Label, Mask, Number, Points, Space, Value

FAILURE = ""  # stands among the responses for the simulator's failing


@dataclass(frozen=True)
class Training:
    """What a learner is given beside the targets."""

    space: Space
    points: Points
    weights: Floats  # above 0 and at most 1
    memory: Memory  # from the last fit of the same response; empty at first
    rng: np.random.Generator

    def subset(self, rows: Mask | Ints | slice) -> Self:
        """The same, for some of the runs."""
        return replace(self, points=self.points[rows], weights=self.weights[rows])


def filed(parts: Mapping[str, Memory]) -> dict[str, NDArray[Any]]:
    """Several memories as one, each under its name."""
    return {f"{name}|{key}": entry for name, part in parts.items() for key, entry in part.items()}


def found_under(name: str, memory: Memory) -> dict[str, NDArray[Any]]:
    """The part that was filed under a name."""
    prefix = f"{name}|"
    return {k.removeprefix(prefix): entry for k, entry in memory.items() if k.startswith(prefix)}


class NumberFit(Protocol):
    """One numeric response, learned."""

    @property
    def memory(self) -> Memory: ...

    def forecast(self, points: Points) -> NumberForecast: ...


class LabelFit(Protocol):
    """One class response, learned."""

    @property
    def memory(self) -> Memory: ...

    def probabilities(self, points: Points) -> Floats:
        """Points × classes, each row summing to 1."""


class Outlook(NamedTuple):
    """What runs at some points would teach, in units of each point's own standard deviation."""

    correlation: Floats  # points × points, of the part of the response that runs can pin down
    noise: Floats  # the variance with which a run at each point would measure that part


@runtime_checkable
class Foresighted(Protocol):
    """A fit that knows what more runs would teach it. Strategies use that where it is offered."""

    def outlook(self, points: Points) -> Outlook | None: ...


class Learner(Protocol):
    """Learns one response. It is only called when there are two different outcomes to learn."""

    @property
    def name(self) -> str: ...

    def fit_number(self, training: Training, values: Floats, response: Number) -> NumberFit: ...

    def fit_label(self, training: Training, codes: Ints, classes: int) -> LabelFit: ...


@dataclass(frozen=True)
class _FlatNumber:
    """A number that has not varied yet. The rule of succession keeps it short of certain."""

    value: float
    runs: int
    response: Number

    @property
    def memory(self) -> Memory:
        return {}

    def forecast(self, points: Points) -> NumberForecast:
        ones = np.ones(len(points))
        seen_within = self.runs * bool(self.response.passes(np.array(self.value)))
        p_within = (seen_within + 1) / (self.runs + 2) if self.response.limited else 1.0
        std = (abs(self.value) or 1.0) / (self.runs + 1)
        return NumberForecast(self.value * ones, std * ones, p_within * ones)


@dataclass(frozen=True)
class _FlatLabel:
    """A label that has not varied yet, with the rest of the chance left for a new one."""

    counts: Ints

    @property
    def memory(self) -> Memory:
        return {}

    def probabilities(self, points: Points) -> Floats:
        shares = (self.counts + (self.counts > 0)) / (self.counts.sum() + 2)
        return np.tile(shares, (len(points), 1))


@dataclass(frozen=True)
class ResponseFits:
    """The fitted model: a fit for each response, and one for failure once a run has failed."""

    learner: str
    space: Space
    classes: Mapping[str, tuple[Value, ...]]
    numbers: Mapping[str, NumberFit]
    labels: Mapping[str, LabelFit]
    failure: LabelFit | None  # class 1 is failure

    @property
    def name(self) -> str:
        """The learner's name. A fit may have one of its own, as a blend does."""
        names = {key or "failure": getattr(fit, "name", None) for key, fit in self.fits.items()}
        named = {key: name for key, name in names.items() if name}
        if len(set(named.values())) > 1:
            return "; ".join(f"{name} for {key}" for key, name in named.items())
        return next(iter(named.values()), self.learner)

    @property
    def fits(self) -> dict[str, NumberFit | LabelFit]:
        """Every fit by the name of its response."""
        failure = {} if self.failure is None else {FAILURE: self.failure}
        return {**self.numbers, **self.labels, **failure}

    @property
    def memory(self) -> Memory:
        return filed({name: fit.memory for name, fit in self.fits.items()})

    def predict(self, points: Points) -> Prediction:
        labels = {
            name: _label_forecast(self.space.labels[name], self.classes[name], fit, points)
            for name, fit in self.labels.items()
        }
        failure = self.failure
        return Prediction(
            numbers={name: fit.forecast(points) for name, fit in self.numbers.items()},
            labels=labels,
            p_failure=failure.probabilities(points)[:, 1] if failure else np.zeros(len(points)),
        )


@dataclass(frozen=True)
class PerResponse:
    """The model that applies one learner to every response."""

    learner: Learner

    def fit(
        self, space: Space, evidence: Evidence, memory: Memory, rng: np.random.Generator
    ) -> ResponseFits:
        current = evidence.subset(evidence.weights > 0)
        done = current.subset(~current.failed)

        def training(runs: Evidence, name: str) -> Training:
            return Training(space, runs.points, runs.weights, found_under(name, memory), rng)

        numbers = {
            name: self._fit_number(training(done, name), done.numbers[name], response)
            for name, response in space.numbers.items()
        }
        labels = {
            name: self._fit_label(training(done, name), done.labels[name], len(done.classes[name]))
            for name in space.labels
        }
        failure = None
        if current.failed.any():
            failure = self._fit_label(
                training(current, FAILURE), current.failed.astype(np.int64), 2
            )
        return ResponseFits(self.learner.name, space, evidence.classes, numbers, labels, failure)

    def _fit_number(self, training: Training, values: Floats, response: Number) -> NumberFit:
        if len(values) and values.min() < values.max():
            return self.learner.fit_number(training, values, response)
        return _FlatNumber(float(values[0]) if len(values) else np.nan, len(values), response)

    def _fit_label(self, training: Training, codes: Ints, classes: int) -> LabelFit:
        counts = np.bincount(codes, minlength=classes)
        if np.count_nonzero(counts) > 1:
            return self.learner.fit_label(training, codes, classes)
        return _FlatLabel(counts)


def _label_forecast(
    response: Label, classes: tuple[Value, ...], fit: LabelFit, points: Points
) -> LabelForecast:
    probabilities = fit.probabilities(points)
    if not response.limited:
        return LabelForecast(classes, probabilities, np.ones(len(points)))
    accepted = np.array([response.accepts(label) for label in classes], dtype=float)
    # Until both verdicts are seen, the chance kept for a new label goes to the missing verdict.
    unseen = (1 - probabilities.sum(axis=1)) * (1 - accepted.max() if classes else 0.5)
    return LabelForecast(classes, probabilities, np.clip(probabilities @ accepted + unseen, 0, 1))
