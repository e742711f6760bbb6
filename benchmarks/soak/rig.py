"""A study whose solver keeps its own log, and the checks that must hold after any fault."""

import json
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import psutil

from peira import Study

ROOT = Path(__file__).parents[2]
_SOLVER = """\
import sys, time
log, run, x = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
with open(log, "a") as file:
    file.write(f"{run}\\n")
time.sleep(run * 7 % 10 / 100)
print("y =", 2 * x)
"""


class Rig:
    """A study in `folder`. The solver's log is kept apart, where no fault reaches it."""

    def __init__(self, folder: Path, log: Path | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.path = folder, folder / "study.toml"
        self.log = log or folder / "calls.log"
        self.log.touch()
        (folder / "solver.py").write_text(_SOLVER)
        command = [sys.executable, "-S", "solver.py", str(self.log), "{{ run }}", "{{ x }}"]
        self.path.write_text(
            'strategy = "random"\n[factors]\nx = { low = 0, high = 1 }\n'
            f"[responses]\ny = {{ max = 1 }}\n[simulator]\ncommand = {json.dumps(command)}\n"
        )
        self._settled: dict[int, int] = {}  # how often each stored run had been started

    def calls(self) -> Counter[int]:
        """How often the solver has been started for each run."""
        return Counter(map(int, self.log.read_text().split()))

    def check(self, acknowledged: set[int] = frozenset()) -> int:
        """Raise if anything was lost, doubled or damaged. Otherwise, count the stored results."""
        with Study.load(self.path) as study:
            runs = study.runs
            assert not any(study.history(run.id) for run in runs), "a run was recorded twice"
        with closing(sqlite3.connect(self.path.with_suffix(".db"))) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "damaged store"
        done = {run.id: run for run in runs if run.state == "done"}
        calls = self.calls()
        assert not [run for run in runs if run.state == "failed"], "a fault was taken for a failure"
        assert acknowledged | self._settled.keys() <= done.keys(), "a result was lost"
        assert all(r.responses["y"] == 2 * r.inputs["x"] for r in done.values()), "a wrong result"
        assert len({run.inputs["x"] for run in runs}) == len(runs), "a design is there twice"
        assert all(calls[run] == n for run, n in self._settled.items()), "a stored run went again"
        self._settled = {run: calls[run] for run in done}
        return len(done)

    def finish(self, more: int = 5) -> int:
        """Resume, and check that nothing is left pending or running."""
        with Study.load(self.path) as study:
            assert study.run(budget=len(study.runs) + more, workers=2).pending == 0
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                assert str(self.log) not in process.cmdline(), "a solver is still running"
        return self.check()


def victim(*arguments: object) -> subprocess.Popen[str]:
    """Start one of the programs in `victims`, which print a line for each thing acknowledged."""
    command = [sys.executable, "-m", "benchmarks.soak.victims", *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, stdout=pipe, stderr=pipe, text=True)


def acknowledged(printed: str) -> set[int]:
    """The numbers on the whole lines of a victim's output."""
    return {int(line) for line in printed.split("\n")[:-1]}


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "no progress for two minutes"
        time.sleep(0.02)
