"""What a benchmark problem is: a space, a system to run, and the truth to score a map against."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

import peira
from benchmarks.summary import OUT
from peira.space import Label, Space, fingerprints

BUDGETS = {"verdict": 200, "numbers": 100}  # by mode: what the learner is shown of each run
TEST_POINTS = 10_000
COSTLY_TEST_POINTS = 5_000


@dataclass(frozen=True)
class Problem:
    """A system whose true verdict is known everywhere."""

    name: str
    space: Space  # with the numeric responses
    respond: Callable  # points -> {response: exact values}, NaN where the solver crashes
    noise: dict = field(default_factory=dict)  # standard deviation of each measured response
    noisy: bool = False  # whether equal inputs can give different verdicts; peers are told
    costly: bool = False  # the test set is run once, kept on disk and shared by all seeds

    @property
    def modes(self):
        return ("verdict",) if self.space.pool is not None else tuple(BUDGETS)

    def passes(self, values):
        """The verdict on arrays of responses. A crash does not pass."""
        return np.all([r.passes(values[name]) for name, r in self.space.numbers.items()], axis=0)

    def truth(self, points):
        """The verdict without noise."""
        return self.passes(self.respond(points))

    def measure(self, points, seed=0):
        """The responses as an experiment gives them. The noise is fixed by seed and point."""
        values = dict(self.respond(points))
        for index, (name, spread) in enumerate(self.noise.items()):
            keys = fingerprints(points).tolist()
            draws = [np.random.default_rng([seed, index, key]).normal() for key in keys]
            values[name] = values[name] + spread * np.array(draws)
        return values

    def simulate(self, inputs, mode="numbers", seed=0):
        """One run, as a study's simulator."""
        values = self.measure(self.space.encode(inputs)[None], seed)
        if any(np.isnan(column[0]) for column in values.values()):
            return peira.Failure("the solver crashed")
        if mode == "numbers":
            return {name: float(column[0]) for name, column in values.items()}
        return {"verdict": "pass" if self.passes(values)[0] else "fail"}

    def simulator(self, mode="numbers", seed=0):
        return partial(self.simulate, mode=mode, seed=seed)

    def space_for(self, mode):
        """The space as a learner sees it."""
        if mode == "numbers":
            return self.space
        constraints = [constraint.text for constraint in self.space.constraints]
        return Space(self.space.factors, {"verdict": Label(["pass"])}, constraints, self.space.pool)

    def study(self, mode="numbers", seed=0, **settings):
        """An empty study in memory. A pool's factors are left for peira to infer."""
        space = self.space_for(mode)
        if space.pool is not None:
            settings["pool"] = self.frame(space.pool)
        else:
            settings["factors"] = space.factors
            settings["constraints"] = [constraint.text for constraint in space.constraints]
        return peira.Study(responses=space.responses, seed=seed, **settings)

    def frame(self, points):
        """The points as a user's table."""
        return pd.DataFrame([self.space.decode(point) for point in points])

    def test_set(self, seed=0):
        """Points drawn as the study's error is defined, and their true verdicts."""
        if self.space.pool is not None:
            return self.space.pool, self.truth(self.space.pool)
        if not self.costly:
            points = self.space.sample(TEST_POINTS, np.random.default_rng([seed, 1]))
            return points, self.truth(points)
        points = self.space.sample(COSTLY_TEST_POINTS, np.random.default_rng([0, 1]))
        # A few answers go into the name, so that a changed solver is run again.
        answers = np.column_stack([*self.respond(points[:4]).values()]).astype(np.float32)
        digest = fingerprints(np.hstack([points[:4], answers])).sum()
        path = OUT / "fewest_runs" / f"truth-{self.name}-{digest:x}.npy"
        if not path.exists():
            truth = self.truth(points)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, truth)
        return points, np.load(path)

    def scorer(self, seed=0):
        """A function from a study to the true error of its map."""
        points, truth = self.test_set(seed)
        frame = self.frame(points)
        return lambda study: float(np.mean(study.predict(frame)["passes"].to_numpy() != truth))
