"""Strategies by name. Each is imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature

from peira.errors import PeiraError, suggest
from peira.strategies.protocol import Strategy

_STRATEGIES = {
    "auto": ("boundary.strategy", "Boundary"),
    "boundary": ("boundary.strategy", "Boundary"),
    "space-filling": ("space_filling", "SpaceFilling"),
    "random": ("space_filling", "Random"),
    "salient-neighbors": ("salient_neighbors", "SalientNeighbors"),
    "most-frequent": ("reich", "MostFrequent"),
    "most-distant": ("reich", "MostDistant"),
    "univariate": ("reich", "Univariate"),
    "steepest": ("reich", "Steepest"),
    "knowledge-utility": ("reich", "KnowledgeUtility"),
}
STRATEGY_NAMES = tuple(_STRATEGIES)


def strategy_from(choice: object) -> Strategy:
    """The strategy for a name, for `{"name": ..., option: ...}`, or the user's own."""
    if isinstance(choice, Strategy):
        return choice
    options = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
    name = str(options.pop("name", ""))
    if name not in _STRATEGIES:
        raise PeiraError(f"There is no strategy {name!r}. {suggest(name, STRATEGY_NAMES)}")
    module, attribute = _STRATEGIES[name]
    build = getattr(import_module(f"peira.strategies.{module}"), attribute)
    known = signature(build).parameters
    for option in options:
        if option not in known:
            advice = suggest(option, known) if known else "It takes none."
            raise PeiraError(f"The strategy {name!r} has no option {option!r}. {advice}")
    strategy: Strategy = build(**options)
    return strategy
