"""ECOBWEB written straight from its formulas. Every score is worked out from the examples anew."""

import math
from collections import Counter
from functools import partial
from itertools import combinations

import numpy as np

from peira.concepts import growth
from peira.concepts.arrays import MOST_CHILDREN, SLOTS


class Node:
    def __init__(self, examples, children=()):
        self.examples, self.children = list(examples), list(children)

    def shape(self):
        """Nested sets, in which the order of siblings does not show."""
        return frozenset([child.shape() for child in self.children] or self.examples)


def shape_of(concept):
    return frozenset([shape_of(child) for child in concept.children] or concept.examples.tolist())


class Twin:
    """Grows its own tree over the examples of a taxonomy, as that encoded them."""

    def __init__(self, taxonomy):
        tree = taxonomy.tree
        self.tallies = list(zip(tree.tally_weights, tree.codes.T.tolist(), strict=True))
        self.measures = list(zip(tree.measure_weights, tree.measures.T.tolist(), strict=True))
        self.acuity, self.entropy = taxonomy.score.acuity, taxonomy.score.entropy
        self.root, self.applied = None, Counter()

    def guesses(self, examples):
        """E: the cells of an example that are guessed right, with each property's own total."""
        total = 0.0
        for weight, column in self.tallies:
            known = [column[e] % SLOTS for e in examples if column[e] >= 0]
            shares = [count / len(known) for count in Counter(known).values()]
            right = sum(p * (math.log(p) if self.entropy else p) for p in shares)
            total += weight * len(known) * right
        for weight, column in self.measures:
            if known := [column[e] for e in examples if not math.isnan(column[e])]:
                mean = sum(known) / len(known)
                variance = sum((x - mean) ** 2 for x in known) / len(known)
                right = self.acuity / math.sqrt(variance + self.acuity**2)
                total += weight * len(known) * (math.log(right) if self.entropy else right)
        return total / len(examples)

    def utility(self, partition):
        everyone = [e for part in partition for e in part]
        within = sum(len(part) / len(everyone) * self.guesses(part) for part in partition)
        return (within - self.guesses(everyone)) / len(partition)

    def knowledge_utility(self, node, min_size):
        if not node.children or len(node.examples) <= min_size:
            return 0.0
        below = sum(
            len(child.examples) / len(node.examples) * self.knowledge_utility(child, min_size)
            for child in node.children
        )
        return len(node.children) * self.utility([c.examples for c in node.children]) + below

    def learn(self, e):
        if self.root is None:
            self.root = Node([e])
            return
        node, depth, learned, crowded = self.root, 0, len(self.root.examples), None
        while node.children:
            kids = node.children
            operator, a, b = self.choose(node, e, depth, learned)
            self.applied[operator] += 1
            if operator == "split":
                dissolved, kids[a] = kids[a], kids[-1]
                kids[-1:] = dissolved.children
            else:
                node.examples.append(e)
            if operator == "new":
                kids.append(Node([e]))
            if operator in ("new", "split") and len(kids) > growth.CROWDED:
                crowded = node
            if operator == "new":
                break
            if operator != "split":
                node, depth = self.merge(node, a, b) if operator == "merge" else kids[a], depth + 1
        else:
            if self.cells(node.examples[0]) != self.cells(e):
                node.children = [Node(node.examples), Node([e])]
                self.applied["expand"] += 1
            node.examples.append(e)
        if crowded:
            self.thin(crowded)

    def cells(self, e):
        return [repr(column[e] + 0) for _, column in self.tallies + self.measures]

    def choose(self, node, e, depth, learned):
        size, parts = len(node.examples), [child.examples for child in node.children]
        deep = depth > growth.FREE_DEPTH + 2 * math.log2(learned / size)

        def without(*places):
            return [part for place, part in enumerate(parts) if place not in places]

        hosts = {
            place: self.utility([*without(place), [*parts[place], e]])
            for place, child in enumerate(node.children)
            if not (deep and child.children and len(child.examples) > growth.MOST_HOSTED * size)
        }

        def best(places):
            top = max(hosts[place] for place in places)
            return min((p for p in places if hosts[p] > top - 1e-11), key=lambda p: len(parts[p]))

        a = best(hosts)
        b = best([place for place in hosts if place != a]) if len(parts) > 2 else None
        options = {"host": hosts[a]}
        if len(parts) < MOST_CHILDREN:
            options["new"] = self.utility([*parts, [e]])
        if b is not None and len(parts[a]) + len(parts[b]) <= growth.MOST_MERGED * size:
            options["merge"] = self.utility([*without(a, b), [*parts[a], *parts[b], e]])
        freed = [child.examples for child in node.children[a].children]
        if freed and len(parts) + len(freed) - 1 <= MOST_CHILDREN:
            options["split"] = self.utility(without(a) + freed)
        top = max(options.values())
        return next(name for name in options if options[name] > top - growth.TIE), a, b

    def merge(self, node, a, b):
        kids = node.children
        merged = kids[a] = Node(kids[a].examples + kids[b].examples, [kids[a], kids[b]])
        kids[b] = kids[-1]
        kids.pop()
        return merged

    def thin(self, node):
        while True:
            parts = [child.examples for child in node.children]
            best, pair = self.utility(parts), None
            for a, b in combinations(range(len(parts)), 2):
                if len(parts[a]) + len(parts[b]) <= growth.MOST_MERGED * len(node.examples):
                    rest = [part for place, part in enumerate(parts) if place not in (a, b)]
                    if (utility := self.utility([*rest, parts[a] + parts[b]])) > best + 1e-11:
                        best, pair = utility, (a, b)
            if pair is None:
                return
            self.merge(node, *pair)
            self.applied["merge"] += 1


def predict(taxonomy, row, target):
    """A level's probabilities as the weighted average over every concept in the tree."""
    schema, outline, prior = taxonomy.schema, taxonomy.outline, 1.0
    (codes,), (measures,) = schema.encode(row[None])
    tree = taxonomy.tree
    cells = max(1, tree.tally_weights @ (codes >= 0) + tree.measure_weights @ ~np.isnan(measures))
    noise, sharpness = 0.15 * (cells - 0.95) / (cells + 2), 0.7 * (1 + 1 / cells)
    bandwidth = 0.4 * taxonomy.size ** (-1 / (cells + 4))
    levels = len(schema.properties[target].levels)

    def smoothed(concept, values, feature, start):
        """The mean of a feature of the known values, shrunk toward the parent's."""
        known = values[outline.members(concept)]
        known = known[~np.isnan(known)]
        parent = outline.parents[concept]
        above = start(known) if parent < 0 else smoothed(parent, values, feature, start)
        return (feature(known).sum(axis=0) + prior * above) / (len(known) + prior)

    def likelihood(concept):
        product = 1.0
        for place, code, weight in zip(
            schema.tallied, codes, taxonomy.tree.tally_weights, strict=True
        ):
            if code >= 0:
                own, root = (
                    smoothed(
                        c,
                        taxonomy.cells[:, place],
                        partial(np.equal, code),
                        lambda v: 1 / (len(v) + 1),
                    )
                    for c in (concept, 0)
                )
                product *= (own + noise * root) ** weight
        for i, x in enumerate(measures):
            if not np.isnan(x):
                column = taxonomy.tree.measures[:, i].astype(float)
                mean = smoothed(concept, column, np.positive, lambda v: 0.0)
                variance = smoothed(concept, column, np.square, lambda v: 1.0) - mean**2
                variance += bandwidth**2
                density = variance**-0.5 * (1 + (x - mean) ** 2 / variance / 7) ** -4
                product *= density ** taxonomy.tree.measure_weights[i]
        return product**sharpness

    total = np.zeros(levels)
    for concept, size in enumerate(outline.sizes):
        shares = smoothed(
            concept,
            taxonomy.cells[:, target],
            lambda v: v[:, None] == np.arange(levels),
            lambda v: 0.0,
        )
        total += (size**0.5 if outline.children(concept) else size) * likelihood(concept) * shares
    return total / total.sum()
