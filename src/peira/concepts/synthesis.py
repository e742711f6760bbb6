"""Designs from a partial specification. The tree does not change, and NumPy is all it takes."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from peira.concepts.descriptions import typical_cells
from peira.concepts.outline import Outline
from peira.concepts.requirements import Requirement, requirements_of
from peira.concepts.score import whole_number
from peira.errors import PeiraError, suggest
from peira.space import Floats, Ints, Mask

_TRIES = 30  # for each design asked for, before concluding that there are no more distinct ones


class Candidate(dict[Any, Any]):
    """A design, as a value for each property, with where it came from."""

    concept: int
    examples: tuple[int, ...]  # the stored examples behind it, the closest first
    adapted: tuple[Hashable, ...]  # the properties that had to be changed to keep the specification


_Draft = tuple[Floats, int, Ints]  # cells, concept, examples


@dataclass
class _Search:
    """How well each example and each concept fits the specification."""

    outline: Outline
    requirements: list[Requirement]
    rng: np.random.Generator
    _typical: dict[int, Floats] = field(default_factory=dict)

    @cached_property
    def _affinities(self) -> list[Floats]:
        cells, examples = self.outline.cells, self.outline.examples
        return [each.affinity(cells[examples, each.place]) for each in self.requirements]

    @cached_property
    def fits(self) -> Floats:
        """By position in the outline: the log of the product of the example's affinities."""
        fits = np.zeros(len(self.outline.examples))
        for affinity in self._affinities:
            known = ~np.isnan(affinity)
            fits += np.log(
                np.where(known, affinity, affinity[known].sum() / (known.sum() + 1) + 1e-12)
            )
        return fits

    @cached_property
    def meets(self) -> Mask:
        """By position: whether the example keeps the specification as it is."""
        return np.equal(self.fits, 0)

    @cached_property
    def weights(self) -> Floats:
        """By concept: √size × P(specification | concept), each smoothed toward its parent."""
        outline = self.outline
        logs: Floats = np.log(outline.sizes) / 2
        for affinity in self._affinities:
            known, chance = (
                outline.totals(~np.isnan(affinity) * 1.0),
                outline.totals(np.nan_to_num(affinity)),
            )
            chance[0] = (chance[0] + 1e-12) / (known[0] + 1)
            for concepts in outline.generations[1:]:
                chance[concepts] = (chance[concepts] + chance[outline.parents[concepts]]) / (
                    known[concepts] + 1
                )
            logs += np.log(chance + 1e-300)
        return np.asarray(np.exp(logs - logs.max()))

    @cached_property
    def typicality(self) -> Floats:
        """By position: the weight that the example's concepts give it."""
        outline = self.outline
        shares: Floats = self.weights / outline.sizes
        for concepts in outline.generations[1:]:
            shares[concepts] += shares[outline.parents[concepts]]
        return shares[outline.leaves[outline.examples]]

    def closest(self, concept: int) -> Ints:
        """The concept's examples that meet the specification, or else the closer half of them."""
        start = self.outline.starts[concept]
        positions = np.arange(start, start + self.outline.sizes[concept])
        positions = positions[np.lexsort((-self.typicality[positions], -self.fits[positions]))]
        count = self.meets[positions].sum() or (len(positions) + 1) // 2
        return self.outline.examples[positions[:count]]

    def family(self, example: int) -> int:
        """The smallest concept that holds the example and a different one."""
        return max(0, int(self.outline.parents[self.outline.leaves[example]]))

    def filled(self, cells: Floats, concept: int) -> Floats:
        """The cells with each gap given the typical value of the nearest concept that has one."""
        while concept >= 0 and (np.isnan(cells) & ~self.outline.schema.identifying).any():
            if concept not in self._typical:
                self._typical[concept] = typical_cells(self.outline, self.outline.members(concept))
            cells = np.where(np.isnan(cells), self._typical[concept], cells)
            concept = self.outline.parents[concept]
        return cells


def _cases(search: _Search) -> Iterator[_Draft]:
    """Stored examples: those that fit best, and of equals the most typical."""
    ranked = search.outline.examples[np.lexsort((-search.typicality, -search.fits))]
    first_of_leaf = np.unique(search.outline.leaves[ranked], return_index=True)[1]
    repeated = np.ones(len(ranked), bool)
    repeated[first_of_leaf] = False
    for example in ranked[np.argsort(repeated, kind="stable")]:
        concept = search.family(example)
        yield search.filled(search.outline.cells[example], concept), concept, np.array([example])


def _prototypes(search: _Search) -> Iterator[_Draft]:
    """The typical values of the concepts that fit best, over their examples that fit."""
    outline = search.outline
    unmet = outline.totals(search.meets.astype(float)) == 0
    for concept in np.lexsort((-search.weights, unmet)).tolist():
        examples = search.closest(concept)
        yield search.filled(typical_cells(outline, examples), concept), concept, examples


def _mixtures(search: _Search) -> Iterator[_Draft]:
    """Crosses of an example that fits, drawn by weight, with another from a concept close above.

    A cross that only repeats one of the two is passed over while there is hope of a new one.
    """
    outline, rng, any_meet = search.outline, search.rng, search.meets.any()
    fit = search.meets if any_meet else np.exp(search.fits - search.fits.max())
    running, repeats = np.cumsum((search.typicality + 1e-300) * fit), 0
    while True:
        first = outline.examples[np.searchsorted(running, (1 - rng.random()) * running[-1])]
        concept = search.family(first)
        while concept and rng.random() < 0.3:
            concept = int(outline.parents[concept])
        second = rng.choice(search.closest(concept) if any_meet else outline.members(concept))
        pair = np.array([search.filled(outline.cells[each], concept) for each in (first, second)])
        pair[:, outline.schema.identifying] = np.nan
        cells = _crossed(outline, pair[0], pair[1], rng)
        repeat = any(np.array_equal(cells, each, equal_nan=True) for each in pair)
        repeats = repeats + 1 if repeat else 0
        if not 0 < repeats < _TRIES:
            yield cells, concept, np.array(list(dict.fromkeys([first, second])))


def _crossed(outline: Outline, one: Floats, other: Floats, rng: np.random.Generator) -> Floats:
    """Numbers all go the same share of the way from one example to the other. Levels come from
    either, but only so that every two of them have been seen together.
    """
    share, cells, crossed = rng.random() / 2, one.copy(), one.copy()
    levels = []
    for place, each in enumerate(outline.schema.properties):
        if each.kind == "continuous" and one[place] != other[place]:
            between = each.rounded(one[place] + share * (other[place] - one[place]))
            cells[place] = crossed[place] = np.clip(between, *sorted((one[place], other[place])))
        elif each.kind != "continuous" and not np.isnan(one[place]):
            levels.append(place)
            crossed[place] = other[place] if rng.random() < share else one[place]
    if (crossed[levels] == one[levels]).all():
        return cells
    hits = (outline.cells[:, levels] == crossed[levels]).astype(np.float32)
    return crossed if (hits.T @ hits).all() else cells


METHODS: dict[str, Callable[[_Search], Iterator[_Draft]]] = {
    "case": _cases,
    "prototype": _prototypes,
    "mixture": _mixtures,
}


def synthesize(
    outline: Outline,
    specification: Mapping[Any, Any] | None,
    n: int = 1,
    method: str = "case",
    rng: np.random.Generator | None = None,
) -> list[Candidate]:
    """Up to `n` distinct designs that keep the specification, the best first."""
    if method not in METHODS:
        raise PeiraError(f"There is no method {method!r}. {suggest(method, METHODS)}")
    n = whole_number(n, "n")
    outline.require_examples()
    requirements = requirements_of(outline.schema, specification or {})
    search = _Search(outline, requirements, rng or np.random.default_rng(0))
    compared = [each.name for each in outline.schema.properties if not each.identifies]
    found: dict[tuple[Any, ...], Candidate] = {}
    tries = _TRIES * min(n, len(outline.examples)) + n + 100
    for cells, concept, examples in islice(METHODS[method](search), tries):
        candidate = Candidate(outline.schema.values(cells))
        changed = [each for each in requirements if not each.holds(cells[each.place])]
        candidate.update({each.name: each.nearest(cells[each.place]) for each in changed})
        candidate.concept, candidate.examples = concept, tuple(examples.tolist())
        candidate.adapted = tuple(each.name for each in changed)
        found.setdefault(tuple(candidate[name] for name in compared), candidate)
        if len(found) == n:
            break
    return list(found.values())
