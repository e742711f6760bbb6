"""Any data frame to typed columns, and back to a frame of the same kind.

A *frame* is a pandas, polars or pyarrow table, a dict of lists, a list of dicts, a dict of single
values (one row), a 2-D array or list of lists (whose columns are named 0, 1, ...), or a list of
`Column`s. No frame is ever changed, and no column shares memory with one.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import narwhals as nw
import numpy as np
from narwhals.dependencies import get_pandas, is_pandas_dataframe

from peira import limits
from peira.errors import PeiraError
from peira.space import Ints
from peira.tables.column import Column

Kind = Literal["pandas", "narwhals", "lists", "row", "records", "columns", "array"]


def kind_of(frame: Any) -> Kind:
    """Which sort of frame this is."""
    if is_pandas_dataframe(frame):
        return "pandas"
    if isinstance(frame, Mapping):
        return "lists" if any(map(_is_series, frame.values())) else "row"
    if isinstance(frame, list | tuple):
        if not frame or isinstance(frame[0], Mapping):
            return "records"
        return "columns" if isinstance(frame[0], Column) else "array"
    if isinstance(nw.from_native(frame, eager_only=True, pass_through=True), nw.DataFrame):
        return "narwhals"
    if hasattr(frame, "__array__"):
        return "array"
    raise PeiraError(
        f"Expected a table, not a {type(frame).__name__}. Give a pandas, polars or pyarrow frame "
        "(collect a lazy one first), a dict of lists, a list of dicts or a dense 2-D array."
    )


def read_frame(frame: Any) -> list[Column]:
    """The frame's columns. Text, truth values and categoricals become levels."""
    columns = _read(frame)
    limits.within(len(columns), limits.TABLE_COLUMNS, "columns")
    if len(names := Counter(column.name for column in columns)) < len(columns):
        raise PeiraError(f"Two columns are named {names.most_common(1)[0][0]!r}. Rename one.")
    for column in columns:
        if len(column) != len(columns[0]):
            raise PeiraError(
                f"The column {column.name!r} has {len(column)} cells and {columns[0].name!r} has "
                f"{len(columns[0])}. Give every column one cell for each row."
            )
    return columns


def read_series(name: Hashable, series: Any) -> Column:
    """One column, from a series of any library, a 1-D array or a list."""
    if (pandas := get_pandas()) is not None and isinstance(series, pandas.Series):
        return _from_pandas(name, series)
    wrapped = nw.from_native(series, series_only=True, pass_through=True)
    if isinstance(wrapped, nw.Series):
        return _from_narwhals(name, wrapped)
    if isinstance(series, np.ndarray) and series.dtype.kind in "iuf":
        return Column(name, series.astype(float), whole=series.dtype.kind != "f")
    return Column.of(name, series)


def single_row(frame: Any) -> Mapping[Any, Any] | None:
    """The cells of a frame of one named row, as they are: far quicker than typing its columns."""
    if isinstance(frame, Mapping):
        return None if any(map(_is_series, frame.values())) else frame
    if is_pandas_dataframe(frame):
        if len(frame) != 1 or not frame.columns.is_unique:
            return None
        return dict(zip(frame.columns.tolist(), frame.to_numpy(object)[0].tolist(), strict=True))
    if isinstance(frame, list):
        return frame[0] if len(frame) == 1 and isinstance(frame[0], Mapping) else None
    table = nw.from_native(frame, eager_only=True, pass_through=True)
    one = isinstance(table, nw.DataFrame) and len(table) == 1
    return table.rows(named=True)[0] if one else None


def with_columns(frame: Any, columns: Sequence[Column]) -> Any:
    """A copy of the frame with these columns added, or put in place of their namesakes."""
    match kind_of(frame):
        case "pandas":
            result = frame.copy()
            for column in columns:
                result[column.name] = _to_pandas(column, frame.get(column.name))
            return result
        case "narwhals":
            table = nw.from_native(frame, eager_only=True)
            return table.with_columns(_to_narwhals(c, table) for c in columns).to_native()
        case "lists":
            return {**frame, **{column.name: column.cells() for column in columns}}
        case "row":
            return {**frame, **_records(columns)[0]} if columns else dict(frame)
        case "records":
            added = _records(columns) if columns else [{}] * len(frame)
            return [{**row, **more} for row, more in zip(frame, added, strict=True)]
        case kind:
            merged = list({c.name: c for c in (*read_frame(frame), *columns)}.values())
            return merged if kind == "columns" else _to_array(merged)


def take_rows(frame: Any, rows: Ints) -> Any:
    """These rows of the frame, in this order, as a frame of the same kind."""
    match kind_of(frame):
        case "pandas":
            return frame.iloc[rows]
        case "narwhals":
            return nw.from_native(frame, eager_only=True)[rows].to_native()
        case "lists":
            lists = {name: list(cells) for name, cells in frame.items()}
            return {name: [cells[row] for row in rows] for name, cells in lists.items()}
        case "row":
            return dict(frame)
        case "columns":
            return [column.take(rows) for column in frame]
        case _:
            listed = isinstance(frame, list | tuple)
            return [frame[row] for row in rows] if listed else np.asarray(frame)[rows]


def _read(frame: Any) -> list[Column]:
    match kind_of(frame):
        case "pandas":
            return [_from_pandas(name, series) for name, series in frame.items()]
        case "narwhals":
            table = nw.from_native(frame, eager_only=True)
            return [_from_narwhals(series.name, series) for series in table.iter_columns()]
        case "lists":
            return [read_series(k, v if _is_series(v) else [v]) for k, v in frame.items()]
        case "row":
            return [Column.of(name, [cell]) for name, cell in frame.items()]
        case "records":
            names = dict.fromkeys(name for row in frame for name in row)
            return [Column.of(name, [row.get(name) for row in frame]) for name in names]
        case "columns":
            return list(frame)
        case "array":
            array = np.asarray(frame, dtype=object if isinstance(frame, list | tuple) else None)
            if array.ndim != 2:
                raise PeiraError(
                    f"Expected a table of rows and columns, not a {array.ndim}-D array. "
                    "Reshape your data so that each row is one example."
                )
            return [read_series(index, cells) for index, cells in enumerate(array.T)]


def _is_series(cells: object) -> bool:
    return hasattr(cells, "__iter__") and not isinstance(cells, str | bytes | Mapping)


def _from_pandas(name: Hashable, series: Any) -> Column:
    dtype = series.dtype
    if dtype.name == "category":
        return Column.coded(name, series.array.codes, dtype.categories.tolist(), dtype.ordered)
    if dtype.kind in "iuf":
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        return Column(name, values, whole=dtype.kind != "f")
    if dtype.name == "object" and get_pandas().api.types.infer_dtype(series) != "string":
        return Column.of(name, series.tolist())
    codes, labels = series.array.factorize()
    return Column.coded(name, codes, labels.tolist())


def _from_narwhals(name: Hashable, series: nw.Series[Any]) -> Column:
    dtype = series.dtype
    if dtype.is_numeric():
        values = np.array(series.cast(nw.Float64).to_numpy(), dtype=float)
        return Column(name, values, whole=dtype.is_integer())
    coded_natively = series.implementation.is_pyarrow() or series.implementation.is_polars()
    if not (coded_natively and len(series) and dtype in (nw.String, nw.Categorical, nw.Enum)):
        return Column.of(name, series.to_list())
    if series.implementation.is_pyarrow():
        coded = series.to_native().combine_chunks().dictionary_encode()
        codes = np.asarray(coded.indices.cast("int64").fill_null(-1))
        return Column.coded(name, codes, coded.dictionary.to_pylist(), coded.type.ordered)
    if isinstance(dtype, nw.Enum):
        labels = list(dtype.categories)
    else:
        series = series.cast(nw.String)
        labels = series.unique(maintain_order=True).drop_nulls().to_list()
    physical = series.cast(nw.Enum(labels)).to_native().to_physical()
    codes = physical.cast(int).fill_null(-1).to_numpy()
    return Column.coded(name, codes, labels, isinstance(dtype, nw.Enum))


def _plain_cells(column: Column) -> Any:
    """The column as an array of floats or integers where it is one, and otherwise as a list."""
    if column.levels is None and not column.whole:
        return column.values.copy()
    return column.cells()


def _to_pandas(column: Column, old: Any) -> Any:
    pandas = get_pandas()
    cells = _plain_cells(column)
    if old is not None and old.dtype.name == "category":
        known = old.dtype.categories.tolist()
        present = [cell for cell in dict.fromkeys(column.cells()) if cell is not None]
        levels = list(dict.fromkeys([*known, *present]))
        return pandas.Categorical(cells, levels, ordered=old.dtype.ordered)
    if old is not None and old.dtype.kind in "mM" and column.levels is not None:
        with suppress(ValueError, TypeError):  # dates were read as text, and go back as dates
            return pandas.array(cells, dtype=old.dtype)
    if column.ordered:
        return pandas.Categorical(cells, list(column.levels or ()), ordered=True)
    return cells


def _to_narwhals(column: Column, table: nw.DataFrame[Any]) -> nw.Series[Any]:
    cells = column.cells() if column.gaps.any() else _plain_cells(column)
    kinds = {type(level) for level in column.levels or ()}
    if kinds == {int, float} or (column.levels is None and (column.values % 1 > 0).any()):
        cells = [None if cell is None else float(cell) for cell in cells]
    elif len(kinds) > 1:  # these libraries hold one type in a column
        cells = [None if cell is None else str(cell) for cell in cells]
    series = nw.new_series(str(column.name), cells, backend=table.implementation)
    old = table.schema.get(series.name)
    if isinstance(old, nw.Enum) and set(cells) <= {*old.categories, None}:
        return series.cast(old)
    return series


def _records(columns: Sequence[Column]) -> list[dict[Hashable, Any]]:
    names = [column.name for column in columns]
    rows = zip(*(column.cells() for column in columns), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def _to_array(columns: Sequence[Column]) -> Any:
    if all(column.levels is None for column in columns):
        return np.column_stack([column.values for column in columns])
    return np.array([column.cells() for column in columns], dtype=object).T
