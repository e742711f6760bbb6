"""Any scikit-learn classifier or regressor as the learner of a study.

It sees the points as `Features`. Either kind can learn either kind of response: a regressor learns
a label as one indicator for each class, and a classifier learns which band a number lies in.
"""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtr, softmax
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from peira.errors import PeiraError
from peira.models.features import Features
from peira.models.learner import Training
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Ints, Number, Points

_FOLDS = 5
_BANDS = 5  # of a number that has not crossed a limit
_FEW_RUNS = 30  # an estimator may refuse fewer, as five nearest neighbours refuse four runs
_BLOCK = 20_000


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    features: Features

    def __call__(self, points: Points, method: str = "predict") -> Floats:
        blocks = np.array_split(points, len(points) // _BLOCK + 1)
        if not len(points):
            return self(np.full((1, points.shape[1]), np.nan), method)[:0]
        return np.concatenate([getattr(self.estimator, method)(self.features(b)) for b in blocks])


@dataclass(frozen=True)
class _Regressed:
    """A number by a regressor. Copies that each left out a fold of the runs give its spread."""

    whole: _Fitted
    folds: list[_Fitted]
    centre: float
    scale: float
    misfit: float  # the variance of the held-out errors
    response: Number
    memory: Memory = field(default_factory=dict)

    def forecast(self, points: Points) -> NumberForecast:
        mean = self.centre + self.scale * self.whole(points).ravel()
        spread = np.var([fold(points).ravel() for fold in self.folds], axis=0)
        std = self.scale * np.sqrt(self.misfit + spread)
        low, high = self.response.bounds
        return NumberForecast(mean, std, ndtr((high - mean) / std) - ndtr((low - mean) / std))


@dataclass(frozen=True)
class _Classified:
    """A label by a classifier, or by a regressor for each class. Never quite certain."""

    fitted: list[_Fitted]
    seen: Ints
    classes: int
    runs: int
    memory: Memory = field(default_factory=dict)

    def probabilities(self, points: Points) -> Floats:
        shares = self._shares(points) + 0.5 / self.runs
        chances = np.zeros((len(points), self.classes))
        chances[:, self.seen] = shares / shares.sum(axis=1, keepdims=True)
        return chances

    def _shares(self, points: Points) -> Floats:
        first = self.fitted[0]
        if len(self.fitted) > 1:
            return np.column_stack([each(points).clip(0, 1) for each in self.fitted])
        if hasattr(first.estimator, "predict_proba"):
            return first(points, "predict_proba")
        if hasattr(first.estimator, "decision_function"):
            scores = first(points, "decision_function")
            both = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            return np.asarray(softmax(both, axis=1))
        return np.asarray(first(points)[:, None] == self.seen, dtype=float)


@dataclass(frozen=True)
class _Banded:
    """A number by a classifier."""

    bands: _Classified
    means: Floats
    variances: Floats
    within: Floats  # the chance of being within the limits, in each band
    memory: Memory = field(default_factory=dict)

    def forecast(self, points: Points) -> NumberForecast:
        chances = self.bands.probabilities(points)
        mean = chances @ self.means
        variance = np.sum(chances * (self.variances + (self.means - mean[:, None]) ** 2), axis=1)
        return NumberForecast(mean, np.sqrt(variance), np.clip(chances @ self.within, 0, 1))


class EstimatorLearner:
    """Learns each response with fresh copies of an estimator."""

    def __init__(self, estimator: Any) -> None:
        if isinstance(estimator, type):
            raise PeiraError(f"model must be an estimator. Write {estimator.__name__}().")
        self.estimator, self.name = estimator, type(estimator).__name__
        if not (is_classifier(estimator) or is_regressor(estimator)):
            raise PeiraError(f"The model {self.name} is neither a classifier nor a regressor.")

    def fit_number(
        self, training: Training, values: Floats, response: Number
    ) -> _Regressed | _Banded:
        if is_classifier(self.estimator):
            return self._fit_bands(training, values, response)
        centre, scale = float(values.mean()), float(values.std())
        targets, misses = (values - centre) / scale, np.empty(len(values))
        fold_of, folds = training.rng.permutation(len(values)) % _FOLDS, []
        for fold in np.unique(fold_of):
            out = fold_of == fold
            folds.append(self._fit(training.subset(~out), targets[~out]))
            misses[out] = folds[-1](training.points[out]).ravel() - targets[out]
        misfit = float(np.average(misses**2, weights=training.weights)) + 1e-12
        return _Regressed(self._fit(training, targets), folds, centre, scale, misfit, response)

    def fit_label(self, training: Training, codes: Ints, classes: int) -> _Classified:
        seen = np.unique(codes)
        if is_classifier(self.estimator):
            fitted = [self._fit(training, codes)]
        else:
            fitted = [self._fit(training, (codes == code) * 1.0) for code in seen]
        return _Classified(fitted, seen, classes, len(codes))

    def _fit_bands(self, training: Training, values: Floats, response: Number) -> _Banded:
        low, high = response.bounds
        bands = (values >= low) * 1 + (values > high)
        crossed = np.ptp(bands) > 0
        if not crossed:
            bands = np.searchsorted(np.quantile(values, np.arange(_BANDS) / _BANDS), values)
        kinds, codes = np.unique(bands, return_inverse=True)
        members = [values[codes == code] for code in range(len(kinds))]
        within = np.array([response.passes(each[0]) for each in members], dtype=float)
        if response.limited and not crossed:
            within = (within * len(values) + 1) / (len(values) + 2)
        means, variances = np.transpose([(each.mean(), each.var()) for each in members])
        return _Banded(self.fit_label(training, codes, len(kinds)), means, variances, within)

    def _fit(self, training: Training, targets: Floats | Ints) -> _Fitted:
        features, estimator = Features.of(training.space), clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, int(training.rng.integers(2**31))))
        rows, options = np.ones(len(targets), dtype=bool), {}
        if training.weights.min() < 1 and has_fit_parameter(estimator, "sample_weight"):
            options = {"sample_weight": training.weights}
        elif training.weights.min() < 1:
            rows = training.rng.random(len(targets)) < training.weights
            if is_classifier(estimator):
                rows[np.unique(targets, return_index=True)[1]] = True
        columns = features(training.points)
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                estimator.fit(columns[rows], targets[rows], **options).predict(columns[:1])
        except ValueError as error:
            if rows.sum() >= _FEW_RUNS and not _has_rare_class(targets[rows]):
                raise PeiraError(f"The model {self.name} could not be fitted: {error}") from error
            stand_in = DummyClassifier() if is_classifier(estimator) else DummyRegressor()
            estimator = stand_in.fit(columns, targets)
        return _Fitted(estimator, features)


def _has_rare_class(targets: Floats | Ints) -> bool:
    """Whether some class has too few runs for an estimator that cross-validates."""
    return targets.dtype.kind == "i" and np.unique(targets, return_counts=True)[1].min() < _FOLDS
