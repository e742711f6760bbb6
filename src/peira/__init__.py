"""Learn where designs pass and fail from the fewest experiments, and explain why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from peira.concepts.estimators import ConceptClassifier, ConceptRegressor
    from peira.concepts.hierarchy import ConceptHierarchy
    from peira.concepts.ordering import order_examples
    from peira.errors import PeiraError
    from peira.models.network.estimator import NetworkClassifier
    from peira.simulators.command import Command
    from peira.simulators.function import Function
    from peira.simulators.protocol import Failure
    from peira.space import Label, Levels, Number, Range
    from peira.study.study import Study

__all__ = [
    "Command",
    "ConceptClassifier",
    "ConceptHierarchy",
    "ConceptRegressor",
    "Failure",
    "Function",
    "Label",
    "Levels",
    "NetworkClassifier",
    "Number",
    "PeiraError",
    "Range",
    "Study",
    "order_examples",
]

# Names load on first use, so that a quick command never waits for Numba or scikit-learn.
_HOMES = {
    "Command": "simulators.command",
    "ConceptClassifier": "concepts.estimators",
    "ConceptHierarchy": "concepts.hierarchy",
    "ConceptRegressor": "concepts.estimators",
    "Failure": "simulators.protocol",
    "Function": "simulators.function",
    "Label": "space",
    "Levels": "space",
    "NetworkClassifier": "models.network.estimator",
    "Number": "space",
    "PeiraError": "errors",
    "Range": "space",
    "Study": "study.study",
    "order_examples": "concepts.ordering",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'peira' has no attribute {name!r}")
    return getattr(import_module(f"peira.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
