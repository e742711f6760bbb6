"""python -m benchmarks.honest [PART ...] [--seeds N] [--quick]"""

import argparse
import json
import sys
import time
from functools import partial

from benchmarks.honest import cases, tables, trials
from benchmarks.summary import OUT

FIRST_SEED = 100  # the estimator's constants were chosen on seeds below this
TARGETS = (0.1, 0.05, 0.02, 0.01)


def covering(group):
    return {case.name: partial(trials.coverage, case) for case in group()}


def stopping():
    every = [*cases.suite(), *cases.own()]
    return {case.name: partial(trials.stops, case, targets=TARGETS) for case in every}


def drifting():
    return {
        f"{before.name}, target {target:.0%}": partial(trials.recovery, before, after, target)
        for before, after, target in trials.moves()
    }


PARTS = {
    "suite": (partial(covering, cases.suite), tables.coverage),
    "own": (partial(covering, cases.own), tables.coverage),
    "others": (partial(covering, cases.others), tables.coverage),
    "stops": (stopping, tables.stops),
    "drift": (drifting, tables.drift),
}


def measure(part, seeds, most=None):
    jobs, table = PARTS[part]
    results = {}
    for name, job in list(jobs().items())[:most]:
        started = time.process_time()
        results[name] = [job(FIRST_SEED + seed) for seed in range(seeds)]
        print(f"{name}: {time.process_time() - started:.0f} s", file=sys.stderr)
    (OUT / "honest").mkdir(parents=True, exist_ok=True)
    (OUT / "honest" / f"{part}.json").write_text(json.dumps(results))
    print(f"## {part}\n\n{table(results)}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--quick", action="store_true", help="one study each, with no outside data")
    options = parser.parse_args()
    for part in options.parts or (("own", "others", "drift") if options.quick else PARTS):
        measure(part, *((1, 1) if options.quick else (options.seeds,)))


if __name__ == "__main__":
    main()
