"""How much of the expected error at each point is down to each response."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from peira.models.doubt import surface_doubt
from peira.models.learner import FAILURE
from peira.models.protocol import FittedModel, Prediction
from peira.space import Floats, Points, Space

_ASIDE = 0.15  # the worth of the responses with no say in the goal, against those with one
# Doubt counts by this power of itself. Models are most often wrong in being too sure, so a faint
# doubt over a wide region deserves more runs than it claims.
_TILT = 0.6
_HOPELESS = 0.7  # a chance of failure
# Users are told where the solver fails, so that edge is worth something even where it changes no
# verdict: this much against the goal, until its doubt is down to a rough share of the space.
_EDGE_WORTH, _ROUGH_EDGE = 0.2, 0.015


@dataclass(frozen=True)
class Stakes:
    """What is to be gained at any point, on one scale for all responses."""

    space: Space
    model: FittedModel
    worths: dict[str, float]
    edge_worth: float  # of the doubt whether the solver fails, for its own sake
    error: float  # what the model expects on the goal, summed over the responses

    @classmethod
    def surveyed(cls, space: Space, model: FittedModel, survey: Points) -> tuple[Self, Floats]:
        """The stakes, scaled on uniform draws from the space; and their totals at those draws.

        Responses outside the study's goal get a fixed part of the attention, however sure they are.
        """
        prediction = model.predict(survey)
        typical = {name: part.mean() for name, part in _errors(space, prediction).items()}
        aside = {
            "verdict": [name for name, each in space.responses.items() if not each.limited],
            "classes": list(space.numbers),
            "surface": [],
        }[space.goal]
        main = sum(mean for name, mean in typical.items() if name not in aside) + 1e-30
        rest = sum(typical[name] for name in aside) + 1e-30
        worths = {name: _ASIDE / rest if name in aside else 1 / main for name in typical}
        edge = _edge(prediction).mean() + 1e-30
        attention = min(_EDGE_WORTH * max(edge - _ROUGH_EDGE, 0) / main, 1)
        stakes = cls(space, model, worths, attention / edge, main)
        return stakes, stakes._total(prediction)

    def at(self, points: Points) -> Floats:
        """The total at each point, which is above zero."""
        return self._total(self.model.predict(points))

    def shares(self, prediction: Prediction) -> dict[str, Floats]:
        """Each response's share of the total at each point."""
        parts = self._parts(prediction)
        total = sum(parts.values())
        return {name: part / total for name, part in parts.items()}

    def _total(self, prediction: Prediction) -> Floats:
        return np.asarray(sum(self._parts(prediction).values()) ** _TILT)

    def _parts(self, prediction: Prediction) -> dict[str, Floats]:
        errors = _errors(self.space, prediction)
        parts = {name: self.worths[name] * error + 1e-30 for name, error in errors.items()}
        if self.edge_worth:
            parts[FAILURE] = parts.get(FAILURE, 0) + self.edge_worth * _edge(prediction)
        return parts


def promise(prediction: Prediction) -> Floats:
    """How far a run at each point is counted on to return a result.

    Not at all where it most likely fails: nothing is ever learned there, so the doubt would grow
    until it outweighed any small chance.
    """
    return np.clip(1 - prediction.p_failure / _HOPELESS, 0, 1)


def _edge(prediction: Prediction) -> Floats:
    return np.minimum(prediction.p_failure, 1 - prediction.p_failure)


def _errors(space: Space, prediction: Prediction) -> dict[str, Floats]:
    """For each response, the error at each point that knowing the response would remove."""
    chances = {name: each.p_within for name, each in prediction.numbers.items()}
    chances |= {name: each.p_within for name, each in prediction.labels.items()}
    chances = {name: each for name, each in chances.items() if space.responses[name].limited}
    errors = {}
    if chances:
        chances[FAILURE] = 1 - prediction.p_failure
        logs = {name: np.log(np.maximum(chance, 1e-300)) for name, chance in chances.items()}
        whole = sum(logs.values())
        for name, chance in chances.items():
            errors[name] = np.minimum(chance, 1 - chance) * np.exp(whole - logs[name])
    for name, label in prediction.labels.items():
        if name not in chances:
            errors[name] = (1 - label.probabilities.max(axis=1, initial=0)) * promise(prediction)
    for name, number in prediction.numbers.items():
        if name not in chances:
            errors[name] = surface_doubt(number) * promise(prediction)
    return {name: np.clip(np.nan_to_num(error), 0, None) for name, error in errors.items()}
