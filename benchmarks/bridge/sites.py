"""Specifications to test on."""

import numpy as np

from peira.bridge import Designer, Specification
from peira.bridge.design import Family
from peira.bridge.redesign import redesign

SEED = 2718  # of the published figures; BRIDGER was developed on other seeds


def random_sites(n, seed):
    """Uniform over the model's ranges, with the usual tie-downs. None is a training site, since
    those have round figures.
    """
    rng = np.random.default_rng(seed)
    return [
        Specification(
            span=rng.uniform(100, 600),
            lanes=int(rng.integers(2, 9)),
            footway=rng.uniform(0, 6),
            deck_height=rng.uniform(10, 60),
            wind=rng.uniform(20, 45),
        )
        for _ in range(n)
    ]


def analyses_to_pass(site, knowledge, deck=None):
    """The analyses up to the first passing design, or all that `design` makes if none passes.

    With a `deck`, the first candidate is the middle of that deck's ranges. It may change later.
    """
    designer = Designer(site, knowledge)
    scope, analyst = designer.scope, designer.analyst
    if deck is None:
        first = designer.first().analysis
    else:
        first, _ = redesign(scope.middle(Family(deck, "H", "fan")), scope, analyst)
    if not first.passes:
        designer.explore()
    made = analyst.made
    return next((count for count, each in enumerate(made, start=1) if each.passes), len(made))
