"""How long the default model and strategy take to choose runs, in CPU seconds on one core.

Every step is a study in memory being told a batch and asked for the next.
"""

import argparse
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

import peira
from benchmarks.fewest_runs.kriging import Surface
from benchmarks.summary import markdown

STEPS = 8
CASES = [(200, 8, 4), (500, 8, 10), (500, 50, 10), (10_000, 8, 10), (10_000, 50, 10)]
COMPARED = (500, 8, 10)


def respond(inputs):
    """A smooth number in which each factor matters less than the one before."""
    blend = inputs @ 0.7 ** np.arange(inputs.shape[-1])
    return np.sin(4 * inputs[..., 0] * inputs[..., 1]) + np.hypot(blend - 1, inputs[..., 2])


def seconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def study_times(runs, factors, batch, mode):
    """The first ask after importing the runs, each step after it, a large prediction; peak MB."""
    names, rng = [f"x{index}" for index in range(factors)], np.random.default_rng(0)
    response = peira.Number(max=1.5) if mode == "numbers" else peira.Label(passing=[True])

    def result(inputs):
        value = respond(np.array([inputs[name] for name in names]))
        return {"y": value if mode == "numbers" else bool(value <= 1.5)}

    def begun(count):
        study = peira.Study(dict.fromkeys(names, peira.Range(0, 1)), {"y": response})
        for row in rng.random((count, factors)).tolist():
            inputs = dict(zip(names, row, strict=True))
            study.add(inputs, result(inputs))
        return study

    def step():
        for run in asked:
            study.tell(run.id, result(run.inputs))
        asked[:] = study.ask(batch)

    with threadpool_limits(1):
        begun(30).ask(1)  # so that no import is timed
        study, asked = begun(runs), []
        first, *later = (seconds(step) for _ in range(STEPS + 1))
        frame = dict(zip(names, rng.random((factors, 100_000)), strict=True))
        predicting = seconds(study.predict, frame)
    return first, later, predicting, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def kriging_times(runs, factors, batch, mode):
    """One refit of the kriging peer: from scratch, and on average from its last optimum."""
    inputs = np.random.default_rng(0).random((runs + 3 * batch, factors))
    values = respond(inputs) if mode == "numbers" else np.sign(1.5 - respond(inputs))
    inputs, surface = (inputs - 0.5) * 12**0.5, Surface(2.5, (-np.inf, 1.5))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        sizes = range(runs, len(inputs) + 1, batch)
        fresh, *warm = (seconds(surface.fit, inputs[:size], values[:size]) for size in sizes)
    return fresh, float(np.mean(warm))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    quick = parser.parse_args().quick
    ours, versus = [], []
    for case in [(40, 3, 4)] if quick else CASES:
        for mode in ("numbers", "verdict"):
            with ProcessPoolExecutor(1) as pool:  # a process each, for its own peak memory
                first, later, predicting, peak = pool.submit(study_times, *case, mode).result()
            times = (first, np.mean(later), max(later), predicting)
            ours.append([*case, mode, *(f"{each:.2f}" for each in times), f"{peak:.0f}"])
            if quick or case == COMPARED:
                refits, step = kriging_times(*case, mode), np.mean(later)
                versus.append(
                    [mode, f"{step:.2f}", *(f"{r:.2f} ({r / step:.1f}×)" for r in refits)]
                )
    timed = ["First ask", "Mean step", "Slowest step", "Predict 100,000"]
    print(markdown(["Runs", "Factors", "Batch", "Seeing", *timed, "Peak MB"], ours), end="\n\n")
    print(markdown(["Seeing", "peira's step", "Kriging refit", "Kriging refit, warm"], versus))


if __name__ == "__main__":
    main()
