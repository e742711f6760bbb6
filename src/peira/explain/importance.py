"""Which factors matter: total Sobol indices of the model, by Jansen's estimator.

One factor at a time is drawn afresh at many points. Half the mean squared change that this makes,
over the variance, is the share of the variation in which that factor has a hand.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from peira.explain.survey import VERDICT, Survey, quantities
from peira.explain.wording import Printed, aligned, listing, percent, setting
from peira.space import Floats, Ints, Mask, Value

Direction: TypeAlias = Literal["up", "down", "mixed", "none", "idle"]  # classes have none

_IDLE = 0.005  # a smaller total index is within what a model makes up from nothing
_ONE_WAY = 0.8  # nine tenths of the change goes the same way
_PAIRS = (200, 3_000)  # for each factor
_NAMED_IDLE = 8
_TRENDS = {
    "up": "raises it",
    "down": "lowers it",
    "mixed": "acts both ways",
    "none": "changes the class",
    "idle": "idle",
}


@dataclass(frozen=True, repr=False)
class Influence(Printed, Mapping[str, float]):
    """Each factor's share in one response or in the verdict, largest first. They add up to 1."""

    subject: str  # what goes up or down: the response, or the chance of passing
    total: Mapping[str, float]  # the total Sobol indices; interactions take their sum past 1
    direction: Mapping[str, Direction]  # of the subject, as the factor rises
    highest_at: Mapping[str, Value] = field(default_factory=dict)  # for levels without an order
    note: str = ""

    def __getitem__(self, factor: str) -> float:
        return self.total[factor] / (sum(self.total.values()) or 1)

    def __iter__(self) -> Iterator[str]:
        return iter(self.total)

    def __len__(self) -> int:
        return len(self.total)

    @property
    def active(self) -> list[str]:
        """The factors that are not idle, largest share first."""
        return [name for name in self if self.direction[name] != "idle"]

    def trend(self, factor: str) -> str:
        """The factor's direction in words."""
        if factor in self.highest_at:
            return f"highest at {setting(self.highest_at[factor])}"
        return _TRENDS[self.direction[factor]]

    def lines(self) -> list[str]:
        rows = [(name, percent(self[name]).rjust(4), self.trend(name)) for name in self.active]
        lines = [self.subject, *aligned(rows)]
        if idle := [name for name in self if self.direction[name] == "idle"]:
            named = listing(idle) if len(idle) <= _NAMED_IDLE else f"{len(idle)} factors"
            lines.append(f"  idle: {named}")
        return lines


@dataclass(frozen=True, repr=False)
class Importance(Printed, Mapping[str, Influence]):
    """An `Influence` for each response by name, and for the verdict under "passes"."""

    influences: Mapping[str, Influence]
    note: str = ""

    def __getitem__(self, name: str) -> Influence:
        return self.influences[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.influences)

    def __len__(self) -> int:
        return len(self.influences)

    @property
    def verdict(self) -> Influence | None:
        """The factors' shares in the verdict; None without limits, or until both are seen."""
        return self.get(VERDICT)

    @property
    def ranking(self) -> list[str]:
        """The factors that matter to anything: by the verdict first, then by the responses."""
        weights: dict[str, float] = {}
        for name, influence in self.items():
            for factor in influence.active:
                weight = influence[factor] * (100 if name == VERDICT else 1)
                weights[factor] = weights.get(factor, 0) + weight
        return sorted(weights, key=lambda factor: -weights[factor])

    @property
    def distinct(self) -> dict[str, Influence]:
        """The influences, less a response that only repeats the verdict."""
        repeated = self.verdict.total if self.verdict else None
        return {k: each for k, each in self.items() if k == VERDICT or each.total != repeated}

    def lines(self) -> list[str]:
        return [line for influence in self.distinct.values() for line in (*influence.lines(), "")]


def importance(survey: Survey) -> Importance:
    """How much each factor matters to the verdict and to each response."""
    if survey.too_early:
        return Importance({}, survey.too_early)
    space = survey.space
    values = quantities(space, survey.prediction)
    works = survey.prediction.p_failure < 0.5  # elsewhere a response has no value to explain
    if survey.one_sided:
        values.pop(VERDICT, None)
    spreads = {
        name: _variance(each if name == VERDICT else each[works]) for name, each in values.items()
    }
    values = {name: each for name, each in values.items() if spreads[name] > 0}
    rows, density = _starts(survey)
    totals = np.zeros((len(values), len(space.factors)))
    slopes = np.zeros_like(totals)
    rng = survey.rng("importance")
    for index in range(len(space.factors) if values else 0):
        moved = survey.points[rows]
        moved[:, index] = rng.choice(survey.points[:, index], len(rows))
        rise = np.sign(np.nan_to_num(moved[:, index] - survey.points[rows, index]))
        after = survey.model.predict(moved)
        changed = quantities(space, after)
        # A pair could have been drawn from either end, so both ends' densities count.
        ends = density[survey.prediction.passes[rows] * 1] + density[after.passes * 1]
        weights = _preferring(space.allows(moved)) * 2 / ends
        both_work = _preferring(works[rows] & (after.p_failure < 0.5))
        for place, (name, before) in enumerate(values.items()):
            weight = weights if name == VERDICT else weights * both_work
            change = changed[name] - before[rows]
            squared = weight @ (change**2).sum(axis=1) / (weight.sum() or 1)
            totals[place, index] = squared / 2 / spreads[name]
            if change.shape[1] == 1:
                along = weight * rise * change[:, 0]
                slopes[place, index] = along.sum() / (np.abs(along).sum() or 1)
    influences = {
        name: _influence(survey, name, values[name], total, slope)
        for name, total, slope in zip(values, totals, slopes, strict=True)
    }
    return Importance(influences, survey.caveat)


def _variance(values: Floats) -> float:
    """The variance summed over the columns, and exactly 0 for a constant."""
    return float((values - values[0]).var(axis=0).sum()) if len(values) else 0.0


def _preferring(wanted: Mask) -> Mask:
    """The wanted pairs, or all of them when hardly any are, as under a very tight constraint."""
    return wanted if wanted.mean() > 0.03 else np.ones_like(wanted)


def _starts(survey: Survey) -> tuple[Ints, Floats]:
    """Rows to start from, and how densely failing and passing rows were taken.

    The rarer verdict gets up to half of them, or a small passing region would hardly be seen.
    """
    passes = survey.prediction.passes
    pairs = int(np.clip(2 * survey.size // len(survey.space.factors), *_PAIRS))
    groups = [np.flatnonzero(~passes), np.flatnonzero(passes)]
    sizes = np.array([len(group) for group in groups])
    quota = pairs // np.count_nonzero(sizes)
    rows = np.concatenate([np.resize(group, quota) for group in groups if len(group)])
    return rows, quota / np.where(sizes > 0, sizes, len(passes))


def _influence(
    survey: Survey, name: str, values: Floats, totals: Floats, slopes: Floats
) -> Influence:
    space = survey.space
    direction: dict[str, Direction] = {}
    highest_at = {}
    factors = list(space.factors.items())
    order = np.argsort(-totals, kind="stable")
    for index in order:
        key, factor = factors[index]
        if totals[index] < min(_IDLE, 0.2 / len(factors)):
            direction[key] = "idle"
        elif values.shape[1] > 1:
            direction[key] = "none"
        elif space.nominal[index] or abs(slopes[index]) < _ONE_WAY:
            direction[key] = "mixed"
            if space.nominal[index]:
                highest_at[key] = factor.decode(_best_level(survey.points[:, index], values[:, 0]))
        else:
            direction[key] = "up" if slopes[index] > 0 else "down"
    subject = name
    if name == VERDICT:
        subject = "chance of passing"
    elif name in space.labels and space.labels[name].limited:
        subject = f"chance that {name} passes"
    total = dict(zip(direction, totals[order].tolist(), strict=True))
    return Influence(subject, total, direction, highest_at)


def _best_level(codes: Floats, values: Floats) -> int:
    """The level with the highest mean, shrunk so that a level seen once or twice cannot win."""
    known = ~np.isnan(codes)
    levels = codes[known].astype(np.int64)
    sums = np.bincount(levels, values[known] - values.mean(), minlength=1)
    return int(np.argmax(sums / (np.bincount(levels, minlength=1) + 0.005 * len(codes))))
