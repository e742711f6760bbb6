"""The concept model: for each response, concept hierarchies grown on several orders of the runs.

Its cost grows as n log n and it passes over idle factors, which suits large, wide or noisy pools.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from peira.concepts.ensemble import Ensemble
from peira.concepts.properties import Property
from peira.concepts.schema import Schema
from peira.concepts.score import Score
from peira.models.learner import Training
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Ints, Number, Points

_RESPONSE = ("response",)  # a name that no factor has
_ORDERS = 4


@dataclass(frozen=True)
class _Fit:
    ensemble: Ensemble
    response: Number = field(default_factory=Number)

    @property
    def memory(self) -> Memory:
        return {}

    def probabilities(self, points: Points) -> Floats:
        return self.ensemble.probabilities(_cells(points, np.nan))

    def forecast(self, points: Points) -> NumberForecast:
        schema, place = self.ensemble.schema, points.shape[1]
        mean, std = self.ensemble.measures(_cells(points, np.nan))
        low, high = schema.measure(place, np.array(self.response.bounds))
        std = np.maximum(std, 1e-6)
        within = ndtr((high - mean) / std) - ndtr((low - mean) / std)
        return NumberForecast(
            *schema.in_units(place, mean, std),
            within if self.response.limited else np.ones(len(points)),
        )


class ConceptLearner:
    """The learner behind `model = "concepts"`."""

    name = "concepts"

    def fit_number(self, training: Training, values: Floats, response: Number) -> _Fit:
        return _Fit(_grow(training, Property(_RESPONSE, "continuous"), values), response)

    def fit_label(self, training: Training, codes: Ints, classes: int) -> _Fit:
        return _Fit(_grow(training, Property.classes(_RESPONSE, classes), codes.astype(float)))


def _grow(training: Training, response: Property, values: Floats) -> Ensemble:
    factors = Property.factors(training.space)
    orders = int(np.clip(20_000 // len(values), 1, _ORDERS))
    schema, cells = Schema([*factors, response]), _cells(training.points, values)
    return Ensemble(schema, cells, Score(), orders, training.rng, training.weights)


def _cells(points: Points, response: Floats | float) -> Floats:
    return np.column_stack([points, np.broadcast_to(response, len(points))])
