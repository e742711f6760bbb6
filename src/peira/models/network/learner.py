"""`model = "network"`: a committee for each response. Its disagreement is the uncertainty."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import ndtr

from peira.models.features import Features
from peira.models.learner import Training
from peira.models.network.committee import Committee, Examples, Recipe
from peira.models.network.network import squared_error
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Ints, Number, Points

_BULK = 2.0  # within this many spreads of the median, a response keeps nearly its own scale
_WIDE_FROM = 1_000  # runs, from which twice the hidden units pay


@dataclass(frozen=True)
class _Scale:
    """A response as the networks see it: logged if that is more even, with its tails drawn in."""

    log: bool
    centre: float
    spread: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        log = values.min() > 0 and _lopsidedness(np.log(values)) < _lopsidedness(values) / 1.5
        values = np.log(values) if log else values
        low, centre, high = np.quantile(values, [0.16, 0.5, 0.84])
        return cls(bool(log), centre, (high - low) / 2 or values.std())

    def inward(self, values: Floats) -> Floats:
        if self.log:
            values = np.log(values, out=np.full(values.shape, -np.inf), where=values > 0)
        return _BULK * np.arcsinh((values - self.centre) / (_BULK * self.spread))

    def outward(self, scaled: Floats) -> Floats:
        values = self.centre + _BULK * self.spread * np.sinh(scaled / _BULK)
        return np.exp(np.minimum(values, 700)) if self.log else values


def _lopsidedness(values: Floats) -> float:
    """Skewness from quantiles, which one wild value cannot move."""
    low, centre, high = np.quantile(values, [0.05, 0.5, 0.95])
    return float(abs(high + low - 2 * centre) / (high - low)) if high > low else 0.0


@dataclass(frozen=True)
class _NumberFit:
    committee: Committee
    features: Features
    scale: _Scale
    response: Number
    misfit: float  # the variance of the errors that all members share

    @property
    def memory(self) -> Memory:
        return self.committee.memory

    def forecast(self, points: Points) -> NumberForecast:
        answers = self.committee.outputs(self.features(points))[:, 0]
        mean, std = answers.mean(axis=0), np.sqrt(answers.var(axis=0) + self.misfit)
        low, high = self.scale.inward(np.array(self.response.bounds))
        return NumberForecast(
            mean=self.scale.outward(mean),
            std=(self.scale.outward(mean + std) - self.scale.outward(mean - std)) / 2,
            p_within=ndtr((high - mean) / std) - ndtr((low - mean) / std),
        )


@dataclass(frozen=True)
class _LabelFit:
    committee: Committee
    features: Features

    @property
    def memory(self) -> Memory:
        return self.committee.memory

    def probabilities(self, points: Points) -> Floats:
        return self.committee.probabilities(self.features(points))


@dataclass(frozen=True)
class CommitteeLearner:
    """Learns one response with a committee, going on from the weights of its last fit."""

    recipe: Recipe = field(default_factory=Recipe)
    name: str = "network"

    def fit_number(self, training: Training, values: Floats, response: Number) -> _NumberFit:
        features, scale = Features.of(training.space), _Scale.of(values)
        columns, targets = features(training.points), scale.inward(values)[None]
        examples = Examples(columns, features.ordered, targets, squared_error, training.weights)
        committee = self._train(examples, training)
        residuals = committee.outputs(columns).mean(axis=0)[0] - targets[0]
        # Few runs are fitted exactly, so there the held-out error stands in. It falls about as 1/n.
        misfit = max(
            float(np.average(residuals**2, weights=training.weights)),
            committee.held_out_error / len(values) / 2,
            1e-8,
        )
        return _NumberFit(committee, features, scale, response, misfit)

    def fit_label(self, training: Training, codes: Ints, classes: int) -> _LabelFit:
        features = Features.of(training.space)
        columns = features(training.points)
        examples = Examples.of_classes(columns, features.ordered, codes, classes, training.weights)
        return _LabelFit(self._train(examples, training), features)

    def _train(self, examples: Examples, training: Training) -> Committee:
        recipe = self.recipe
        if len(training.points) >= _WIDE_FROM:
            recipe = replace(recipe, hidden=2 * recipe.hidden)
        return recipe.train(examples, training.memory, training.rng)
