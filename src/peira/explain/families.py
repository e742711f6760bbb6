"""Families of passing designs: the concept hierarchy of a sample of them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from peira.explain.conditions import Condition, as_seen, round_to
from peira.explain.importance import Importance
from peira.explain.likeness import most_typical
from peira.explain.survey import Survey
from peira.explain.wording import Printed, brief, percent
from peira.models.protocol import Prediction
from peira.space import Factor, Floats, Ints, Levels, Points, Range

if TYPE_CHECKING:
    from peira.concepts.descriptions import Concept

_MEMBERS = (10, 800)
_MOST_PROPERTIES = 8
_MOST_MARKS = 3
_MOST_NAMED = 10  # values of an example that are printed; those that matter then come first
_DEPTH = 3
_LEAST_SHARE = 0.03
_TELLING = 0.72  # a mark is worth naming when no more than this share of the parent has it


@dataclass(frozen=True, repr=False)
class Family:
    """Designs that are alike."""

    share: float  # of all passing designs
    marks: tuple[Condition, ...]  # each holds for about nine members in ten
    typical: Mapping[str, Any]  # one member: its factors and predicted responses
    children: Sequence["Family"]

    @property
    def text(self) -> str:
        """What sets the family apart from its parent."""
        return ", ".join(map(str, self.marks)) or "nothing sets these apart"

    def __repr__(self) -> str:
        return f"{percent(self.share):>4}  {self.text}"


class Families(Printed, list[Family]):
    """The families, the largest first. In a study without limits, those of all designs."""

    def __init__(self, families: Iterable[Family] = (), note: str = "") -> None:
        super().__init__(families)
        self.note = note

    def lines(self) -> list[str]:
        lines = []
        for family in self:
            values = [f"{name} {brief(value)}" for name, value in family.typical.items()]
            example = ", ".join(values[:_MOST_NAMED]) + ", …" * (len(values) > _MOST_NAMED)
            lines += [repr(family), f"      for example {example}"]
        return lines


@dataclass(frozen=True)
class _Members:
    """The designs that are grouped, and the properties that they are grouped by."""

    survey: Survey
    points: Points
    prediction: Prediction
    properties: Mapping[str, tuple[Factor, Floats]]


def families(survey: Survey, importance: Importance) -> Families:
    """Group the designs that are predicted to pass, by the factors that matter."""
    if survey.too_early or (survey.one_sided and not survey.prediction.passes.all()):
        return Families(note=survey.caveat)
    points = survey.points[survey.prediction.passes][: _MEMBERS[1]]
    if len(points) < _MEMBERS[0]:
        return Families(note="Too few designs are predicted to pass for families to be told.")
    space, prediction = survey.space, survey.model.predict(points)
    columns = dict(zip(space.factors, points.T, strict=True))
    deciding = importance.ranking
    if (shares := importance.verdict) is not None:
        deciding = [name for name in shares.active if 4 * shares[name] > max(shares.values())]
    properties = {
        name: (as_seen(space.factors[name], columns[name]), columns[name])
        for name in deciding[:_MOST_PROPERTIES]
    }
    if not properties:
        return Families(note=survey.caveat or "No factor is seen to matter, so all are alike.")
    if space.goal != "verdict":
        properties = dict(_responses(survey, prediction)) | properties
    members = _Members(survey, points, prediction, properties)
    return Families(_children(members, _hierarchy(members)), survey.caveat)


def _responses(
    survey: Survey, prediction: Prediction
) -> Iterator[tuple[str, tuple[Factor, Floats]]]:
    """The predicted responses, described as factors are."""
    for name, label in prediction.labels.items():
        yield name, (Levels(label.classes), label.probabilities.argmax(axis=1) * 1.0)
    for name, forecast in list(prediction.numbers.items())[:_MOST_PROPERTIES]:
        if (low := forecast.mean.min()) < (high := forecast.mean.max()):
            yield name, (Range(low, high, unit=survey.space.numbers[name].unit), forecast.mean)


def _hierarchy(members: _Members) -> "Concept":
    from peira.concepts.descriptions import concept_of
    from peira.concepts.schema import Schema
    from peira.concepts.score import Score
    from peira.concepts.taxonomy import Taxonomy

    declared = {name: factor for name, (factor, _) in members.properties.items()}
    taxonomy = Taxonomy(Schema.declaring(declared, declared), Score())
    taxonomy.learn(np.column_stack([codes for _, codes in members.properties.values()]))
    return concept_of(taxonomy.outline)


def _children(members: _Members, parent: "Concept") -> list[Family]:
    if parent.depth == _DEPTH:
        return []
    return [
        Family(
            child.size / len(members.points),
            _marks(members, child.examples, parent.examples),
            _typical(members, child.examples),
            _children(members, child),
        )
        for child in parent.children
        if child.size >= _LEAST_SHARE * len(members.points) or not parent.depth
    ]


def _marks(members: _Members, rows: Ints, parent: Ints) -> tuple[Condition, ...]:
    """What most members have and much of the parent has not, the most telling first."""
    found = []
    for name, (factor, codes) in members.properties.items():
        own, known = (codes[each][~np.isnan(codes[each])] for each in (rows, parent))
        if len(own) >= 0.8 * len(rows) and (mark := _bulk(name, factor, own, known)) is not None:
            found.append((float(mark.holds(known).mean()), mark))
    found.sort(key=lambda pair: pair[0])
    telling = [mark for share, mark in found if share <= _TELLING][:_MOST_MARKS]
    return tuple(telling or [mark for share, mark in found[:1] if share < 0.95])


def _bulk(name: str, factor: Factor, own: Floats, parent: Floats) -> Condition | None:
    """A condition that about nine in ten of the values meet."""
    if isinstance(factor, Levels) and not factor.ordered:
        levels, counts = np.unique(own.astype(np.int64), return_counts=True)
        order = np.argsort(-counts, kind="stable")
        needed = int(np.searchsorted(np.cumsum(counts[order]), 0.9 * len(own))) + 1
        few = needed <= 4
        return (
            Condition(name, factor, levels=frozenset(levels[order[:needed]].tolist()))
            if few
            else None
        )
    ends = np.quantile(own, [0.05, 0.95], method="nearest")
    step = 1 if isinstance(factor, Levels) else factor.step or 0
    low, high = ends[0], ends[1] + step
    if isinstance(factor, Range) and (not step or np.ptp(ends) > 100 * step):
        width = np.full(2, np.ptp(ends) or np.ptp(parent) / 100 or 1.0)
        spacing = (np.minimum(width, ends) if factor.log else width) / 15
        rounded = round_to(ends + np.array([-1, 1]) * spacing, spacing)
        low, high = factor.settable(rounded) if step else rounded
    low = low if np.mean(parent < low) > 0.1 else -math.inf
    high = high if np.mean(parent >= high) > 0.1 else math.inf
    bounded = math.isfinite(low) or math.isfinite(high)
    return Condition(name, factor, float(low), float(f"{high:.12g}")) if bounded else None


def _typical(members: _Members, rows: Ints) -> dict[str, Any]:
    space, prediction = members.survey.space, members.prediction
    chance = prediction.p_pass[rows]
    rows = rows[chance >= min(0.95, np.median(chance))]
    weights = np.array([name in members.properties for name in space.factors], dtype=float)
    row = rows[most_typical(space, members.points[rows], weights)]
    design = space.decode(space.rounded(members.points[[row]], 3)[0])
    design |= {name: float(each.mean[row]) for name, each in prediction.numbers.items()}
    for name, label in prediction.labels.items():
        design[name] = label.classes[np.argmax(label.probabilities[row])]
    if len(design) <= _MOST_NAMED:
        return design
    return {name: design[name] for name in (*members.properties, *space.responses)} | design
