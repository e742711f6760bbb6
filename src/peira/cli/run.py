"""`peira run`."""

import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from peira.cli.console import progress, say
from peira.cli.status import describe
from peira.simulators.workers import dask_client
from peira.study.answers.explaining import failure_rules
from peira.study.runs import Run
from peira.study.study import Study

_INTERRUPTED = 130


def run(
    study: Path,
    /,
    *,
    budget: int | None = None,
    target_error: float | None = None,
    workers: int | None = None,
    dask: str | None = None,
    replicates: bool = False,
    retry_failed: bool = False,
    accept_changes: bool = False,
) -> int:
    """Run a study's simulator. Ctrl-C stops it, and the same command resumes.

    Parameters
    ----------
    study
        The study file.
    budget
        The most runs to spend in all, in place of the study file's.
    target_error
        Stop once the error is shown to be under this share, in place of the study file's.
    workers
        How many runs go at once: 1, or with --dask, one for each thread of the cluster.
    dask
        The address of a Dask scheduler, on whose workers to run.
    replicates
        Go round again when every design has been run.
    retry_failed
        First try the failed runs again.
    accept_changes
        Keep the runs although the simulator, constraints, model or strategy were edited.
    """
    opened = Study.load(study, accept_changes=accept_changes)
    before = opened.status()
    states = Counter({"done": before.done, "failed": before.failed})
    try:
        with (
            _stopping_cleanly(),
            dask_client(dask) if dask else nullcontext() as cluster,
            progress(
                budget or before.budget or 0, "Runs", before.spent - before.pending
            ) as advance,
        ):

            def count(finished: Run) -> None:
                states[finished.state] += 1
                advance(f"{states['failed']} failed" if states["failed"] else "")

            after = opened.run(
                budget=budget,
                target_error=target_error,
                workers=workers,
                executor=cluster,
                replicates=replicates,
                retry_failed=retry_failed,
                on_result=count,
            )
    except KeyboardInterrupt:
        say(describe(opened.status()))
        say("Stopped. Every finished run is stored, and the same command resumes.")
        return _INTERRUPTED
    say(after.stopped)
    say(describe(after))
    for rule in failure_rules(opened.planner):
        say(f"  {rule}")
    say(f"Report: {opened.report()}")
    return 0


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """SIGTERM stops as Ctrl-C does, and a second signal cannot cut the clear-up short."""
    numbers = (signal.SIGINT, signal.SIGTERM)

    def stop(*_: object) -> None:
        for number in numbers:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    previous = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
