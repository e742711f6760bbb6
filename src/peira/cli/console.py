"""The terminal: results on standard output, messages and progress on standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # users' text must not steer the terminal


def say(text: object) -> None:
    """Print a message."""
    print(_CONTROL.sub("", str(text)), file=sys.stderr)


def show(text: object) -> None:
    """Print a result."""
    print(_CONTROL.sub("", str(text)))


@contextmanager
def progress(total: int, label: str, done: int = 0) -> Iterator[Callable[..., None]]:
    """A progress bar, moved on by calling `advance()` or `advance(remark)`.

    In a log file, where a bar cannot be redrawn, each tenth gets a line.
    """
    if not sys.stderr.isatty():

        def log(remark: str = "") -> None:
            nonlocal done
            done += 1
            if done * 10 // max(total, 1) > (done - 1) * 10 // max(total, 1):
                say(f"{label} {done}/{total}  {remark}".rstrip())

        yield log
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn(label, markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("left"),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), speed_estimate_period=24 * 3600
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda remark="": bar.update(task, advance=1, description=remark)
