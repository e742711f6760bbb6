"""What the hierarchy expects of the unknown cells of some rows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from peira.concepts import inference
from peira.concepts.arrays import NONE, SLOTS, Examples
from peira.concepts.inference import Found, Index, Scratch
from peira.concepts.taxonomy import Taxonomy
from peira.space import Floats

BREADTH = 192  # concepts weighed for each row
_NO_INDEX = Index(np.zeros(0, np.int64), np.zeros(0, np.int64))
_CHUNK = 2**18  # concepts or levels held at once, over all rows


class Forecast:
    """The weighted concepts for a few rows, from which any property can be read."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        rows: Examples,
        sharpness: float,
        breadth: int,
    ) -> None:
        self._taxonomy = taxonomy
        tree, count = taxonomy.tree, len(rows.codes)
        links = np.empty((2, count, breadth), np.int32)
        weights, offsets = np.empty((count, breadth)), np.empty(rows.measures.shape)
        self.found = Found(np.empty(count, np.int64), links[0], links[1], weights, offsets)
        self._held = np.empty(breadth)
        numbers = np.empty((2, breadth, rows.measures.shape[1]))
        scratch = Scratch(
            np.empty((breadth, rows.codes.shape[1])), numbers[0], numbers[1], self._held
        )
        wide = max(taxonomy.schema.level_counts, default=0) > SLOTS
        index = taxonomy.index if wide else _NO_INDEX
        inference.search(tree, index, rows, sharpness, scratch, self.found)

    @cached_property
    def support(self) -> Floats:
        """The effective number of examples behind each row."""
        support = np.empty(len(self.found.counts))
        inference.count_support(self._taxonomy.tree, self.found, self._held, support)
        return support

    def probabilities(self, place: int) -> Floats:
        """Rows × levels of a nominal or ordinal property; NaN if no example has one."""
        taxonomy, found = self._taxonomy, self.found
        schema, tree = taxonomy.schema, taxonomy.tree
        shares = np.zeros((len(found.counts), len(schema.properties[place].levels)))
        if place in schema.tallied and shares.shape[1] <= SLOTS:
            inference.blend_levels(tree, found, schema.tallied.index(place), self._held, shares)
        else:
            examples, starts = taxonomy.outline.examples, taxonomy.index.starts
            codes = np.fmax(taxonomy.cells[examples, place], NONE).astype(np.int32)
            inference.blend_sampled(tree, found, starts, codes, self._held, shares)
        with np.errstate(invalid="ignore"):
            shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def moments(self, place: int) -> tuple[Floats, Floats]:
        """The mean and the variance of a measured property, on the scale of its measure."""
        sums, i = np.zeros((len(self.found.counts), 3)), self._taxonomy.schema.measured.index(place)
        inference.blend_numbers(self._taxonomy.tree, self.found, i, self._held, sums)
        with np.errstate(invalid="ignore"):
            mean, square = sums[:, 1] / sums[:, 0], sums[:, 2] / sums[:, 0]
        return mean, np.maximum(square - mean**2, 0)

    def number(self, place: int) -> tuple[Floats, Floats]:
        """The central value of a continuous property and its standard deviation, in its unit."""
        schema, ones = self._taxonomy.schema, np.ones(len(self.found.counts))
        if place not in schema.measured:  # it has never varied
            return np.fmax.reduce(self._taxonomy.cells[:, place]) * ones, 0 * ones
        mean, variance = self.moments(place)
        return schema.in_units(place, mean, np.sqrt(variance))

    def best(self, place: int) -> Floats:
        """The cell to expect: the likeliest level, or the central number."""
        each = self._taxonomy.schema.properties[place]
        if each.kind != "continuous":
            shares = self.probabilities(place)
            return np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
        return each.rounded(self.number(place)[0])


def forecasts(
    taxonomy: Taxonomy,
    cells: Floats,
    sharpness: float = 1.0,
    breadth: int = BREADTH,
    levels: int = 0,
) -> Iterator[tuple[slice, Forecast]]:
    """Forecasts for any number of rows, a few at a time. `levels` is the most that will be read."""
    rows = max(64, _CHUNK // max(breadth, levels))
    for start in range(0, len(cells), rows):
        part = slice(start, start + rows)
        yield part, Forecast(taxonomy, taxonomy.schema.encode(cells[part]), sharpness, breadth)
