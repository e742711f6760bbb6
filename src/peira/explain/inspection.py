"""One design at a glance: its verdict, the limit that governs it, and the nearest runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from peira.errors import PeiraError, suggest
from peira.explain.likeness import distances
from peira.explain.margins import SOLVER, limit_text, margins
from peira.explain.survey import Survey
from peira.explain.wording import (
    Printed,
    aligned,
    brief,
    chance,
    listing,
    number,
    percent,
    with_unit,
)
from peira.models.protocol import Prediction
from peira.space import Points, Range, Space, Value

_NEIGHBOURS = 3
_NAMED_DIFFERENCES = 4


@dataclass(frozen=True)
class Check:
    """One response of the design, as predicted."""

    value: Value | None
    std: float | None  # for a number
    unit: str | None
    limit: str  # such as "≤ 235 MPa"; empty without one
    p_within: float
    margin: float | None  # to spare, as a share of a numeric limit; negative past it

    def cells(self) -> list[str]:
        """The prediction, the limit and how they compare, in words."""
        value = brief(self.value)
        if isinstance(self.value, float) and self.std is not None:
            value = with_unit(f"{number(self.value)} ± {number(self.std, 2)}", self.unit)
        if not self.limit:
            return [value, "", ""]
        standing = f"{chance(self.p_within)} likely to hold"
        if self.margin is not None:
            side = "to spare" if self.margin >= 0 else "past it"
            size = percent(abs(self.margin)) if abs(self.margin) < 10 else "over 1000%"
            standing = f"{size} {side}, {standing}"
        return [value, f"limit {self.limit}", standing]


@dataclass(frozen=True)
class Neighbour:
    """A finished run near the design."""

    run: int
    distance: float  # on factors scaled to 1
    outcome: str  # "passes", "fails on stress", "no result", or without limits what it gave
    differences: Mapping[str, Value | None]  # its values where they differ, rounded, furthest first


@dataclass(frozen=True, repr=False)
class Inspection(Printed):
    """What the study expects of one design."""

    passes: bool | None  # None in a study without limits
    p_pass: float | None
    governing: str | None  # the response, or "solver failure"
    responses: Mapping[str, Check]
    p_failure: float  # the chance that the solver gives no result
    nearest: Sequence[Neighbour]
    note: str = ""

    def lines(self) -> list[str]:
        lines = ["Predicted"]
        if self.p_pass is not None:
            verdict = "Passes" if self.passes else "Fails"
            verdict = f"Probably {verdict.lower()}" if 0.05 < self.p_pass < 0.95 else verdict
            odds = f"chance of passing {chance(self.p_pass)}"
            lines = [f"{verdict}: {odds}, governed by {self.governing}"]
        rows = [[name, *check.cells()] for name, check in self.responses.items()]
        if self.p_failure >= 0.01:
            rows.append([SOLVER, f"{chance(self.p_failure)} likely", "", ""])
        nearest = [[f"run {n.run}", n.outcome, _differences(n.differences)] for n in self.nearest]
        return [*lines, *aligned(rows), "Nearest runs", *aligned(nearest)]


def inspect(survey: Survey, inputs: Mapping[str, Any], run_ids: Sequence[int]) -> Inspection:
    """Inspect a design. `run_ids` name the runs of the survey's evidence."""
    space = survey.space
    for name in inputs if space.pool is None else ():
        if name not in space.factors and (missing := set(space.factors) - set(inputs)):
            raise PeiraError(f"{name!r} is not a factor. {suggest(name, sorted(missing))}")
    point = space.encode(inputs)
    if survey.evidence.failed.all():
        raise PeiraError("No run has given a result yet, so nothing can be predicted. Run some.")
    prediction = survey.model.predict(point[None])
    at = margins(survey, prediction)
    room = dict(zip(at.names, at.room[0].tolist(), strict=True))
    judged = space.goal == "verdict"
    return Inspection(
        passes=bool(prediction.passes[0]) if judged else None,
        p_pass=float(prediction.p_pass[0]) if judged else None,
        governing=at.names[at.governing[0]] if judged else None,
        responses={name: _check(space, name, prediction, room) for name in space.responses},
        p_failure=float(prediction.p_failure[0]),
        nearest=_nearest(survey, point, run_ids),
        note=" ".join(filter(None, [*_oddities(space, point), survey.caveat])),
    )


def _check(space: Space, name: str, prediction: Prediction, room: Mapping[str, float]) -> Check:
    limit = limit_text(space.responses[name])
    if name in prediction.numbers:
        forecast, unit = prediction.numbers[name], space.numbers[name].unit
        mean, std, within = forecast.mean[0], forecast.std[0], forecast.p_within[0]
        return Check(float(mean), float(std), unit, limit, float(within), room.get(name))
    label = prediction.labels[name]
    likeliest = label.classes[np.argmax(label.probabilities[0])]
    return Check(likeliest, None, None, limit, float(label.p_within[0]), None)


def _nearest(survey: Survey, point: Points, run_ids: Sequence[int]) -> list[Neighbour]:
    space, evidence = survey.space, survey.evidence
    unit, origin = space.to_unit(evidence.points), space.to_unit(point)
    away, own, names = distances(space, unit, origin), space.decode(point), list(space.factors)
    found = []
    for row in np.argsort(away, kind="stable")[:_NEIGHBOURS].tolist():
        values = space.decode(evidence.points[row])
        rough = space.decode(space.rounded(evidence.points[[row]], 2)[0])
        order = [names[index] for index in np.argsort(-np.abs(unit[row] - origin), kind="stable")]
        differences = {name: rough[name] for name in order if values[name] != own[name]}
        found.append(Neighbour(run_ids[row], float(away[row]), _outcome(survey, row), differences))
    return found


def _outcome(survey: Survey, row: int) -> str:
    space, evidence = survey.space, survey.evidence
    if evidence.failed[row]:
        return "no result"
    results = {name: float(values[row]) for name, values in evidence.numbers.items()}
    labels = {name: evidence.classes[name][codes[row]] for name, codes in evidence.labels.items()}
    if space.goal != "verdict":
        return ", ".join(f"{name} {brief(value)}" for name, value in {**results, **labels}.items())
    broken = [name for name, x in results.items() if not space.numbers[name].passes(np.array(x))]
    broken += [name for name, label in labels.items() if not space.labels[name].accepts(label)]
    return f"fails on {', '.join(broken)}" if broken else "passes"


def _oddities(space: Space, point: Points) -> list[str]:
    gaps = [name for name, value in space.decode(point).items() if value is None]
    notes = [f"No value is given for {listing(gaps)}."] if gaps else []
    notes += [
        f"{name} is outside the range that was studied."
        for (name, factor), code in zip(space.factors.items(), point, strict=True)
        if isinstance(factor, Range) and (code < factor.low or code > factor.high)
    ]
    broken = [each.text for each in space.constraints if each.violation(point[None])[0] > 0]
    return notes + [f"This design breaks the constraint {text}." for text in broken]


def _differences(values: Mapping[str, Value | None]) -> str:
    named = [f"{name} {brief(value)}" for name, value in values.items()]
    more = ", …" if len(named) > _NAMED_DIFFERENCES else ""
    return ", ".join(named[:_NAMED_DIFFERENCES]) + more or "this very design"
