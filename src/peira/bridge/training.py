"""Learning: from designs that the user accepts, and from sites that BRIDGER sets itself."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from peira.bridge.analysis import Analysis
from peira.bridge.basis import CUSTOMARY, Basis
from peira.bridge.designer import Designer
from peira.bridge.knowledge import Knowledge
from peira.bridge.precedents import Aim, Example
from peira.bridge.specification import SITE_RANGES, Specification
from peira.errors import PeiraError, suggest
from peira.models.protocol import FittedModel
from peira.space import Evidence, Label, Range, Space
from peira.strategies.catalogue import strategy_from

STRATEGIES = (
    "space-filling", "random", "most-distant", "univariate", "steepest", "knowledge-utility",
)  # fmt: skip
_NO_MODEL = cast(FittedModel, None)  # none of these strategies consults one
# Training sites have round figures, and the usual tie-downs.
_STEPS = {"span": 1, "lanes": 1, "footway": 0.5, "deck_height": 1, "wind": 1}
SITES = Space(
    {n: Range(SITE_RANGES[n].low, SITE_RANGES[n].high, step=step) for n, step in _STEPS.items()},
    {"deck": Label()},
)


def accept(analysis: Analysis, knowledge: Knowledge) -> bool:
    """Add a passing design to the knowledge. Says whether it was new."""
    if not analysis.passes:
        failures = "; ".join(map(str, analysis.failures))
        raise PeiraError(f"Only a passing design can be accepted, and this one fails: {failures}.")
    return bool(knowledge.own.add([_example(analysis, "cost", accepted=True)]))


def train(
    knowledge: Knowledge,
    sites: int,
    strategy: str = "space-filling",
    seed: int = 0,
    basis: Basis = CUSTOMARY,
) -> Iterator[tuple[Specification, int]]:
    """Choose sites, design for them and learn the results. Yields each site and its new examples.

    Each site is stored before the next is begun, and a later call goes on to other sites.
    """
    if strategy not in STRATEGIES:
        raise PeiraError(f"Training has no strategy {strategy!r}. {suggest(strategy, STRATEGIES)}")
    if sites < 1 or seed < 0:
        raise PeiraError("Training needs at least one site, and a seed that is not negative.")
    return _train(knowledge, sites, strategy, seed, basis)


def examples_for(site: Specification, knowledge: Knowledge, basis: Basis) -> list[Example]:
    """For each kind of deck, the cheapest passing design and the one with most in reserve."""
    designer = Designer(site, knowledge, basis=basis)
    cheapest: dict[str, Analysis] = {}
    for proposal in designer.explore():
        cheapest.setdefault(proposal.analysis.design.deck, proposal.analysis)
    sturdiest = [designer.sturdiest(deck) for deck in designer.scope.decks]
    return [
        *(_example(each, "cost") for each in cheapest.values()),
        *(_example(each, "reserve") for each in sturdiest if each.passes),
    ]


def _train(
    knowledge: Knowledge, sites: int, strategy: str, seed: int, basis: Basis
) -> Iterator[tuple[Specification, int]]:
    chooser = strategy_from(strategy)
    for _ in range(sites):
        evidence = _evidence(knowledge.examples, knowledge.own.unmet, seed)
        rng = np.random.default_rng([seed, len(evidence)])
        (point,) = chooser.choose(SITES, evidence, _NO_MODEL, 1, rng)
        site = Specification(**SITES.decode(point))
        examples = examples_for(site, knowledge, basis)
        yield site, knowledge.own.add(examples, unmet=[] if examples else [site])


def _evidence(examples: Sequence[Example], unmet: Sequence[Specification], seed: int) -> Evidence:
    """The sites seen so far, each with its cheapest deck, as a strategy reads them."""
    results: dict[Specification, dict[str, str] | None] = {}
    for example in examples:
        results.setdefault(example.site, {"deck": example.design.deck})
    results = dict.fromkeys(unmet) | results
    points = np.array([[getattr(site, name) for name in SITES.factors] for site in results], float)
    return Evidence.of(SITES, points, list(results.values()), seed=seed)


def _example(analysis: Analysis, aim: Aim, accepted: bool = False) -> Example:
    utilisation = round(analysis.governing.utilisation, 3)
    return Example(analysis.site, analysis.design, utilisation, aim, accepted)
