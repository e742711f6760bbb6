"""`peira status`."""

import json as jsonlib
from dataclasses import asdict
from pathlib import Path

from peira.cli.console import show
from peira.explain.wording import counted, percent
from peira.study.status import Status
from peira.study.study import Study

_SHOWN_CAUSES = 5


def status(study: Path, /, *, json: bool = False) -> None:
    """Show the runs so far, and the error of the map.

    Parameters
    ----------
    study
        The study file.
    json
        Print one JSON object, for a script.
    """
    standing = Study.load(study).status()
    show(jsonlib.dumps(asdict(standing)) if json else describe(standing))


def describe(standing: Status) -> str:
    """The status in a few lines."""
    counts = f"{standing.done} done, {standing.failed} failed, {standing.pending} pending"
    if standing.abandoned:
        counts += f", {standing.abandoned} abandoned"
    if standing.budget:
        counts += f" ({standing.spent} of {standing.budget} spent)"
    lines = [f"Runs: {counts}"]
    lines += [f"  {n} × {cause}" for cause, n in list(standing.causes.items())[:_SHOWN_CAUSES]]
    if standing.failed and standing.failure_share is not None:
        lines.append(f"No result expected in: {percent(standing.failure_share)} of the space")
    if standing.passed is not None and (finished := standing.done + standing.failed):
        lines.append(f"Passed: {standing.passed} of {counted(finished, 'run')}")
    if standing.model:
        lines.append(f"Model: {standing.model}")
    if standing.drift:
        lines.append(f"Drift: {standing.drift}")
    lines.append(standing.summary if standing.error is None else f"Error: {standing.summary}")
    return "\n".join(lines)
