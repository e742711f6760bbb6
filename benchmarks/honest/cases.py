"""The studies that the error is checked on: a system, a model and a strategy each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

import peira
from benchmarks.fewest_runs.problems import POOLS, SIMULATORS, problem
from benchmarks.honest.models import Miscalibrated
from peira.space import Label, Number, Range, Space

TEST_POINTS = 10_000


@dataclass(frozen=True)
class Case:
    """A study whose true error can be worked out at any time."""

    name: str
    study: Callable  # (seed, **settings) -> an empty study
    simulator: Callable  # seed -> a function from inputs to responses
    scorer: Callable  # seed -> a function from a study to its true error
    budget: int
    settings: dict = field(default_factory=dict)
    batch: int = 5

    def using(self, label, batch=None, **settings):
        name = f"{self.name}, {label}"
        return replace(self, name=name, settings=settings, batch=batch or self.batch)


def from_suite(name, mode):
    """A problem of the fewest-runs benchmark."""
    each = problem(name)

    def scorer(seed):
        points, truth = each.test_set(seed)
        if each.space.pool is not None:  # a study infers a pool's levels for itself
            encode = each.study(mode).space.encode
            points = np.array([encode(each.space.decode(point)) for point in points])
        return lambda study: float(np.mean(study.planner.fitted().predict(points).passes != truth))

    return Case(
        f"{name} ({mode})",
        lambda seed, **settings: each.study(mode, seed, **settings),
        lambda seed: each.simulator(mode, seed),
        scorer,
        200 if mode == "verdict" else 100,
    )


def from_formula(name, formula, dimensions, goal, noise=0.0, step=None, budget=150):
    """A formula on the unit cube, which gives NaN where its solver crashes.

    The goal is "numbers" or "verdict" (it passes below zero), "classes" (its value, rounded down)
    or "surface".
    """
    factors = {f"x{i}": Range(0, 1, step=step) for i in range(dimensions)}
    response = {
        "numbers": Number(max=0),
        "verdict": Label([True]),
        "classes": Label(),
        "surface": Number(),
    }[goal]

    def simulator(seed):
        rng = np.random.default_rng([seed, 7])

        def simulate(inputs):
            value = float(formula(np.array([list(inputs.values())]).T)[0] + noise * rng.normal())
            if np.isnan(value):
                return peira.Failure("diverged")
            return {"y": {"verdict": value < 0, "classes": int(value // 1)}.get(goal, value)}

        return simulate

    def scorer(seed):
        space = Space(factors, {"y": response})
        points = (
            space.listed if step else space.sample(TEST_POINTS, np.random.default_rng([seed, 1]))
        )
        values = formula(points.T)

        def error(study):
            prediction = study.planner.fitted().predict(points)
            if goal == "surface":
                misses = prediction.numbers["y"].mean - values
                return float(np.sqrt(np.nanmean(misses**2)) / np.nanstd(values))
            if goal == "classes":
                label = prediction.labels["y"]
                called = np.array(label.classes)[label.probabilities.argmax(axis=1)]
                return float(np.mean((called != values // 1)[~np.isnan(values)]))
            return float(np.mean(prediction.passes != (values < 0)))

        return error

    def study(seed, **settings):
        return peira.Study(factors, {"y": response}, seed=seed, **settings)

    return Case(f"{name} ({goal})", study, simulator, scorer, budget)


def ball(x, radius=0.45, centre=0.5):
    return np.sqrt(((x - centre) ** 2).sum(axis=0)) - radius


def wave(x, level=0.5):
    return x[1] - level - 0.2 * np.sin(7 * x[0])


def islands(x):
    """A wave, and two small pockets far from it that nothing hints at."""
    pocket = (ball(x, 0.07, np.array([[0.2], [0.92]])) < 0) | (ball(x, 0.05, 0.85) < 0)
    return np.where(pocket, -0.3, wave(x, 0.35))


def slope(x, level=0.0):
    return x[0] * x[1] + 0.6 * x[2] - 0.4 * x[3] ** 2 + 0.1 * x[-1] - 0.45 - level


def cliff(x):
    """Jumps at one factor's middle, and crashes in a corner."""
    return np.where(x[0] + x[3] > 1.6, np.nan, slope(x) + 0.3 * (x[1] > 0.55))


def bands(x):
    return np.clip(2.2 * x[0] + 1.5 * x[1] ** 2 + 0.4 * np.sin(6 * x[2]), 0, 3.5)


def friedman(x):
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


def peak(x):
    return x[0] + np.abs(x[1] - 0.4) + 3 * np.exp(-40 * ((x - 0.7) ** 2).sum(axis=0))


def suite(pools=POOLS):
    """The fewest-runs problems, each seeing the verdict alone and seeing the numbers."""
    names = [name for name in (*SIMULATORS, *pools) if name != "bridge"]
    return [from_suite(name, mode) for name in names for mode in problem(name).modes]


def after_imports(case, runs=100):
    """The case, begun with imported runs that all lie in one corner. Checkpoints skip them."""

    def study(seed, **settings):
        made, simulate = case.study(seed, **settings), case.simulator(seed)
        for unit in 0.6 * np.random.default_rng(seed).random((runs, len(made.space.factors))):
            inputs = made.space.decode(made.space.from_unit(unit))
            made.add(inputs, simulate(inputs))
        return made

    return replace(case, name=f"{case.name}, after imports", study=study)


def own():
    """Systems that the suite lacks: the other goals, hidden pockets, jumps and a grid."""
    return [
        from_formula("islands", islands, 2, "verdict"),
        from_formula("islands", islands, 2, "numbers", budget=100),
        from_formula("ball", ball, 4, "verdict"),
        from_formula("cliff", cliff, 5, "numbers", budget=100),
        from_formula("grid", wave, 2, "verdict", step=0.05, budget=100),
        from_formula("bands", bands, 3, "classes"),
        from_formula("friedman", friedman, 6, "surface", budget=100),
        from_formula("peak", peak, 3, "surface", budget=100),
        from_formula("cliff", cliff, 5, "surface", budget=100),
    ]


def noisy():
    """Steady systems whose results scatter, each a temptation to announce drift."""
    return [
        from_formula("noisy wave", wave, 2, "verdict", noise=0.06),
        from_formula("very noisy wave", wave, 2, "verdict", noise=0.2),
        from_formula("noisy slope", slope, 5, "numbers", noise=0.05),
        from_formula("noisy grid", wave, 2, "numbers", noise=0.06, step=0.05),
        from_formula("noisy friedman", friedman, 6, "surface", noise=0.5),
    ]


def others():
    """Other strategies and batch sizes, and models that are too sure or not sure enough."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    verdict = from_formula("slope", slope, 5, "verdict")
    classes = from_formula("bands", bands, 3, "classes")
    surface = from_formula("friedman", friedman, 6, "surface", budget=100)
    return [
        verdict.using("space-filling", strategy="space-filling"),
        surface.using("random", strategy="random"),
        verdict.using("salient-neighbors", strategy="salient-neighbors", model="network"),
        verdict.using("most-distant", strategy="most-distant"),
        verdict.using("batches of 50", batch=50),
        after_imports(verdict),
        after_imports(from_formula("cliff", cliff, 5, "numbers", budget=100)),
        verdict.using("network", model="network"),
        verdict.using("concepts", model="concepts"),
        verdict.using("too sure", model=Miscalibrated(5)),
        verdict.using("too unsure", model=Miscalibrated(0.25)),
        surface.using("too sure", model=Miscalibrated(8)),
        surface.using("too unsure", model=Miscalibrated(0.15)),
        verdict.using("one tree", model=DecisionTreeClassifier(random_state=0)),
        verdict.using("logistic", model=LogisticRegression()),
        classes.using("forest", model=RandomForestClassifier(20, random_state=0)),
        surface.using("forest", model=RandomForestRegressor(20, random_state=0)),
    ]
