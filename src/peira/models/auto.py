"""`model = "auto"`: the Gaussian process, the committee or the concept model, or a blend.

From time to time there is a trial. Each learner is fitted to the earlier runs and foretells the
later ones. The blend that foretold them best is used until the next trial.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from peira.models.blend import LabelBlend, NumberBlend
from peira.models.catalogue import learner_named
from peira.models.features import Features
from peira.models.learner import LabelFit, Learner, NumberFit, Training, filed, found_under
from peira.models.protocol import Memory
from peira.space import Floats, Ints, Number, Points, Space

F = TypeVar("F", NumberFit, LabelFit)

_RIVALS = ("gp", "network", "concepts")
_FIRST_TRIAL = 300  # runs. Before that the Gaussian process is rarely beaten...
_FIRST_TRIAL_IF_ODD = 60  # ...except on pools, and on spaces that are wide or mostly levels
_GROWTH = 1.5  # of the runs, from one trial to the next
_MOST_SCORED = 2_000
_CONVINCING = 3.0  # the gain in log likelihood for which another learner is brought in
_SMALLEST_SHARE = 0.15


class AutoLearner:
    """Learns each response with the learners that have foretold its runs best."""

    name = "gp"  # until a trial shows otherwise; then each blend names itself

    def fit_number(self, training: Training, values: Floats, response: Number) -> NumberBlend:
        def fit(learner: Learner, some: Training) -> NumberFit:
            return learner.fit_number(some, values[: len(some.points)], response)

        def foretell(fitted: NumberFit, points: Points, rows: slice) -> Floats:
            forecast = fitted.forecast(points)
            std = np.maximum(forecast.std, 1e-300)
            misses = np.clip(values[rows] - forecast.mean, -1e6 * std, 1e6 * std) / std
            return np.asarray(-np.log(std) - 2.5 * np.log1p(misses**2 / 4))  # Student's law

        return NumberBlend(*_blended(training, values, fit, foretell))

    def fit_label(self, training: Training, codes: Ints, classes: int) -> LabelBlend:
        def fit(learner: Learner, some: Training) -> LabelFit:
            return learner.fit_label(some, codes[: len(some.points)], classes)

        def foretell(fitted: LabelFit, points: Points, rows: slice) -> Floats:
            return np.log(fitted.probabilities(points)[np.arange(len(points)), codes[rows]] + 1e-3)

        return LabelBlend(*_blended(training, codes * 1.0, fit, foretell))


def _blended(
    training: Training,
    outcomes: Floats,
    fit: Callable[[Learner, Training], F],
    foretell: Callable[[F, Points, slice], Floats],
) -> tuple[dict[str, F], dict[str, float], Memory]:
    """The fits in the blend, their shares and the memory, after a trial if one is due."""
    count, rivals = len(outcomes), _rivals(training.space)
    record = found_under("trial", training.memory)
    if record and (record["runs"] > count or len(record["scores"]) != len(rivals)):
        record = {}
    memories = {name: found_under(name, training.memory) for name in rivals}
    due = _GROWTH * record["runs"] if record else _first_trial(training.space)
    seen = max(int(count / _GROWTH), int(record.get("runs", 0)))
    on_trial = count >= due and np.ptp(outcomes[:seen]) > 0
    if on_trial:
        rows, scores = slice(max(seen, count - _MOST_SCORED), count), []
        for name in rivals:
            # The memory left by the last trial has seen none of the runs to be foretold.
            earlier = replace(training.subset(slice(seen)), memory=found_under(name, record))
            fitted = fit(learner_named(name), earlier)
            scores.append(foretell(fitted, training.points[rows], rows) * training.weights[rows])
            memories[name] = memories[name] or dict(fitted.memory)
        table = np.hstack([record.get("scores", np.empty((len(rivals), 0))), scores])
        table = table[:, -min(2 * count // 3, _MOST_SCORED) :]
        record = {"runs": np.array(count), "scores": table, "shares": _shares(table)}
    shares = {n: s for n, s in zip(rivals, record.get("shares", [1.0]), strict=False) if s}
    fits = {n: fit(learner_named(n), replace(training, memory=memories[n])) for n in shares}
    memories |= {name: dict(fitted.memory) for name, fitted in fits.items()}
    kept = filed(memories)
    return fits, shares, kept | filed({"trial": record | kept if on_trial else record})


def _shares(scores: Floats) -> Floats:
    """The mixture that best explains some log likelihoods, by expectation maximisation."""
    likelihoods = np.exp(scores - scores.max(axis=0)) + 1e-12
    shares = np.full(len(scores), 1 / len(scores))
    for _ in range(50):
        shares *= (likelihoods / (shares @ likelihoods)).mean(axis=1)
    shares[shares < _SMALLEST_SHARE] = 0
    shares /= shares.sum()
    gain = np.log(shares @ likelihoods / likelihoods[0]).sum()
    return shares if gain > _CONVINCING else np.eye(len(scores))[0]


def _rivals(space: Space) -> tuple[str, ...]:
    """The concept model only stands a chance on data that was not made to order, or on levels."""
    return _RIVALS if space.pool is not None or space.nominal.mean() >= 0.5 else _RIVALS[:2]


def _first_trial(space: Space) -> int:
    odd = _rivals(space) == _RIVALS or len(Features.of(space).factors) > 40
    return _FIRST_TRIAL_IF_ODD if odd else _FIRST_TRIAL
