"""What a model is: it is fitted to runs, and predicts with uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from peira.space import Evidence, Floats, Mask, Points, Space, Value

# What one fit hands the next as a head start: weights, length scales, a record of past scores.
# The study stores it between batches. It holds no Python objects, and a model passes over any
# entry that no longer suits the space.
Memory: TypeAlias = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class NumberForecast:
    """A numeric response at some points, in the user's unit."""

    mean: Floats  # the central estimate; the median, where the forecast is skewed
    std: Floats
    p_within: Floats  # the chance of being within the response's limits


@dataclass(frozen=True)
class LabelForecast:
    """A class response at some points."""

    classes: tuple[Value, ...]  # the labels seen so far, perhaps none
    probabilities: Floats  # points × classes; the rest of a row is for labels not yet seen
    p_within: Floats  # the chance of a passing label


@dataclass(frozen=True)
class Prediction:
    """Every response at some points, given that the simulator returns a result."""

    numbers: Mapping[str, NumberForecast]
    labels: Mapping[str, LabelForecast]
    p_failure: Floats  # the chance that the simulator returns no result

    @property
    def p_pass(self) -> Floats:
        """The chance that the simulator returns a result and every limit holds."""
        chance = 1 - self.p_failure
        for number in self.numbers.values():
            chance = chance * number.p_within
        for label in self.labels.values():
            chance = chance * label.p_within
        return chance

    @property
    def passes(self) -> Mask:
        """The predicted verdict."""
        return self.p_pass > 0.5


class FittedModel(Protocol):
    """A model of one set of runs. Predicting never changes it."""

    @property
    def name(self) -> str:
        """What to tell the user it is."""

    @property
    def memory(self) -> Memory:
        """The head start for the next fit."""

    def predict(self, points: Points) -> Prediction:
        """Forecast every response. Takes any number of points."""


@runtime_checkable
class Model(Protocol):
    """A way to learn from runs. It holds settings only, so a fit depends on its arguments alone."""

    def fit(
        self, space: Space, evidence: Evidence, memory: Memory, rng: np.random.Generator
    ) -> FittedModel:
        """Learn from the finished runs, of which there may be none."""
