"""Learning curves of peira, its peers and the papers' strategies, as tables and a figure.

Curves are kept under benchmarks/out/, so a second call computes only what is missing.
The options choose what is computed; the tables show every method that has curves.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks.fewest_runs import figure, tables
from benchmarks.fewest_runs.curves import Curve, curves
from benchmarks.fewest_runs.methods import DEFAULT, METHODS
from benchmarks.fewest_runs.problem import BUDGETS
from benchmarks.fewest_runs.problems import ASIDE, POOLS, SIMULATORS, problem
from benchmarks.summary import FIGURES, OUT

SEEDS = 10
QUICK = {
    "problems": ["four-branch"],
    "methods": [DEFAULT, "margin-svm", "kriging-matern", "salient-neighbors", "steepest"],
    "modes": ["numbers"],
    "seeds": 1,
    "fresh": True,
}
HELD_ASIDE = {
    "problems": list(ASIDE),
    "methods": [name for name, method in METHODS.items() if method.kind != "paper"],
    "seeds": 5,
}


def parse():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fewest_runs", description=__doc__)
    everything = {"problems": SIMULATORS + POOLS, "methods": METHODS, "modes": BUDGETS}
    for name, known in everything.items():
        listed = {"choices": known, "default": list(known), "help": " ".join(known)}
        parser.add_argument(f"--{name}", nargs="*", metavar="NAME", **listed)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--fresh", action="store_true", help="compute the chosen curves again")
    parser.add_argument("--quick", action="store_true", help="a smoke run, in a folder of its own")
    parser.add_argument("--aside", action="store_true", help="the problems kept out of tuning")
    asked = parser.parse_args()
    parser.set_defaults(**(QUICK if asked.quick else HELD_ASIDE if asked.aside else {}))
    return parser.parse_args()


def compute(wanted, workers):
    for name in dict.fromkeys(curve.problem for curve in wanted):
        problem(name).test_set()  # once, rather than by every worker at the same time
    with ProcessPoolExecutor(workers) as pool:
        for done, (curve, seconds) in enumerate(
            zip(wanted, pool.map(Curve.compute, wanted), strict=True), 1
        ):
            label = f"{curve.problem}, {curve.mode}, {curve.method}, seed {curve.seed}"
            print(f"{done}/{len(wanted)} {label}: {seconds:.1f} s", file=sys.stderr)


def main():
    options = parse()
    if "PEIRA_DATA" not in os.environ and set(options.problems) & set(POOLS):
        print("The pools are left out: PEIRA_DATA does not name their folder.", file=sys.stderr)
        options.problems = [name for name in options.problems if name not in POOLS]
    folder = OUT / "fewest_runs" / ("quick" if options.quick else "aside" if options.aside else "")
    chosen = curves(folder, options.problems, options.modes, options.methods, options.seeds)
    sources = dict.fromkeys(curve.source for curve in chosen)
    compute([each for each in sources if options.fresh or not each.path.exists()], options.workers)

    shown = curves(folder, options.problems, options.modes, METHODS, options.seeds)
    rows = pd.DataFrame([row for curve in shown for row in curve.rows()])
    if rows.empty:
        sys.exit("There are no curves to show. Name a method and a problem.")
    text = "\n\n".join(f"### {title}\n\n{table}" for title, table in tables.sections(rows) if table)
    print(text)
    (folder / "tables.md").write_text(text + "\n", encoding="utf-8")
    rows.to_csv(folder / "curves.csv", index=False)
    figure.draw(rows, folder / "curves.png")
    whole = (set(options.problems), set(options.modes)) == ({*SIMULATORS, *POOLS}, set(BUDGETS))
    if whole and options.seeds >= SEEDS and all(curve.path.exists() for curve in shown):
        figure.draw(rows, FIGURES / "fewest-runs.png")


if __name__ == "__main__":
    main()
