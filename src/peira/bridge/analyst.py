"""Analyses at one site, each made once and counted."""

from peira.bridge.analysis import Analysis, analyse
from peira.bridge.basis import Basis
from peira.bridge.design import Design
from peira.bridge.specification import Specification


class Analyst:
    """Call it with a design to get its analysis."""

    def __init__(self, site: Specification, basis: Basis) -> None:
        self._site, self._basis = site, basis
        self._made: dict[Design, Analysis] = {}

    def __call__(self, design: Design) -> Analysis:
        if design not in self._made:
            self._made[design] = analyse(self._site, design, self._basis)
        return self._made[design]

    @property
    def made(self) -> list[Analysis]:
        """Every analysis so far, in order."""
        return list(self._made.values())
