"""Cutting the hierarchy into clusters, at a depth or to a count."""

import heapq

import numpy as np

from peira.concepts import growth
from peira.concepts.arrays import NONE
from peira.concepts.score import whole_number
from peira.concepts.taxonomy import Taxonomy
from peira.errors import PeiraError
from peira.space import Floats, Ints


def cut(taxonomy: Taxonomy, depth: int | None, count: int | None) -> list[list[int]]:
    """The concepts in each cluster, the largest cluster first. By default, the top level."""
    outline = taxonomy.outline
    outline.require_examples()
    if depth is not None and count is not None:
        raise PeiraError("Give depth or n_clusters, not both.")
    if count is not None:
        clusters = _to_count(taxonomy, whole_number(count, "n_clusters"))
    else:
        depth = 1 if depth is None else whole_number(depth, "depth", 0)
        leaf = taxonomy.tree.nodes["child"][taxonomy.order] == NONE
        at_cut = (outline.depths == depth) | (leaf & (outline.depths < depth))
        clusters = [[concept] for concept in np.flatnonzero(at_cut).tolist()]
    return sorted(clusters, key=lambda concepts: -outline.sizes[concepts].sum())


def labels(taxonomy: Taxonomy, clusters: list[list[int]], cells: Floats) -> Ints:
    """The cluster that each row reaches by going down to its best host."""
    by_node, found = (
        np.full(len(taxonomy.tree.nodes), NONE, np.int32),
        np.empty(len(cells), np.int32),
    )
    for label, concepts in enumerate(clusters):
        by_node[taxonomy.order[concepts]] = label
    growth.categorize(taxonomy.tree, taxonomy.schema.encode(cells), by_node, found)
    return found.astype(np.int64)


def _to_count(taxonomy: Taxonomy, count: int) -> list[list[int]]:
    """Open the concept whose children gain most, until there are enough or only leaves remain."""
    outline, quality = taxonomy.outline, taxonomy.tree.nodes["quality"][taxonomy.order]
    gains = np.bincount(outline.parents[1:], quality[1:], len(quality)) - quality
    gains[outline.leaves[outline.examples]] = -np.inf
    heap = [(-gains[0], 0)]
    while len(heap) < count and heap[0][0] < np.inf:
        children = outline.children(heapq.heappop(heap)[1])
        if len(heap) + len(children) > count:
            return [[concept] for _, concept in heap] + _grouped(
                taxonomy, children, count - len(heap)
            )
        for child in children:
            heapq.heappush(heap, (-gains[child], child))
    return [[concept] for _, concept in heap]


def _grouped(taxonomy: Taxonomy, siblings: list[int], count: int) -> list[list[int]]:
    """Siblings in `count` groups, by Ward's linkage on the quality that merging two would lose."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    losses = np.empty((len(siblings), len(siblings)))
    growth.merge_losses(taxonomy.tree, taxonomy.order[siblings], losses)
    distances = np.sqrt(np.maximum(losses[np.triu_indices(len(siblings), 1)], 0))
    groups = cut_tree(linkage(distances, "ward"), count).ravel()
    return [np.array(siblings)[groups == group].tolist() for group in range(count)]
