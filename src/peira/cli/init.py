"""`peira init`."""

import shlex
from pathlib import Path

from peira.cli.console import say
from peira.study.examples import DEFAULT, write_example


def init(folder: Path, /, *, example: str = DEFAULT) -> None:
    """Start a study from an example.

    Parameters
    ----------
    folder
        Where to write study.toml and the files that it needs.
    example
        welded-beam (a Python function), ngspice (a command-line solver) or bridge.
    """
    path = write_example(folder, example)
    say(f"Wrote {path}. Run it with:\n  peira run {shlex.quote(str(path))}")
