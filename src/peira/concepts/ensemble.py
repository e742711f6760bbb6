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
