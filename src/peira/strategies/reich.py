"""Reich's strategies in a study. They need no model: a hierarchy of the runs so far guides them.

With a pool, the closest unused row stands in for the preferred example. Otherwise that example is
run as it is, or if it is taken or breaks a constraint, the nearest point that is free.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from peira.concepts.properties import Property
from peira.concepts.schema import Schema
from peira.concepts.score import MIN_SIZE, SCORES, Score, whole_number
from peira.concepts.selection import Selector, costs_of
from peira.concepts.taxonomy import Taxonomy
from peira.errors import PeiraError
from peira.models.protocol import FittedModel
from peira.space import Evidence, Floats, Points, Space, distinct, fingerprints
from peira.space.constraints import Constraint

_CANDIDATES = 500
_POOL_CANDIDATES = 50_000
_NEIGHBOURS = 32


@dataclass(frozen=True, kw_only=True)
class _Reich:
    """
    Parameters
    ----------
    score
        "category-utility" or "information".
    cost
        What a run costs: a formula over the factors, or a function of the inputs.
    step
        A continuous factor is tried this many standard deviations either side of its mean.
    min_size
        Knowledge utility takes concepts of this size or less as leaves.
    """

    name: ClassVar[str]
    score: str = SCORES[0]
    cost: str | Callable[[Mapping[str, Any]], float] | None = None
    step: float = 1.0
    min_size: int = MIN_SIZE

    def __post_init__(self) -> None:
        Score(self.score)
        whole_number(self.min_size, "min_size")
        if not (isinstance(self.step, Real) and 0 < self.step < np.inf):
            raise PeiraError(f"step must be a number above 0, not {self.step!r}.")
        if not (self.cost is None or isinstance(self.cost, str) or callable(self.cost)):
            raise PeiraError('cost must be a function, or a formula such as "10 + 2 * width".')

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        many = _CANDIDATES if space.listed is None else _POOL_CANDIDATES
        free = space.candidates(many + n, rng, evidence.taken)
        taxonomy, costs = _hierarchy(space, evidence, Score(self.score)), self._costs(space, free)
        schema, factors = taxonomy.schema, list(range(len(space.factors)))
        selector = Selector(self.name, taxonomy, factors, rng, self.step, self.min_size)
        encoded, chosen = schema.encode(_cells(schema, free)), free[:0]
        for _ in range(min(n, len(free))):
            preferred = selector.preferred() if taxonomy.size else None
            values, options = selector.merits(encoded, preferred) / costs, free
            if preferred is not None and space.pool is None:
                near = _near(space, preferred[factors], np.vstack([evidence.taken, chosen]), rng)
                merits = selector.merits(schema.encode(_cells(schema, near)), preferred)
                values = np.concatenate([values, merits / self._costs(space, near)])
                options = np.vstack([free, near])
            point = options[selector.best(values)]
            chosen = np.vstack([chosen, point])
            costs[fingerprints(free) == fingerprints(point[None])] = np.inf
            taxonomy.learn(_cells(schema, point[None]))
        return chosen

    def _costs(self, space: Space, points: Points) -> Floats:
        if self.cost is None:
            return np.ones(len(points))
        if isinstance(self.cost, str):
            costs = _formula(self.cost, space).violation(points).copy()
        else:
            costs = np.array([self.cost(space.decode(point)) for point in points], dtype=float)
        return costs_of(costs, lambda at: str(space.decode(points[at])))


class MostFrequent(_Reich):
    """The run nearest to the frequent example. It is meant for ordering a pool."""

    name = "most-frequent"


class MostDistant(_Reich):
    """The run furthest from the frequent example."""

    name = "most-distant"


class Univariate(_Reich):
    """The frequent example with the one change that gives the best top-level score."""

    name = "univariate"


class Steepest(_Reich):
    """Every factor at the value that, changed alone, gives the best top-level score."""

    name = "steepest"


class KnowledgeUtility(_Reich):
    """The frequent example with the one change that gives the best score over the whole tree."""

    name = "knowledge-utility"


def _hierarchy(space: Space, evidence: Evidence, score: Score) -> Taxonomy:
    """The runs so far, in order, with their responses. A pending run has only its factors."""
    properties = Property.factors(space)
    properties += [Property(name, "continuous") for name in evidence.numbers]
    properties += [
        Property.classes(name, len(seen)) for name, seen in evidence.classes.items() if seen
    ]
    labels = [
        np.where(codes < 0, np.nan, codes)
        for name, codes in evidence.labels.items()
        if evidence.classes[name]
    ]
    schema = Schema(properties)
    runs = np.column_stack([evidence.points, *evidence.numbers.values(), *labels])
    cells = np.vstack([runs, _cells(schema, evidence.pending)])
    pool = (
        runs[:0]
        if space.pool is None
        else _cells(schema, space.pool[:: len(space.pool) // 5000 + 1])
    )
    schema.review(np.vstack([runs, pool]), insist=True)
    taxonomy = Taxonomy.ready(schema, score, cells)
    taxonomy.relearn(np.arange(len(cells)))
    return taxonomy


def _formula(cost: str, space: Space) -> Constraint:
    """A cost is written like a constraint, and is the amount by which it exceeds 0."""
    text = f"({cost}) <= 0"
    try:
        return Constraint(text, space.factors)
    except PeiraError as error:
        problem = str(error).removeprefix(f"The constraint {text!r}")
        raise PeiraError(f"The cost {cost!r}{problem}") from None


def _cells(schema: Schema, points: Points) -> Floats:
    responses = len(schema.properties) - points.shape[1]
    return np.hstack([points, np.full((len(points), responses), np.nan)])


def _near(space: Space, preferred: Points, taken: Points, rng: np.random.Generator) -> Points:
    """The preferred point and some around it, as far as they are allowed and free.

    A continuous factor always has a free value a hair away, where a run would teach nothing, so
    the neighbours are a tenth of a range off.
    """
    unit = np.tile(space.to_unit(preferred), (_NEIGHBOURS, 1))
    moved = rng.random(unit.shape) < 2 / unit.shape[1]
    moved[0] = False
    steps = np.where(
        space.nominal,
        rng.random(unit.shape) - unit,
        rng.choice([-1, 1], unit.shape) * rng.uniform(0.05, 0.2, unit.shape),
    )
    points = space.from_unit(unit + moved * steps)
    return distinct(points[space.allows(points)], taken)
