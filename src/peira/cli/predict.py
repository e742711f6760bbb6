"""`peira predict` and `peira export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from peira.cli.console import say
from peira.errors import PeiraError
from peira.study.sheets import run_columns, write_output
from peira.study.study import Study

Output = Annotated[Path | None, Parameter(name=("--output", "-o"))]


def predict(study: Path, file: Path, /, *, output: Output = None) -> None:
    """Predict the responses and the verdict for each row of a table.

    Parameters
    ----------
    study
        The study file.
    file
        A CSV or XLSX file with a column for each factor.
    output
        The file to write, as .csv or .xlsx. By default it goes to standard output.
    """
    from peira.study.frames import Forecast

    if output and output.is_file() and file.is_file() and output.samefile(file):
        raise PeiraError(f"{output} is the table being read. Write to another file.")
    opened = Study.load(study)
    forecast = Forecast.of(opened.planner, file)
    write_output(opened.record, forecast.whole(), output)
    for remark in forecast.remarks:
        say(remark)


def export(study: Path, /, *, output: Output = None) -> None:
    """Write the table of runs.

    Parameters
    ----------
    study
        The study file.
    output
        The file to write, as .csv or .xlsx. By default it goes to standard output.
    """
    record = Study.load(study).record
    write_output(record, run_columns(record, record.store.runs()), output)
