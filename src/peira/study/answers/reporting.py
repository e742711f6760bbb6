"""A study's report and figures. The runs are read once, so results may arrive meanwhile."""

from collections.abc import Sequence
from pathlib import Path

from peira.errors import PeiraError
from peira.explain.effects import effects
from peira.explain.families import families
from peira.explain.importance import importance
from peira.explain.maps import maps
from peira.explain.overview import overview
from peira.explain.rules import rules
from peira.explain.survey import Survey
from peira.files import replace_file
from peira.report import figures as drawing
from peira.report.canvas import Chart
from peira.report.document import document
from peira.report.findings import Findings, Results, RunRow
from peira.study.answers.explaining import survey_of
from peira.study.planning.planner import Planner
from peira.study.runs import Run
from peira.study.settings import Settings
from peira.study.status import status_of


def figures_of(planner: Planner, target: float | None) -> dict[str, Chart]:
    """The report's figures by name."""
    return drawing.figures(_results(planner, survey_of(planner), target))


def write_report(planner: Planner, settings: Settings, path: Path) -> Path:
    """Write the report to `path`, and return that."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise PeiraError(f"Cannot write the report as {path}. End its name in .html.")
    runs = planner.store.runs()
    survey = survey_of(planner, runs)
    results, found = _results(planner, survey, settings.target_error), rules(survey)
    drift = status_of(planner.store, settings).drift
    findings = Findings(
        title=_title(settings.file or path),
        results=results,
        rules=found,
        families=families(survey, results.importance),
        runs=_rows(planner, survey, runs),
        budget=settings.budget,
        spent=sum(run.spent for run in runs),
        notices=[notice for notice in (drift, found.note) if notice],
    )
    replace_file(path, document(findings).encode(errors="replace"))
    return path


def _results(planner: Planner, survey: Survey, target: float | None) -> Results:
    weighed = importance(survey)
    return Results(
        survey.space,
        overview(survey),
        weighed,
        maps(survey, weighed.ranking),
        effects(survey, weighed),
        planner.assess(target),
        planner.history(),
    )


def _title(file: Path) -> str:
    """The file's name or, where that says nothing, its folder's."""
    name = file.absolute().parent.name if file.name == "study.toml" else file.stem
    return name or file.stem


def _rows(planner: Planner, survey: Survey, runs: Sequence[Run]) -> list[RunRow]:
    outcomes = {run.id: "no result" if run.state == "failed" else run.state for run in runs}
    if survey.space.goal == "verdict":
        passed = survey.evidence.passed(survey.space)
        for run, passes in zip(planner.finished(runs), passed, strict=True):
            if run.state == "done":
                outcomes[run.id] = "passes" if passes else "fails"
    return [
        RunRow(
            run.id,
            outcomes[run.id],
            run.inputs | run.responses,
            run.note,
            (run.cause or "failed") if run.state == "failed" else None,
        )
        for run in runs
    ]
