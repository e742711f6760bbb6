import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from peira import PeiraError
from peira.tables.column import Column
from peira.tables.frames import read_frame, take_rows, with_columns

LISTS = {
    "width": [1.5, None, 3.0],
    "ribs": [1, 2, 3],
    "grade": ["b", None, "a"],
    "coated": [True, False, True],
}
RECORDS = [dict(zip(LISTS, row, strict=True)) for row in zip(*LISTS.values(), strict=True)]
FRAMES = {
    "pandas": pd.DataFrame(LISTS),
    "pandas nullable": pd.DataFrame(LISTS).convert_dtypes(),
    "pandas objects": pd.DataFrame(LISTS, dtype=object),
    "polars": pl.DataFrame(LISTS),
    "pyarrow": pa.table(LISTS),
    "lists": LISTS,
    "records": RECORDS,
    "columns": read_frame(LISTS),
}
every_frame = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)


def cells(frame):
    return {column.name: column.cells() for column in read_frame(frame)}


@every_frame
def test_every_kind_of_frame_gives_the_same_columns(frame):
    width, ribs, grade, coated = read_frame(frame)
    assert cells(frame) == LISTS
    assert (width.levels, width.whole, ribs.whole) == (None, False, True)
    assert (grade.levels, coated.levels) == (("b", "a"), (True, False))


@every_frame
def test_columns_are_added_and_replaced_in_a_copy_of_the_same_kind(frame):
    changes = {"grade": ["x", "y", None], "mass": [1.0, None, 2.5], "passes": [True, True, False]}
    result = with_columns(frame, read_frame(changes))
    assert type(result) is type(frame)
    assert list(cells(result).items()) == list({**LISTS, **changes}.items())
    assert cells(frame) == LISTS


@every_frame
def test_rows_are_taken_in_the_order_asked(frame):
    result = take_rows(frame, np.array([2, 0]))
    assert type(result) is type(frame)
    assert cells(result)["grade"] == ["a", "b"]


def test_pandas_keeps_its_index_and_integer_names():
    frame = pd.DataFrame({0: [1.0, 2.0], 1: ["a", "b"]}, index=["y", "y"])
    result = with_columns(frame, [Column.of(1, ["c", "d"])])
    assert result.to_dict("list") == {0: [1.0, 2.0], 1: ["c", "d"]}
    assert list(result.index) == ["y", "y"]


def test_nan_null_and_blank_text_are_all_gaps():
    assert cells(pl.DataFrame({"x": [np.nan, None, 1.0]})) == {"x": [None, None, 1.0]}
    assert cells({"x": ["a", np.nan, pd.NA, " "]}) == {"x": ["a", None, None, None]}
    assert read_frame({"x": [1, pd.NA]})[0].levels is None


SIZES = pd.DataFrame({"size": pd.Categorical(["l", None, "s"], ["s", "m", "l"], ordered=True)})


@pytest.mark.parametrize(
    "frame",
    [
        SIZES,
        pa.table(SIZES),
        pl.DataFrame({"size": ["l", None, "s"]}, schema={"size": pl.Enum(["s", "m", "l"])}),
    ],
)
def test_ordered_categoricals_keep_their_order(frame):
    (size,) = read_frame(frame)
    assert (size.levels, size.ordered, size.cells()) == (("s", "m", "l"), True, ["l", None, "s"])


def test_arrays_and_single_rows():
    array = np.array([[1.0, 2.0], [3.0, np.nan]])
    assert cells(array) == {0: [1.0, 3.0], 1: [2.0, None]}
    assert not np.shares_memory(read_frame(array)[0].values, array)
    assert with_columns(array, [Column.of(1, [2, 4])]).tolist() == [[1, 2], [3, 4]]
    assert cells([[1, "a"], [2, "b"]]) == {0: [1, 2], 1: ["a", "b"]}
    assert with_columns({"a": 1}, [Column.of("b", ["x"])]) == {"a": 1, "b": "x"}


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ("runs.csv", "Expected a table, not a str"),
        (np.zeros(3), "1-D array"),
        ({"a": [1, 2], "b": [1]}, "'b' has 1 cells"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "Two columns are named 'a'"),
        ({"a": [[1], [2]]}, "holds a list"),
    ],
)
def test_what_is_not_a_table_is_refused(frame, message):
    with pytest.raises(PeiraError, match=message):
        read_frame(frame)
