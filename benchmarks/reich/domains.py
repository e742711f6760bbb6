"""Three finite-state domains of rising class overlap.

They are reconstructions: the figure that defines the paper's own is missing from our copy. From
the start state a machine enters one of four chains, which is the class. Each of the chain's six
states emits one of its symbols with equal chance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peira import Levels
from peira.concepts.schema import Schema

SYMBOLS = "abcd"
LENGTH = 6


@dataclass(frozen=True)
class Domain:
    chains: tuple[str, ...]  # for each class, the symbols of each state

    @cached_property
    def chances(self):
        """Classes × positions × symbols."""
        emits = np.array(
            [[[s in state for s in SYMBOLS] for state in c.split()] for c in self.chains]
        )
        return emits / emits.sum(axis=2, keepdims=True)

    def schema(self):
        """The string's positions are the specification, and the class comes last."""
        declared = {position: Levels(list(SYMBOLS)) for position in range(LENGTH)}
        return Schema.declaring([], declared | {"class": Levels(range(len(self.chains)))})

    def generate(self, classes, rng):
        """The cells of one string from each of these classes."""
        draws = rng.random((len(classes), LENGTH, 1))
        symbols = (self.chances[classes].cumsum(axis=2)[..., :-1] <= draws).sum(axis=2)
        return np.column_stack([symbols, classes]).astype(float)

    def matches(self, cells):
        """How many symbols a string of each class is expected to share with this one."""
        return self.chances[:, np.arange(LENGTH), cells[:LENGTH].astype(int)].sum(axis=1)


_CHAINS = [
    # Three positions tell the class outright.
    ("a a a ab ab abcd", "b b b ab cd abcd", "c c c cd ab abcd", "d d d cd cd abcd"),
    # No position does, but some pairs of them do.
    ("a ab ab ab abc abcd", "a cd bc ab bcd abcd", "b ab cd bc acd abcd", "b cd ad bc abd abcd"),
    # Some strings belong to several classes.
    (
        "ab ab abc ab abc abcd",
        "ab bc bcd cd bcd abcd",
        "bc cd acd ad abc abcd",
        "bc ad abd bc bcd abcd",
    ),
]
DOMAINS = {f"Domain {number}": Domain(chains) for number, chains in enumerate(_CHAINS, 1)}
