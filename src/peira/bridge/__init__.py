"""BRIDGER: a designer of cable-stayed bridges that learns from its own designs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from peira.bridge.analysis import Analysis, analyse
    from peira.bridge.basis import Basis
    from peira.bridge.design import Design
    from peira.bridge.designer import Designer
    from peira.bridge.knowledge import Knowledge
    from peira.bridge.proposal import Proposal
    from peira.bridge.specification import Specification
    from peira.bridge.training import accept, train
    from peira.bridge.writing import save

__all__ = [
    "Analysis",
    "Basis",
    "Design",
    "Designer",
    "Knowledge",
    "Proposal",
    "Specification",
    "accept",
    "analyse",
    "save",
    "train",
]

# Names load on first use, so that a study's simulator imports the analysis and no more.
_HOMES = {
    "Analysis": "analysis",
    "Basis": "basis",
    "Design": "design",
    "Designer": "designer",
    "Knowledge": "knowledge",
    "Proposal": "proposal",
    "Specification": "specification",
    "accept": "training",
    "analyse": "analysis",
    "save": "writing",
    "train": "training",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'peira.bridge' has no attribute {name!r}")
    return getattr(import_module(f"peira.bridge.{_HOMES[name]}"), name)
