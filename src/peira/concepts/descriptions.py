"""Concepts as people read them: size, characteristic values and representative examples."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from peira.concepts.outline import Outline
from peira.concepts.score import whole_number
from peira.errors import PeiraError
from peira.space import Floats, Ints, Mask, Value
from peira.space.values import as_text

THRESHOLD = 0.75
_MOST_READ = 50_000


@dataclass(frozen=True)
class Characteristic:
    """A level, or a span of numbers or ordered levels, that marks a concept off in its parent."""

    name: Hashable
    low: Value
    high: Value  # the same as `low` for a single value
    share: float  # P(value | concept)
    distinctness: float  # P(concept | value), within the parent

    def __str__(self) -> str:
        low, high = _brief(self.low), _brief(self.high)
        if low == high and self.low != self.high:
            low, high = as_text(self.low), as_text(self.high)
        return f"{self.name} = {low}" if low == high else f"{self.name} {low} to {high}"


@dataclass(frozen=True)
class Concept:
    """One concept of a hierarchy as it stood when asked. Each part is worked out on first use."""

    outline: Outline = field(repr=False)
    number: int = 0

    @property
    def size(self) -> int:
        """How many examples it holds."""
        return int(self.outline.sizes[self.number])

    @property
    def depth(self) -> int:
        return int(self.outline.depths[self.number])

    @property
    def parent(self) -> "Concept | None":
        return (
            Concept(self.outline, int(self.outline.parents[self.number])) if self.number else None
        )

    @cached_property
    def children(self) -> tuple["Concept", ...]:
        """Largest first."""
        return tuple(Concept(self.outline, child) for child in self.outline.children(self.number))

    @property
    def examples(self) -> Ints:
        """The numbers of its examples, counted from 0 in the order they were learned."""
        return np.sort(self.outline.members(self.number))

    @cached_property
    def characteristics(self) -> tuple[Characteristic, ...]:
        """Its characteristic values, the most telling first. The root has none."""
        if not self.number:
            return ()
        marks, found = _marks(self.outline, self.number), []
        for i in np.flatnonzero(marks.reach(THRESHOLD)):
            each = self.outline.schema.properties[i]
            low, high = each.value(marks.low[i]), each.value(marks.high[i])
            assert low is not None and high is not None
            share, distinctness = float(marks.share[i]), float(marks.distinctness[i])
            found.append(Characteristic(each.name, low, high, share, distinctness))
        chance = self.size / self.outline.sizes[self.outline.parents[self.number]]
        return tuple(sorted(found, key=lambda each: each.share * (chance - each.distinctness)))

    @cached_property
    def typical(self) -> dict[Any, Any]:
        """Each property's commonest level or median. Ids and empty properties are None."""
        return self.outline.schema.values(typical_cells(self.outline, self.examples))

    def representatives(self, n: int = 3) -> list[int]:
        """The numbers of the `n` examples nearest to its typical values."""
        schema, examples = self.outline.schema, self.examples
        centre = schema.encode(typical_cells(self.outline, examples)[None])
        distances = schema.distances(schema.encode(self.outline.cells[examples]), centre)
        return [int(each) for each in examples[np.argsort(distances, kind="stable")[:n]]]

    def representative_rows(self, n: int = 3) -> list[dict[Any, Any]]:
        """Those examples' values."""
        outline = self.outline
        return [outline.schema.values(outline.cells[each]) for each in self.representatives(n)]

    def text(self, depth: int = 2, values: int = 4) -> str:
        """The tree from here down, a line for each concept with its first few `values`."""
        return "\n".join(self._lines(whole_number(depth, "depth", 0), values, "", ""))

    def _lines(self, depth: int, values: int, lead: str, indent: str) -> Iterator[str]:
        marks = [" ".join(str(each).split()) for each in self.characteristics]
        shown = marks[:values] + [f"+{len(marks) - values} more"] * (len(marks) > values)
        size = f"{self.size:,} example{'s' * (self.size != 1)}"
        yield f"{lead}#{self.number} ({size}) {', '.join(shown)}".rstrip()
        for child in self.children if depth else ():
            branch, stem = ("└─ ", "   ") if child is self.children[-1] else ("├─ ", "│  ")
            yield from child._lines(depth - 1, values, indent + branch, indent + stem)


def concept_of(outline: Outline, number: int = 0) -> Concept:
    """The concept with this number."""
    outline.require_examples()
    if whole_number(number, "A concept's number", 0) >= len(outline.parents):
        raise PeiraError(
            f"There is no concept {number}. They run from 0 to {len(outline.parents) - 1}."
        )
    return Concept(outline, int(number))


def typical_cells(outline: Outline, examples: Ints) -> Floats:
    """The commonest level or the lower median of each property that these examples give."""
    typical = np.full(len(outline.schema.properties), np.nan)
    for place, each in enumerate(outline.schema.properties):
        cells = outline.cells[examples, place]
        cells = np.sort(cells[~np.isnan(cells)])
        if len(cells) and not each.identifies:
            nominal = each.kind == "nominal"
            typical[place] = (
                np.bincount(cells.astype(int)).argmax() if nominal else cells[(len(cells) - 1) // 2]
            )
    return typical


def contradicting(outline: Outline, threshold: float = THRESHOLD) -> Ints:
    """The examples that contradict a characteristic value of a concept above them."""
    if not 0.5 < threshold <= 1:
        raise PeiraError(f"threshold must be above 0.5 and at most 1, not {threshold!r}.")
    found = np.zeros(len(outline.cells), bool)
    roomy = np.flatnonzero(outline.sizes * (1 - threshold) >= 1 - 1e-9)  # for one exception
    for concept in roomy[1:].tolist():
        marks, members = _marks(outline, concept), outline.members(concept)
        outside = (outline.cells[members] < marks.low) | (outline.cells[members] > marks.high)
        found[members] |= outside[:, marks.reach(threshold)].any(axis=1)
    return np.flatnonzero(found)


class _Marks(NamedTuple):
    """For each property, the one value or span that could be characteristic."""

    low: Floats
    high: Floats
    share: Floats
    distinctness: Floats

    def reach(self, threshold: float) -> Mask:
        return (self.share >= threshold) & (self.distinctness >= threshold)


def _marks(outline: Outline, concept: int) -> _Marks:
    """A level that more than half the examples have is their median. A span runs from the least
    to the greatest number inside Tukey's fences.
    """
    own, stride = _sample(outline, outline.members(concept))
    own.sort(axis=0)  # gaps sort last
    known = (~np.isnan(own)).sum(axis=0)
    ranks = np.rint(np.outer([0.25, 0.5, 0.75], np.maximum(known - 1, 0))).astype(int)
    lower, median, upper = np.take_along_axis(own, ranks, axis=0)
    reach, nominal = 1.5 * (upper - lower), outline.schema.nominal
    inside = np.where(nominal, own == median, (own >= lower - reach) & (own <= upper + reach))
    inside &= outline.schema.counted
    low = np.where(inside, own, np.inf).min(axis=0)
    high = np.where(inside, own, -np.inf).max(axis=0)
    start, parent = outline.starts[concept], outline.parents[concept]
    family, first = outline.members(parent), start - outline.starts[parent]
    others, other_stride = _sample(
        outline, np.delete(family, slice(first, first + outline.sizes[concept]))
    )
    count, rivals = inside.sum(axis=0), ((others >= low) & (others <= high)).sum(axis=0)
    # A value that the whole parent has marks nothing off, however large the concept's share.
    count = count * ((count < known) | (rivals < (~np.isnan(others)).sum(axis=0)))
    count = count * (2 * known >= len(own))  # nor does one that most of its examples lack
    in_parent = np.maximum(count * stride + rivals * other_stride, 1)
    return _Marks(low, high, count / np.maximum(known, 1), count * stride / in_parent)


def _sample(outline: Outline, examples: Ints) -> tuple[Floats, int]:
    """The cells of these examples or, of very many, every few; and how many each stands for."""
    stride = len(examples) // _MOST_READ + 1
    return outline.cells[examples[::stride]], stride


def _brief(value: Value) -> str:
    return f"{float(f'{value:.4g}'):g}" if isinstance(value, float) else as_text(value)
