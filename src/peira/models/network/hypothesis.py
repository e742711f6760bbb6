"""The paper's hypothesis about a study: a plain network from the factors to the outcome."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from peira.errors import PeiraError
from peira.models.features import Features
from peira.models.network.committee import Committee, Examples, Recipe
from peira.models.network.salience import (
    ByName,
    by_factor,
    by_name,
    contributions,
    relative_effect,
)
from peira.space import Evidence, Floats, Ints, Points, Space


@dataclass(frozen=True)
class Outcomes:
    """The runs that still count, each with one class."""

    points: Points
    codes: Ints
    classes: tuple[Hashable, ...]
    weights: Floats

    @classmethod
    def of(cls, space: Space, evidence: Evidence) -> Self:
        """The verdict; without one, the labels; without those, the first number's high and low."""
        runs = evidence.subset(evidence.weights > 0)
        if space.goal == "verdict":
            return cls(
                runs.points, runs.passed(space).astype(np.int64), ("fail", "pass"), runs.weights
            )
        runs = runs.subset(~runs.failed)
        if space.goal == "surface":
            name, values = next(iter(runs.numbers.items()))
            high = values > values.mean() if len(values) else np.zeros(0)
            return cls(
                runs.points, high.astype(np.int64), (f"low {name}", f"high {name}"), runs.weights
            )
        seen, codes = np.unique(
            np.column_stack([*runs.labels.values()]), axis=0, return_inverse=True
        )
        labels = [
            tuple(runs.classes[name][code] for name, code in zip(runs.labels, row, strict=True))
            for row in seen
        ]
        classes = tuple(label if len(label) > 1 else label[0] for label in labels)
        return cls(runs.points, codes.ravel(), classes, runs.weights)

    def take(self, rows: Ints) -> "Outcomes":
        """Some of the runs."""
        return Outcomes(self.points[rows], self.codes[rows], self.classes, self.weights[rows])

    @property
    def varied(self) -> bool:
        """Whether there are two classes to tell apart."""
        return len(np.unique(self.codes)) > 1


@dataclass(frozen=True)
class Hypothesis:
    """A trained network, and what its weights say about the factors."""

    space: Space
    committee: Committee

    @classmethod
    def of(cls, space: Space, outcomes: Outcomes, recipe: Recipe, rng: np.random.Generator) -> Self:
        """Train on the outcomes, from random weights."""
        features, classes = Features.of(space), len(outcomes.classes)
        columns = features(outcomes.points)
        examples = Examples.of_classes(
            columns, features.ordered, outcomes.codes, classes, outcomes.weights
        )
        return cls(space, recipe.train(examples, {}, rng))

    def classify(self, points: Points) -> Ints:
        """The likeliest class of each point."""
        chances = self.committee.probabilities(Features.of(self.space)(points))
        return np.asarray(chances.argmax(axis=1), dtype=np.int64)

    @property
    def salience(self) -> Floats:
        """Factors × classes."""
        return by_factor(self.committee, Features.of(self.space), len(self.space.factors))

    def contributions(self, point: Points) -> Floats:
        """Factors × classes: the numerators of the relative effect at one point."""
        return contributions(self.salience, self.space.to_unit(point), self.space.nominal)


def salience_of(
    space: Space, evidence: Evidence, at: Mapping[str, object] | None = None, seed: int = 0
) -> ByName:
    """Relative salience by outcome and factor name; or, `at` some inputs, relative effect."""
    outcomes = Outcomes.of(space, evidence)
    if not outcomes.varied:
        raise PeiraError("Salience needs runs with two different outcomes. Do more runs first.")
    # The formulas ignore how saturated each unit is, so they read true only in a smooth network.
    smooth = Recipe(squares=False, sparsity=2.0, decay=0.002 * len(outcomes.codes))
    hypothesis = Hypothesis.of(space, outcomes, smooth, np.random.default_rng(seed))
    if at is None:
        return by_name(hypothesis.salience, space.factors, outcomes.classes)
    effect = relative_effect(hypothesis.contributions(space.encode(at)))
    return by_name(effect, space.factors, outcomes.classes)
