"""Are the explanations true? Importance, rules and proposals against the systems themselves.

python -m benchmarks.explanations [--quick] [--seeds N] [PROBLEM ...]
"""

import argparse
import json
import sys
import tempfile
import time
from itertools import combinations, product
from pathlib import Path

import numpy as np

from benchmarks.fewest_runs.problem import BUDGETS
from benchmarks.fewest_runs.problems import POOLS, SIMULATORS, problem
from benchmarks.summary import OUT, markdown
from peira.explain.conditions import inside

BATCH = 10
PROPOSED = 10
SOBOL_POINTS = 2**16
DISTINCT = 0.02  # true indices closer than this have no order worth finding
IDLE = 0.001
WITH_SOBOL = ("four-branch", "hartmann-6", "borehole", "wing-weight", "ishigami-20", "noisy-piston")


def learned(system, mode, seed, runs):
    """A study with default settings, after `runs` runs."""
    study = system.study(mode, seed)
    for _ in range(runs // BATCH):
        for run in study.ask(BATCH):
            study.tell(run.id, system.simulate(run.inputs, mode, seed))
    return study


def total_indices(system, function):
    """The total Sobol indices of the true function, by Jansen's estimator on a large sample."""
    rng = np.random.default_rng(0)
    first, second = (system.space.sample(SOBOL_POINTS, rng) for _ in range(2))
    values, indices = function(first) * 1.0, {}
    for index, name in enumerate(system.space.factors):
        mixed = first.copy()
        mixed[:, index] = second[:, index]
        indices[name] = np.mean((function(mixed) - values) ** 2) / 2 / values.var()
    return indices


def judge_importance(system, study, mode):
    """How each influence compares with the truth."""
    found = study.importance()
    truths = {"passes": system.truth}
    if mode == "numbers":
        (name,) = system.space.numbers
        truths[name] = lambda points: system.respond(points)[name]
    judged = []
    for name, function in truths.items():
        true, stated = total_indices(system, function), found[name]
        pairs = [(a, b) for a, b in combinations(true, 2) if abs(true[a] - true[b]) > DISTINCT]
        judged.append(
            {
                "of": "verdict" if name == "passes" else "response",
                "ordered": [bool((true[a] > true[b]) == (stated[a] > stated[b])) for a, b in pairs],
                "idle": [stated.direction[each] == "idle" for each in true if true[each] < IDLE],
                "active": [each in stated.active for each in true if true[each] > DISTINCT],
                "miss": max(abs(true[each] - stated.total[each]) for each in true),
            }
        )
    return judged


def judge_rules(system, study, seed):
    """Each rule's stated precision, less the true one."""
    points, passes = system.test_set(seed)
    if system.space.pool is not None:  # the study infers its own factors from the pool
        points = np.array([study.space.encode(system.space.decode(point)) for point in points])
    gaps = []
    for rule in study.rules():
        met = inside(study.space, rule.conditions, points)
        if rule.outcome == "solver fails":
            results = system.respond(points[met][:500])
            true = np.isnan(list(results.values())).any(axis=0).mean()
        else:
            true = np.mean(passes[met] == (rule.outcome == "passes"))
        gaps.append(rule.precision - true)
    return gaps


def judge_proposals(system, study, mode, seed):
    """For each kind of request, whether each design that was said to pass does."""
    points, passes = system.test_set(seed)
    leading = study.importance().ranking[0]
    requests = {
        "plain": {},
        "given": {"given": {leading: system.space.decode(points[passes][0])[leading]}},
    }
    if mode == "numbers":  # push the last response against its own limit: the hardest request
        name, response = list(system.space.numbers.items())[-1]
        requests["at the limit"] = {"minimize" if response.max is None else "maximize": name}
    judged = {}
    for kind, request in requests.items():
        designs = [each for each in study.propose(n=PROPOSED, **request) if each["passes"]]
        proposed = np.array([system.space.encode(design) for design in designs])
        judged[kind] = system.truth(proposed).tolist() if designs else []
    return judged


def report_seconds(study):
    """The CPU time of a report, with the model already fitted."""
    study.assess()
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        study.report(Path(folder) / "report.html")
        return time.process_time() - started


def trial(name, mode, seed, runs):
    system = problem(name)
    print(name, mode, seed, file=sys.stderr)
    study = learned(system, mode, seed, runs)
    return {
        "problem": name,
        "mode": mode,
        "importance": judge_importance(system, study, mode) if name in WITH_SOBOL else [],
        "rules": judge_rules(system, study, seed),
        "proposals": judge_proposals(system, study, mode, seed),
        "seconds": report_seconds(study),
    }


def _tally(lists):
    flags = [flag for each in lists for flag in each]
    return f"{sum(flags)}/{len(flags)}" if flags else "–"


def _importance_rows(groups):
    for (name, mode), trials in groups.items():
        for subject in ("response", "verdict"):
            if found := [j for each in trials for j in each["importance"] if j["of"] == subject]:
                tallies = [_tally(j[key] for j in found) for key in ("ordered", "idle", "active")]
                yield name, mode, subject, *tallies, f"{max(j['miss'] for j in found):.3f}"


def _outcome_rows(groups):
    for (name, mode), trials in groups.items():
        gaps = 100 * np.abs([gap for each in trials for gap in each["rules"]] or [np.nan])
        yield (
            name,
            mode,
            _tally([gaps <= 5]),
            f"{gaps.mean():.1f}",
            f"{gaps.max():.1f}",
            *(
                _tally(each["proposals"].get(kind, []) for each in trials)
                for kind in ("plain", "given", "at the limit")
            ),
            f"{np.median([each['seconds'] for each in trials]):.1f}",
        )


def tables(trials):
    """The results as Markdown."""
    groups = {}
    for each in trials:
        groups.setdefault((each["problem"], each["mode"]), []).append(each)
    for label, names in (("all simulators", SIMULATORS), ("all pools", POOLS)):
        for mode in BUDGETS:
            if members := [t for t in trials if t["problem"] in names and t["mode"] == mode]:
                groups[f"**{label}**", mode] = members
    importance = ["Pairs in order", "Idle found idle", "Active found active", "Largest miss"]
    rules = ["Rules within 5 points", "Mean gap", "Largest gap"]
    proposals = ["Proposals that pass", "With a given value", "At the limit", "Report (s)"]
    return "\n\n".join(
        [
            markdown(["Problem", "Sees", "Of", *importance], _importance_rows(groups)),
            markdown(["Problem", "Sees", *rules, *proposals], _outcome_rows(groups)),
        ]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=[*SIMULATORS, *POOLS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    names, seeds = (["borehole"], 1) if options.quick else (options.problems, options.seeds)
    cases = [(name, mode) for name in names for mode in problem(name).modes]
    trials = []
    OUT.mkdir(exist_ok=True)
    for seed, (name, mode) in product(range(seeds), cases):
        trials.append(trial(name, mode, seed, 40 if options.quick else BUDGETS[mode]))
        (OUT / f"explanations{'-quick' * options.quick}.json").write_text(json.dumps(trials))
    print(tables(trials))


if __name__ == "__main__":
    main()
