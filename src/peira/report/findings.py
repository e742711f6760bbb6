"""The plain results that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from peira.explain.assessment import Assessment
from peira.explain.effects import Effect
from peira.explain.families import Families
from peira.explain.importance import Importance
from peira.explain.maps import Maps
from peira.explain.overview import Overview
from peira.explain.rules import Rules
from peira.space import Space, Value


@dataclass(frozen=True)
class Results:
    """What the model says. The figures are drawn from this."""

    space: Space
    overview: Overview
    importance: Importance
    maps: Maps
    effects: Sequence[Effect]
    assessment: Assessment
    history: Sequence[Assessment]


@dataclass(frozen=True)
class RunRow:
    """One run, as the table of runs shows it."""

    id: int
    outcome: str  # "passes", "fails", "done", "no result", "pending" or "abandoned"
    values: Mapping[str, Value | None]  # the factors and the responses
    note: str
    cause: str | None  # why there is no result


@dataclass(frozen=True)
class Findings:
    """Everything on the page."""

    title: str
    results: Results
    rules: Rules
    families: Families
    runs: Sequence[RunRow]
    budget: int | None
    spent: int
    notices: Sequence[str]  # what a reader must know first
