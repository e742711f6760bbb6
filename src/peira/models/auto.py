"""`model = "auto"`: the Gaussian process, the committee or the concept model, or a blend.

From time to time there is a trial. Each learner is fitted to the earlier runs and foretells the
later ones. The blend that foretold them best is used until the next trial.

Those runs were chosen where the model in use was least sure, and there mere vagueness scores well.
So a rival must beat not the Gaussian process alone, but its best blend with a vague copy of itself.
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
_FIRST_TRIAL_IF_ODD = 90  # ...except on pools, and on spaces that are wide or mostly levels
_GROWTH = 1.5  # of the runs, from one trial to the next
_MOST_SCORED = 2_000
_CONVINCING = 4.0  # the gain in log likelihood for which another learner is brought in
_SMALLEST_SHARE = 0.15
_HEAD_START = 5  # runs that the Gaussian process is taken to have foretold best


class AutoLearner:
    """Learns each response with the learners that have foretold its runs best."""

    name = "gp"  # until a trial shows otherwise; then each blend names itself

    def fit_number(self, training: Training, values: Floats, response: Number) -> NumberBlend:
        def fit(learner: Learner, some: Training) -> NumberFit:
            return learner.fit_number(some, values[: len(some.points)], response)

        def foretell(fitted: NumberFit, points: Points, rows: slice) -> Floats:
            forecast = fitted.forecast(points)
            std = np.outer([1, 5], np.maximum(forecast.std, 1e-300))
            misses = np.clip(values[rows] - forecast.mean, -1e6 * std, 1e6 * std) / std
            return np.asarray(-np.log(std) - 2.5 * np.log1p(misses**2 / 4))  # Student's law

        return NumberBlend(*_blended(training, values, fit, foretell))

    def fit_label(self, training: Training, codes: Ints, classes: int) -> LabelBlend:
        def fit(learner: Learner, some: Training) -> LabelFit:
            return learner.fit_label(some, codes[: len(some.points)], classes)

        def foretell(fitted: LabelFit, points: Points, rows: slice) -> Floats:
            chances = fitted.probabilities(points)[np.arange(len(points)), codes[rows]]
            return np.log([chances + 1e-3, np.full(len(points), 1 / classes)])

        return LabelBlend(*_blended(training, codes.astype(float), fit, foretell))


def _blended(
    training: Training,
    outcomes: Floats,
    fit: Callable[[Learner, Training], F],
    foretell: Callable[[F, Points, slice], Floats],
) -> tuple[dict[str, F], dict[str, float], Memory]:
    """The fits in the blend, their shares and the memory, after a trial if one is due.

    `foretell` gives two rows of log likelihoods: a fit's own, and a vague version's.
    """
    count, rivals = len(outcomes), _rivals(training.space)
    record = found_under("trial", training.memory)
    if record and (record["runs"] > count or len(record["shares"]) != len(rivals)):
        record = {}
    memories = {name: found_under(name, training.memory) for name in rivals}
    due = _GROWTH * record["runs"] if record else _first_trial(training.space)
    seen = max(int(count / _GROWTH), int(record.get("runs", 0)))
    on_trial = count >= due and np.ptp(outcomes[:seen]) > 0
    if on_trial:
        rows = slice(max(seen, count - _MOST_SCORED), count)
        scores: list[Floats] = []
        for name in rivals:
            # The memory left by the last trial has seen none of the runs to be foretold.
            earlier = replace(training.subset(slice(seen)), memory=found_under(name, record))
            fitted = fit(learner_named(name), earlier)
            scores.append(foretell(fitted, training.points[rows], rows) * training.weights[rows])
            memories[name] = memories[name] or dict(fitted.memory)
        latest = np.array([scores[0][1], *(own for own, _ in scores)])
        table = np.hstack([record.get("scores", latest[:, :0]), latest])
        table = table[:, -min(2 * count // 3, _MOST_SCORED) :]
        record = {"runs": np.array(count), "scores": table, "shares": _shares(table)}
    shares = {n: s for n, s in zip(rivals, record.get("shares", [1.0]), strict=False) if s}
    fits = {n: fit(learner_named(n), replace(training, memory=memories[n])) for n in shares}
    memories |= {name: dict(fitted.memory) for name, fitted in fits.items()}
    kept = filed(memories)
    return fits, shares, kept | filed({"trial": record | kept if on_trial else record})


def _shares(scores: Floats) -> Floats:
    """Each learner's share, from the log likelihoods of the vague copy and then of each learner."""
    likelihoods = np.exp(scores - scores.max(axis=0)) + 1e-12
    (shares, blended), (_, alone) = _best_mixture(likelihoods), _best_mixture(likelihoods[:2])
    if blended - alone < _CONVINCING:
        return np.asarray(np.eye(len(scores) - 1)[0])
    shares = np.where(shares[1:] < _SMALLEST_SHARE * shares[1:].sum(), 0, shares[1:])
    return np.asarray(shares / shares.sum())


def _best_mixture(likelihoods: Floats) -> tuple[Floats, float]:
    """Its shares and its log likelihood, by expectation maximisation."""
    shares = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(50):
        shares *= (likelihoods / (shares @ likelihoods)).sum(axis=1)
        shares[1] += _HEAD_START
        shares /= shares.sum()
    return shares, float(np.log(shares @ likelihoods).sum())


def _rivals(space: Space) -> tuple[str, ...]:
    """The concept model only stands a chance on data that was not made to order, or on levels."""
    return _RIVALS if space.pool is not None or space.nominal.mean() >= 0.5 else _RIVALS[:2]


def _first_trial(space: Space) -> int:
    odd = _rivals(space) == _RIVALS or len(Features.of(space).factors) > 40
    return _FIRST_TRIAL_IF_ODD if odd else _FIRST_TRIAL
