"""Hierarchies grown to predict one property, each on another order of the examples.

The target is the schema's last property. Properties are weighted by their relevance to it. Before
a tree learns the last of its examples it predicts them, and those predictions settle how sharp the
likelihood should be, the trend within concepts, and the size of the errors.
"""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from peira.concepts.prediction import BREADTH, Forecast, forecasts
from peira.concepts.relevance import relevance
from peira.concepts.schema import Schema
from peira.concepts.score import Score
from peira.concepts.taxonomy import Taxonomy
from peira.space import Floats, Ints

_SHARPNESS = (1.0, 0.5, 2.0, 4.0)
_HELD_OUT = 800  # examples, over all the trees
_TARGET_SHARE = 0.3  # the target's weight, as a share of all the others'
_LEAST_WEIGHT = 0.1
_MOST_TRENDS = 24
_RIDGE = 3.0


class _Averages(NamedTuple):
    """What the concepts say of some rows."""

    target: Floats  # rows × classes, or rows × (mean, variance) on the target's measure
    offsets: Floats  # how far each row's numbers lie from its concepts' means


@dataclass(frozen=True)
class _Calibration:
    sharpness: float
    trend: Floats  # numbers × (classes, or 1): the slope within a concept
    variance: tuple[float, float] = (0.0, 1.0)  # a floor and a factor


class Ensemble:
    """`weights` below 1 are the share of the trees that learn an example."""

    def __init__(
        self,
        schema: Schema,
        cells: Floats,
        score: Score,
        orders: int | None,
        rng: np.random.Generator,
        weights: Floats | None = None,
    ) -> None:
        self.schema, self._target = schema, len(schema.properties) - 1
        self._classes = len(schema.properties[-1].levels)
        self._size = len(cells)
        self._known = cells[:, -1].min(), cells[:, -1].max()
        _weigh(schema, cells, rng)
        heavy = np.argsort(-schema.weights(schema.measured), kind="stable")
        self._trending = [i for i in heavy if schema.measured[i] != self._target][:_MOST_TRENDS]
        # Order matters less the more examples there are, while each order costs as much.
        orders = orders or int(np.clip(16_000 // len(cells), 1, 8))
        self._breadth = max(BREADTH // orders, 96)
        self.trees = [Taxonomy.ready(schema, score, cells) for _ in range(orders)]
        lasts = []
        for tree in self.trees:
            order = rng.permutation(len(cells))
            if weights is not None:
                order = order[rng.random(len(cells)) * weights.max() <= weights[order]]
            first = len(order) - min(len(order) // 5, _HELD_OUT // orders)
            tree.relearn(order[:first])
            lasts.append(order[first:])
        self._calibration = self._calibrate(cells, lasts)
        for tree, last in zip(self.trees, lasts, strict=True):
            tree.relearn(last)
        if self._classes:
            counts = np.bincount(cells[:, -1].astype(int), minlength=self._classes)
            self._shares: Floats = counts / len(cells)

    def probabilities(self, cells: Floats) -> Floats:
        """Rows × classes. No class that was seen is ever ruled out."""
        averages = self._averages(cells)
        logs = np.log(averages.target + 1e-300) + averages.offsets @ self._calibration.trend
        shares: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return (self._size * shares + self._shares) / (self._size + 1)

    def measures(self, cells: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of a numeric target, on the scale of its measure."""
        if self._target not in self.schema.measured:  # it has never varied
            return np.zeros(len(cells)), np.zeros(len(cells))
        averages, (floor, factor) = self._averages(cells), self._calibration.variance
        mean = averages.target[:, 0] + averages.offsets @ self._calibration.trend[:, 0]
        low, high = self.schema.measure(self._target, np.array(self._known))
        return np.clip(mean, low - 0.25, high + 0.25), np.sqrt(
            floor + factor * averages.target[:, 1]
        )

    def numbers(self, cells: Floats) -> tuple[Floats, Floats]:
        """The same in the target's unit."""
        return self.schema.in_units(self._target, *self.measures(cells))

    def _averages(self, cells: Floats) -> _Averages:
        each = (self._ask(tree, cells, self._calibration.sharpness) for tree in self.trees)
        total = next(each)
        for averages in each:
            total = _Averages(*map(np.add, total, averages))
        return _Averages(*(part / len(self.trees) for part in total))

    def _ask(self, tree: Taxonomy, cells: Floats, sharpness: float) -> _Averages:
        target = np.empty((len(cells), self._classes or 2))
        offsets = np.empty((len(cells), len(self._trending)))
        for part, forecast in forecasts(tree, cells, sharpness, self._breadth, self._classes):
            target[part] = self._read(forecast)
            offsets[part] = forecast.found.offsets[:, self._trending]
        return _Averages(target, offsets)

    def _read(self, forecast: Forecast) -> Floats:
        if self._classes:
            return forecast.probabilities(self._target)
        return np.transpose(forecast.moments(self._target))

    def _calibrate(self, cells: Floats, lasts: list[Ints]) -> _Calibration:
        flat = np.zeros((len(self._trending), self._classes or 1))
        if not sum(map(len, lasts)) or not self.schema.properties[-1].weight:
            return _Calibration(1.0, flat)
        truth = cells[np.concatenate(lasts), -1]
        hidden = [np.column_stack([cells[last, :-1], np.full(len(last), np.nan)]) for last in lasts]
        trials = []
        for sharpness in _SHARPNESS:
            asked = (self._ask(*pair, sharpness) for pair in zip(self.trees, hidden, strict=True))
            averages = _Averages(*map(np.concatenate, zip(*asked, strict=True)))
            if self._classes:
                trials.append(_fit_classes(sharpness, averages, truth.astype(int)))
            else:
                trials.append(
                    _fit_number(sharpness, averages, self.schema.measure(self._target, truth))
                )
        return min(trials, key=lambda trial: trial[0])[1]


def _weigh(schema: Schema, cells: Floats, rng: np.random.Generator) -> None:
    """Set the schema's scales from the examples, and its weights from the relevance of each."""
    schema.review(cells, insist=True)
    target, places = len(schema.properties) - 1, np.flatnonzero(schema.counted[:-1])
    weights = np.array([each.weight for each in schema.properties])
    if len(places) > 1 and len(cells) >= 10 and weights[target]:
        sample = cells[rng.permutation(len(cells))[:20_000]]
        columns = [
            sample[:, p] if schema.nominal[p] else schema.measure(p, sample[:, p])
            for p in (*places, target)
        ]
        found = np.sqrt(
            relevance(
                np.transpose(columns[:-1]),
                schema.nominal[places],
                columns[-1],
                schema.nominal[target],
                rng,
            )
        )
        found *= found.sum() / (found @ found)
        weights[places] = np.where(found < _LEAST_WEIGHT, 0, found)
    weights[target] *= _TARGET_SHARE * max(weights[:target].sum(), 1)
    schema.weigh(weights)


def _ridge(offsets: Floats, residuals: Floats, curvature: Floats) -> Floats:
    """One Newton step from a slope of 0, under a prior that holds it near there."""
    hessian = offsets.T @ (offsets * curvature[:, None]) + _RIDGE * np.eye(offsets.shape[1])
    return cast(Floats, np.linalg.solve(hessian, offsets.T @ residuals))


def _fit_classes(sharpness: float, averages: _Averages, truth: Ints) -> tuple[float, _Calibration]:
    shares, offsets = averages
    residuals = (truth[:, None] == np.arange(shares.shape[1])) - shares
    slopes = [_ridge(offsets, r, p * (1 - p)) for r, p in zip(residuals.T, shares.T, strict=True)]
    trend = np.transpose(slopes) / 2  # each class's gain is also the others' loss
    shares = shares * np.exp(np.clip(offsets @ trend, -30, 30))
    right = shares[np.arange(len(truth)), truth] / shares.sum(axis=1)
    return float(-np.log(right + 0.02).mean()), _Calibration(sharpness, trend)


def _fit_number(sharpness: float, averages: _Averages, truth: Floats) -> tuple[float, _Calibration]:
    (mean, variance), offsets = averages.target.T, averages.offsets
    precision = np.full(len(truth), 1 / (np.mean((truth - mean) ** 2) + 1e-9))
    slopes = _ridge(offsets, (truth - mean) * precision, precision)
    loss = float(np.mean((truth - mean - offsets @ slopes) ** 2))
    scale = (loss / 4, 3 * loss / 4 / (float(variance.mean()) + 1e-9))
    return loss, _Calibration(sharpness, slopes[:, None], scale)
