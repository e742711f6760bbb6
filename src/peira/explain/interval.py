"""A 90% interval for a map's error, from a reading and the scores.

Two witnesses say beforehand what the error might be: the model's own doubt, and its churn, which
owes nothing to its calibration. The scores then show how that doubt turns into real mistakes.
docs/methods/error.md gives the reasoning.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peira.explain.reading import LAG, Reading
from peira.explain.scores import Score
from peira.models.doubt import POCKET
from peira.space import Floats

_GRID = np.linspace(math.log(1e-12), math.log(4), 600)  # the log errors that are weighed
_POWERS = np.geomspace(40, 0.02, 80)  # a mistake's chance is doubt to one of these, 1 if calibrated
_LEAST_DOUBT = 1e-7
_MOST_SCORES = 2000
_OWN_SPREAD = 0.4  # of the log error, around what each witness says
_CHURN_SPREAD = 0.6
_MOST_FALL = 0.1  # a doubt that falls faster than this may simply be wrong
_OWN_TRUST = 0.65  # the prior chance that the model's doubt is the better witness
_CHOSEN_TRUST = 0.4  # what a chosen run's score counts for, against a random draw's
_WANDER = 0.35  # how far the log of real over expected error moves from one model to the next
_SURFACE_SHAPE = 0.35  # squared errors have heavier tails than those of a normal, whose shape is ½
_FIRST_DESIGN = 10  # about how many of a study's runs come before any is scored
_NOISY_LOW = 0.4  # the lower end is at most this share of what churn says


class _Tests(NamedTuple):
    """The scores as arrays."""

    doubts: Floats
    losses: Floats
    expected: Floats
    weights: Floats  # NaN for a chosen run
    trust: Floats


def interval(readings: Sequence[Reading], scores: Sequence[Score]) -> tuple[float, float, float]:
    """The interval's lower end, the error, and the upper end, at the last of the readings."""
    reading = readings[-1]
    surface = bool(reading.variances)
    tests = _tests(scores[-_MOST_SCORES:], reading.runs)
    scale = 2 if surface else 1  # a surface is worked in mean squares
    fit = _surface_fit(reading, tests) if surface else _mistake_fit(reading, tests)
    churned = _by_churn(readings, scale)
    posterior = _prior(reading, churned, scale) * _blurred(fit, scale * _WANDER)
    unrun = sum(reading.shares)
    if not surface:
        posterior[math.log(max(unrun, 1e-9)) < _GRID] = 0
    cumulative = np.cumsum(posterior) / posterior.sum()
    low, error, high = np.exp(np.interp([0.05, 0.5, 0.95], cumulative, _GRID)).tolist()
    certain = reading.known
    if not reading.pool:
        # Scores count a noisy result as a mistake, even where the map is right. Churn does not.
        low, certain = min(low, _NOISY_LOW**scale * churned), 0.0
    # Imported runs may all lie in one corner, so only peira's own count as having looked.
    looked = min(reading.runs, len(scores) + _FIRST_DESIGN) + float(np.nansum(tests.weights))
    unseen = unrun * POCKET / looked
    if surface:
        error, high = (math.sqrt(reading.known + each) for each in (error, high))
        return math.sqrt(certain + low), error, high + unseen
    # The survey, or a small space itself, holds a whole number of wrong points.
    low = max(0.0, low - math.sqrt(low / reading.points) - 1 / reading.points)
    high = min(unrun, high + math.sqrt(high / reading.points) + unseen)
    return certain + low, reading.known + error, reading.known + high


def _tests(scores: Sequence[Score], runs: int) -> _Tests:
    rows = [(each.doubt, each.loss, each.expected, each.weight, each.runs) for each in scores]
    doubts, losses, expected, weights, then = np.array(rows, dtype=float).T
    trust = np.where(np.isnan(weights), _CHOSEN_TRUST, 1) * np.minimum(then / runs, 1)
    return _Tests(doubts, losses, expected, weights, trust)


def _by_churn(readings: Sequence[Reading], scale: int) -> float:
    """Churn is about the earlier model's error. Today's is less, if doubt has fallen since."""
    reading = readings[-1]
    if reading.churn is None:
        return reading.expected
    earlier = min(readings, key=lambda each: abs(each.runs - LAG * reading.runs))
    fall = (reading.expected + 1e-12) / (earlier.expected + 1e-12)
    return reading.churn * float(np.clip(fall, _MOST_FALL**scale, 1))


def _prior(reading: Reading, churned: float, scale: int) -> Floats:
    """Either the model's doubt is about right, or only its churn is. Both have heavy tails."""

    def around(error: float, spread: float) -> Floats:
        centre = float(np.clip(math.log(max(error, 1e-300)), _GRID[0], _GRID[-1]))
        return np.asarray((1 + ((_GRID - centre) / (scale * spread)) ** 2 / 5) ** -3 / spread)

    own = around(reading.expected, _OWN_SPREAD)
    floor = 0.5 / reading.points if scale == 1 else 0.0
    return _OWN_TRUST * own + (1 - _OWN_TRUST) * around(max(churned, floor), _CHURN_SPREAD)


def _mistake_fit(reading: Reading, tests: _Tests) -> Floats:
    """The log likelihood of each error, were the chance of a mistake a power of the doubt."""

    def chances(doubts: Floats) -> Floats:
        relative = np.clip(doubts / reading.guess, _LEAST_DOUBT, 1)
        return np.asarray(reading.guess * relative ** _POWERS[:, None])

    errors = chances(np.array(reading.doubts)) @ reading.shares
    # No one freak result may decide the matter.
    wrong = np.clip(chances(tests.doubts), 0.003, 0.997)
    fit = np.where(tests.losses > 0, np.log(wrong), np.log1p(-wrong)) @ tests.trust
    return np.interp(_GRID, np.log(errors + 1e-300), fit)


def _surface_fit(reading: Reading, tests: _Tests) -> Floats:
    """The log likelihood of each mean square, were real ones a multiple of those expected."""
    expected = np.maximum(tests.expected, 1e-300)
    as_drawn = 1 / (0.2 + 0.8 * tests.doubts / expected)
    weights = tests.trust * np.where(np.isnan(tests.weights), as_drawn, tests.weights) / expected
    multiple = (weights @ tests.losses + 1e-30) / (weights @ tests.doubts + 1e-30)
    gap = np.clip(math.log(multiple) + math.log(max(reading.expected, 1e-300)) - _GRID, -50, 50)
    return np.asarray(_SURFACE_SHAPE * tests.trust.sum() * (gap - np.exp(gap)))


def _blurred(fit: Floats, spread: float) -> Floats:
    """A likelihood from a log likelihood, allowing that it was earlier models that were scored."""
    steps = np.arange(-80, 81) * (_GRID[1] - _GRID[0]) / spread
    padded = np.pad(np.exp(fit - fit.max()), 80, mode="edge")
    return np.asarray(np.convolve(padded, np.exp(-(steps**2) / 2), mode="valid") + 1e-30)
