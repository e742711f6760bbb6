"""A study's explanations and proposals, from its store to the user's own names and rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from peira.explain import importance as _importance
from peira.explain import inspection, proposals
from peira.explain import rules as _rules
from peira.explain.survey import Survey
from peira.explain.wording import counted
from peira.models.protocol import FittedModel
from peira.space import Points, fingerprints
from peira.study.planning.planner import Planner
from peira.study.runs import Run

if TYPE_CHECKING:
    from peira.explain.families import Families

_EXPLAIN = 7  # a random stream apart from the planner's
_LATEST: WeakKeyDictionary[Planner, tuple[FittedModel, _importance.Importance]]
_LATEST = WeakKeyDictionary()


def survey_of(planner: Planner, runs: Sequence[Run] | None = None) -> Survey:
    """The survey of the study's model. The same runs always give the same one."""
    evidence = planner.evidence(runs)
    rng = np.random.default_rng([planner.seed, _EXPLAIN])
    return Survey(planner.space, planner.fitted(evidence), evidence, rng)


def importance(planner: Planner) -> _importance.Importance:
    """Which factors matter, and in which direction. It is worked out once for each fit."""
    survey = survey_of(planner)
    if planner not in _LATEST or _LATEST[planner][0] is not survey.model:
        _LATEST[planner] = survey.model, _importance.importance(survey)
    return _LATEST[planner][1]


def rules(planner: Planner) -> _rules.Rules:
    """Short rules for the study's goal, and for where the solver fails."""
    return _rules.rules(survey_of(planner))


def failure_rules(planner: Planner) -> _rules.Rules:
    """Rules for where the solver fails. While it never has, no model is fitted."""
    if not any(run.state == "failed" for run in planner.store.runs()):
        return _rules.Rules()
    return _rules.failure_rules(survey_of(planner))


def families(planner: Planner) -> "Families":
    """The families of passing designs."""
    from peira.explain.families import families

    return families(survey_of(planner), importance(planner))


def inspect(planner: Planner, inputs: Mapping[str, Any]) -> inspection.Inspection:
    """One design's verdict, governing limit and nearest runs."""
    runs = planner.store.runs()
    run_ids = [run.id for run in planner.finished(runs)]
    return inspection.inspect(survey_of(planner, runs), inputs, run_ids)


def propose(
    planner: Planner,
    given: Mapping[str, Any],
    n: int,
    minimize: str | None,
    maximize: str | None,
    run: Callable[[Sequence[Mapping[str, Any]]], Sequence[Run]] | None,
) -> proposals.Proposals:
    """Designs that are likely to pass. With `run`, they are tried, and come back as measured."""
    from peira.study.answers.predicting import predictions

    objective = proposals.Objective.of(planner.space, minimize, maximize)
    points, likely, note = proposals.propose(survey_of(planner), given, n, objective)
    if not len(points):
        return proposals.Proposals(note=note)
    designs = predictions(planner, [planner.inputs_of(point) for point in points])
    for design in designs:
        design["passes"] = likely  # a near miss may have better than even odds
    if run is None:
        return proposals.Proposals(designs, note)
    return _verified(planner, points, designs, run, "" if likely else note)


def _verified(
    planner: Planner,
    points: Points,
    designs: list[dict[str, Any]],
    run: Callable[[Sequence[Mapping[str, Any]]], Sequence[Run]],
    note: str,
) -> proposals.Proposals:
    """Run the designs, save those that have been run, and put results in place of predictions."""
    keys = fingerprints(points).tolist()
    known = _results(planner)
    if fresh := [point for point, key in zip(points, keys, strict=True) if key not in known]:
        run([planner.inputs_of(point) for point in fresh])
        known = _results(planner)
    passed = 0
    for design, key in zip(designs, keys, strict=True):
        result, passes = known.get(key, (None, False))
        passed += passes
        design |= {name: result and result.responses.get(name) for name in planner.space.responses}
        design |= {f"{name}_std": None for name in planner.space.numbers}
        design["passes"] = passes
        design |= {"run": result and result.id, "state": result.state if result else "abandoned"}
    outcome = "passed" if planner.space.goal == "verdict" else "gave a result"
    summary = f"Verified: {passed} of {counted(len(designs), 'design')} {outcome}."
    return proposals.Proposals(designs, f"{note} {summary} Responses are as measured.".strip())


def _results(planner: Planner) -> dict[int, tuple[Run, bool]]:
    """The latest run of each design that still describes the system, and whether it passed."""
    runs = planner.store.runs()
    evidence = planner.evidence(runs)
    keys, passed = fingerprints(evidence.points).tolist(), evidence.passed(planner.space).tolist()
    rows = zip(keys, planner.finished(runs), passed, evidence.weights, strict=True)
    return {key: (each, passes) for key, each, passes, weight in rows if weight >= 1}
