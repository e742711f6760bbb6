"""A reading: what a fitted model says of its own error, in few enough numbers to store."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peira.models.doubt import doubt
from peira.models.protocol import FittedModel, Prediction
from peira.space import Evidence, Floats, Ints, Points, Space, fingerprints
from peira.space.arrays import spread_of

LAG = 0.65  # churn is taken against a model with about this share of the runs
_POINTS = 4096
_SURFACE_POINTS = 1024  # every point of a surface has an error, so fewer tell as much
_EDGES = np.concatenate([10.0 ** np.arange(-6, -1, 0.5), [0.1, 0.2, 0.3, 0.4, 0.5, 0.7]])


@dataclass(frozen=True)
class Reading:
    """One model, surveyed. Errors are shares of the space or, for a surface, mean squares."""

    model: str
    runs: int  # how many runs it had learned, stale ones aside
    after: int  # the place of the last of them in the order of results
    points: int  # how many points were surveyed
    finite: bool  # the space is a pool or a small grid
    pool: bool  # its rows' results are the truth, so none of their scatter is noise
    known: float  # the error on points that have been run
    doubts: list[float]  # the other points, in bands of doubt: each band's mean doubt
    shares: list[float]  # and its share of the space
    guess: float  # the chance that a blind guess is wrong
    failure_share: float
    variances: dict[str, float]  # of each response of a surface; empty for the other goals
    spreads: dict[str, float]  # each number's interquartile range
    churn: float | None = None  # how far its map is from that of a model with fewer runs

    @property
    def expected(self) -> float:
        """The error that the model expects on points that have not been run."""
        return float(np.dot(self.doubts, self.shares))

    @property
    def error(self) -> float:
        """The study's error, by the model's own account."""
        return (self.known + self.expected) ** (0.5 if self.variances else 1)


class Survey:
    """Points that stand for the whole space. They stay the same, so maps can be compared."""

    def __init__(self, space: Space, seed: int) -> None:
        self._space, self._seed = space, seed

    @cached_property
    def points(self) -> Points:
        size = _SURFACE_POINTS if self._space.goal == "surface" else _POINTS
        if self._everything is not None and len(self._everything) <= size:
            return self._everything
        return self._space.sample(size, np.random.default_rng([self._seed, 2]))

    @property
    def _everything(self) -> Points | None:
        return self._space.listed if self._space.pool is None else self._space.pool

    def _covered(self, evidence: Evidence) -> bool:
        listed = self._space.listed
        if listed is None or len(evidence) < len(listed):
            return False
        return bool((_rows(listed, evidence) >= 0).all())

    def read(self, model: FittedModel, evidence: Evidence, after: int) -> tuple[Reading, Floats]:
        """A model's reading, and its map of the points, which `churn` compares with another."""
        space, fresh = self._space, evidence.subset(evidence.weights >= 1)
        points, whole = self.points, self._everything
        prediction = model.predict(points)
        variances = _variances(space, prediction)
        drawn = _map(space, prediction, variances)
        if whole is not None and whole is not points and self._covered(fresh):
            points, prediction = whole, model.predict(whole)
        rows = np.full(len(points), -1) if whole is None else _rows(points, fresh)
        run = rows >= 0
        # Only a verdict can be wrong where the solver gives no result.
        counts = np.ones(len(points))
        if space.goal != "verdict":
            counts = 1 - prediction.p_failure + 1e-9
            counts[run] = ~fresh.failed[rows[run]] + 1e-9
        counts /= counts.sum()
        losses = _losses(space, prediction, fresh, rows, variances) if run.any() else 0.0
        doubts = doubt(space, prediction)[~run]
        bands = np.searchsorted(_EDGES, doubts)
        shares = np.bincount(bands, counts[~run])
        sums = np.bincount(bands, counts[~run] * doubts)
        failing = (prediction.p_failure > 0.5).astype(float)
        failing[run] = fresh.failed[rows[run]]
        outcomes = np.prod([max(2.0, len(each)) for each in evidence.classes.values()])
        return Reading(
            model=str(model.name),
            runs=len(fresh),
            after=after,
            points=len(points),
            finite=whole is not None,
            pool=space.pool is not None,
            known=float(np.sum(counts * run * losses)),
            doubts=(sums[shares > 0] / shares[shares > 0]).tolist(),
            shares=shares[shares > 0].tolist(),
            guess=float(1 - 1 / outcomes) if space.goal == "classes" else 0.5,
            failure_share=float(failing.mean()),
            variances=variances,
            spreads={name: spread_of(each.mean) for name, each in prediction.numbers.items()},
        ), drawn

    def churn(self, earlier: Floats, later: Floats) -> float:
        """The error that the earlier map would have, were the later one the truth."""
        if self._space.goal == "surface":
            squares = np.mean((earlier - later) ** 2, axis=0)
            return float(np.mean(squares / (np.maximum(later.var(axis=0), squares) + 1e-300)))
        return float(np.mean((earlier != later).any(axis=1)))


def _variances(space: Space, prediction: Prediction) -> dict[str, float]:
    if space.goal != "surface":
        return {}
    works = prediction.p_failure <= max(0.5, prediction.p_failure.min())
    with np.errstate(all="ignore"):
        return {
            name: float(np.nan_to_num(f.mean[works].var() + np.mean(f.std[works] ** 2))) or 1.0
            for name, f in prediction.numbers.items()
        }


def _map(space: Space, prediction: Prediction, variances: dict[str, float]) -> Floats:
    """Points × the columns that the study's error is measured on."""
    if space.goal == "verdict":
        return prediction.passes[:, None].astype(float)
    if space.goal == "surface":
        return np.nan_to_num(np.column_stack([prediction.numbers[n].mean for n in variances]))
    none = np.full(len(prediction.p_failure), -1.0)
    labels = prediction.labels.values()
    return np.column_stack([f.probabilities.argmax(axis=1) if f.classes else none for f in labels])


def _rows(points: Points, evidence: Evidence) -> Ints:
    """The latest run at each point, or -1."""
    if not len(evidence):
        return np.full(len(points), -1)
    digests, wanted = fingerprints(evidence.points), fingerprints(points)
    order = np.argsort(digests, kind="stable")
    found = order[np.searchsorted(digests[order], wanted, side="right") - 1]
    return np.where(digests[found] == wanted, found, -1)


def _losses(
    space: Space,
    prediction: Prediction,
    evidence: Evidence,
    rows: Ints,
    variances: dict[str, float],
) -> Floats:
    """The loss at each point, against the run that `rows` names."""
    drawn = _map(space, prediction, variances)
    if space.goal == "verdict":
        return np.asarray(drawn[:, 0] != evidence.passed(space)[rows], dtype=float)
    if space.goal == "classes":
        codes = np.column_stack([evidence.labels[name][rows] for name in prediction.labels])
        return np.asarray((drawn != codes).any(axis=1) & ~evidence.failed[rows], dtype=float)
    values = np.column_stack([evidence.numbers[name][rows] for name in variances])
    scales = np.array(list(variances.values()))
    if (rows >= 0).all() and not np.isnan(values).all():  # the true variances are known
        scales = np.where((spread := np.nanvar(values, axis=0)) > 0, spread, scales)
    return np.asarray(np.nan_to_num((drawn - values) ** 2 / scales).mean(axis=1))
