"""The kernel that learns and forgets: concept quality, the five operators, and trial runs.

With Q a concept's quality (see `arrays.NODE`), the category utility of a partition is

    CU = (Σ Q(child) − Q(parent)) / (examples × children)

so an operator is scored by working out the one Q that it changes. Nothing is copied.

The sections below share one file because every entry point inlines the first of them, and Numba's
cache would miss an edit to it in another file.
"""

import math
from typing import cast

import numpy as np

from peira.concepts.arrays import (
    EXPAND,
    HOST,
    MERGE,
    MOST_CHILDREN,
    NEW,
    NONE,
    SLOTS,
    SPLIT,
    Codes,
    Entropy,
    Examples,
    Tree,
)
from peira.concepts.jit import inlined, kernel, step
from peira.space import Floats, Ints

TIE = 1e-10  # scores closer than this, for each example, are equal

# What keeps the depth logarithmic, whatever the order of the examples.
MOST_MERGED = 0.9  # the share of its parent that a merged concept may hold
MOST_HOSTED = 0.6  # the same for a host, once the path is too long for the examples it has shed
FREE_DEPTH = 4
CROWDED = 8  # more children than this are thinned by merging, as far as that raises CU

# The row for a call that takes it no times. A literal 0 would have the callee compiled again.
ANY_ROW = cast(int, np.int64(0))


# ---- Quality


@inlined
def _square(count: float, entropy: Entropy) -> float:
    if entropy is None:
        return count * count
    return count * math.log(max(count, 1.0))


@inlined
def _growth(count: float, more: float, entropy: Entropy) -> float:
    """What the sum of squares gains when one count rises."""
    return _square(count + more, entropy) - _square(count, entropy)


@inlined
def _tally_quality(known: float, squares: float, entropy: Entropy) -> float:
    """known × Σ P(level)², or −known × entropy."""
    if entropy is None:
        return squares / max(known, 1.0)
    return squares - _square(known, entropy)


@inlined
def _measure_quality(known: float, total: float, squares: float, tree: Tree) -> float:
    """known × E, or known × log E, where E = acuity / √(σ² + acuity²)."""
    n = max(known, 1.0)
    floor = n * tree.acuity
    sharpness = floor / math.sqrt(max(n * squares - total * total, 0.0) + floor * floor)
    return known * (sharpness if tree.entropy is None else math.log(sharpness))


@inlined
def _count(tree: Tree, node: int, i: int, code: int) -> float:
    """How many of a concept's examples share a slot with this level. A gap gives any number."""
    concept, slot = tree.nodes[node], code & (SLOTS - 1)
    if concept.child != NONE:
        return float(tree.counts[concept.row, tree.offsets[i] + slot * (code != NONE)])
    own = tree.codes[concept.row, i]
    return float(concept.count * ((own != NONE) & (own & (SLOTS - 1) == slot)))


@inlined
def _tally(tree: Tree, node: int, i: int) -> tuple[float, float]:
    concept = tree.nodes[node]
    if concept.child != NONE:
        return float(tree.tallied[concept.row, i]), tree.squares[concept.row, i]
    known = float(concept.count * (tree.codes[concept.row, i] != NONE))
    return known, _square(known, tree.entropy)


@inlined
def _repeated(cell: float, times: float) -> tuple[float, float, float]:
    """The number, sum and sum of squares of one cell taken several times."""
    return (times, times * cell, times * cell * cell) if cell == cell else (0.0, 0.0, 0.0)


@inlined
def _moments(tree: Tree, node: int, i: int) -> tuple[float, float, float]:
    concept = tree.nodes[node]
    row = concept.row
    if concept.child != NONE:
        return float(tree.measured[row, i]), tree.sums[row, i], tree.sum_squares[row, i]
    return _repeated(tree.measures[row, i], float(concept.count))


@inlined
def _hosting(tree: Tree, node: int, rows: Examples, row: int, times: float) -> float:
    """The quality that a concept would have with `times` more of an example: 1 or 0."""
    entropy, quality, concept = tree.entropy, 0.0, tree.nodes[node]
    own, codes = np.uint64(concept.row), rows.codes[row]  # unsigned: no test for a negative index
    if concept.child == NONE:
        size = float(concept.count)
        for i in range(len(codes)):
            code, other = codes[i], tree.codes[own, i]
            known, more = size * (other != NONE), times * (code != NONE)
            count = known * ((code ^ other) & (SLOTS - 1) == 0)
            squares = _square(known, entropy) + _growth(count, more, entropy)
            quality += tree.tally_weights[i] * _tally_quality(known + more, squares, entropy)
    else:
        for i in range(len(codes)):
            more = times * (codes[i] != NONE)
            count = tree.counts[own, np.uint64(tree.offsets[i] + (max(codes[i], 0) & (SLOTS - 1)))]
            squares = tree.squares[own, i] + _growth(float(count), more, entropy)
            quality += tree.tally_weights[i] * _tally_quality(
                tree.tallied[own, i] + more, squares, entropy
            )
    for i in range(len(tree.measure_weights)):
        n, total, squares = _moments(tree, node, i)
        one, x, xx = _repeated(rows.measures[row, i], times)
        quality += tree.measure_weights[i] * _measure_quality(
            n + one, total + x, squares + xx, tree
        )
    return quality


@inlined
def _merging(tree: Tree, a: int, b: int, rows: Examples, row: int, times: float) -> float:
    """The quality of two concepts together, with `times` of an example: 1 or 0."""
    entropy, quality = tree.entropy, 0.0
    if tree.nodes[a].child == NONE:  # so that if either is a leaf, the second is
        a, b = b, a
    first, second = tree.nodes[a], tree.nodes[b]
    for i in range(len(tree.tally_weights)):
        (known, squares), more = _tally(tree, a, i), _tally(tree, b, i)[0]
        if second.child == NONE:
            squares += _growth(_count(tree, a, i, tree.codes[second.row, i]), more, entropy)
        else:
            squares = 0.0
            for at in range(np.uint64(tree.offsets[i]), np.uint64(tree.offsets[i + 1])):
                both = tree.counts[first.row, at] + tree.counts[second.row, at]
                squares += _square(float(both), entropy)
        code = rows.codes[row, i]
        one = times * (code != NONE)
        squares += _growth(_count(tree, a, i, code) + _count(tree, b, i, code), one, entropy)
        quality += tree.tally_weights[i] * _tally_quality(known + more + one, squares, entropy)
    for i in range(len(tree.measure_weights)):
        na, sa, qa = _moments(tree, a, i)
        nb, sb, qb = _moments(tree, b, i)
        one, x, xx = _repeated(rows.measures[row, i], times)
        quality += tree.measure_weights[i] * _measure_quality(
            na + nb + one, sa + sb + x, qa + qb + xx, tree
        )
    return quality


@step
def _quality(tree: Tree, node: int, rows: Examples, row: int, times: float) -> float:
    """`_hosting`, compiled once for the callers outside the inner loop."""
    return _hosting(tree, node, rows, row, times)


@inlined
def _alone(tree: Tree, rows: Examples, row: int) -> float:
    """The quality of an example by itself: every known cell is guessed, and has no entropy."""
    quality = 0.0
    for i in range(len(tree.tally_weights)):
        quality += tree.tally_weights[i] * (rows.codes[row, i] != NONE)
    for i in range(len(tree.measure_weights)):
        quality += tree.measure_weights[i] * (not math.isnan(rows.measures[row, i]))
    return quality if tree.entropy is None else 0.0


@inlined
def _same(tree: Tree, leaf: int, rows: Examples, row: int) -> bool:
    own = tree.nodes[leaf].row
    for i in range(len(tree.measure_weights)):
        x, y = tree.measures[own, i], rows.measures[row, i]
        if x != y and (x == x or y == y):
            return False
    differing = 0
    for i in range(len(tree.tally_weights)):
        differing += tree.codes[own, i] != rows.codes[row, i]
    return differing == 0


# ---- Choosing an operator. `kids` is a working list of one concept's children.


@inlined
def _list_children(tree: Tree, node: int, kids: Ints, k: int) -> int:
    """Append the concept's children to the first `k` kids, and return the new length."""
    child = tree.nodes[node].child
    while child != NONE:
        kids[k], child, k = child, tree.nodes[child].sibling, k + 1
    return k


@inlined
def _children_quality(tree: Tree, node: int) -> tuple[int, float]:
    child, k, quality = tree.nodes[node].child, 0, 0.0
    while child != NONE:
        k, quality = k + 1, quality + tree.nodes[child].quality
        child = tree.nodes[child].sibling
    return k, quality


@inlined
def _two_best(
    tree: Tree, kids: Ints, k: int, rows: Examples, row: int, most: float, tie: float
) -> tuple[int, int, float]:
    """Where the two best hosts are among the kids, and the best one's gain in quality.

    Of equal hosts the smaller is the better. An inner concept of over `most` examples is none.
    """
    a = b = NONE
    gain_a = gain_b = -math.inf
    count_a = count_b = 0
    for place in range(k):
        kid = tree.nodes[kids[place]]
        if kid.count > most and kid.child != NONE:
            continue
        gain = _hosting(tree, kids[place], rows, row, 1.0) - kid.quality
        if gain > gain_a + tie or (gain > gain_a - tie and kid.count < count_a):
            b, gain_b, count_b = a, gain_a, count_a
            a, gain_a, count_a = place, gain, kid.count
        elif gain > gain_b + tie or (gain > gain_b - tie and kid.count < count_b):
            b, gain_b, count_b = place, gain, kid.count
    return a, b, gain_a


@inlined
def _choose(
    tree: Tree,
    kids: Ints,
    k: int,
    rows: Examples,
    row: int,
    parent: tuple[int, float, float],
    depth: int,
    learned: int,
) -> tuple[int, int, int, float, float]:
    """The best operator, the places of its two kids, the quality of the example's next concept,
    and the category utility. `parent` is the size, and the quality without and with the example.
    """
    size, before, after = parent
    deep = depth > FREE_DEPTH and depth > FREE_DEPTH + 2 * math.log2(learned / size)
    most = MOST_HOSTED * size if deep else math.inf
    a, b, gain = _two_best(tree, kids, k, rows, row, most, TIE * size)
    total = 0.0
    for place in range(k):
        total += tree.nodes[kids[place]].quality
    first, share = tree.nodes[kids[a]], 1.0 / (size + 1)
    operator, quality, best = HOST, first.quality + gain, (total + gain - after) * share / k

    alone = _alone(tree, rows, row)
    utility = (total + alone - after) * share / (k + 1)
    if k < MOST_CHILDREN and utility > best + TIE:
        operator, quality, best = NEW, alone, utility
    if k > 2 and first.count + tree.nodes[kids[b]].count <= MOST_MERGED * size:
        merged = _merging(tree, kids[a], kids[b], rows, row, 1.0)
        rest = total - first.quality - tree.nodes[kids[b]].quality
        utility = (rest + merged - after) * share / (k - 1)
        if utility > best + TIE:
            operator, quality, best = MERGE, merged, utility
    more, freed = _children_quality(tree, kids[a])
    if more and k + more - 1 <= MOST_CHILDREN:
        utility = (total - first.quality + freed - before) / (size * (k + more - 1))
        if utility > best + TIE:
            operator, best = SPLIT, utility
    return operator, a, b, quality, best


@inlined
def _promote(tree: Tree, kids: Ints, k: int, place: int) -> int:
    """Put a kid's children in its stead, and return the new length of the list."""
    node, kids[place] = kids[place], kids[k - 1]
    return _list_children(tree, node, kids, k - 1)


# ---- Changing the tree


@inlined
def _adopt(tree: Tree, node: int, kids: Ints, k: int) -> None:
    tree.nodes[node].child = kids[0]
    for place in range(k):
        tree.nodes[kids[place]].parent = node
        tree.nodes[kids[place]].sibling = kids[place + 1] if place + 1 < k else NONE


@inlined
def _relink(tree: Tree, parent: int, old: int, new: int) -> None:
    """Point whatever leads to `old` at `new`."""
    if parent == NONE:
        tree.state[0].root = new
    elif tree.nodes[parent].child == old:
        tree.nodes[parent].child = new
    else:
        node = tree.nodes[parent].child
        while tree.nodes[node].sibling != old:
            node = tree.nodes[node].sibling
        tree.nodes[node].sibling = new


@inlined
def _new_leaf(tree: Tree, example: int, quality: float) -> int:
    state = tree.state[0]
    node: int = state.free_leaf
    if node != NONE:
        state.free_leaf = tree.nodes[node].sibling
    else:
        node, state.nodes = state.nodes, state.nodes + 1
    leaf = tree.nodes[node]
    leaf.parent = leaf.child = leaf.sibling = NONE
    leaf.count, leaf.row, leaf.quality = 1, example, quality
    tree.leaves[example] = node
    return node


@inlined
def _release(tree: Tree, node: int) -> None:
    state, concept = tree.state[0], tree.nodes[node]
    if concept.child == NONE:
        concept.sibling, state.free_leaf = state.free_leaf, node
    else:
        concept.sibling, state.free_inner = state.free_inner, node


@step
def _sum_children(tree: Tree, node: int, rows: Examples) -> None:
    """Work out an inner concept's statistics from its children's."""
    concept = tree.nodes[node]
    row, child, concept.count = concept.row, concept.child, 0
    while child != NONE:
        kept = child != concept.child  # the first child overwrites what the row held before
        concept.count += tree.nodes[child].count
        for i in range(len(tree.tally_weights)):
            known = squares = 0.0
            for at in range(tree.offsets[i], tree.offsets[i + 1]):
                count = kept * tree.counts[row, at] + _count(tree, child, i, at - tree.offsets[i])
                tree.counts[row, at] = count
                known, squares = known + count, squares + _square(count, tree.entropy)
            tree.tallied[row, i], tree.squares[row, i] = known, squares
        for i in range(len(tree.measure_weights)):
            n, total, squares = _moments(tree, child, i)
            tree.measured[row, i] = kept * tree.measured[row, i] + n
            tree.sums[row, i] = kept * tree.sums[row, i] + total
            tree.sum_squares[row, i] = kept * tree.sum_squares[row, i] + squares
        child = tree.nodes[child].sibling
    concept.quality = _quality(tree, node, rows, ANY_ROW, 0.0)


@step
def _join(tree: Tree, a: int, b: int, rows: Examples) -> int:
    """A new concept with these two children."""
    state = tree.state[0]
    node: int = state.free_inner
    if node != NONE:
        state.free_inner = tree.nodes[node].sibling
    else:
        node, state.nodes = state.nodes, state.nodes + 1
        tree.nodes[node].row, state.rows = state.rows, state.rows + 1
    tree.nodes[node].child, tree.nodes[a].sibling, tree.nodes[b].sibling = a, b, NONE
    tree.nodes[a].parent = tree.nodes[b].parent = node
    _sum_children(tree, node, rows)
    return node


@inlined
def _add(tree: Tree, node: int, example: int, times: int) -> None:
    """Count an example into an inner concept, or with `times` = −1 out of it."""
    entropy, row = tree.entropy, tree.nodes[node].row
    tree.nodes[node].count += times
    for i in range(len(tree.tally_weights)):
        code = tree.codes[example, i]
        if code != NONE:
            at = tree.offsets[i] + (code & (SLOTS - 1))
            tree.squares[row, i] += _growth(float(tree.counts[row, at]), float(times), entropy)
            tree.counts[row, at] += times
            tree.tallied[row, i] += times
    for i in range(len(tree.measure_weights)):
        one, x, xx = _repeated(tree.measures[example, i], float(times))
        tree.measured[row, i] += int(one)
        tree.sums[row, i] += x
        tree.sum_squares[row, i] += xx


@step
def _settle(tree: Tree, leaf: int, rows: Examples, example: int, quality: float) -> None:
    """End a descent at a leaf: join it if identical, or else expand it."""
    concept = tree.nodes[leaf]
    if _same(tree, leaf, rows, example):
        concept.count, concept.quality, tree.leaves[example] = concept.count + 1, quality, leaf
        return
    parent, sibling = concept.parent, concept.sibling
    node = _join(tree, leaf, _new_leaf(tree, example, _alone(tree, rows, example)), rows)
    tree.nodes[node].parent, tree.nodes[node].sibling = parent, sibling
    _relink(tree, parent, leaf, node)
    tree.applied[EXPAND] += 1


@inlined
def _merge(tree: Tree, node: int, kids: Ints, k: int, a: int, b: int, rows: Examples) -> int:
    merged = kids[a] = _join(tree, kids[a], kids[b], rows)
    kids[b] = kids[k - 1]
    _adopt(tree, node, kids, k - 1)
    return merged


@step
def _thin(tree: Tree, node: int, rows: Examples, kids: Ints) -> None:
    """Merge the children that are most alike while that raises the category utility.

    The operators only merge an example's two best hosts, so a sorted stream leaves behind ever
    more small siblings that no later example comes near.
    """
    size = tree.nodes[node].count
    while True:
        k = _list_children(tree, node, kids, 0)
        least = (_children_quality(tree, node)[1] - tree.nodes[node].quality) / k
        a = b = NONE
        for i in range(k):
            for j in range(i + 1, k):
                first, second = tree.nodes[kids[i]], tree.nodes[kids[j]]
                if first.count + second.count <= MOST_MERGED * size:
                    merged = _merging(tree, kids[i], kids[j], rows, ANY_ROW, 0.0)
                    if first.quality + second.quality - merged < least - TIE * size:
                        a, b, least = i, j, first.quality + second.quality - merged
        if a == NONE:
            return
        _merge(tree, node, kids, k, a, b, rows)
        tree.applied[MERGE] += 1


@step
def _learn(tree: Tree, rows: Examples, example: int, kids: Ints) -> int:
    """Learn an example, and return the last concept that it left crowded, if any."""
    node, crowded = tree.state[0].root, NONE
    if node == NONE:
        tree.state[0].root = _new_leaf(tree, example, _alone(tree, rows, example))
        return crowded
    learned, depth = tree.nodes[node].count, 0
    quality = _quality(tree, node, rows, example, 1.0)
    while tree.nodes[node].child != NONE:
        parent = (tree.nodes[node].count, tree.nodes[node].quality, quality)
        _add(tree, node, example, 1)
        tree.nodes[node].quality = quality
        k, operator = _list_children(tree, node, kids, 0), SPLIT
        while operator == SPLIT:
            operator, a, b, quality, _ = _choose(
                tree, kids, k, rows, example, parent, depth, learned
            )
            tree.applied[operator] += 1
            if operator == SPLIT:
                dissolved, k = kids[a], _promote(tree, kids, k, a)
                _release(tree, dissolved)
                _adopt(tree, node, kids, k)
                crowded = node if k > CROWDED else crowded
        if operator == NEW:
            kids[k] = _new_leaf(tree, example, quality)
            _adopt(tree, node, kids, k + 1)
            return node if k + 1 > CROWDED else crowded
        node = _merge(tree, node, kids, k, a, b, rows) if operator == MERGE else kids[a]
        depth += 1
    _settle(tree, node, rows, example, quality)
    return crowded


@step
def _forget(tree: Tree, rows: Examples, example: int) -> None:
    leaf, tree.leaves[example] = tree.leaves[example], NONE
    concept = tree.nodes[leaf]
    concept.count -= 1
    concept.quality = _quality(tree, leaf, rows, example, 0.0)
    parent = node = concept.parent
    while node != NONE:
        _add(tree, node, example, -1)
        tree.nodes[node].quality = _quality(tree, node, rows, example, 0.0)
        node = tree.nodes[node].parent
    if concept.count:
        return
    _relink(tree, parent, leaf, concept.sibling)
    _release(tree, leaf)
    if parent != NONE and tree.nodes[tree.nodes[parent].child].sibling == NONE:
        above, only = tree.nodes[parent], tree.nodes[parent].child
        tree.nodes[only].parent, tree.nodes[only].sibling = above.parent, above.sibling
        _relink(tree, above.parent, parent, only)
        _release(tree, parent)


@step
def _rehearse(tree: Tree, rows: Examples, row: int, cut: int, kids: Ints) -> tuple[float, float]:
    """What learning an example would do, step for step as `_learn`, without changing the tree."""
    node = tree.state[0].root
    learned, depth, top = tree.nodes[node].count, 0, 0.0
    quality = _quality(tree, node, rows, row, 1.0)
    parent = (learned, tree.nodes[node].quality, quality)
    gain = parent[1] - quality  # in Σ Q(concepts at the cut) − Q(root)
    k = _list_children(tree, node, kids, 0)
    if k and learned == cut:
        gain += _children_quality(tree, node)[1] - parent[1]
    while k and (parent[0] >= cut or depth == 0):
        operator, a, b, quality, utility = _choose(tree, kids, k, rows, row, parent, depth, learned)
        top, node = utility if depth == 0 else top, kids[a]
        size, before = tree.nodes[node].count, tree.nodes[node].quality
        opened = size <= cut if operator == SPLIT else operator == HOST and size == cut
        if opened and tree.nodes[node].child != NONE:
            gain += _children_quality(tree, node)[1] - before
        if operator == SPLIT:
            k = _promote(tree, kids, k, a)
            continue
        if operator == NEW:
            return top, gain + quality if learned >= cut else 0.0
        if operator == MERGE:
            other = kids[b]
            size += tree.nodes[other].count
            apart = before + tree.nodes[other].quality
            before = _merging(tree, node, other, rows, row, 0.0) if size >= cut else apart
            kids[0], kids[1], k = node, other, 2
        else:
            k = _list_children(tree, node, kids, 0)
        parent, depth = (size, before, quality), depth + 1
    if depth == 0:
        top = (parent[1] + _alone(tree, rows, row) - quality) / (2 * (learned + 1))
    gain += quality - parent[1] if parent[0] < cut else _alone(tree, rows, row)
    return top, gain if learned >= cut else 0.0


# ---- What Python calls. `kids` is scratch space for `MOST_CHILDREN` numbers.


@kernel
def relearn(tree: Tree, examples: Ints, again: bool, kids: Ints) -> None:
    """Take each example out if it is in the tree, and if `again`, learn it."""
    rows = Examples(tree.codes, tree.measures)
    for example in examples:
        if tree.leaves[example] != NONE:
            _forget(tree, rows, example)
        crowded = _learn(tree, rows, example, kids) if again else NONE
        if crowded != NONE:
            _thin(tree, crowded, rows, kids)


@kernel
def recount(tree: Tree) -> None:
    """Fill in the statistics of a tree whose concepts are numbered parents first."""
    rows = Examples(tree.codes, tree.measures)
    for node in range(tree.state[0].nodes - 1, -1, -1):
        if tree.nodes[node].child != NONE:
            _sum_children(tree, node, rows)
        else:
            tree.nodes[node].quality = _quality(tree, node, rows, ANY_ROW, 0.0)


@kernel
def rehearse(tree: Tree, rows: Examples, cut: int, kids: Ints, out: Floats) -> None:
    """For each row, were it learned: the top-level category utility, and the gain in
    Σ Q − Q(root) over the tree cut at concepts of `cut` examples or fewer.
    """
    for row in range(len(out)):
        out[row, 0], out[row, 1] = _rehearse(tree, rows, row, cut, kids)


@kernel
def categorize(tree: Tree, rows: Examples, labels: Codes, out: Codes) -> None:
    """Send each row down to its best host, until it meets a concept with a label."""
    for row in range(len(out)):
        node = tree.state[0].root
        while labels[node] == NONE:
            child, best, most = tree.nodes[node].child, -math.inf, 0
            while child != NONE:
                kid = tree.nodes[child]
                gain = _quality(tree, child, rows, row, 1.0) - kid.quality
                if gain > best + TIE * kid.count or (gain > best - TIE * most and kid.count > most):
                    node, best, most = child, gain, kid.count
                child = kid.sibling
        out[row] = labels[node]


@kernel
def merge_losses(tree: Tree, nodes: Ints, out: Floats) -> None:
    """The quality lost by merging each pair of these concepts."""
    rows = Examples(tree.codes, tree.measures)
    for i, a in enumerate(nodes):
        for j, b in enumerate(nodes):
            apart = tree.nodes[a].quality + tree.nodes[b].quality
            out[i, j] = apart - _merging(tree, a, b, rows, ANY_ROW, 0.0)
