"""The ngspice example end to end: run it, kill it midway, resume, and test its map on fresh runs.

python -m benchmarks.ngspice_map [--quick]
"""

import argparse
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import peira
from benchmarks.measure import PEIRA
from peira.simulators.protocol import Job
from peira.space import Evidence


def wrong_share(folder: Path, budget: int, tests: int) -> float:
    """The share of fresh ngspice runs on which the map of an interrupted study is wrong."""
    subprocess.run([*PEIRA, "init", folder, "--example", "ngspice"], check=True)
    command = [*PEIRA, "run", folder / "study.toml", "--workers", "2", "--budget", str(budget)]
    study = peira.Study.load(folder)
    with subprocess.Popen(command) as first:
        while study.status().done < budget // 2 and first.poll() is None:
            time.sleep(0.05)
        first.kill()
    before = [run for run in study.runs if run.state == "done"]
    subprocess.run(command, check=True)
    assert len(before) < budget == sum(run.state in ("done", "failed") for run in study.runs)
    assert all(run in study.runs for run in before)

    space = study.space
    points = space.sample(tests, np.random.default_rng(2024))
    designs = [space.decode(point) for point in points]
    with ThreadPoolExecutor(2) as threads:
        jobs = [Job(0, design, space.responses) for design in designs]
        results = [
            None if o.cause else o.responses for o in threads.map(study.simulator.perform, jobs)
        ]
    truth = Evidence.of(space, points, results).passed(space)
    return float(np.mean([row["passes"] for row in study.predict(designs)] != truth))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    budget, tests = (60, 100) if parser.parse_args().quick else (150, 1000)
    with tempfile.TemporaryDirectory() as scratch:
        share = wrong_share(Path(scratch, "amplifier"), budget, tests)
    print(f"After {budget} runs the map is wrong on {share:.1%} of {tests} fresh runs.")
