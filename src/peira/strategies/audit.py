"""Runs that test the model rather than teach it, though it learns from them afterwards."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from peira.models.doubt import doubt
from peira.models.protocol import FittedModel, Prediction
from peira.space import Evidence, Floats, Mask, Points, Space, fingerprints
from peira.space.arrays import spread_of

_CANDIDATES = 1024
_FLOOR = 0.2  # the share of audits that fall anywhere, however sure the model is
_NUDGE = 0.002  # of each continuous range: as good as the same design, yet not a replicate
SURE = 0.15  # the most doubt with which an earlier verdict is worth checking
_SLIGHT = 0.01  # a change of this share of a number's spread is not worth calling drift
_FLUKE, _NEIGHBOUR_FLUKE = 0.04, 0.2  # the least chance that a check differs though nothing moved
_MOST_CHANCE = 0.4  # a check that is likelier than this to differ anyway tells too little
_FAILURE = ""  # stands among the labels for the solver's failing
_MOST_ANCHORS = 300


def audits(
    space: Space, model: FittedModel, taken: Points, n: int, rng: np.random.Generator
) -> tuple[Points, Floats]:
    """Up to `n` points drawn mostly in proportion to doubt, and their importance weights.

    The chance of a draw depends on doubt alone. So among the points of any one doubt, the audits
    are a fair sample, which chosen runs are not.
    """
    candidates = space.candidates(_CANDIDATES + 4 * n, rng, taken)
    if not len(candidates):
        return candidates, np.empty(0)
    prediction = model.predict(candidates)
    doubts = doubt(space, prediction) + 1e-12
    if space.goal != "verdict":
        doubts *= 1 - prediction.p_failure + 1e-9
    density = _FLOOR + (1 - _FLOOR) * doubts / doubts.mean()
    rows = rng.choice(len(density), min(n, len(density)), replace=False, p=density / density.sum())
    return candidates[rows], 1 / density[rows]


class Checks:
    """Runs beside earlier ones, to tell a system that has moved from a model that was wrong.

    `before` is the model of the `earlier` runs, made before the surprises began. `moved` is the
    model that would hold if those runs were stale. Checks go where the two disagree most.
    """

    def __init__(
        self, space: Space, earlier: Evidence, before: FittedModel, moved: FittedModel
    ) -> None:
        self._space, self._before, self._moved = space, before, moved
        self._earlier = earlier.subset(slice(-_MOST_ANCHORS, None))

    def choose(
        self,
        taken: Points,
        n: int,
        misses: Mapping[str, float],
        wrong: float,
        rng: np.random.Generator,
    ) -> tuple[Points, list[dict[str, Any]]]:
        """Up to `n` points, and for each the terms on which it contradicts its earlier run.

        `misses` is each number's typical miss before the surprises, and `wrong` how often the
        model was then wrong when sure. Both include any noise, whatever the model believes.
        """
        earlier = self._earlier
        points, close = _beside(self._space, earlier.points, taken, rng)
        said, now = self._before.predict(points), self._moved.predict(points)
        bands, interest = self._bands(said, now, misses)
        chances, sure = np.where(close, _FLUKE, _NEIGHBOUR_FLUKE), {}
        for name in (_FAILURE, *earlier.labels):
            agreed = self._agreement(said, name)
            sure[name] = agreed >= 1 - SURE
            # The model has learned the earlier run, so it is surer of it than it should be.
            doubted = np.maximum(2 * (1 - agreed), 0 if name == _FAILURE else max(wrong, _FLUKE))
            chances += sure[name] * doubted
            interest = np.fmax(interest, sure[name] * (1 - self._agreement(now, name)))
        interest *= rng.uniform(0.7, 1, len(points)) * ~_among(points, taken)
        order = np.argsort(-interest, kind="stable")
        rows = order[np.sort(np.unique(fingerprints(points[order]), return_index=True)[1])]
        rows = rows[(interest[rows] > 0) & (chances[rows] < _MOST_CHANCE)][:n]
        anchors = fingerprints(earlier.points)
        return points[rows], [
            {
                "anchor": int(anchors[row]),
                "chance": float(chances[row]),
                "failed": bool(earlier.failed[row]) if sure[_FAILURE][row] else None,
                "bands": {name: band[row].tolist() for name, band in bands.items()},
                "labels": {
                    name: earlier.classes[name][codes[row]]
                    for name, codes in earlier.labels.items()
                    if sure[name][row]
                },
            }
            for row in rows
        ]

    def _bands(
        self, said: Prediction, now: Prediction, misses: Mapping[str, float]
    ) -> tuple[dict[str, Floats], Floats]:
        """Where each number would fall had nothing moved, and how likely it is not to."""
        bands, interest = {}, np.zeros(len(self._earlier))
        for name, values in self._earlier.numbers.items():
            mean, std = said.numbers[name].mean, said.numbers[name].std
            if name not in misses or not np.isfinite([mean, std]).all():
                continue
            spread = spread_of(values) + 1e-9 * np.abs(mean) + 1e-300
            slack = np.maximum(6 * misses[name], 4 * std) + _SLIGHT * spread
            edges = [np.fmin(mean, values) - slack, np.fmax(mean, values) + slack]
            bands[name] = np.column_stack(edges)
            gap = np.abs(now.numbers[name].mean - mean) / slack + 1e-9
            interest = np.fmax(interest, ~self._earlier.failed * gap / (1 + gap))
        return bands, interest

    def _agreement(self, prediction: Prediction, name: str) -> Floats:
        """The chance that a label, or the solver's failing, comes out as in the earlier run."""
        earlier = self._earlier
        if name == _FAILURE:
            return np.where(earlier.failed, prediction.p_failure, 1 - prediction.p_failure)
        label = prediction.labels[name]
        if not label.classes:
            return np.zeros(len(earlier))
        chances = label.probabilities[np.arange(len(earlier)), earlier.labels[name]]
        return np.asarray(np.minimum(chances, 1 - 1e-9) * ~earlier.failed)


def _beside(
    space: Space, anchors: Points, taken: Points, rng: np.random.Generator
) -> tuple[Points, Mask]:
    """A point beside each anchor, and whether it is so close as to be the same design."""
    unit = space.to_unit(anchors)
    points = anchors.copy()
    if space.listed is None:
        step = _NUDGE * rng.choice([-1.0, 1.0], unit.shape)
        smooth = [factor.count is None for factor in space.factors.values()]
        nudged = space.from_unit(
            np.where((unit + step < 0) | (unit + step > 1), -1, 1) * step + unit
        )
        nudged = np.where(smooth, nudged, anchors)
        points = np.where(space.allows(nudged)[:, None], nudged, anchors)
        if any(smooth):
            return points, np.ones(len(points), dtype=bool)
    close = ~_among(points, taken)
    others = space.candidates(_CANDIDATES, rng, taken)
    placed = space.to_unit(others)
    for row in np.flatnonzero(~close) if len(others) else ():
        gaps = np.abs(placed - unit[row])
        gaps = np.nan_to_num(np.where(space.nominal, gaps > 0, gaps), nan=0.25)
        points[row] = others[np.argmin((gaps**2).sum(axis=1))]
    return points, close


def _among(points: Points, others: Points) -> Mask:
    return np.isin(fingerprints(points), fingerprints(others))
