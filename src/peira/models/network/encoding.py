"""A table's columns as a network's inputs, for use outside a study."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from peira.errors import PeiraError, suggest
from peira.models.features import Features
from peira.space import Factor, Floats, Label, Levels, Mask, Range, Space, Value
from peira.tables.column import Column


@dataclass(frozen=True)
class Encoding:
    """What the training table fixed: its columns, their levels and their scales."""

    levels: dict[Hashable, tuple[Value, ...] | None]  # by column; None for numbers
    nominal: Mask
    features: Features

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Self:
        """The table is taken as a pool, whose rows set each column's scale."""
        factors: dict[str, Factor] = {
            f"column {i}": Levels(range(len(c.levels)), ordered=c.ordered)
            if c.levels
            else Range(0, 1)
            for i, c in enumerate(columns)
        }
        pool = np.column_stack([_cells(column, column.levels) for column in columns])
        space = Space(factors, {"class": Label()}, pool=pool)
        return cls({c.name: c.levels for c in columns}, space.nominal, Features.of(space))

    def points(self, columns: Sequence[Column]) -> Floats:
        """Rows × columns, matched by name. A level that was never seen counts as a gap."""
        given = {column.name: column for column in columns}
        for name in self.levels:
            if name not in given:
                raise PeiraError(f"The column {name!r} is missing. {suggest(name, given)}")
        return np.column_stack([_cells(given[name], known) for name, known in self.levels.items()])

    def positions(self, point: Floats) -> Floats:
        """Where one row lies along each ordered column, from about 0 to 1. Gaps stay NaN."""
        positions, ordered = point * 0, self.features.ordered
        positions[self.features.factors[ordered]] += (
            self.features(point[None])[0, ordered] + 1
        ) / 2
        return positions


def _cells(column: Column, levels: tuple[Value, ...] | None) -> Floats:
    if levels is not None:
        places = {level: place for place, level in enumerate(levels)}
        return np.array([places.get(cell, np.nan) for cell in column.cells()], dtype=float)
    if column.levels:
        raise PeiraError(
            f"The column {column.name!r} held numbers in training, and now holds "
            f"{column.levels[0]!r}. Give it numbers."
        )
    if np.isinf(column.values).any():
        raise PeiraError(
            f"The column {column.name!r} holds infinity. Give a number or leave a gap."
        )
    return column.values
