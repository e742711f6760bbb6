"""Points as a numeric matrix, which is what most learners need.

The columns depend on the space alone, never on the runs, so saved weights keep their meaning.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from peira.space import Factor, Floats, Ints, Mask, Points, Range, Space

_MOST_COLUMNS = 24  # for one factor with unordered levels
_MOST_ROWS = 50_000  # of a pool, to judge its columns by
_TAIL = 0.005  # this share of a pool, at each end of a column, has no say in its scale
_LONG_TAIL = 6  # mean deviations from the median. An exponential law just reaches so far
_RARE = 0.002  # among many levels, one with less than this share of a pool gets no column


@dataclass(frozen=True)
class _Axis:
    """An ordered factor as one column, on which its bulk runs from -1 to 1."""

    factor: int
    log: bool
    low: float
    high: float
    typical: float  # stands in for a gap
    knee: float  # if not 0, the scale turns logarithmic this far from the typical value

    def __call__(self, codes: Floats) -> Floats:
        values = np.where(np.isnan(codes), self.typical, codes)
        low, high = self.low, self.high
        if self.log:
            values, low, high = np.log(np.maximum(values, low * 1e-9)), np.log(low), np.log(high)
        elif self.knee:
            values = np.arcsinh((values - self.typical) / self.knee)
            low, high = np.arcsinh((np.array([low, high]) - self.typical) / self.knee)
        return (values - low) * (2 / (high - low)) - 1


@dataclass(frozen=True)
class _Table:
    """An unordered factor as a row of columns for each level. The last row is for a gap."""

    factor: int
    row_of_level: Ints
    rows: Floats

    def __call__(self, codes: Floats) -> Floats:
        return self.rows[self.row_of_level[np.fmax(codes, -1).astype(np.int64)]]


@dataclass(frozen=True)
class Features:
    """Call it on points for a matrix without gaps, whose values lie mostly in -1 to 1.

    Ordered factors come first, a column each. Then come the unordered levels, one-hot, and a
    flag for each ordered factor with gaps. Constant, empty and id columns of a pool are left out.
    """

    axes: tuple[_Axis, ...]
    tables: tuple[_Table, ...]
    gappy: tuple[int, ...]

    @classmethod
    def of(cls, space: Space, *, log: bool = False) -> "Features":
        """The features of a space. With `log`, every positive range is put on a log scale.

        So are the long tails of a pool's other columns, such as amounts that are mostly zero.
        """
        known = _KNOWN.setdefault(space, {})
        if log not in known:
            known[log] = cls._build(space, log)
        return known[log]

    @classmethod
    def _build(cls, space: Space, log: bool) -> Self:
        pool = space.pool
        if pool is not None and len(pool) > _MOST_ROWS:
            pool = pool[np.random.default_rng(0).integers(len(pool), size=_MOST_ROWS)]
        axes, tables, gappy = [], [], []
        for index, factor in enumerate(space.factors.values()):
            seen = None if pool is None else pool[:, index]
            if space.nominal[index]:
                tables.append(_table(index, factor.count or 0, seen))
                continue
            axes.append(_axis(index, factor, seen, log))
            if seen is not None and 0 < np.isnan(seen).mean() < 1:
                gappy.append(index)
        return cls(tuple(filter(None, axes)), tuple(filter(None, tables)), tuple(gappy))

    @cached_property
    def factors(self) -> Ints:
        """For each column, the index of the factor it comes from. There is always a column."""
        owners = [axis.factor for axis in self.axes]
        owners += [table.factor for table in self.tables for _ in range(table.rows.shape[1])]
        return np.array([*owners, *self.gappy] or [0], dtype=np.int64)

    @property
    def ordered(self) -> Mask:
        """Which columns are positions along a scale, and not flags."""
        return np.arange(len(self.factors)) < len(self.axes)

    def __call__(self, points: Points) -> Floats:
        matrix = np.zeros((len(points), len(self.factors)))
        for column, axis in enumerate(self.axes):
            matrix[:, column] = axis(points[:, axis.factor])
        start = len(self.axes)
        # Values far outside the bulk are drawn in, so that one wild cell cannot swamp the rest.
        scaled = matrix[:, :start]
        outside = np.abs(scaled) > 1
        far = scaled[outside]
        scaled[outside] = np.sign(far) * (1 + 2 * np.tanh((np.abs(far) - 1) / 2))
        for table in self.tables:
            end = start + table.rows.shape[1]
            matrix[:, start:end], start = table(points[:, table.factor]), end
        matrix[:, start : start + len(self.gappy)] = np.isnan(points[:, list(self.gappy)])
        return matrix


_KNOWN: WeakKeyDictionary[Space, dict[bool, Features]] = WeakKeyDictionary()


def _axis(index: int, factor: Factor, seen: Floats | None, logs: bool) -> _Axis | None:
    low, high = (factor.low, factor.high) if isinstance(factor, Range) else (0, factor.count - 1)
    log, knee = isinstance(factor, Range) and (factor.log or (logs and low > 0)), 0.0
    typical = low**0.5 * high**0.5 if log else low / 2 + high / 2
    if seen is not None:
        values = np.sort(seen[~np.isnan(seen)])
        if not len(values):
            return None
        skip = int(_TAIL * len(values)) + (len(values) >= 10)
        low, high, typical = values[skip], values[-1 - skip], values[len(values) // 2]
        if low == high:
            low, high = values[0], values[-1]
        log = log and low > 0
        usual = float(np.abs(np.clip(values, low, high) - typical).mean())
        if logs and not log and max(high - typical, typical - low) > _LONG_TAIL * usual:
            knee = usual
    return _Axis(index, log, float(low), float(high), float(typical), knee) if low < high else None


def _table(index: int, levels: int, seen: Floats | None) -> _Table | None:
    if seen is None and levels > _MOST_COLUMNS:
        # Random signs keep every two levels about as far apart as one-hot columns would.
        signs = np.random.default_rng(index).choice([-1.0, 1.0], (min(levels, 4096), _MOST_COLUMNS))
        rows = np.vstack([signs, np.zeros(_MOST_COLUMNS)]) / np.sqrt(_MOST_COLUMNS)
        return _Table(index, np.append(np.arange(levels) % len(signs), -1), rows)
    counts: Floats = np.ones(levels)
    if seen is not None:
        counts = np.bincount(seen[~np.isnan(seen)].astype(np.int64), minlength=levels).astype(float)
    rows_seen = levels if seen is None else len(seen)
    least = max(2, _RARE * rows_seen) if levels > _MOST_COLUMNS else 1
    common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_COLUMNS])
    common = common[(counts[common] >= least) & (counts[common] < rows_seen)]
    if not len(common):
        return None
    row_of_level = np.append(np.full(levels, len(common)), -1)
    row_of_level[common] = np.arange(len(common))
    # A rare level has no column of its own; a gap is the average of the levels.
    rows = np.vstack([np.eye(len(common) + 1, len(common)), counts[common] / counts.sum()])
    return _Table(index, row_of_level, rows)
