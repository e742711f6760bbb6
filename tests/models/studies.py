"""Small studies without a store, for the tests of models and strategies."""

import numpy as np

from peira.models.catalogue import model_from
from peira.space import Evidence, Label, Levels, Number, Range, Space

SQUARE = {"a": Range(0, 1), "b": Range(0, 1)}
LIMITED = {"y": Number(max=1.0)}
VERDICT = {"y": Label(passing=["ok"])}
MIXED = {
    "width": Range(1, 10),
    "load": Range(1, 1e3, log=True),
    "ribs": Range(0, 6, step=1),
    "grade": Levels(["low", "mid", "high"], ordered=True),
    "finish": Levels(["raw", "zinc", "paint"]),
}


def rng(seed=0):
    return np.random.default_rng(seed)


def cube(factors, low=0, high=1):
    return {f"x{index}": Range(low, high) for index in range(factors)}


def verdicts(passing):
    return np.where(passing, "ok", "crack")


def evidence_of(space, points, failed=None, **columns):
    failed = np.zeros(len(points), dtype=bool) if failed is None else failed
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return Evidence.of(space, points, [None if f else r for f, r in zip(failed, rows, strict=True)])


def fit(model, space, evidence, memory=None, seed=0):
    return model_from(model).fit(space, evidence, memory or {}, rng(seed))


def learned(model, factors, responses, truth, runs):
    """A model of `y = truth(*columns)` at random points, and fresh points to try it on."""
    space = Space(factors, responses)
    points, fresh = space.sample(runs, rng()), space.sample(2000, rng(1))
    return fit(model, space, evidence_of(space, points, y=truth(*points.T))), fresh


def explore(strategy, space, truth, runs, *, batch=5, model="gp", fails=None):
    """The points that a strategy runs, and the last model."""
    points, memory = np.empty((0, len(space.factors))), {}
    while True:
        failed = fails(*points.T) if fails else None
        evidence = evidence_of(space, points, failed, y=truth(*points.T))
        fitted = fit(model, space, evidence, memory, seed=len(points))
        if len(points) >= runs:
            return points, fitted
        chosen = strategy.choose(space, evidence, fitted, batch, rng(len(points)))
        points, memory = np.vstack([points, chosen]), fitted.memory
