"""Time every command and public method.

python -m benchmarks.speed [--quick] [WORD...]    only the rows that hold one of the words
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import PEIRA, Cost, cost_of
from benchmarks.speed import methods
from benchmarks.summary import markdown

SIZES = {"small": (6, 100, 1_000), "large": (12, 5_000, 100_000)}  # factors, runs, rows of a table
_BRIDGE = "--knowledge bridges.db"
COMMANDS = [
    "--help",
    "init new",
    "status study.toml",
    "tell study.toml results.csv",
    "tell study.toml results.xlsx",
    "ask study.toml -o next.xlsx",
    "ask pool.toml",
    "run study.toml --budget 76",
    "predict study.toml designs.csv",
    "export study.toml",
    "explain study.toml",
    "inspect study.toml --run 1",
    "propose study.toml --minimize mass",
    "report study.toml",
    "concepts fit examples.csv",
    "concepts show examples.tree",
    "concepts complete examples.tree gaps.csv",
    "concepts synthesize examples.tree --given c1=a",
    "concepts order examples.csv -n 200",
]
UNSIZED = [
    "bridge design --span 400 --lanes 4 -o bridge.json",
    "bridge check bridge.json",
    f"bridge accept bridge.json {_BRIDGE}",
    f"bridge train -n 2 {_BRIDGE}",
]


def measure(command: list[object], folder: Path, *, fresh: bool = True) -> Cost:
    """One command, in a copy of the folder, so that none sees what another did."""
    scratch = folder.with_name("scratch") if fresh else folder
    if fresh:
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(folder, scratch)
    cost = cost_of(command, scratch)
    assert cost.code == 0, f"{command}: {cost.said}"
    return cost


def seconds(value: float) -> str:
    return f"{value:.2g}" if value < 10 else f"{value:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--quick", action="store_true", help="the small size alone")
    options = parser.parse_args()
    sizes = {"small": SIZES["small"]} if options.quick else SIZES
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    def wanted(names: list[str]) -> list[str]:
        return [name for name in names if any(word in name for word in options.words)]

    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in sizes]
        for folder, size in zip(folders, sizes.values(), strict=True):
            lay_out = ["-m", "benchmarks.speed.inputs", folder, json.dumps(size)]
            subprocess.run([sys.executable, *lay_out], check=True)
        yardstick = [sys.executable, "-c", "import sklearn.base"]
        least = min(measure(yardstick, folders[0]).seconds for _ in range(3))
        print(f"import sklearn.base: {seconds(least)} s\n")
        print(markdown(["Command or method", *(f"{s}, s" for s in sizes), "MB at the largest"], []))

        def row(name: str, times: list[str], last: Cost) -> None:
            times += [""] * (len(sizes) - len(times))
            print(f"| `{name}` | {' | '.join(times)} | {last.megabytes:.0f} |", flush=True)

        for line in wanted(COMMANDS):
            command = [*PEIRA, *line.split()]
            costs = [measure(command, folder) for folder in folders]
            # The quick ones are held to the yardstick, so they too get the best of three.
            if costs[0].seconds < least:
                costs[0] = min(costs[0], *(measure(command, folders[0]) for _ in range(2)))
            row(f"peira {line}", [seconds(cost.seconds) for cost in costs], costs[-1])
        for line in wanted(UNSIZED):
            cost = measure([*PEIRA, *line.split()], folders[0], fresh=False)
            row(f"peira {line.removesuffix(_BRIDGE).strip()}", [seconds(cost.seconds)], cost)
        for name in wanted(list(methods.METHODS)):
            costs = [measure([sys.executable, "-P", methods.__file__, name], f) for f in folders]
            times = [" / ".join(seconds(float(t)) for t in c.said.split()[-2:]) for c in costs]
            row(name, times, costs[-1])


if __name__ == "__main__":
    main()
