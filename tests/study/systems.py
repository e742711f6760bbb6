"""A small system whose truth is known, for the tests of the error and of drift."""

import numpy as np

from peira import Label, Number, Range, Study

SQUARE = {"a": Range(0, 1), "b": Range(0, 1)}
LIMITED, BARE = {"y": Number(max=0)}, {"y": Number()}


def height(a, b, level=0.5):
    return b - level - 0.2 * np.sin(7 * a)


def wave(level=0.5):
    return lambda inputs: {"y": float(height(inputs["a"], inputs["b"], level))}


def verdicts(level=0.5):
    return lambda inputs: {"y": "ok" if wave(level)(inputs)["y"] <= 0 else "bad"}


def verdict_study(**options):
    return Study(SQUARE, {"y": Label(["ok"])}, **options)


def step(study, simulate, runs, batch=5):
    """Ask and tell so many more runs."""
    for done in range(0, runs, batch):
        for run in study.ask(min(batch, runs - done)):
            study.tell(run.id, simulate(run.inputs))
    return study


def true_error(study, level=0.5):
    space = study.space
    points = space.sample(5000, np.random.default_rng(1)) if space.listed is None else space.listed
    said, truth = study.planner.fitted().predict(points), height(*points.T, level)
    if space.goal == "surface":
        return np.sqrt(np.mean((said.numbers["y"].mean - truth) ** 2)) / truth.std()
    if space.goal == "classes":
        label = said.labels["y"]
        return np.mean(
            (np.array(label.classes)[label.probabilities.argmax(1)] == "ok") != (truth <= 0)
        )
    return np.mean(said.passes != (truth <= 0))
