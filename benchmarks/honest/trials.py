"""One study each: its assessments along the way, where it stops, and how it meets drift."""

from functools import partial

import numpy as np

from benchmarks.honest.cases import ball, bands, friedman, from_formula, slope, wave

CHECKPOINTS = (20, 30, 50, 75, 100, 150, 200)
MOST_RUNS = 150  # for a target
MOVES_AFTER = 80


def advance(study, simulate, runs, batch, target=None):
    """Ask and tell up to `runs` runs in all. False if an ask came back empty."""
    while (made := sum(run.spent for run in study.store.runs())) < runs:
        asked = study.planner.ask(min(batch, runs - made), target_error=target)
        for run in asked:
            study.tell(run.id, simulate(run.inputs))
        if not asked:
            return False
    return True


def coverage(case, seed):
    """The interval and the truth at each checkpoint, and whether drift was wrongly announced."""
    study, simulate = case.study(seed, **case.settings), case.simulator(seed)
    truth, looks = case.scorer(seed), []
    for runs in CHECKPOINTS:
        if runs <= case.budget and runs >= case.batch:
            advance(study, simulate, runs, case.batch)
            found = study.assess()
            looks.append([runs, found.low, found.error, found.high, truth(study)])
    tests = [run.forecast for run in study.runs if run.origin == "audit"]
    checks = sum("check" in forecast for forecast in tests)
    return {
        "looks": looks,
        "alarm": bool(study.status().drift),
        "audits": len(tests) - checks,
        "checks": checks,
        "runs": case.budget,
    }


def stops(case, seed, targets):
    """For each target in turn, the runs made and the true error on stopping; None if it did not.

    Also the count of runs still needed that the study gave at the stop before.
    """
    study, simulate = case.study(seed, **case.settings), case.simulator(seed)
    truth, found = case.scorer(seed), []
    for target in targets:
        before = study.planner.assess(target)
        stopped = not advance(study, simulate, MOST_RUNS, case.batch, target)
        found.append(
            {
                "target": target,
                "runs": len(study.runs) if stopped else None,
                "truth": truth(study),
                "from": before.runs,
                "needed": before.runs_needed,
            }
        )
        if not stopped:
            break
    return found


def moves():
    """Each system before and after it moves, and the target that it is to be brought back to."""

    def pair(name, before, after, dimensions, goal, target, **traits):
        return (
            from_formula(name, before, dimensions, goal, **traits),
            from_formula(name, after, dimensions, goal, **traits),
            target,
        )

    risen, tilted = partial(wave, level=0.62), partial(slope, level=0.12)
    small, shifted = partial(ball, radius=0.3), partial(ball, radius=0.3, centre=0.6)
    return [
        pair("wave rises", wave, risen, 2, "numbers", 0.03),
        pair("wave rises", wave, risen, 2, "verdict", 0.03),
        pair("slope shifts", slope, tilted, 5, "numbers", 0.03),
        pair("slope shifts", slope, tilted, 5, "verdict", 0.05),
        pair("disc slides", small, shifted, 2, "verdict", 0.03),
        pair("noisy wave rises", wave, risen, 2, "numbers", 0.05, noise=0.015),
        pair("grid wave rises", wave, risen, 2, "numbers", 0.03, step=0.05),
        pair("bands shift", bands, lambda x: np.maximum(bands(x) - 0.4, 0), 3, "classes", 0.1),
        pair("one term grows", friedman, lambda x: friedman(x) + 3 * x[3], 6, "surface", 0.05),
    ]


def recovery(before, after, target, seed, batch=2):
    """Move the system under a running study. Note when it says so, and when it is on target."""
    study, truth = before.study(seed), after.scorer(seed)
    advance(study, before.simulator(seed), MOVES_AFTER, 5)
    simulate, found = after.simulator(seed), {"upset": truth(study), "noticed": None}
    for runs in range(MOVES_AFTER + batch, MOVES_AFTER + 81, batch):
        advance(study, simulate, runs, batch)
        if study.status().drift:
            found["noticed"] = runs - MOVES_AFTER
            break
    stopped = not advance(study, simulate, MOVES_AFTER + 170, 5, target)
    return found | {
        "back": len(study.runs) - MOVES_AFTER if stopped else None,
        "truth": truth(study),
    }
