"""The kernel that predicts: a weighted average over the concepts that explain a row best.

Each concept's distribution is smoothed toward its parent's. A best-first search opens the concepts
with the most `size × P(known cells | concept)`, so the time for a row does not grow with the tree.
"""

import math
from typing import NamedTuple

from peira.concepts.arrays import NONE, SLOTS, Codes, Examples, Tree
from peira.concepts.jit import inlined, kernel, step
from peira.space import Floats, Ints

PRIOR = 1.0  # a parent's distribution counts as this many examples of its child
NEGLIGIBLE = math.log(1e-4)  # the search ends when no closed concept has this share of the best
SAMPLED = 1000  # where levels are not counted, the examples read, shared out by weight


class Smoothing(NamedTuple):
    """How far a concept's own examples are trusted, for one row."""

    noise: float  # this much of the root's distribution is added, so that no level rules one out
    bandwidth: float  # added to a concept's standard deviation, in spreads
    sharpness: float  # the power to which the likelihood is raised


class Found(NamedTuple):
    """The concepts that the search reached for each row, parents first."""

    counts: Ints  # by row: how many
    nodes: Codes  # rows × concepts
    parents: Codes  # the parent's place in the same row
    weights: Floats  # each row sums to 1
    offsets: Floats  # rows × measures: how far each known cell lies from the concepts' mean


class Scratch(NamedTuple):
    """By place in the search: a concept's smoothed distribution at the row's known cells."""

    chances: Floats  # places × tallies
    means: Floats  # places × measures
    squares: Floats  # the mean square
    priorities: Floats


class Index(NamedTuple):
    """Exact counts for the tallies that have more levels than slots."""

    starts: Ints  # by concept: the position of its first example, depth first
    keys: Ints  # sorted: (tally × 2³¹ + code) × examples + position


@kernel
def list_depth_first(tree: Tree, order: Ints) -> int:
    """List the concepts, each before those under it, and return how many there are."""
    node, listed = tree.state[0].root, 0
    while node != NONE:
        order[listed], listed = node, listed + 1
        if tree.nodes[node].child != NONE:
            node = tree.nodes[node].child
            continue
        while node != NONE and tree.nodes[node].sibling == NONE:
            node = tree.nodes[node].parent
        node = tree.nodes[node].sibling if node != NONE else NONE
    return listed


@step
def _bisect(keys: Ints, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@inlined
def _share(tree: Tree, node: int, i: int, code: int) -> tuple[float, float]:
    """How many of a concept's examples have this level, and how many have any."""
    concept = tree.nodes[node]
    if concept.child != NONE:
        row = concept.row
        return float(tree.counts[row, tree.offsets[i] + code]), float(tree.tallied[row, i])
    own = tree.codes[concept.row, i]
    return float(concept.count * (own == code)), float(concept.count * (own != NONE))


@step
def _exact_share(tree: Tree, index: Index, node: int, i: int, code: int) -> tuple[float, float]:
    first = ((i << 31) + code) * tree.nodes[tree.state[0].root].count + index.starts[node]
    count = _bisect(index.keys, first + tree.nodes[node].count) - _bisect(index.keys, first)
    return float(count), _share(tree, node, i, code & (SLOTS - 1))[1]


@inlined
def _numbers(tree: Tree, node: int, i: int) -> tuple[float, float, float]:
    """The number, sum and sum of squares of a concept's known cells."""
    concept = tree.nodes[node]
    row = concept.row
    if concept.child != NONE:
        return float(tree.measured[row, i]), tree.sums[row, i], tree.sum_squares[row, i]
    n, x = float(concept.count), tree.measures[row, i]
    return (n, n * x, n * x * x) if x == x else (0.0, 0.0, 0.0)


@step
def _smoothing(tree: Tree, rows: Examples, row: int, sharpness: float) -> Smoothing:
    """One known cell can be taken at its word. Many overlap in what they say, and leave wide
    gaps between the examples, so the more there are the softer the match must be.
    """
    known = 0.0
    for i in range(len(tree.tally_weights)):
        known += tree.tally_weights[i] * (rows.codes[row, i] != NONE)
    for i in range(len(tree.measure_weights)):
        known += tree.measure_weights[i] * (not math.isnan(rows.measures[row, i]))
    known, examples = max(known, 1.0), tree.nodes[tree.state[0].root].count
    return Smoothing(
        0.15 * (known - 0.95) / (known + 2),
        0.4 * examples ** (-1 / (known + 4)),  # falls as in Scott's rule
        sharpness * 0.7 * (1 + 1 / known),
    )


@inlined
def _log_likelihood(
    tree: Tree,
    index: Index,
    rows: Examples,
    row: int,
    node: int,
    places: tuple[int, int],
    smoothing: Smoothing,
    scratch: Scratch,
) -> float:
    """log P(known cells | concept). `places` are the concept's and its parent's in `scratch`."""
    place, above = places
    product, total = 1.0, 0.0  # cells of weight 1 are multiplied, which saves their logarithms
    for i in range(len(tree.tally_weights)):
        code = rows.codes[row, i]
        if code == NONE:
            continue
        if len(index.keys) and tree.offsets[i + 1] - tree.offsets[i] == SLOTS:
            count, known = _exact_share(tree, index, node, i, code)
        else:
            count, known = _share(tree, node, i, code)
        inherited = scratch.chances[above, i] if place else 1.0 / (known + 1.0)
        chance = scratch.chances[place, i] = (count + PRIOR * inherited) / (known + PRIOR)
        ratio = chance / scratch.chances[0, i] + smoothing.noise
        if tree.tally_weights[i] == 1.0 and 1e-200 < product < 1e200:
            product *= ratio
        else:
            total += tree.tally_weights[i] * math.log(ratio)
    for i in range(len(tree.measure_weights)):
        x = rows.measures[row, i]
        if x != x:
            continue
        n, sums, squares = _numbers(tree, node, i)
        mean = (sums + PRIOR * (scratch.means[above, i] if place else 0.0)) / (n + PRIOR)
        square = (squares + PRIOR * (scratch.squares[above, i] if place else 1.0)) / (n + PRIOR)
        scratch.means[place, i], scratch.squares[place, i] = mean, square
        variance = square - mean * mean + smoothing.bandwidth**2
        tail = 1.0 + (x - mean) ** 2 / (7.0 * variance)  # Student's t with 7 degrees of freedom
        density = 1.0 / (math.sqrt(variance) * tail**4)
        if tree.measure_weights[i] == 1.0 and 1e-200 < product < 1e200:
            product *= density
        else:
            total += tree.measure_weights[i] * math.log(density)
    return smoothing.sharpness * (total + math.log(product))


@inlined
def _highest(values: Floats, count: int) -> int:
    best, highest = 0, -math.inf
    for place in range(count):
        if values[place] > highest:
            best, highest = place, values[place]
    return best


@step
def _normalise(weights: Floats, count: int) -> None:
    """Turn logarithms into weights that sum to 1."""
    highest, total = weights[_highest(weights, count)], 0.0
    for place in range(count):
        weights[place] = math.exp(weights[place] - highest)
        total += weights[place]
    for place in range(count):
        weights[place] /= total


@step
def _offset(rows: Examples, row: int, scratch: Scratch, found: Found) -> None:
    for i in range(rows.measures.shape[1]):
        x, mean = rows.measures[row, i], 0.0
        for place in range(found.counts[row] if x == x else 0):
            mean += found.weights[row, place] * scratch.means[place, i]
        found.offsets[row, i] = x - mean if x == x else 0.0


@kernel
def search(
    tree: Tree, index: Index, rows: Examples, sharpness: float, scratch: Scratch, found: Found
) -> None:
    """Find and weigh the concepts for each row.

    A concept that was opened weighs √size × likelihood. A leaf, or a concept left closed, stands
    for all of its examples and weighs size × likelihood.
    """
    priorities = scratch.priorities
    for row in range(len(found.counts)):
        nodes, weights = found.nodes[row], found.weights[row]
        smoothing = _smoothing(tree, rows, row, sharpness)
        node, above, count, best = tree.state[0].root, 0, 0, -math.inf
        while True:
            while node != NONE:
                concept = tree.nodes[node]
                nodes[count], found.parents[row, count] = node, above
                fit = _log_likelihood(
                    tree, index, rows, row, node, (count, above), smoothing, scratch
                )
                weights[count] = fit + math.log(concept.count)
                priorities[count] = -math.inf if concept.child == NONE else weights[count]
                best = max(best, fit)
                node, count = concept.sibling, count + 1
            above = _highest(priorities, count)
            node, room = tree.nodes[nodes[above]].child, len(nodes) - count
            while node != NONE:
                node, room = tree.nodes[node].sibling, room - 1
            if room < 0 or priorities[above] < best + NEGLIGIBLE:
                break
            weights[above] -= math.log(tree.nodes[nodes[above]].count) / 2
            node, priorities[above] = tree.nodes[nodes[above]].child, -math.inf
        _normalise(weights, count)
        found.counts[row] = count
        _offset(rows, row, scratch, found)


@kernel
def blend_levels(tree: Tree, found: Found, i: int, held: Floats, out: Floats) -> None:
    """Average a tally's distribution over the concepts found. `held` is scratch, by place.

    Going children first, each concept hands its parent the weight that smoothing gives it.
    """
    levels = out.shape[1]
    for row in range(len(out)):
        for place in range(found.counts[row]):
            held[place] = found.weights[row, place]
        for place in range(found.counts[row] - 1, -1, -1):
            node = found.nodes[row, place]
            each = held[place] / (_share(tree, node, i, levels - 1)[1] + PRIOR)
            for code in range(levels):
                out[row, code] += each * _share(tree, node, i, code)[0]
            held[found.parents[row, place]] += each * PRIOR


@kernel
def blend_sampled(
    tree: Tree, found: Found, starts: Ints, codes: Codes, held: Floats, out: Floats
) -> None:
    """The same from the examples' `codes`, listed depth first, for levels that are not counted."""
    for row in range(len(out)):
        for place in range(found.counts[row]):
            held[place] = found.weights[row, place]
        for place in range(found.counts[row] - 1, -1, -1):
            node = found.nodes[row, place]
            size = tree.nodes[node].count
            each = held[place] / (size + PRIOR)
            taken = min(size, 1 + int(SAMPLED * held[place]))
            for turn in range(taken):
                code = codes[starts[node] + turn * size // taken]
                if code != NONE:
                    out[row, code] += each * size / taken
            held[found.parents[row, place]] += each * PRIOR


@kernel
def blend_numbers(tree: Tree, found: Found, i: int, held: Floats, out: Floats) -> None:
    """The same for a measure: each row of `out` gets the weight, the sum and the sum of squares."""
    for row in range(len(out)):
        for place in range(found.counts[row]):
            held[place] = found.weights[row, place]
        for place in range(found.counts[row] - 1, -1, -1):
            n, sums, squares = _numbers(tree, found.nodes[row, place], i)
            each = held[place] / (n + PRIOR)
            out[row, 0] += each * n
            out[row, 1] += each * sums
            out[row, 2] += each * squares
            held[found.parents[row, place]] += each * PRIOR


@kernel
def count_support(tree: Tree, found: Found, held: Floats, out: Floats) -> None:
    """The effective number of examples behind each row's average: 1 / Σ (example's weight)²."""
    for row in range(len(out)):
        squares = 0.0
        for place in range(found.counts[row]):
            size = tree.nodes[found.nodes[row, place]].count
            inherited = held[found.parents[row, place]] if place else 0.0
            held[place] = inherited + found.weights[row, place] / size
            squares += size * (held[place] ** 2 - inherited**2)
        out[row] = 1.0 / squares
