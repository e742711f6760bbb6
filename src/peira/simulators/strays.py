"""Ending every process that a run started, even one that has left its parent and its group.

Each inherits a mark in its environment, and is found by that.
"""

import os
from contextlib import suppress

import psutil

MARK = "PEIRA_RUNNER"


def end_marked(prefix: str) -> None:
    """Kill the processes on this machine whose mark begins with `prefix`, and all below them."""
    for _ in range(5):  # again, in case one forked while the list was being made
        doomed = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get(MARK, "\0").startswith(prefix):
                    doomed |= {process, *process.children(recursive=True)}
        doomed = {process for process in doomed if process.pid != os.getpid() and alive(process)}
        if not doomed:
            return
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()


def alive(process: psutil.Process) -> bool:
    """Whether the process still runs. One that only waits to be reaped does not."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
