"""Synthesis: first candidates for a site, from the concepts that it falls under."""

from typing import NamedTuple

import numpy as np

from peira.bridge.design import Design, Family
from peira.bridge.knowledge import Knowledge
from peira.bridge.precedents import Aim, Precedent, remoteness, scale_to
from peira.bridge.scope import Scope

_CITED = 3


class Candidate(NamedTuple):
    """A design that has not been analysed yet."""

    design: Design
    precedents: tuple[Precedent, ...] = ()  # those that counted most
    utilisation: float = np.inf  # what they lead one to expect


class Synthesis:
    """Candidates for one site, within its scope."""

    def __init__(self, scope: Scope, knowledge: Knowledge) -> None:
        self._scope, self._knowledge = scope, knowledge
        self._recalled: dict[tuple[str, Aim], list[Precedent]] = {}

    def safest(self) -> Candidate:
        """The candidate most likely to pass as it stands."""
        scope = self._scope
        candidates = [
            self.candidate(scope.sturdiest_family(deck), "reserve")
            for deck in scope.decks
            if self._precedents(deck, "reserve")
        ]
        if not candidates:
            return self.candidate(self.likely_family(scope.decks[0]), "cost")
        return min(candidates, key=lambda each: each.utilisation)

    def likely_family(self, deck: str) -> Family:
        """The family of the nearest precedent with this deck."""
        families = [each for each in self._scope.families if each.deck == deck]
        examples = [each.example for each in self._precedents(deck, "cost")]
        examples = [each for each in examples if each.design.family in families]
        if not examples:
            return families[0]
        examples.sort(key=lambda each: not each.accepted)
        return examples[int(remoteness(self._scope.site, examples).argmin())].design.family

    def candidate(self, family: Family, aim: Aim) -> Candidate:
        """The precedents scaled to the site or, without any, the middle of every range."""
        if not (precedents := self._precedents(family.deck, aim)):
            return Candidate(self._scope.middle(family))
        scaled = scale_to(self._scope.site, family, [each.example for each in precedents])
        cited = tuple(precedents[index] for index in np.argsort(-scaled.shares)[:_CITED])
        return Candidate(self._scope.settle(family, scaled.values), cited, scaled.utilisation)

    def _precedents(self, deck: str, aim: Aim) -> list[Precedent]:
        if (deck, aim) not in self._recalled:
            self._recalled[deck, aim] = self._knowledge.recall(self._scope.site, deck, aim)
        return self._recalled[deck, aim]
