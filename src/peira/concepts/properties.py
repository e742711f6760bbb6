"""A property: one column as the hierarchy knows it, with its levels or its scale."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from peira.errors import PeiraError, suggest
from peira.space import Factor, Floats, Levels, Range, Space, Value
from peira.space.values import as_number, as_text, folded, plain
from peira.tables.column import Column, as_cell

Kind: TypeAlias = Literal["nominal", "ordinal", "continuous"]
Declaration: TypeAlias = Factor | Literal["nominal", "continuous", "ignore"]


@dataclass
class Property:
    """A *cell* of a property is a float: the number itself, or the index of a level."""

    name: Hashable
    kind: Kind | None = None  # None until a value is seen
    levels: list[Value] = field(default_factory=list)
    declared: bool = False  # the levels or the range were given, and never change
    ignored: bool = False
    is_id: bool = False  # no two examples share a value, and it says nothing about them
    log: bool = False
    whole: bool = False
    centre: float = 0.0
    spread: float = 1.0
    weight: float = 0.0  # its say in forming and matching concepts; 0 keeps it out of the tree

    def __post_init__(self) -> None:
        self._codes = {level: code for code, level in enumerate(self.levels)}
        self._spellings: dict[str, list[int]] = {}
        self._spelled = 0

    @classmethod
    def of(cls, name: Hashable, declaration: Declaration) -> Self:
        """A property as the user declares it."""
        if isinstance(declaration, Levels):
            kind: Kind = "ordinal" if declaration.ordered else "nominal"
            return cls(name, kind, list(declaration.levels), declared=True, weight=1.0).ranked()
        if isinstance(declaration, Range):
            ends = np.array([declaration.low, declaration.high])
            low, high = (np.log(ends) if declaration.log else ends).tolist()
            scale = {"centre": (low + high) / 2, "spread": (high - low) / math.sqrt(12)}
            flags: dict[str, Any] = {
                "declared": True,
                "log": declaration.log,
                "whole": declaration.whole,
            }
            return cls(name, "continuous", weight=1.0, **flags, **scale)
        if declaration == "ignore":
            return cls(name, ignored=True)
        if declaration not in ("nominal", "continuous"):
            raise PeiraError(
                f"The property {name!r} cannot be {declaration!r}. Give 'nominal', 'continuous', "
                "'ignore', peira.Range(low, high) or peira.Levels([...], ordered=True)."
            )
        return cls(name, declaration)

    @classmethod
    def classes(cls, name: Hashable, count: int) -> Self:
        """A property whose cells are class indices."""
        return cls(name, "nominal", list(range(count)), declared=True, weight=1.0)

    @classmethod
    def factors(cls, space: Space) -> list[Self]:
        """A study's factors, whose cells are its points.

        A pool's scales are left to its rows, as it may have ids, or bounds set by one wild cell.
        """
        properties = [cls.of(name, factor) for name, factor in space.factors.items()]
        for each in properties:
            each.declared = space.pool is None
        return properties

    @property
    def identifies(self) -> bool:
        """Whether it is only carried along with its example, and never predicted."""
        return self.ignored or self.is_id

    def roll_back(self, kind: Kind | None, levels: int) -> None:
        """Return to the kind and the first levels that it had."""
        self.kind, self.levels = kind, self.levels[:levels]
        self.__post_init__()

    def ranked(self) -> Self:
        """Set the scale on which an ordinal's ranks are measured."""
        if self.kind == "ordinal":
            self.centre = (len(self.levels) - 1) / 2
            self.spread = math.sqrt(max(len(self.levels) ** 2 - 1, 1) / 12)
        return self

    def read(self, column: Column, learning: bool) -> Floats:
        """The column's cells. A new level is added when learning, and is otherwise a gap."""
        if self.kind is None:
            if not learning or column.gaps.all():
                return np.full(len(column), np.nan)
            self.kind = "continuous" if column.levels is None else "nominal"
            if column.ordered:
                self._add(list(column.levels or ()))
                self.kind = "ordinal"
                self.ranked()
        if self.kind == "continuous" and column.levels is None:
            if learning and self.whole and not self.declared:
                self.whole = not (np.floor(column.values) < column.values).any()
            return self._checked(column.values)
        if column.levels is None:
            column = _as_levels(column)
        labels = list(column.levels or ())
        if learning and self.kind == "nominal" and not self.declared and not self.levels:
            self._add(labels)
            return column.values
        cells = np.array([*(self.cell(label, learning) for label in labels), np.nan])
        return cells[np.where(column.gaps, -1, column.values).astype(np.int64)]

    def cell(self, given: object, learning: bool) -> float:
        """One value's cell."""
        value = as_cell(given)
        if value is None:
            return math.nan
        if self.kind == "continuous":
            number = self._number(value)
            self.whole &= not learning or self.declared or not number % 1 > 0
            return number
        code = self._codes.get(value)
        if code is None:
            code = self._respelled(value, learning)
        return math.nan if code is None else code

    def value(self, cell: float) -> Value | None:
        """The value that a cell stands for."""
        if math.isnan(cell):
            return None
        if self.kind != "continuous":
            return self.levels[int(cell)]
        return int(cell) if self.whole and cell % 1 == 0 else float(cell)

    def rounded(self, numbers: Floats) -> Floats:
        """Numbers that were worked out, with no more digits than mean something."""
        if self.whole:
            return np.rint(numbers)
        places = 4 - math.floor(math.log10(self.spread))
        return numbers if self.log or not self.weight or abs(places) > 15 else numbers.round(places)

    def _add(self, levels: list[Value]) -> None:
        self._codes.update((level, code) for code, level in enumerate(levels, len(self.levels)))
        self.levels += levels

    def _respelled(self, value: Value, learning: bool) -> int | None:
        """The code of 3 for "3". Letter case is overlooked too, unless the value may be new."""
        for code in range(self._spelled, len(self.levels)):
            self._spellings.setdefault(folded(self.levels[code]), []).append(code)
        self._spelled = len(self.levels)
        codes = self._spellings.get(folded(value), [])
        if learning and self.kind == "nominal" and not self.declared:
            same = [code for code in codes if plain(self.levels[code]) == plain(value)]
            if not same:
                self._add([value])
            return same[0] if same else len(self.levels) - 1
        if learning and len(codes) != 1:
            raise PeiraError(
                f"{str(value)[:80]!r} is not a level of {self.name!r}. "
                f"{suggest(value, map(as_text, self.levels))}"
            )
        return codes[0] if len(codes) == 1 else None

    def _number(self, value: object) -> float:
        try:
            number = value if type(value) is float else as_number(value)
        except PeiraError as error:
            raise PeiraError(
                f"The property {self.name!r} holds numbers, and {error} "
                "Correct the cell, or declare the property nominal."
            ) from None
        if math.isinf(number) or (self.log and number <= 0):
            self._checked(np.array([number]))
        return number

    def _checked(self, numbers: Floats) -> Floats:
        wrong = np.isinf(numbers) | (numbers <= 0 if self.log else False)
        if wrong.any():
            needed = "a finite number above 0" if self.log else "a finite number"
            place = f" in row {wrong.argmax() + 1}" if len(numbers) > 1 else ""
            raise PeiraError(
                f"The property {self.name!r} is {numbers[wrong][0]}{place}. "
                f"Give {needed}, or leave the cell empty."
            )
        return numbers


def _as_levels(column: Column) -> Column:
    """Numbers as levels, in order of appearance."""
    numbers, first, codes = np.unique(column.values, return_index=True, return_inverse=True)
    order = np.argsort(first)
    labels = [plain(number) for number in numbers[order].tolist()]
    return Column.coded(column.name, np.argsort(order)[codes], labels)
