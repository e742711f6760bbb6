"""python -m benchmarks.honest [PART ...] [--seeds N] [--resume] [--quick]"""

import argparse
import json
import sys
import time
from functools import partial
from itertools import product

from benchmarks.honest import cases, tables, trials
from benchmarks.summary import OUT

FIRST_SEED = 100  # the estimator's constants were chosen on seeds below this
TARGETS = (0.1, 0.05, 0.02, 0.01)


def covering(group):
    return {case.name: partial(trials.coverage, case) for case in group()}


def stopping():
    every = [*cases.suite(pools=()), *cases.own(), *cases.noisy()[::2]]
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
    "noisy": (partial(covering, cases.noisy), tables.coverage),
    "stops": (stopping, tables.stops),
    "drift": (drifting, tables.drift),
}


def measure(part, seeds, *, most=None, resume=False):
    """Each study is written as it ends, so a measurement that was cut short can be resumed."""
    jobs, table = PARTS[part]
    jobs = dict(list(jobs().items())[:most])
    path = OUT / "honest" / f"{part}{'-quick' if most else ''}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    results = json.loads(path.read_text()) if resume and path.exists() else {}
    for seed, (name, job) in product(range(seeds), jobs.items()):
        if len(results.setdefault(name, [])) <= seed:
            started = time.process_time()
            results[name].append(job(FIRST_SEED + seed))
            path.write_text(json.dumps(results))
            print(f"{name}: {time.process_time() - started:.0f} s", file=sys.stderr)
    print(f"## {part}\n\n{table(results)}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--quick", action="store_true", help="one study each, with no outside data")
    parser.add_argument("--resume", action="store_true", help="keep the studies already made")
    options = parser.parse_args()
    for part in options.parts or (("own", "others", "drift") if options.quick else PARTS):
        seeds, most = (1, 1) if options.quick else (options.seeds, None)
        measure(part, seeds, most=most, resume=options.resume)


if __name__ == "__main__":
    main()
