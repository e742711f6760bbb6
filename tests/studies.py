"""Small studies and real processes, for tests in several folders."""

import json
import subprocess
import sys
import time
from textwrap import dedent

import psutil

import peira

PEIRA = [sys.executable, "-m", "peira"]
PYTHON = json.dumps(sys.executable)  # as a TOML string


def line_study(**options):
    """One factor and one limited response."""
    return peira.Study({"x": peira.Range(0, 1)}, {"y": peira.Number(max=0.5)}, **options)


def solver_study(folder, solver, *, budget=6, top='strategy = "random"', simulator=""):
    """A study file whose command is a Python script that is given `x` and `run`."""
    (folder / "solver.py").write_text(
        "import os, pathlib, subprocess, sys, time\n"
        "x, run = float(sys.argv[1]), int(sys.argv[2])\n"
        "here = pathlib.Path(__file__).parent\n" + dedent(solver)
    )
    path = folder / "study.toml"
    path.write_text(
        f"budget = {budget}\n{top}\n"
        "[factors]\nx = { low = 0, high = 1 }\n"
        "[responses]\ny = { max = 0.5 }\n"
        f'[simulator]\ncommand = [{PYTHON}, "-S", "solver.py", "{{{{ x }}}}", "{{{{ run }}}}"]\n'
        f"{simulator}\n"
    )
    return path


def start(*arguments):
    """The command line in a process of its own."""
    return subprocess.Popen([*PEIRA, *map(str, arguments)], stderr=subprocess.PIPE, text=True)


def until(condition, seconds=90):
    """Wait for something to come true, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def pid_in(path):
    """The process id that a solver writes to a file, once it has."""
    return int(until(lambda: path.exists() and path.read_text()))


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
