"""`peira ask`, `peira tell` and `peira abandon`."""

from pathlib import Path

from peira.cli.console import say
from peira.cli.options import OptionalCount, Output
from peira.study.study import Study

_USUAL_BATCH = 8


def ask(
    study: Path,
    /,
    *,
    n: OptionalCount = None,
    output: Output = None,
    pending: bool = False,
    repeat: list[int] | None = None,
    replicates: bool = False,
) -> None:
    """Write a sheet of the next experiments.

    Parameters
    ----------
    study
        The study file.
    n
        How many new runs: 8 by default, or none with --pending or --repeat.
    output
        The sheet to write, as .xlsx or .csv. By default it goes to standard output.
    pending
        Include the runs that were asked for earlier and still have no result.
    repeat
        Include a new run with the inputs of the run with this id. May be given several times.
    replicates
        When every design has been run, go round again.
    """
    opened = Study.load(study)
    n = (0 if pending or repeat else _USUAL_BATCH) if n is None else n
    batch = opened.sheet(output, n, pending=pending, repeat=repeat or (), replicates=replicates)
    pool, settings = opened.record.pool, opened.settings
    if pool and pool.others and not settings.factors and batch and batch[0].id == 1:
        say(f"Columns of the pool that are not used as factors: {', '.join(pool.others)}.")
    if batch and output:
        say(f"Wrote {len(batch)} run{'s' * (len(batch) > 1)} to {output}.")
        say(f"Fill it in, then: peira tell {study} {output}")
    if batch.note or not batch:
        say(batch.note or "There are no runs to write.")
    if not pending and (waiting := opened.status().pending - len(batch)):
        say(f"Earlier runs still pending: {waiting}. To write them again, add --pending.")


def tell(
    study: Path,
    file: Path,
    /,
    *,
    correct: bool = False,
    earlier: bool = False,
    anyway: bool = False,
) -> int:
    """Store the results in a sheet, or import earlier runs.

    Parameters
    ----------
    study
        The study file.
    file
        The sheet, as XLSX or CSV. Rows without a run id are imported as earlier runs.
    correct
        Replace results that are already stored. The old ones are kept.
    earlier
        Import every row as an earlier run, whatever its run column says.
    anyway
        Take the ids and inputs as they stand, even if they look like a slip or another study's.
    """
    receipt = Study.load(study).tell_table(file, correct=correct, earlier=earlier, anyway=anyway)
    say(receipt)
    return 1 if receipt.problems else 0


def abandon(
    study: Path, runs: list[int], /, *, note: str | None = None, correct: bool = False
) -> None:
    """Give up runs that will not be done.

    Parameters
    ----------
    study
        The study file.
    runs
        Their ids.
    note
        Why.
    correct
        Also set aside runs that have a result. The result is kept, and no longer used.
    """
    opened = Study.load(study)
    with opened.store.writing():
        for run_id in runs:
            opened.abandon(run_id, note=note, correct=correct)
    say(f"Abandoned: {', '.join(map(str, runs))}.")
