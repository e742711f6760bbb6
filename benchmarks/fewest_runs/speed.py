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


class Rig:
    """A study of `respond`, begun with some imported runs."""

    def __init__(self, imported, factors, batch, mode):
        self.names, self._batch, self._mode = [f"x{i}" for i in range(factors)], batch, mode
        response = peira.Number(max=1.5) if mode == "numbers" else peira.Label(passing=[True])
        self.study = peira.Study(dict.fromkeys(self.names, peira.Range(0, 1)), {"y": response})
        for row in np.random.default_rng(0).random((imported, factors)).tolist():
            inputs = dict(zip(self.names, row, strict=True))
            self.study.add(inputs, self._result(inputs))
        self._asked = []

    def step(self):
        for run in self._asked:
            self.study.tell(run.id, self._result(run.inputs))
        self._asked = self.study.ask(self._batch)

    def _result(self, inputs):
        value = respond(np.array([inputs[name] for name in self.names]))
        return {"y": value if self._mode == "numbers" else bool(value <= 1.5)}


def study_times(runs, factors, batch, mode):
    """The first ask after importing the runs, each step after it, a large prediction; peak MB."""
    with threadpool_limits(1):
        Rig(30, factors, 1, mode).step()  # so that no import is timed
        rig = Rig(runs, factors, batch, mode)
        first, *later = (seconds(rig.step) for _ in range(STEPS + 1))
        columns = np.random.default_rng(1).random((factors, 100_000))
        predicting = seconds(rig.study.predict, dict(zip(rig.names, columns, strict=True)))
    return first, later, predicting, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def own_steps(runs, factors, batch, mode):
    """The steps of a study that chose all its runs, from a fifth short of `runs` to a fifth past.

    That span takes in the occasional costly step, at which the model is tuned or tried.
    """
    rig, middle = Rig(0, factors, batch, mode), runs // batch
    with threadpool_limits(1):
        return [seconds(rig.step) for _ in range(middle * 6 // 5)][middle * 4 // 5 :]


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
                refits, steps = kriging_times(*case, mode), own_steps(*case, mode)
                step, usual = np.mean(steps), np.median(steps)
                ratios = (f"{refit:.2f} ({refit / step:.1f}×)" for refit in refits)
                versus.append([mode, f"{usual:.2f}", f"{step:.2f}", *ratios])
    timed = ["First ask", "Mean step", "Slowest step", "Predict 100,000"]
    print(markdown(["Runs", "Factors", "Batch", "Seeing", *timed, "Peak MB"], ours), end="\n\n")
    compared = ["Median step", "Mean step", "Kriging refit", "Kriging refit, warm"]
    print(markdown(["Seeing", *compared], versus))


if __name__ == "__main__":
    main()
