"""BRIDGER's loop: synthesise candidates, analyse and redesign them, trim them, and rank them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from peira.bridge.analysis import Analysis
from peira.bridge.analyst import Analyst
from peira.bridge.basis import CUSTOMARY, Basis
from peira.bridge.design import Design, Family
from peira.bridge.knowledge import Knowledge
from peira.bridge.proposal import Proposal
from peira.bridge.redesign import redesign
from peira.bridge.remedies import SITE_REMEDIES
from peira.bridge.scope import Scope
from peira.bridge.specification import Specification
from peira.bridge.synthesis import Candidate, Synthesis
from peira.bridge.trace import step
from peira.bridge.trimming import standing, trim
from peira.errors import PeiraError

MOST_DESIGNS = 12  # one of each family
_CONTENDER = 1.08  # of the least cost: a design that other pylons could make the cheapest
_HOPELESS = 0.25  # an excess that is left after redesign, and that more searching will not remove
_FLUTTER_BINDS = 0.95
_RESERVES = (0.05, 0.1, 0.2)


class Designer:
    """Designs for one site, from the starter set unless other knowledge is given.

    `given` fixes or bounds design properties, as in `Scope`.
    """

    def __init__(
        self,
        site: Specification,
        knowledge: Knowledge | None = None,
        *,
        given: Mapping[str, Any] | None = None,
        basis: Basis = CUSTOMARY,
    ) -> None:
        self.scope, self.analyst = Scope(site, given), Analyst(site, basis)
        self._restricted = bool(given)
        self._synthesis = Synthesis(self.scope, knowledge or Knowledge())
        self._finished: dict[Family, Proposal] = {}

    def first(self) -> Proposal:
        """A passing design in as few analyses as may be, with no regard to its cost."""
        return self._redesigned(self._synthesis.safest(), self.scope)

    def best(self, n: int = 3) -> list[Proposal]:
        """Up to `n` different passing designs, the cheapest first."""
        if not 1 <= n <= MOST_DESIGNS:
            raise PeiraError(f"Ask for 1 to {MOST_DESIGNS} designs, not {n}.")
        first = self.first()
        self.explore()
        for family in self._alternatives():
            nearest = min(each.excess for each in self.analyst.made)
            if len(self._passing()) >= n or nearest > _HOPELESS / 2:
                break
            self._finish(family)
        if first.analysis.passes and not self._passing():
            self._finished[first.analysis.design.family] = self._trimmed(first)
        if not (passing := self._passing()):
            raise PeiraError(self._obstacle())
        return self._with_reserves(passing, n)[:n]

    def explore(self) -> list[Proposal]:
        """Work out the families that may be the cheapest. Gives those that pass, by cost."""
        for deck in self.scope.decks:
            likely = self._synthesis.likely_family(deck)
            self._finish(likely)
            self._finish(likely._replace(layout="fan"))
        for family, proposal in list(self._finished.items()):
            if self._other_pylons_may_win(proposal.analysis):
                self._finish(family._replace(pylon="A" if family.pylon == "H" else "H"))
        return self._passing()

    def sturdiest(self, deck: str) -> Analysis:
        """The design with this deck that has the most reserve, up to a quarter of each limit."""
        family = self.scope.sturdiest_family(deck)
        start = self.analyst(self._synthesis.candidate(family, "reserve").design)
        return trim(start, self.scope, self.analyst, reserve=0.25)

    def _finish(self, family: Family) -> None:
        if family not in self.scope.families or family in self._finished:
            return
        cheap = self._synthesis.candidate(family, "cost")
        proposal = self._redesigned(cheap, self.scope.only(family))
        if not proposal.analysis.passes:
            sturdy = self._synthesis.candidate(family, "reserve")
            if self.analyst(sturdy.design).passes:
                proposal = Proposal(self.analyst(sturdy.design), sturdy.precedents)
        hopeless = proposal.analysis.excess > _HOPELESS
        self._finished[family] = proposal if hopeless else self._trimmed(proposal)

    def _redesigned(self, candidate: Candidate, scope: Scope) -> Proposal:
        analysis, trace = redesign(candidate.design, scope, self.analyst)
        return Proposal(analysis, candidate.precedents, tuple(trace))

    def _trimmed(self, proposal: Proposal, reserve: float = 0.0) -> Proposal:
        before = proposal.analysis
        after = trim(before, self.scope, self.analyst, reserve)
        if after is before:
            return proposal
        reason = f"cost €{before.cost / 1e6:.2f}M to €{after.cost / 1e6:.2f}M"
        if reserve:
            reason = f"reserve raised to {1 - after.governing.ratio:.0%}, {reason}"
        elif not before.passes:
            reason = " and ".join(map(str, before.failures))
        line = step(reason, before.design, after.design)
        return replace(proposal, analysis=after, trace=(*proposal.trace, line))

    def _passing(self) -> list[Proposal]:
        passing = (each for each in self._finished.values() if each.analysis.passes)
        return sorted(passing, key=lambda each: each.analysis.cost)

    def _other_pylons_may_win(self, analysis: Analysis) -> bool:
        """A-pylons cost more and help only against flutter."""
        if analysis.design.pylon == "H":
            return analysis.checks["flutter"].ratio > _FLUTTER_BINDS
        return analysis.passes and analysis.cost < _CONTENDER * self._passing()[0].analysis.cost

    def _alternatives(self) -> Iterator[Family]:
        """Every family: those of the best decks first, and fans before harps."""
        ranked = sorted(self._finished.values(), key=lambda each: standing(each.analysis))
        decks = [each.analysis.design.deck for each in ranked]
        yield from sorted(self.scope.families, key=lambda f: (f.layout, decks.index(f.deck)))

    def _with_reserves(self, passing: list[Proposal], n: int) -> list[Proposal]:
        """Where the families run out, offer the cheapest design again with more in reserve."""
        offered: dict[Design, Proposal] = {each.analysis.design: each for each in passing}
        least = passing[0].analysis.governing.ratio
        for reserve in _RESERVES:
            if len(offered) < n:
                sturdier = self._trimmed(passing[0], reserve)
                if sturdier.analysis.governing.ratio < least - 0.02:
                    least = sturdier.analysis.governing.ratio
                    offered[sturdier.analysis.design] = sturdier
        return sorted(offered.values(), key=lambda each: each.analysis.cost)

    def _obstacle(self) -> str:
        # A design that fails one check shows the obstacle better than one that spreads the miss.
        nearest = min(self.analyst.made, key=lambda each: each.excess * len(each.failures))
        names = " and ".join(check.label for check in nearest.failures[:2])
        remedies = [SITE_REMEDIES[c.name] for c in nearest.failures if c.name in SITE_REMEDIES]
        if self._restricted:
            remedies.append("freeing a property that you fixed")
        if nearest.basis.overrides:
            remedies.append("looking again at the loads and limits that you set")
        return (
            f"No design was found that passes: it is blocked by {names}. The nearest "
            f"({nearest.design.family}) has {'; '.join(map(str, nearest.failures))}. "
            f"Try {', or '.join(remedies) or 'a shorter span'}."
        )
