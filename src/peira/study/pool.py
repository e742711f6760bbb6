"""A pool: the user's own rows, among which runs are chosen."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from peira.errors import PeiraError
from peira.space import Factor, Floats, Ints, Points, fingerprints
from peira.space.values import folded
from peira.study.pool_factors import infer_factors
from peira.study.runs import Run
from peira.study.settings import Settings
from peira.tables.column import Column
from peira.tables.encoding import encode
from peira.tables.reading import read_table
from peira.tables.table import Table

# Sheets and exports have columns of these names, so a pool's own get a prefix there.
RENAMED = {name: f"pool_{name}" for name in ("run", "state", "note", "p_pass", "passes")}


@dataclass(frozen=True, eq=False)
class Pool:
    """Rows as points, in an order that does not depend on the order of the rows or columns."""

    factors: Mapping[str, Factor]
    points: Points
    others: Mapping[str, Column]  # the columns that are not factors, in the user's order of rows
    names: Sequence[str]  # of all the columns that are handed back
    path: Path | None
    _rows: Ints  # each point's row
    _digests: NDArray[np.uint64]  # each point's fingerprint, ascending

    @classmethod
    def of(cls, settings: Settings, runs: Sequence[Run]) -> Self:
        """Read the pool. Runs made so far keep their meaning, even if their rows are gone."""
        table = read_table(settings.pool, [*settings.factors, *settings.pool_ignore])
        table = replace(table, source="the pool") if table.is_frame else table
        table.refuse(table.row_faults)
        if not len(table):
            raise PeiraError(f"There are no rows in {table.source}.")
        columns = _name_columns(table, settings, runs)
        if settings.factors:
            found = _declared(table, columns, settings.factors)
        else:
            ignored = _find_all(table, settings.pool_ignore).values()
            usable = {name: index for name, index in columns.items() if index not in ignored}
            found = infer_factors(table, usable, runs, settings.constraints)
        factors = {name: factor for name, (factor, _) in found.items()}
        points = np.array([found.pop(name)[1] for name in factors]).T
        allowed = ~np.isnan(points).all(axis=1)
        for factor, codes in zip(factors.values(), points.T, strict=True):
            allowed &= factor.holds(codes) | np.isnan(codes)
        if not allowed.any():
            raise PeiraError(f"No row of {table.source} is within the factors' bounds. Widen them.")
        digests = fingerprints(points)
        rows = np.flatnonzero(allowed)[np.argsort(digests[allowed])]
        others = {
            name: _as_given(table, index, settings.pool)
            for name, index in columns.items()
            if name not in factors
        }
        path = None if table.is_frame else Path(settings.pool)
        return cls(factors, points[rows], others, list(columns), path, rows, digests[rows])

    def inputs_of(self, point: Points) -> dict[str, Any]:
        """The user's row at a point. Of rows alike in every factor, it is always the same one."""
        digest = fingerprints(point[None])[0]
        start, end = (np.searchsorted(self._digests, digest, side) for side in ("left", "right"))
        if start == end:
            raise PeiraError("The strategy chose a point that is not in the pool.")
        rows = self._rows[start:end]
        for name in sorted(self.others) if len(rows) > 1 else ():
            texts = [str(cell) for cell in _cells(self.others[name], rows)]
            least = min(texts)
            rows = rows[[text == least for text in texts]]
        return self._inputs(point, rows[0])

    def look_up(self, name: str, keys: Iterable[object]) -> list[dict[str, Any] | None]:
        """The row that each key names in one of the other columns, if it names just one point."""
        places: dict[str, int] = {}
        for place, cell in enumerate(_cells(self.others[name], self._rows)):
            first = places.setdefault(key := folded(cell), place)
            if cell is None or first < 0 or self._digests[first] != self._digests[place]:
                places[key] = -1
        found = [places.get(folded(key), -1) for key in keys]
        return [None if at < 0 else self._inputs(self.points[at], self._rows[at]) for at in found]

    def _inputs(self, point: Points, row: int) -> dict[str, Any]:
        cells = {name: _cells(each, np.array([row]))[0] for name, each in self.others.items()}
        for (name, factor), code in zip(self.factors.items(), point.tolist(), strict=True):
            cells[name] = None if math.isnan(code) else factor.decode(code)
        own_names = {own: cells[name] for own, name in RENAMED.items() if name in cells}
        return {name: cells[name] for name in self.names} | own_names


def _name_columns(table: Table, settings: Settings, runs: Sequence[Run]) -> dict[str, int]:
    """The columns to hand back, under the names that the study knows them by.

    Responses and their predictions are left out: no model or simulator may see them.
    """
    table.find(table.names)  # refuses two columns of one name
    hidden = [*settings.responses, *(f"{name}_std" for name in settings.responses)]
    known = dict.fromkeys([*settings.factors, *hidden, *(runs[0].inputs if runs else ())])
    names = dict(enumerate(table.names)) | {i: name for name, i in table.find(known).items()}
    names |= {index: RENAMED[name] for index, name in names.items() if name in RENAMED}
    return {name: index for index, name in names.items() if name not in hidden}


def _find_all(table: Table, names: Sequence[str]) -> dict[str, int]:
    found = table.find(names)
    if missing := [name for name in names if name not in found]:
        raise table.lacks(missing[0])
    return found


def _declared(
    table: Table, columns: Mapping[str, int], factors: Mapping[str, Factor]
) -> dict[str, tuple[Factor, Floats]]:
    found = {}
    for name, factor in factors.items():
        if name not in columns:
            raise table.lacks(name)
        codes, faults = encode(table, columns[name], name, factor)
        table.refuse(faults, columns[name])
        found[name] = factor, codes
    return found


def _as_given(table: Table, index: int, source: Any) -> Column:
    if not table.is_frame:
        return table.column(index, strict=False)
    column = table.contents[index]
    assert isinstance(column, Column)
    if column.whole and (np.abs(column.values) >= 2**53).any():  # ids too long for a float
        from peira.tables.frames import kind_of

        records = kind_of(source) == "records"
        cells = [row.get(column.name) for row in source] if records else source[column.name]
        exact = [None if gap else int(cell) for gap, cell in zip(column.gaps, cells, strict=True)]
        return Column.coded(column.name, np.arange(len(exact)), exact)
    return column


def _cells(column: Column, rows: Ints) -> list[Any]:
    """Some cells as JSON can hold them, without the cost of listing every level."""
    if column.levels is None:
        return [
            cell if cell is None or math.isfinite(cell) else str(cell)
            for cell in column.take(rows).cells()
        ]
    return [
        None if code != code else column.levels[int(code)] for code in column.values[rows].tolist()
    ]
