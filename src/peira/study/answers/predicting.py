"""Predictions for the rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from peira.errors import PeiraError
from peira.models.protocol import FittedModel, Prediction
from peira.space import Floats, Levels, Points, Space
from peira.space.values import as_text
from peira.study.planning.planner import Planner
from peira.study.pool import RENAMED
from peira.tables.column import Column
from peira.tables.encoding import encode
from peira.tables.frames import kind_of, read_frame, with_columns
from peira.tables.reading import read_table
from peira.tables.table import Table

_BATCH_ROWS = 20_000
_GUESSES = 24  # at an unknown value; 2, 3, 4, 6 or 8 levels get equal shares


@dataclass(frozen=True)
class Forecast:
    """Predictions for a table's rows, with what the user should know of them."""

    table: Table
    columns: list[Column]
    remarks: list[str]

    @classmethod
    def of(cls, planner: Planner, source: Any) -> Self:
        """Predict for each row of a file or a frame."""
        space = planner.space
        table = read_table(source, space.factors)
        points, remarks = _points(table, space)
        evidence = planner.evidence()
        if not len(evidence):
            remarks.append("The study has no results yet, so there is nothing to go on.")
        model = planner.fitted(evidence)
        return cls(table, _columns(space, model, points, bool(evidence.failed.any())), remarks)

    def beside(self, given: Sequence[Column]) -> list[Column]:
        """The predictions, and a copy under another name of each given column they displace."""
        ours = {column.name for column in self.columns}
        taken, saved = ours | {column.name for column in given}, []
        for column in given:
            if column.name in ours and not column.gaps.all():
                name = f"{column.name}_given"
                while name in taken:
                    name += "_given"
                taken.add(name)
                saved.append(replace(column, name=name))
        return [*saved, *self.columns]

    def whole(self) -> list[Column]:
        """The table's own columns, then the predictions."""
        given = self.table.columns(strict=False)
        added = self.beside(given)
        ours = {column.name for column in added}
        return [column for column in given if column.name not in ours] + added


def predictions(planner: Planner, frame: Any) -> Any:
    """The frame with predictions added. For the path of a file, a dict of lists."""
    if isinstance(frame, str | Path):
        return {column.name: column.cells() for column in Forecast.of(planner, frame).whole()}
    if kind_of(frame) == "array":
        raise PeiraError("Columns are matched by name. Give a data frame or a dict, not an array.")
    if not (given := read_frame(frame)):
        return with_columns(frame, [])
    return with_columns(frame, Forecast.of(planner, given).beside(given))


def _points(table: Table, space: Space) -> tuple[Points, list[str]]:
    table.refuse(table.row_faults)
    own_names = {RENAMED[name]: index for name, index in table.find(RENAMED).items()}
    columns = own_names | table.find(space.factors)
    points, remarks = np.empty((len(table), len(space.factors))), []
    for place, (name, factor) in enumerate(space.factors.items()):
        if name not in columns:
            raise table.lacks(name)
        codes, faults = encode(table, columns[name], name, factor)
        if not isinstance(factor, Levels):
            table.refuse(faults, columns[name])
        unknown = np.flatnonzero(np.isnan(codes)).tolist() if space.pool is None else list(faults)
        outside = np.flatnonzero(~(factor.holds(codes) | np.isnan(codes))).tolist()
        for rows, remark in (
            (unknown, "empty or not one of the levels, so it is taken as unknown"),
            (outside, "outside the study's range, so the prediction is an extrapolation"),
        ):
            if rows:
                more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
                remarks.append(f"{table.place(rows[0], columns[name])}{more}: {remark}.")
        points[:, place] = codes
    return points, remarks


def _columns(space: Space, model: FittedModel, points: Points, failures: bool) -> list[Column]:
    sample = model.predict(space.from_unit(np.full((1, len(space.factors)), 0.5)))
    matrix = np.empty((len(points), _flat(sample).shape[1]))
    # A pool's model has learned what a gap means. Any other is averaged over the unknown values.
    unknown = np.isnan(points).any(axis=1) & (space.pool is None)
    for rows in _batches(np.flatnonzero(~unknown), _BATCH_ROWS):
        matrix[rows] = _flat(model.predict(points[rows]))
    for rows in _batches(np.flatnonzero(unknown), _BATCH_ROWS // _GUESSES):
        matrix[rows] = _averaged(space, model, points[rows])
    return _named(sample, matrix, failures)


def _named(sample: Prediction, matrix: Floats, failures: bool) -> list[Column]:
    """The rows of `_flat` as columns, with the likeliest class and the verdict beside them."""
    values = iter(matrix.T)
    columns = [Column(name, next(values)) for n in sample.numbers for name in (n, f"{n}_std")]
    for name, label in sample.labels.items():
        chances = [Column(f"p_{name}_{as_text(each)}", next(values)) for each in label.classes]
        likeliest = np.full(len(matrix), -1)
        if chances:
            likeliest = np.argmax([chance.values for chance in chances], axis=0)
        columns += [Column.coded(name, likeliest, label.classes), *chances]
    p_failure, p_pass = values
    if failures:
        columns.append(Column("p_failure", p_failure))
    passes = Column.coded("passes", (p_pass > 0.5).astype(np.int64), [False, True])
    return [*columns, Column("p_pass", p_pass), passes]


def _batches(rows: Any, size: int) -> Iterator[Any]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _flat(prediction: Prediction) -> Floats:
    """A row for each point: each mean and deviation, each class's chance, failure and passing."""
    numbers = [part for each in prediction.numbers.values() for part in (each.mean, each.std)]
    classes = [each.probabilities for each in prediction.labels.values()]
    return np.column_stack([*numbers, *classes, prediction.p_failure, prediction.p_pass])


def _averaged(space: Space, model: FittedModel, points: Points) -> Floats:
    """`_flat`, over a Latin hypercube of the unknown values. Their spread adds to the deviation."""
    strata = np.tile((np.arange(_GUESSES)[:, None] + 0.5) / _GUESSES, len(space.factors))
    guesses = space.from_unit(np.random.default_rng(0).permuted(strata, axis=0))
    filled = np.where(np.isnan(points[:, None]), guesses, points[:, None])
    flat = _flat(model.predict(filled.reshape(-1, points.shape[1])))
    flat = flat.reshape(len(points), _GUESSES, -1)
    averaged: Floats = flat.mean(axis=1)
    means, stds = (slice(start, 2 * len(space.numbers), 2) for start in (0, 1))
    averaged[:, stds] = np.sqrt((flat[..., stds] ** 2).mean(axis=1) + flat[..., means].var(axis=1))
    return averaged
