"""Reich's five ways to choose the next example. Tables and studies both go through `Selector`.

FE is the frequent example: each specification property at its commonest level, or its mean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from peira.concepts.arrays import NONE, SLOTS, Examples
from peira.concepts.score import MIN_SIZE
from peira.concepts.taxonomy import Taxonomy
from peira.errors import PeiraError, suggest
from peira.space import Floats

STRATEGIES = ("most-frequent", "most-distant", "univariate", "steepest", "knowledge-utility")
_TIE = 1e-9


@dataclass(frozen=True)
class Selector:
    """One strategy over one hierarchy, which may go on learning between choices."""

    strategy: str
    taxonomy: Taxonomy
    specification: list[int]  # the places of the properties that take part
    rng: np.random.Generator
    step: float = 1.0  # a number is tried this many standard deviations either side of FE
    min_size: int = MIN_SIZE

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            advice = suggest(self.strategy, STRATEGIES)
            raise PeiraError(f"There is no strategy {self.strategy!r}. {advice}")

    def preferred(self) -> Floats:
        """The example that the strategy would like next, with gaps outside the specification."""
        frequent, options = self._options()
        if self.strategy == "most-frequent" or not options:
            return frequent
        if self.strategy == "most-distant":
            return self._furthest(frequent)
        places = np.repeat(list(options), [len(values) for values in options.values()])
        trials = np.tile(frequent, (len(places), 1))
        trials[np.arange(len(places)), places] = np.concatenate(list(options.values()))
        top, whole = self.taxonomy.rehearse(trials, self.min_size)
        scores = whole if self.strategy == "knowledge-utility" else top
        scores = scores + _TIE * self.rng.random(len(scores))
        if self.strategy != "steepest":
            return cast(Floats, trials[scores.argmax()])
        for place in options:
            frequent[place] = trials[np.where(places == place, scores, -np.inf).argmax(), place]
        return frequent

    def merits(self, candidates: Examples, preferred: Floats | None = None) -> Floats:
        """How much each candidate is wanted: its nearness to the preferred example or, for
        `most-distant`, its distance from FE. Always above 0, so that it can be divided by a cost.
        """
        schema = self.taxonomy.schema
        if not self.taxonomy.size:
            return np.ones(len(candidates.codes))
        if self.strategy == "most-distant":
            return schema.distances(candidates, schema.encode(self._options()[0][None])) + 1e-6
        preferred = self.preferred() if preferred is None else preferred
        return 1 / (1 + schema.distances(candidates, schema.encode(preferred[None])))

    def best(self, values: Floats) -> int:
        """The place of the highest value, with ties broken by the seed."""
        return int(self.rng.choice(np.flatnonzero(values >= values.max() * (1 - _TIE))))

    def _options(self) -> tuple[Floats, dict[int, Floats]]:
        """FE, and the values that are tried for each property."""
        schema = self.taxonomy.schema
        frequent, options = np.full(len(schema.properties), np.nan), {}
        for place in self.specification:
            if place in schema.tallied:
                counts = self._counts(place)
                if counts.any():
                    frequent[place] = counts.argmax()
                    options[place] = np.argsort(-counts, kind="stable")[:SLOTS].astype(float)
            elif place in schema.measured and (moments := self._moments(place)):
                mean, deviation = moments
                tried = mean + self.step * (deviation or 1.0) * np.array([0.0, -1.0, 1.0])
                options[place] = schema.unmeasure(place, tried)
                frequent[place] = options[place][0]
        return frequent, options

    def _furthest(self, frequent: Floats) -> Floats:
        """Each level at its rarest, and each scale at the end that is further from FE."""
        schema, furthest = self.taxonomy.schema, frequent.copy()
        for place in self.specification:
            each = schema.properties[place]
            if place in schema.measured:
                side = -np.sign(schema.measure(place, frequent[place])) or self.rng.choice([-1, 1])
                top = len(each.levels) - 1
                far = schema.unmeasure(place, np.array(2.0 * side))
                furthest[place] = top * (side > 0) if each.levels else far
            elif place in schema.tallied:
                furthest[place] = self.best(1 / (1 + self._counts(place)))
        return furthest

    def _counts(self, place: int) -> Floats:
        """How often each level was seen, read off the root where it counts them."""
        taxonomy, tree = self.taxonomy, self.taxonomy.tree
        i, levels = (
            taxonomy.schema.tallied.index(place),
            len(taxonomy.schema.properties[place].levels),
        )
        root = tree.nodes[taxonomy.root]
        if root["child"] != NONE and levels <= SLOTS:
            return tree.counts[root["row"], tree.offsets[i] : tree.offsets[i + 1]].astype(float)
        return np.bincount(tree.codes[taxonomy.learned, i] + 1, minlength=levels + 1)[1:].astype(
            float
        )

    def _moments(self, place: int) -> tuple[float, float] | None:
        """The mean and standard deviation of a measure at the root, if any example has one."""
        tree, i = self.taxonomy.tree, self.taxonomy.schema.measured.index(place)
        root = tree.nodes[self.taxonomy.root]
        row = root["row"]
        if root["child"] == NONE:
            return None if np.isnan(tree.measures[row, i]) else (float(tree.measures[row, i]), 0.0)
        if not (n := tree.measured[row, i]):
            return None
        mean = tree.sums[row, i] / n
        return mean, np.sqrt(max(tree.sum_squares[row, i] / n - mean**2, 0))


def costs_of(costs: Floats, describe: Callable[[int], str]) -> Floats:
    """The costs, once each is seen to be a number above 0."""
    wrong = ~(np.isfinite(costs) & (costs > 0))
    if wrong.any():
        at = int(wrong.argmax())
        raise PeiraError(f"The cost of {describe(at)} is {costs[at]:g}. Give a number above 0.")
    return costs
