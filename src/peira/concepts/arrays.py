"""The hierarchy as flat arrays, which the kernels read and write.

A property reaches the kernels as a *tally* (a level's code), a *measure* (a standardised number)
or, if ordinal, both. An inner concept owns one row of each statistics array. A leaf owns none: it
holds identical examples, and points at one of them.
"""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from peira import limits
from peira.space import Floats, Ints

Codes: TypeAlias = NDArray[np.int32]
Measures: TypeAlias = NDArray[np.float32]
# Whether the score is entropy. None is a type of its own to Numba, which therefore compiles the
# two scores apart, with no test in the inner loops.
Entropy: TypeAlias = Literal[True] | None

NONE = -1
OPERATORS = ("expand", "new", "host", "merge", "split")  # in the paper's order
EXPAND, NEW, HOST, MERGE, SPLIT = range(5)
SLOTS = 64  # a tally with more levels counts level j in slot j % 64, which bounds a concept's size
MOST_CHILDREN = 64


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


# `row` is an inner concept's row of statistics, or a leaf's example. `quality` is the sum over the
# properties of (known cells) × E: how many cells of its examples the concept would guess right.
NODE = _record(parent="i4", child="i4", sibling="i4", count="i4", row="i4", quality="f8")
STATE = _record(root="i8", nodes="i8", rows="i8", free_leaf="i8", free_inner="i8")


class Examples(NamedTuple):
    """Encoded rows."""

    codes: Codes  # rows × tallies; NONE is a gap
    measures: Measures  # rows × measures; NaN is a gap


class Tree(NamedTuple):
    """Everything that the kernels know."""

    state: NDArray[Any]  # one STATE
    acuity: float
    entropy: Entropy
    applied: Ints  # how often each operator was
    nodes: NDArray[Any]  # of NODE
    offsets: Codes  # tally i has the slots from offsets[i] to offsets[i + 1]
    tally_weights: Floats
    measure_weights: Floats
    # By example:
    codes: Codes
    measures: Measures
    leaves: Ints  # NONE for an example that is not in the tree
    # By inner concept:
    counts: Codes  # of each slot
    tallied: Codes  # known cells of each tally
    squares: Floats  # Σ count² of each tally, or Σ count·log(count) under the entropy score
    measured: Codes  # known cells of each measure
    sums: Floats
    sum_squares: Floats


_PER_ROW = Tree._fields[Tree._fields.index("codes") :]


def empty_tree(
    levels: list[int], tally_weights: Floats, measure_weights: Floats, acuity: float, entropy: bool
) -> Tree:
    """A tree with no examples, for tallies with these numbers of levels."""
    offsets = _offsets(levels)
    tallies, measures = len(tally_weights), len(measure_weights)
    return Tree(
        state=np.array([(NONE, 0, 0, NONE, NONE)], STATE),
        acuity=float(acuity),
        entropy=entropy or None,
        applied=np.zeros(len(OPERATORS), np.int64),
        nodes=np.zeros(0, NODE),
        offsets=offsets,
        tally_weights=tally_weights,
        measure_weights=measure_weights,
        codes=np.zeros((0, tallies), np.int32),
        measures=np.zeros((0, measures), np.float32),
        leaves=np.zeros(0, np.int64),
        counts=np.zeros((0, offsets[-1]), np.int32),
        tallied=np.zeros((0, tallies), np.int32),
        squares=np.zeros((0, tallies)),
        measured=np.zeros((0, measures), np.int32),
        sums=np.zeros((0, measures)),
        sum_squares=np.zeros((0, measures)),
    )


def with_room(tree: Tree, examples: int) -> Tree:
    """The tree with room for this many examples, which make at most twice as many concepts."""
    if examples <= len(tree.leaves):
        return tree
    limits.within(examples * tree.counts.shape[1], limits.CONCEPT_COUNTS, "rows times levels")
    room = max(examples, 2 * len(tree.leaves))
    arrays: dict[str, Any] = {name: lengthened(getattr(tree, name), room) for name in _PER_ROW}
    arrays["leaves"][len(tree.leaves) :] = NONE
    return tree._replace(nodes=lengthened(tree.nodes, 2 * room), **arrays)


def with_levels(tree: Tree, levels: list[int]) -> Tree:
    """The tree with slots for the levels that have appeared since it was made."""
    offsets = _offsets(levels)
    before = np.repeat(tree.offsets[1:], np.diff(offsets) - np.diff(tree.offsets))
    if not len(before):
        return tree
    counts = np.ascontiguousarray(np.insert(tree.counts, before, 0, axis=1))
    return tree._replace(offsets=offsets, counts=counts)


def link(tree: Tree, parents: Ints, leaves: Ints) -> None:
    """Give an empty tree this shape. Concepts are numbered depth first; statistics are left out."""
    nodes, learned = tree.nodes[: len(parents)], np.flatnonzero(leaves != NONE)
    nodes["parent"], nodes["child"], nodes["sibling"] = parents, NONE, NONE
    inner = np.unique(parents[1:])
    nodes["child"][inner], nodes["row"][inner] = inner + 1, np.arange(len(inner))
    by_parent = np.argsort(parents, kind="stable")
    siblings = parents[by_parent[1:]] == parents[by_parent[:-1]]
    nodes["sibling"][by_parent[:-1][siblings]] = by_parent[1:][siblings]
    nodes["row"][leaves[learned]] = learned
    nodes["count"] = np.bincount(leaves[learned], minlength=len(parents))
    tree.leaves[: len(leaves)] = leaves
    tree.state[0] = (0 if len(parents) else NONE, len(parents), len(inner), NONE, NONE)


def lengthened(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """A longer copy. The zeros that follow take no memory until they are written."""
    longer = np.zeros((rows, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def _offsets(levels: list[int]) -> Codes:
    return np.cumsum([0, *(min(max(count, 1), SLOTS) for count in levels)], dtype=np.int32)
