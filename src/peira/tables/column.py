"""A typed column: what every data frame and every file becomes on its way in."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from peira.errors import PeiraError
from peira.space import Floats, Ints, Mask, Value


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or indices into `levels`, as floats. NaN is a gap."""

    name: Hashable
    values: Floats
    levels: tuple[Value, ...] | None = None  # None for numbers
    ordered: bool = False
    whole: bool = False  # the numbers were given as integers

    @classmethod
    def of(cls, name: Hashable, cells: Iterable[Any]) -> Self:
        """Numbers if every cell is a number or a gap; otherwise levels, in order of appearance."""
        cells = list(cells)
        kinds = set(map(type, cells))
        if all(map(_is_number_type, kinds - {type(None)})):
            whole = all(issubclass(kind, Integral) for kind in kinds - {type(None)})
            return cls(name, np.array(cells, dtype=float), whole=whole)
        try:
            index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        except TypeError:
            raise NotAValue(
                f"The column {name!r} holds a list or a mapping. "
                "Each cell of the argument must be a string or a number."
            ) from None
        codes = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))
        column = cls.coded(name, codes, list(index))
        if all(_is_number_type(type(level)) for level in column.levels or ()):
            return cls.of(name, column.cells())  # numbers, with gaps of another type
        return column

    @classmethod
    def coded(
        cls, name: Hashable, codes: Ints, labels: Sequence[Any], ordered: bool = False
    ) -> Self:
        """Levels from indices into `labels`. The index -1 is a gap, and so is a blank label."""
        levels: dict[Value, int] = {}
        values = map(as_cell, labels)
        recoded = [np.nan if v is None else levels.setdefault(v, len(levels)) for v in values]
        return cls(name, np.array([*recoded, np.nan])[codes], tuple(levels), ordered)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def gaps(self) -> Mask:
        """Which cells are empty."""
        return np.isnan(self.values)

    def named(self, name: Hashable) -> Self:
        """The same cells under another name."""
        return replace(self, name=name)

    def take(self, rows: Ints | Mask | slice) -> Self:
        """Some of the cells."""
        return replace(self, values=self.values[rows])

    def cells(self) -> list[Any]:
        """The cells as plain Python values, with None for a gap."""
        gaps = self.gaps
        if self.levels is not None:
            labels = np.array([*self.levels, None], dtype=object)
            return list(labels[np.where(gaps, -1, self.values).astype(np.int64)])
        numbers = self.values.tolist()
        if self.whole:
            return [None if x != x else int(x) if x.is_integer() else x for x in numbers]
        return [None if x != x else x for x in numbers] if gaps.any() else list(numbers)


class NotAValue(PeiraError, TypeError):
    """A cell that holds a collection. scikit-learn expects a TypeError for it."""


def as_cell(cell: Any) -> Value | None:
    """A cell as a plain value: None for any kind of gap, and text for dates and the like."""
    if isinstance(cell, str):
        return str(cell) if cell.strip() else None
    if isinstance(cell, np.bool_ | np.number):
        cell = cell.item()
    if isinstance(cell, bool | int):
        return cell
    if isinstance(cell, Real | Decimal):
        return None if cell != cell else float(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return None
    return str(cell)


def _is_number_type(kind: type) -> bool:
    return kind is not bool and issubclass(kind, Real | Decimal)
