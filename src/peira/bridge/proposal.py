"""A finished design, with where it came from."""

from dataclasses import dataclass

from peira.bridge.analysis import Analysis
from peira.bridge.precedents import Precedent


@dataclass(frozen=True)
class Proposal:
    """An analysed design, the precedents that it started from, and the changes made since."""

    analysis: Analysis
    precedents: tuple[Precedent, ...] = ()
    trace: tuple[str, ...] = ()
