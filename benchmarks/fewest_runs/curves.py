"""Learning curves, each worked out once and then read from disk."""

import json
import time
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.fewest_runs.methods import METHODS, checkpoints
from benchmarks.fewest_runs.problems import problem
from peira.files import replace_file


@dataclass(frozen=True)
class Curve:
    """One method on one problem, with one seed."""

    folder: Path
    problem: str
    mode: str
    method: str
    seed: int

    @property
    def source(self):
        """The curve that is run for this one: a classifier gains nothing from the numbers."""
        return self if METHODS[self.method].reads_numbers else replace(self, mode="verdict")

    @property
    def path(self):
        return self.folder / self.problem / self.source.mode / f"{self.method}-{self.seed}.json"

    def compute(self):
        """Run the method and keep its records. Returns the CPU seconds that took."""
        start, mode = time.process_time(), self.source.mode
        with threadpool_limits(1):
            curve, runs = METHODS[self.method].curve, checkpoints(self.method, mode)
            records = list(curve(problem(self.problem), mode, self.seed, runs))
        seconds = time.process_time() - start
        self.path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(self.path, json.dumps({"seconds": seconds, "records": records}).encode())
        return seconds

    def rows(self):
        """A row for each checkpoint; none if the curve has not been computed."""
        if not self.path.exists():
            return []
        key = {"problem": self.problem, "mode": self.mode, "method": self.method, "seed": self.seed}
        wanted = checkpoints(self.method, self.mode)
        records = json.loads(self.path.read_bytes())["records"]
        return [key | record for record in records if record["runs"] in wanted]


def curves(folder, problems, modes, methods, seeds):
    """Every combination that makes sense, seed by seed."""
    return [
        Curve(folder, name, mode, method, seed)
        for seed in range(seeds)
        for name in problems
        for mode in problem(name).modes
        for method in methods
        if mode in modes and METHODS[method].only in (None, name)
    ]
