"""Columns of levels. Whatever is worked out for a cell is worked out once for each level."""

from collections.abc import Sequence
from itertools import count
from typing import TypeAlias

import numpy as np

from peira.space import Floats, Ints, Value
from peira.space.values import plain
from peira.tables.column import Column
from peira.tables.dates import date_readings
from peira.tables.numerals import GAPS

Faults: TypeAlias = dict[int, str]  # what is wrong with a cell, by the index of its row


def from_text(name: str, cells: list[str]) -> Column:
    """`Column.of` for cells known to be trimmed text, which is several times quicker."""
    distinct = dict.fromkeys(cells)
    distinct.pop("", None)
    codes = dict(zip(distinct, count(0.0)))
    codes[""] = np.nan
    return Column(name, np.fromiter(map(codes.get, cells), float, len(cells)), tuple(distinct))


def as_levels(column: Column) -> Column:
    """The column with levels, even where its cells are all numbers."""
    if column.levels is not None:
        return column
    numbers, codes = np.unique(column.values, return_inverse=True)
    return Column.coded(column.name, codes, [plain(number) for number in numbers])


def spread(column: Column, results: Sequence[float | str]) -> tuple[Floats, Faults]:
    """From a number or a fault for each level, to the same for each row."""
    codes, padded = _codes(column), [*results, np.nan]
    values = np.array([np.nan if isinstance(each, str) else each for each in padded], dtype=float)
    bad = np.array([isinstance(each, str) for each in padded])[codes]
    return values[codes], {row: str(results[codes[row]]) for row in np.flatnonzero(bad).tolist()}


def trimmed(column: Column) -> Column:
    """The column without spaces around its levels."""
    if column.levels is None:
        return column
    return _relabelled(
        column, [x.strip() if isinstance(x, str) else plain(x) for x in column.levels]
    )


def tidied(column: Column) -> Column:
    """Levels with words for a gap as gaps, and with truth values and dates in one spelling."""
    if not GAPS.isdisjoint(column.levels or ()):
        column = _relabelled(column, [None if x in GAPS else x for x in column.levels or ()])
    levels = column.levels or ()
    if all(isinstance(plain(level), bool) for level in levels):
        return _relabelled(column, [plain(level) for level in levels])
    dates = date_readings(levels)
    return _relabelled(column, dates[0]) if len(dates) == 1 else column


def _relabelled(column: Column, labels: Sequence[Value | None]) -> Column:
    if tuple(labels) == column.levels:
        return column
    return Column.coded(column.name, _codes(column), labels, column.ordered)


def _codes(column: Column) -> Ints:
    return np.nan_to_num(column.values, nan=-1).astype(np.int64)
