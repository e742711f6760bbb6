"""What a model predicts over the whole space. Every explanation is read from this.

The runs themselves would mislead, since they crowd the boundary.
"""

from functools import cached_property

import numpy as np

from peira.explain.wording import counted, percent
from peira.models.doubt import doubt
from peira.models.protocol import FittedModel, Prediction
from peira.space import Evidence, Floats, Points, Space

VERDICT = "passes"  # no response may take this name, so it can stand beside them

_FEWEST_RUNS = 6
_SIZES = (3_000, 16_000)
_WORK = 2e7  # points × responses or classes × runs: a prediction costs about that much
_MOST_CELLS = 2_000_000
_ROUGH = 0.1  # the model's own expected error, past which explanations carry a warning


class Survey:
    """A uniform sample of the space with its predictions, each made when first needed."""

    def __init__(
        self, space: Space, model: FittedModel, evidence: Evidence, rng: np.random.Generator
    ) -> None:
        self.space, self.model, self.evidence = space, model, evidence
        self._seed = int(rng.integers(2**63))
        learned = len(space.numbers) + sum(max(len(c) - 1, 1) for c in evidence.classes.values())
        affordable = _WORK / (learned * max(len(evidence), 1))
        self.size = int(np.clip(min(affordable, _MOST_CELLS / len(space.factors)), *_SIZES))

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for one purpose, so that no explanation depends on which came before it."""
        return np.random.default_rng([self._seed, *purpose.encode()])

    def sample(self, n: int, purpose: str) -> Points:
        """Up to `n` uniform points in random order. A pool gives each row at most once."""
        pool, rng = self.space.pool, self.rng(purpose)
        if pool is None:
            return self.space.sample(n, rng)
        self.space.require_room()
        return pool[rng.choice(len(pool), min(n, len(pool)), replace=False)]

    @cached_property
    def points(self) -> Points:
        return self.sample(self.size, "survey")

    @cached_property
    def wider(self) -> Points:
        """A larger, independent sample without predictions, on which to measure what was found."""
        return self.sample(min(60_000, _MOST_CELLS // len(self.space.factors)), "wider")

    @cached_property
    def prediction(self) -> Prediction:
        return self.model.predict(self.points)

    @cached_property
    def too_early(self) -> str:
        """Why there is nothing to explain yet; empty when there is something."""
        if (runs := len(self.evidence)) < _FEWEST_RUNS:
            return (
                f"Too few runs to explain anything: {runs} finished, and it takes at least "
                f"{_FEWEST_RUNS}."
            )
        if self.evidence.failed.all():
            return f"All {runs:,} runs ended without a result, so there is nothing to explain."
        return ""

    @cached_property
    def one_sided(self) -> str:
        """Says so when every run has had the same outcome; empty otherwise."""
        evidence, runs = self.evidence, counted(len(self.evidence), "run")
        if self.space.goal == "verdict":
            passed = evidence.passed(self.space)
            if passed.all():
                return f"All {runs} passed, so where designs fail is not known yet."
            if not passed.any():
                return f"None of the {runs} passed, so where designs pass is not known yet."
        elif self.space.goal == "classes":
            if max(map(len, evidence.classes.values())) < 2:
                return f"The {runs} have shown one class only."
        elif not any(np.ptp(each[~evidence.failed]) for each in evidence.numbers.values()):
            return f"The {runs} all gave the same result."
        return ""

    @cached_property
    def caveat(self) -> str:
        """What a reader should know before trusting an explanation; often nothing."""
        if self.too_early or self.one_sided:
            return self.too_early or self.one_sided
        expected = float(doubt(self.space, self.prediction).mean())
        expected = expected**0.5 / 3 if self.space.goal == "surface" else expected
        few = len(self.evidence) < 10 + 2 * len(self.space.factors)
        if few or expected > _ROUGH:
            why = (
                f"it rests on {counted(len(self.evidence), 'run')}"
                if few or self.space.goal == "surface"
                else f"the model expects to be wrong about {percent(expected)} of the space"
            )
            return f"Take this as a rough guide: {why}."
        return ""


def quantities(space: Space, prediction: Prediction) -> dict[str, Floats]:
    """What is explained, as points × columns: the verdict's chance, then each response.

    A label with a passing list gives its chance of passing, and any other its classes' chances.
    """
    found = {VERDICT: prediction.p_pass[:, None]} if space.goal == "verdict" else {}
    for name, response in space.responses.items():
        if name in prediction.numbers:
            found[name] = prediction.numbers[name].mean[:, None]
        else:
            label = prediction.labels[name]
            found[name] = label.p_within[:, None] if response.limited else label.probabilities
    return found
