"""The time and memory that a whole process takes."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PEIRA = (sys.executable, "-m", "peira")


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    code: int
    said: str


def cost_of(command: Sequence[object], folder: Path, cap: int | None = None) -> Cost:
    """Run a command in a folder, with at most `cap` bytes of data if that is given."""

    def capped() -> None:
        if cap is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))

    with tempfile.TemporaryFile("w+") as said:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=said,
            preexec_fn=capped,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        return Cost(seconds, usage.ru_maxrss / 1024, process.returncode, said.read())
