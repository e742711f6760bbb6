"""The report: the answer first, then the evidence for it."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from peira.explain import maps, wording
from peira.explain.assessment import Assessment
from peira.explain.families import Family
from peira.explain.margins import SOLVER, limit_text
from peira.explain.survey import VERDICT
from peira.explain.wording import brief, counted, listing, number, percent, setting, with_unit
from peira.report import figures
from peira.report.findings import Findings, RunRow
from peira.report.page import render
from peira.report.tree import Branch, in_words
from peira.simulators.protocol import Failure
from peira.space import Factor, Levels

_MOST_CELLS = 250_000  # in the table of runs
_MOST_COLUMNS = 8  # in the table of importance
_MOST_FACTORS = 20
_MOST_LEVELS = 8
# Whether more runs are needed, by the upper end of the error.
_WITHOUT_TARGET = ((0.02, "Probably not"), (0.1, "For a finer map"), (math.inf, "Probably"))


class Card(NamedTuple):
    """One part of the answer."""

    label: str
    figure: str
    detail: str


def document(findings: Findings) -> str:
    """The report as one HTML page."""
    results = findings.results
    space, importance = results.space, results.importance
    names = [*space.factors, *space.responses]
    listed = findings.runs[: _MOST_CELLS // len(names)]
    ranking = importance.ranking[:_MOST_FACTORS]
    return render(
        "report.html",
        **vars(findings),
        **vars(results),
        made=f"{datetime.now():%Y-%m-%d %H:%M}",
        cards=[_share_card(findings), _error_card(findings), _runs_card(findings)],
        outcomes=Counter(run.outcome for run in findings.runs),
        map_figures=figures.map_figures(results).values(),
        effect_figures=figures.effect_figures(results).values(),
        learning_figures=figures.learning_figures(results).values(),
        influences=dict(list(importance.distinct.items())[:_MOST_COLUMNS]),
        ranking=ranking,
        unranked=[name for name in space.factors if name not in ranking],
        branches=[_branch(family) for family in findings.families],
        causes=_by_cause(findings.runs),
        table=[(run, [_cell(run.values.get(name)) for name in names]) for run in listed],
        extents={name: _extent(factor) for name, factor in space.factors.items()},
        limits={name: limit_text(response) for name, response in space.responses.items()},
        words=wording,
        sure=maps.SURE,
        loose=maps.LOOSE,
        SOLVER=SOLVER,
        VERDICT=VERDICT,
    )


def _share_card(findings: Findings) -> Card:
    space, overview = findings.results.space, findings.results.overview
    whole = "the pool" if space.pool is not None else "the space"
    if space.goal == "verdict":
        if overview.passing is None:
            return Card("Designs that pass", "Not known yet", "It takes runs with both verdicts.")
        return Card("Designs that pass", percent(overview.passing), f"of {whole} keeps every limit")
    for name, shares in overview.classes.items():
        (commonest, share), *rest = shares.items()
        others = "".join(f"; {label} {percent(each)}" for label, each in rest[:3])
        return Card(f"Commonest {name}", commonest, f"{percent(share)} of {whole}{others}")
    for name, (low, high) in overview.ranges.items():
        span = with_unit(f"{number(low, 3)} to {number(high, 3)}", space.numbers[name].unit)
        return Card(name, span, f"over nine tenths of {whole}")
    return Card(listing(list(space.responses)[:3]), "Not known yet", "It takes more runs.")


def _error_card(findings: Findings) -> Card:
    found, goal = findings.results.assessment, findings.results.space.goal
    if found.error is None or found.low is None or found.high is None:
        return Card("Error", "Not known yet", found.note)
    meaning = {
        "verdict": "of designs get the wrong verdict",
        "classes": "of designs get the wrong class",
        "surface": "RMSE, as a share of the standard deviation",
    }[goal]
    span = f"90% interval {percent(found.low)} to {percent(found.high)}"
    if found.exact or percent(found.low) == percent(found.high):
        span = "exactly" if found.exact else "at both ends of its 90% interval"
    return Card("Error", percent(found.error), f"{meaning} ({span})")


def _runs_card(findings: Findings) -> Card:
    return Card("More runs needed?", *_advice(findings.results.assessment))


def _advice(found: Assessment) -> tuple[str, str]:
    if found.high is None:
        return "Yes", "The error cannot be told without them."
    if found.exact:
        return "No", "Every design has been run."
    if found.target is None:
        answer = next(words for bound, words in _WITHOUT_TARGET if found.high <= bound)
        gain = "At this pace, more runs would help little."
        if found.runs_needed is not None:
            gain = f"Roughly {counted(found.runs_needed, 'more run')} would halve the error."
        return answer, f"No target is set. {gain}"
    target = f"{number(100 * found.target)}%"
    if found.on_target:
        return "No", f"The error is shown to be under the target of {target}."
    if found.runs_needed is None:
        return "Yes, many", f"At this pace the target of {target} is far off."
    return f"Yes, about {found.runs_needed:,}", f"to show that the error is under {target}"


def _branch(family: Family) -> Branch:
    return Branch(
        percent(family.share),
        family.share,
        family.text,
        {"For example": in_words(family.typical)},
        [_branch(child) for child in family.children],
    )


def _by_cause(runs: Sequence[RunRow]) -> list[list[RunRow]]:
    groups: dict[str, list[RunRow]] = {}
    for run in runs:
        if run.cause is not None:
            groups.setdefault(Failure(run.cause).kind, []).append(run)
    return sorted(groups.values(), key=len, reverse=True)


def _cell(value: object) -> str:
    return brief(value, 5) if isinstance(value, bool | int | float | str) else ""


def _extent(factor: Factor) -> str:
    if isinstance(factor, Levels):
        levels = [setting(level) for level in factor.levels[:_MOST_LEVELS]]
        if factor.count > _MOST_LEVELS:
            levels.append(f"… ({factor.count:,} levels)")
        return with_unit(", ".join(levels), factor.unit)
    span = with_unit(f"{number(factor.low, 6)} to {number(factor.high, 6)}", factor.unit)
    steps = f", in steps of {setting(factor.step)}" if factor.step else ""
    return f"{span}{steps}{', on a log scale' * factor.log}"
