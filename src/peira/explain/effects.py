"""Effect curves: how the verdict and each response go with one factor, as the others vary."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from peira.explain.importance import Importance
from peira.explain.maps import MOST_LEVELS
from peira.explain.survey import VERDICT, Survey, quantities
from peira.explain.wording import setting
from peira.space import Floats, Ints

_CURVES = 16  # in all
_MOST_SUBJECTS = 8
_MOST_FOR_ONE = 4
_STRETCHES = 16
_FEWEST_ROWS = 20


@dataclass(frozen=True)
class Effect:
    """One quantity against one factor."""

    name: str  # of the response, or VERDICT
    subject: str
    factor: str
    positions: Floats  # from 0 to 1 along the factor's scale
    lines: Mapping[str, Floats]  # a number's median under "", or else shares by class
    spread: Floats | None  # a number's 10th and 90th percentile at each position


def effects(survey: Survey, importance: Importance) -> list[Effect]:
    """Curves for the factors that matter most to the verdict and to each response."""
    values = quantities(survey.space, survey.prediction)
    subjects = list(importance.distinct.items())[:_MOST_SUBJECTS]
    others = max(1, sum(name != VERDICT for name, _ in subjects))
    each = min(_MOST_FOR_ONE, max(1, (_CURVES - _MOST_FOR_ONE) // others))
    found = [
        _effect(survey, name, influence.subject, factor, values[name])
        for name, influence in subjects
        for factor in influence.active[: _MOST_FOR_ONE if name == VERDICT else each]
    ]
    return [effect for effect in found if effect is not None]


def _effect(survey: Survey, name: str, subject: str, factor: str, values: Floats) -> Effect | None:
    space, index = survey.space, list(survey.space.factors).index(factor)
    unit = space.factors[factor].to_unit(survey.points[:, index])
    usable = ~np.isnan(unit) & ((survey.prediction.p_failure < 0.5) | (name == VERDICT))
    unit, values = unit[usable], values[usable]
    groups = _groups(survey, index, unit)
    if len(groups) < 2:
        return None
    positions = np.array([unit[rows].mean() for rows in groups])
    if name in space.numbers:
        low, middle, high = np.array([np.quantile(values[g], [0.1, 0.5, 0.9]) for g in groups]).T
        return Effect(name, subject, factor, positions, {"": middle}, np.array([low, high]))
    shares = np.array([values[rows].mean(axis=0) for rows in groups]).T
    limited = name == VERDICT or space.labels[name].limited
    classes = [""] if limited else map(setting, survey.prediction.labels[name].classes)
    return Effect(name, subject, factor, positions, dict(zip(classes, shares, strict=True)), None)


def _groups(survey: Survey, index: int, unit: Floats) -> list[Ints]:
    """The rows at each level, or in each of some overlapping stretches of the factor, in order."""
    count = list(survey.space.factors.values())[index].count
    stretches = _STRETCHES * (6 if len(survey.space.factors) == 1 else 1)
    if survey.space.nominal[index] or (count is not None and count <= stretches):
        levels, sizes = np.unique(unit, return_counts=True)
        most = MOST_LEVELS if survey.space.nominal[index] else None
        commonest = levels[np.argsort(-sizes, kind="stable")[:most]]
        return [np.flatnonzero(unit == level) for level in np.sort(commonest)]
    centres = np.linspace(0, 1, stretches + 1)
    groups = [np.flatnonzero(np.abs(unit - centre) < 1 / stretches) for centre in centres]
    return [rows for rows in groups if len(rows) > min(_FEWEST_ROWS, len(unit) // 100)]
