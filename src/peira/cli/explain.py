"""`peira explain`, `inspect`, `propose` and `report`."""

from collections.abc import Sequence
from pathlib import Path

from peira.cli.console import say, show
from peira.cli.options import Count, Output
from peira.study.study import Study


def explain(study: Path, /) -> None:
    """Show which factors matter, rules for passing, and the families of passing designs.

    Parameters
    ----------
    study
        The study file.
    """
    opened = Study.load(study)
    parts = {"Rules": opened.rules(), "Importance": opened.importance()}
    for heading, part in (parts | {"Families": opened.families()}).items():
        if part:
            show("\n".join([heading, "-" * len(heading), *part.lines()]).rstrip() + "\n")
    if note := parts["Rules"].note:
        say(note)


def inspect(study: Path, /, *values: str, run: int | None = None) -> None:
    """Show one design's verdict, the limit that governs it, and the nearest runs.

    Parameters
    ----------
    study
        The study file.
    values
        NAME=VALUE, for every factor.
    run
        Start from this run's inputs, so that only the factors that differ need a value.
    """
    from peira.space.typed import design_from

    opened = Study.load(study)
    start = {} if run is None else opened.record.find(run).inputs
    show(opened.inspect(start | design_from(opened.space, values)))


def propose(
    study: Path,
    /,
    *,
    given: Sequence[str] = (),
    n: Count = 5,
    minimize: str | None = None,
    maximize: str | None = None,
    verify: bool = False,
    workers: int | None = None,
    output: Output = None,
) -> int:
    """Propose designs that are likely to pass, and differ from one another.

    Parameters
    ----------
    study
        The study file.
    given
        NAME=VALUE to keep, NAME=LOW..HIGH (either end may be left out), or NAME=A,B among levels.
    n
        How many designs.
    minimize
        A response or factor to make as small as passing allows.
    maximize
        A response or factor to make as large as passing allows.
    verify
        Run the designs, and learn from the results.
    workers
        How many of those runs go at once.
    output
        A .csv, .tsv or .xlsx file to write, in place of standard output.
    """
    from peira.space.typed import given_from
    from peira.study.lab.sheets import write_output
    from peira.tables.writing import check_format

    if output is not None:
        check_format(output)
    opened = Study.load(study)
    designs = opened.propose(
        given_from(opened.space, given),
        n,
        minimize=minimize,
        maximize=maximize,
        verify=verify,
        workers=workers,
    )
    if designs:
        write_output(opened.record, designs, output)
    if designs.note:
        say(designs.note)
    return 0 if designs else 1


def report(study: Path, /, *, output: Output = None) -> None:
    """Write the report, one HTML file that works offline, and print its path.

    Parameters
    ----------
    study
        The study file.
    output
        The file to write; by default, NAME.html beside NAME.toml.
    """
    show(Study.load(study).report(output))
