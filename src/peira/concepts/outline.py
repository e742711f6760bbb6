"""A hierarchy at rest: what is saved, described and synthesised from. It needs NumPy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from peira.concepts.arrays import NONE
from peira.concepts.schema import Schema
from peira.concepts.score import Score
from peira.errors import PeiraError
from peira.space import Floats, Ints


@dataclass(frozen=True, eq=False)
class Outline:
    """Concepts are numbered depth first from the root, 0, so a concept's examples lie together."""

    schema: Schema
    score: Score
    cells: Floats  # examples × properties
    parents: Ints  # by concept
    leaves: Ints  # by example; NONE for one that is empty or forgotten
    applied: tuple[int, ...]  # by operator
    review_at: int

    def require_examples(self) -> None:
        if not len(self.parents):
            raise PeiraError("The hierarchy holds no examples. Give it some to learn first.")

    @cached_property
    def examples(self) -> Ints:
        """The examples in the tree, depth first."""
        learned = np.flatnonzero(self.leaves != NONE)
        return learned[np.argsort(self.leaves[learned], kind="stable")]

    @cached_property
    def starts(self) -> Ints:
        """Where each concept's examples begin in `examples`."""
        return np.searchsorted(self.leaves[self.examples], np.arange(len(self.parents)))

    @cached_property
    def sizes(self) -> Ints:
        sizes = np.diff(self.starts, append=len(self.examples))
        for generation in self.generations[:0:-1]:
            np.add.at(sizes, self.parents[generation], sizes[generation])
        return sizes

    @cached_property
    def depths(self) -> Ints:
        # Pointer doubling: each round, every concept looks twice as far up.
        depths, above = (self.parents != NONE).astype(np.int64), np.maximum(self.parents, 0)
        while above.any():
            depths, above = depths + depths[above], above[above]
        return cast(Ints, depths)

    @cached_property
    def generations(self) -> list[Ints]:
        """The concepts at each depth."""
        order = np.argsort(self.depths, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.depths))[:-1])

    def members(self, concept: int) -> Ints:
        """The examples under a concept."""
        return self.examples[self.starts[concept] : self.starts[concept] + self.sizes[concept]]

    def children(self, concept: int) -> list[int]:
        """A concept's children, largest first."""
        end = np.searchsorted(self.starts, self.starts[concept] + self.sizes[concept])
        found = concept + np.flatnonzero(self.parents[concept:end] == concept)
        return [int(child) for child in found[np.argsort(-self.sizes[found], kind="stable")]]

    def totals(self, values: Floats) -> Floats:
        """For each concept, the sum over its examples. `values` is in the order of `examples`."""
        running = np.concatenate([[0.0], np.cumsum(values)])
        return cast(
            Floats, np.maximum(running[self.starts + self.sizes] - running[self.starts], 0.0)
        )
