"""Maps: the model over two factors at a time, with the others held at a typical design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from peira.explain.conditions import round_to
from peira.explain.likeness import distances, most_typical
from peira.explain.margins import margins
from peira.explain.survey import Survey
from peira.explain.wording import setting
from peira.models.protocol import Prediction
from peira.space import Floats, Ints, Points, Space

SURE = 0.9  # a verdict or class less likely than this is in doubt
LOOSE = 0.2  # and so is a number whose standard deviation is this share of its whole spread
MOST_LEVELS = 12  # of a factor without an order, for it to be an axis

_MOST_RUNS = 400
_NEAR = 0.11
_OUTLINE = 200  # positions along an axis at which constraints are tried


class Zone(NamedTuple):
    """Where `depth` is above zero. Each zone is painted over those before it."""

    name: str
    depth: Floats


class Band(NamedTuple):
    """Where a field lies between two values."""

    field: Floats
    low: float
    high: float


@dataclass(frozen=True)
class Layers:
    """What is drawn on a map. Each array has an entry for each point of its grid."""

    zones: Sequence[Zone]
    doubt: Band
    regions: Ints  # which of `captions` each point falls under
    captions: Sequence[str]


@dataclass(frozen=True)
class Map:
    """A square grid of positions from 0 to 1 along `x` and `y`, row after row."""

    x: str
    y: str | None  # None when only one factor can be drawn
    layers: Layers
    excluded: Floats  # a finer square grid: 1 where a constraint is broken
    unsolved: Floats  # above zero where the solver fails, unless the layers show that
    runs: Floats  # the positions of the runs nearest to the slice
    near: Floats  # from 1 for a run on the slice to 0 for one far from it
    marks: Sequence[str]  # what became of each: "passed", "failed", "no result", a class or ""


@dataclass(frozen=True)
class Maps:
    """The maps of a study, and the design through which they cut."""

    maps: Sequence[Map] = ()
    through: dict[str, object] = field(default_factory=dict)
    subject: str = ""  # the response that is mapped, where the goal is not a verdict


def maps(survey: Survey, ranking: Sequence[str]) -> Maps:
    """A map for each pair of the three factors that matter most."""
    space = survey.space
    drawable = [
        name
        for (name, factor), nominal in zip(space.factors.items(), space.nominal, strict=True)
        if factor.count != 1 and not (nominal and (factor.count or 0) > MOST_LEVELS)
    ]
    axes = [name for name in ranking if name in drawable][:3]
    if survey.too_early or not axes:
        return Maps()
    axes += [name for name in drawable if name not in axes][: max(0, 2 - len(axes))]
    weights = np.array([name in ranking for name in space.factors], dtype=float)
    centre = _centre(survey, weights)
    pairs: list[tuple[str, str | None]] = [*combinations(axes, 2)] or [(axes[0], None)]
    subject = "" if space.goal == "verdict" else next(iter(space.labels or space.numbers))
    found = [_map(survey, centre, x, y, weights, subject) for x, y in pairs]
    return Maps(found, space.decode(centre), subject)


def _centre(survey: Survey, weights: Floats) -> Points:
    """A typical design with the rarer verdict, so that slices through it show both."""
    points, passes = survey.points, survey.prediction.passes
    if survey.space.goal == "verdict" and 0 < passes.mean() < 1:
        points = points[passes == (passes.mean() < 0.7)]
    typical = points[[most_typical(survey.space, points, weights)]]
    return np.asarray(survey.space.rounded(typical, 2)[0])


def _map(
    survey: Survey, centre: Points, x: str, y: str | None, weights: Floats, subject: str
) -> Map:
    space, evidence = survey.space, survey.evidence
    axes = [list(space.factors).index(name) for name in (x, y) if name is not None]
    prediction = survey.model.predict(_grid(space, centre, axes, math.isqrt(survey.size // 4)))
    draw = {"verdict": _verdicts, "classes": _classes, "surface": _surface}[space.goal]
    side = _OUTLINE if space.constraints else 2
    excluded = ~space.allows(_grid(space, centre, axes, side)) * bool(space.constraints)
    unit, others = space.to_unit(evidence.points), weights.copy()
    others[axes] = 0
    away = distances(space, unit, space.to_unit(centre), others)
    shown = np.argsort(away, kind="stable")[:_MOST_RUNS][::-1]
    scatter = np.linspace(0.15, 0.85, 97)[shown * 37 % 97]  # keeps runs apart on a strip
    return Map(
        x,
        y,
        draw(survey, prediction, subject),
        excluded.reshape(side, side).astype(np.float64),
        unsolved=prediction.p_failure * (space.goal != "verdict") - 0.5,
        runs=np.column_stack([unit[shown][:, axes], scatter])[:, :2],
        near=np.exp(-((away[shown] / _NEAR) ** 2)),
        marks=_marks(survey, subject)[shown].tolist(),
    )


def _grid(space: Space, centre: Points, axes: Sequence[int], side: int) -> Points:
    points, factors = np.tile(centre, (side * side, 1)), list(space.factors.values())
    along = np.linspace(0, 1, side)
    for index, positions in zip(axes, np.meshgrid(along, along), strict=False):
        points[:, index] = factors[index].from_unit(positions.ravel())
    return points


def _verdicts(survey: Survey, prediction: Prediction, subject: str) -> Layers:
    at = margins(survey, prediction)
    score = np.clip(ndtri(prediction.p_pass), -4, 4)
    # Where the model is sure, the margin places the boundary between the grid's points.
    score += np.where(np.abs(score) == 4, np.sign(score) * 1e4 * np.abs(at.slack), 0)
    causes = at.names if len(at.names) > 1 else ["fails"]
    return Layers(
        [Zone("fails", np.ones(len(score))), Zone("passes", score)],
        Band(score, -ndtri(SURE), ndtri(SURE)),
        np.where(prediction.passes, len(causes), at.governing),
        [*causes, "passes"],
    )


def _classes(survey: Survey, prediction: Prediction, subject: str) -> Layers:
    label = prediction.labels[subject]
    names, chances = [setting(each) for each in label.classes], label.probabilities
    ahead = np.maximum.accumulate(np.column_stack([np.full(len(chances), -1), chances]), axis=1)
    zones = [Zone(name, chances[:, code] - ahead[:, code]) for code, name in enumerate(names)]
    return Layers(zones, Band(chances.max(axis=1), -1, SURE), chances.argmax(axis=1), names)


def _surface(survey: Survey, prediction: Prediction, subject: str) -> Layers:
    forecast, everywhere = prediction.numbers[subject], survey.prediction.numbers[subject].mean
    levels = np.unique(np.quantile(everywhere, [0.1, 0.3, 0.5, 0.7, 0.9]))
    levels = np.unique(round_to(levels, np.gradient(levels) / 3)) if len(levels) > 1 else levels
    unit = survey.space.numbers[subject].unit
    names = [f"< {setting(levels[0], unit)}", *(f"≥ {setting(level, unit)}" for level in levels)]
    depths = [np.ones(len(forecast.mean)), *(forecast.mean - level for level in levels)]
    return Layers(
        list(map(Zone, names, depths)),
        Band(forecast.std / (everywhere.std() or 1), LOOSE, np.inf),
        np.searchsorted(levels, forecast.mean, "right"),
        names,
    )


def _marks(survey: Survey, subject: str) -> np.ndarray:
    space, evidence = survey.space, survey.evidence
    marks = np.full(len(evidence), "", dtype=object)
    if space.goal == "verdict":
        marks[:] = np.where(evidence.passed(space), "passed", "failed")
    elif space.goal == "classes":
        marks[:] = np.array([*map(setting, evidence.classes[subject])])[evidence.labels[subject]]
    marks[evidence.failed] = "no result"
    return marks
