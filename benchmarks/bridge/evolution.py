"""The peer: SciPy's differential evolution, over the same designs and with the same analysis."""

import math

from scipy.optimize import differential_evolution

from peira.bridge.analysis import analyse
from peira.bridge.design import DIMENSIONS, Design, decks_for, ranges_for

POPULATION = 2  # times the 12 properties
RECOMBINATION = 0.9
_FAILING = 100  # above the logarithm of any cost, so that every passing design ranks first


def evolve(site, analyses, seed, population=POPULATION, recombination=RECOMBINATION):
    """The least cost of a passing design within about that many analyses, or infinity."""
    decks = decks_for(site.span)

    def objective(unit):
        family = [
            options[min(int(share * len(options)), len(options) - 1)]
            for options, share in zip((decks, "HA", ("fan", "harp")), unit, strict=False)
        ]
        ranges = ranges_for(site.span, family[0])
        values = {
            name: min(each.low + share * (each.high - each.low), each.high)
            for (name, each), share in zip(ranges.items(), unit[3:].tolist(), strict=True)
        }
        analysis = analyse(site, Design(*family, **values | {"stays": round(values["stays"])}))
        return math.log(analysis.cost) if analysis.passes else _FAILING + analysis.excess

    size = 3 + len(DIMENSIONS)
    result = differential_evolution(
        objective,
        [(0, 1)] * size,
        popsize=population,
        recombination=recombination,
        maxiter=math.ceil(analyses / (population * size)) - 1,
        tol=0,
        polish=False,
        rng=seed,
    )
    return math.exp(result.fun) if result.fun < _FAILING else math.inf
