"""The growing hierarchy: its examples, and the tree over them that the kernels work on."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from peira.concepts import arrays, growth, inference
from peira.concepts.arrays import MOST_CHILDREN, NONE, SLOTS
from peira.concepts.outline import Outline
from peira.concepts.schema import Schema
from peira.concepts.score import MIN_SIZE, Score
from peira.errors import PeiraError
from peira.space import Floats, Ints, fingerprints

NEVER = 2**62
_CHUNK = 2**18  # cells encoded at once
_VIEWS = ("order", "outline", "index")  # these hold until the tree changes


class Taxonomy:
    """Examples are numbered from 0 in the order they came, and keep their numbers for good."""

    def __init__(self, schema: Schema, score: Score) -> None:
        self.schema, self.score = schema, score
        self.seen = 0
        self.review_at = 0  # the scales are checked whenever the examples have doubled
        self._cells = np.zeros((0, len(schema.properties)))
        self.plant()

    @classmethod
    def ready(cls, schema: Schema, score: Score, cells: Floats) -> Self:
        """A hierarchy on fixed scales that has these examples at hand, for `relearn` to pick."""
        taxonomy = cls(schema, score)
        taxonomy.store(cells)
        taxonomy.encode(0)
        taxonomy.review_at = NEVER
        return taxonomy

    @classmethod
    def restored(cls, outline: Outline) -> Self:
        """The hierarchy that an outline was taken from, ready to go on learning."""
        taxonomy = cls.ready(outline.schema, outline.score, outline.cells.copy())
        taxonomy.review_at = outline.review_at
        arrays.link(taxonomy.tree, outline.parents, outline.leaves)
        taxonomy.tree.applied[:] = outline.applied
        growth.recount(taxonomy.tree)
        return taxonomy

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays may be read-only, and the kernels would be compiled again for those.
        self.__dict__.update(state, _cells=np.array(state["_cells"]))
        self._drop_views()
        self.tree = arrays.Tree._make(np.array(a) if np.ndim(a) else a for a in state["tree"])

    @property
    def cells(self) -> Floats:
        """Every example seen. A forgotten one is all gaps."""
        return self._cells[: self.seen]

    @property
    def root(self) -> int:
        return int(self.tree.state[0]["root"])

    @property
    def size(self) -> int:
        """How many examples the tree holds."""
        return 0 if self.root == NONE else int(self.tree.nodes["count"][self.root])

    @property
    def learned(self) -> Ints:
        """The examples that the tree holds."""
        return np.flatnonzero(self.tree.leaves != NONE)

    @cached_property
    def order(self) -> Ints:
        """The node of each concept, by the concept's number in the outline."""
        order = np.zeros(self.tree.state[0]["nodes"], np.int64)
        return order[: inference.list_depth_first(self.tree, order)]

    @cached_property
    def outline(self) -> Outline:
        """The hierarchy as it stands."""
        tree = self.tree
        numbers = np.full(len(tree.nodes) + 1, NONE)  # the last entry maps NONE to itself
        numbers[self.order] = np.arange(len(self.order))
        parents, leaves = (
            numbers[tree.nodes["parent"][self.order]],
            numbers[tree.leaves[: self.seen]],
        )
        applied = tuple(tree.applied.tolist())
        return Outline(
            self.schema, self.score, self.cells, parents, leaves, applied, self.review_at
        )

    @cached_property
    def index(self) -> inference.Index:
        """Where each concept's examples are, and the levels of each many-levelled tally."""
        starts, examples = np.zeros(len(self.tree.nodes), np.int64), self.outline.examples
        starts[self.order] = self.outline.starts
        keys = [np.zeros(0, np.int64)]
        for tally in np.flatnonzero(np.diff(self.tree.offsets) == SLOTS):
            codes = self.tree.codes[examples, tally].astype(np.int64)
            places = ((tally << 31) + codes) * len(examples) + np.arange(len(examples))
            keys.append(np.sort(places[codes != NONE]))
        return inference.Index(starts, np.concatenate(keys))

    def _drop_views(self) -> None:
        for view in _VIEWS:
            self.__dict__.pop(view, None)

    def learn(self, cells: Floats) -> None:
        """Learn these rows in order, and keep the array. An empty row only takes a number."""
        first, surprised = self.seen, self.review_at < NEVER and self.schema.surprised_by(cells)
        self.store(cells)
        if surprised or self.seen >= self.review_at:
            held = np.vstack([self.cells[self.learned], cells]) if first else cells
            if self.schema.review(held, insist=surprised or not self.size):
                first = 0
                self.plant()
            self.review_at = self.seen + len(held)
        self.encode(first)
        filled = ~np.isnan(self.cells[first:]).all(axis=1)
        self.relearn(first + np.flatnonzero(filled))

    def require_examples(self) -> None:
        if not self.size:
            self.outline.require_examples()

    def find(self, cells: Floats) -> Ints:
        """The oldest example that equals each row. Rows that repeat find one each."""
        compared = [
            not each.identifies or not np.isnan(column).all()
            for each, column in zip(self.schema.properties, cells.T, strict=True)
        ]
        learned, wanted = self.learned, fingerprints(cells[:, compared])
        held = fingerprints(self.cells[learned][:, compared])
        equals: dict[int, list[int]] = {}
        for at in np.flatnonzero(np.isin(held, wanted))[::-1]:
            equals.setdefault(int(held[at]), []).append(learned[at])
        found = []
        for row in np.flatnonzero(~np.isnan(cells).all(axis=1)):
            if not equals.get(int(wanted[row])):
                raise PeiraError(
                    f"Row {row + 1} equals no example that the hierarchy holds. "
                    "Give rows just as they were learned, or their numbers."
                )
            found.append(equals[int(wanted[row])].pop())
        return np.array(found, np.int64)

    def forget(self, examples: Ints) -> None:
        """Take these examples out of every concept, and erase them."""
        held = (examples >= 0) & (examples < self.seen)
        held[held] = self.tree.leaves[examples[held]] != NONE
        if not held.all():
            raise PeiraError(
                f"The hierarchy does not hold example {examples[~held][0]}. "
                "Examples are numbered from 0, and each can be forgotten once."
            )
        self.relearn(examples, again=False)
        self._cells[examples] = np.nan

    def relearn(self, examples: Ints, again: bool = True) -> None:
        """Take each example out of the tree if it is there, and learn it anew."""
        self._drop_views()
        growth.relearn(self.tree, examples, again, np.empty(MOST_CHILDREN, np.int64))

    def plant(self) -> None:
        """Start an empty tree for the schema as it is now."""
        schema, score = self.schema, self.score
        weights = schema.weights(schema.tallied), schema.weights(schema.measured)
        self._levels = schema.level_counts
        self.tree = arrays.empty_tree(self._levels, *weights, score.acuity, score.entropy)

    def store(self, cells: Floats) -> None:
        """Give these rows the next example numbers."""
        if not self.seen:
            self._cells, self.seen = cells, len(cells)
            return
        seen = self.seen + len(cells)
        if new := cells.shape[1] - self._cells.shape[1]:
            self._cells = np.pad(self._cells, ((0, 0), (0, new)), constant_values=np.nan)
        if seen > len(self._cells):
            self._cells = arrays.lengthened(self._cells, max(seen, 2 * self.seen))
        self._cells[self.seen : seen], self.seen = cells, seen

    def encode(self, first: int) -> None:
        """Hand the kernels the examples from `first` on."""
        if (levels := self.schema.level_counts) != self._levels:
            self.tree, self._levels = arrays.with_levels(self.tree, levels), levels
        self.tree = tree = arrays.with_room(self.tree, self.seen)
        rows = _CHUNK // max(1, self._cells.shape[1])
        for start in range(first, self.seen, rows):
            part = slice(start, min(start + rows, self.seen))
            tree.codes[part], tree.measures[part] = self.schema.encode(self._cells[part])

    def category_utility(self) -> float:
        """The category utility of the top-level partition."""
        self.require_examples()
        nodes = self.tree.nodes[self.order]
        kids = nodes["quality"][nodes["parent"] == self.root]
        return (
            float((kids.sum() - nodes["quality"][0]) / (self.size * len(kids)))
            if len(kids)
            else 0.0
        )

    def knowledge_utility(self, min_size: int = MIN_SIZE) -> float:
        """Reich's recursion, with concepts of `min_size` examples or fewer taken as leaves.

        The sum telescopes, to the concepts at the cut less the root.
        """
        self.require_examples()
        nodes = self.tree.nodes[self.order]
        closed = (nodes["child"] == NONE) | (nodes["count"] <= min_size)
        at_cut = closed & (self.tree.nodes["count"][nodes["parent"]] > min_size)
        if closed[0] or not self.properties:
            return 0.0
        gain = nodes["quality"][at_cut].sum() - nodes["quality"][0]
        return float(gain / (self.size * self.properties))

    @property
    def properties(self) -> float:
        """How many properties form the concepts, counted by weight."""
        return float(self.tree.tally_weights.sum() + self.tree.measure_weights.sum())

    def rehearse(self, cells: Floats, min_size: int = MIN_SIZE) -> tuple[Floats, Floats]:
        """For each row, were it learned next: the top-level category utility, and the rise in
        knowledge utility × examples × properties. The tree does not change.
        """
        out, kids = np.zeros((len(cells), 2)), np.empty(MOST_CHILDREN, np.int64)
        growth.rehearse(self.tree, self.schema.encode(cells), min_size, kids, out)
        return out[:, 0], out[:, 1]
