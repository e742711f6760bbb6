"""`peira predict` and `peira export`."""

from pathlib import Path

from peira.cli.console import say
from peira.cli.options import Output
from peira.files import keep_apart
from peira.study.lab.sheets import run_columns, write_output
from peira.study.study import Study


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
    from peira.study.answers.predicting import Forecast

    keep_apart(file, output)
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
