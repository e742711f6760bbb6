"""Designs that are likely to pass, differ from one another, and may be the best at something."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from peira import limits
from peira.errors import PeiraError, suggest
from peira.explain.given import Given
from peira.explain.likeness import spread_out
from peira.explain.margins import margins
from peira.explain.survey import Survey
from peira.explain.wording import Printed, aligned, brief, chance, counted, listing
from peira.space import Floats, Ints, Points, Space, distinct, fingerprints

# Chances of passing that are asked of a proposal, the strictest that can be met. A search finds
# the very places where a model is too hopeful, so the first is far above the 95% that is meant.
_BARS = (0.999, 0.99, 0.95, 0.9)
_LUCKY = 2 / 3
_APART = 0.08  # how far apart the designs for an objective are kept, on factors scaled to 1
_REACHES = (0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02)
_PARENTS, _CHILDREN = 16, 40
_MOST_LISTED = 200_000


class Objective(NamedTuple):
    """A response to make small (`sign` 1) or large (-1)."""

    name: str
    sign: int

    @classmethod
    def of(cls, space: Space, minimize: str | None, maximize: str | None) -> Self | None:
        """The objective that a user asked for, if any."""
        if minimize is not None and maximize is not None:
            raise PeiraError("Give minimize or maximize, not both. Put a limit on the other one.")
        if (name := maximize if minimize is None else minimize) is None:
            return None
        if name not in space.numbers and not _is_scale(space, name):
            known = [*space.numbers, *(each for each in space.factors if _is_scale(space, each))]
            raise PeiraError(
                f"{name!r} is not a numeric response or factor. {suggest(name, known)}"
            )
        return cls(name, -1 if minimize is None else 1)


class Choice(NamedTuple):
    """The designs that a search chose."""

    points: Points
    likely: bool  # False when they are only the nearest misses
    note: str


class Proposals(Printed, list[dict[str, Any]]):
    """Designs, each a dict of the factors and the predictions.

    When none is likely to pass they are the nearest misses: `passes` is False in each, and `note`
    says so.
    """

    def __init__(self, designs: Iterable[dict[str, Any]] = (), note: str = "") -> None:
        super().__init__(designs)
        self.note = note

    def lines(self) -> list[str]:
        names = [name for name in (self[0] if self else ()) if not str(name).endswith("_std")]
        rows = [[brief(design.get(name), 6) for name in names] for design in self]
        return aligned([list(map(str, names)), *rows]) if rows else []


@dataclass(frozen=True)
class _Field:
    """The designs tried so far."""

    points: Points
    chance: Floats
    slack: Floats
    cost: Floats  # the objective, to be made small

    def __add__(self, other: "_Field") -> "_Field":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return _Field(*map(np.concatenate, pairs))

    def safest_first(self) -> Ints:
        return np.lexsort((-self.slack, -np.round(self.chance, 4)))

    def shortlist(self, n: int) -> Ints:
        """The rows over the highest bar that `n` designs clear, the safest first."""
        order = self.safest_first()
        bar = next((bar for bar in _BARS if (self.chance >= bar).sum() >= n), _BARS[-1])
        return order[self.chance[order] >= bar]


def propose(
    survey: Survey, given: Mapping[str, Any], n: int, objective: Objective | None
) -> Choice:
    """Up to `n` designs that keep the given values and the constraints."""
    if not isinstance(n, Integral) or n < 1:
        raise PeiraError(f"The number of designs must be a whole number, 1 or more, not {n!r}.")
    limits.within(n, limits.PROPOSALS, "designs to propose")
    space, allowed = survey.space, Given(survey.space, given)
    if survey.evidence.failed.all():
        note = "Nothing can be proposed until a run has given a result."
        return Choice(survey.evidence.points[:0], False, note)
    field = _search(survey, allowed, n, objective)
    rows = field.shortlist(n)
    if not len(rows):
        rows = field.safest_first()
        rows = rows[spread_out(space, field.points[rows[: 100 * n]], n, _APART)]
        return Choice(field.points[rows], False, _why_none(survey, field, rows))
    if objective is not None:
        rows = rows[np.argsort(field.cost[rows], kind="stable")][: max(2_000, 20 * n)]
        rows = rows[spread_out(space, field.points[rows], n, _APART)]
        rows = rows[np.argsort(field.cost[rows], kind="stable")]
    else:
        # The furthest apart of a few of the safer ones. Of all, they would be the corners.
        safer = rows[: max(3 * len(rows) // 4, 4 * n)]
        few = survey.rng("few").choice(len(safer), min(len(safer), 10 * n), replace=False)
        rows = safer[np.sort(few)]
        rows = rows[spread_out(space, field.points[rows], n)]
    short = f"Only {counted(len(rows), 'design')} found likely to pass." if len(rows) < n else ""
    return Choice(field.points[rows], True, f"{short} {survey.caveat}".strip())


def _search(survey: Survey, allowed: Given, n: int, objective: Objective | None) -> _Field:
    """Try designs at random; then, unless that is plenty, around the best of them."""
    rng = survey.rng("proposals")
    if (listed := allowed.listed()) is not None:
        return _tried(survey, rng.permutation(listed)[:_MOST_LISTED], objective)
    field = _tried(survey, allowed.sample(max(survey.size // 2, 8 * n), rng), objective)
    for reach in _REACHES:
        if objective is None and (field.chance >= _BARS[0]).sum() >= 20 * n:
            break
        rows = field.shortlist(n)
        if objective is not None and len(rows) and field.chance[rows].min() >= _BARS[0]:
            rows = rows[np.argsort(field.cost[rows], kind="stable")]
        else:
            rows = field.safest_first()
            if objective is not None:  # where no design is sure, work on both at once
                likely = field.shortlist(n)
                rows = np.append(likely[np.argsort(field.cost[likely])][:100], rows)
        rows = rows[:400]
        parents = field.points[rows[spread_out(survey.space, field.points[rows], _PARENTS, _APART)]]
        children = allowed.near(np.repeat(parents, _CHILDREN, axis=0), reach, rng)
        if len(children := distinct(children, field.points)):
            field += _tried(survey, children, objective)
    return field


def _tried(survey: Survey, points: Points, objective: Objective | None) -> _Field:
    space, prediction = survey.space, survey.model.predict(points)
    p_pass = _with_experience(survey, points, prediction.p_pass)
    cost = np.zeros(len(points))
    if objective is not None and objective.name in space.factors:
        cost = objective.sign * points[:, list(space.factors).index(objective.name)]
    elif objective is not None:
        cost = objective.sign * prediction.numbers[objective.name].mean
    return _Field(points, p_pass, margins(survey, prediction).slack, cost)


def _with_experience(survey: Survey, points: Points, p_pass: Floats) -> Floats:
    """The model's chances, overruled for designs that have been run, and capped while it guesses.

    A design that passed counts as likely unless the model puts that down to luck.
    """
    current = survey.evidence.subset(survey.evidence.weights >= 1)
    passed, keys = current.passed(survey.space), fingerprints(points)
    proven = np.isin(keys, fingerprints(current.points[passed]))
    if survey.too_early:
        p_pass = p_pass / 2
    else:
        proven &= p_pass > _LUCKY
    p_pass = np.where(proven, np.maximum(p_pass, _BARS[-1]), p_pass)
    return np.where(np.isin(keys, fingerprints(current.points[~passed])), 0.0, p_pass)


def _why_none(survey: Survey, field: _Field, rows: Ints) -> str:
    if survey.too_early:
        runs = counted(len(survey.evidence), "run")
        return f"With {runs}, no design can be called likely to pass. These are only guesses."
    at = margins(survey, survey.model.predict(field.points[rows]))
    causes = Counter(at.names[limit] for limit in at.governing) if len(at.names) > 1 else {}
    held_back = f", held back by {listing(list(causes))}" if causes else ""
    return (
        f"No design is likely to pass: that takes a chance of {chance(_BARS[-1])}, and the best "
        f"found is {chance(field.chance.max())}. "
        f"These are the nearest misses{held_back}. {survey.caveat}"
    ).strip()


def _is_scale(space: Space, name: str) -> bool:
    return name in space.factors and not space.nominal[list(space.factors).index(name)]
