"""Putting the rows of a table in the order in which one of Reich's strategies would learn them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from peira import limits
from peira.concepts.arrays import Examples
from peira.concepts.properties import Declaration, Property
from peira.concepts.schema import Schema
from peira.concepts.score import SCORES, Score, whole_number
from peira.concepts.selection import Selector, costs_of
from peira.concepts.taxonomy import Taxonomy
from peira.errors import PeiraError
from peira.space import Floats, Ints
from peira.tables.column import Column
from peira.tables.frames import read_frame, read_series, take_rows


def order_examples(frame: Any, strategy: str = "steepest", **options: Any) -> Any:
    """The table's rows in the strategy's order, as the same kind of frame.

    The options are those of `example_order`, which gives the row numbers instead.
    """
    return take_rows(frame, example_order(frame, strategy, **options))


def example_order(
    frame: Any,
    strategy: str = "steepest",
    *,
    specification: Iterable[Hashable] | None = None,
    n: int | None = None,
    score: str = SCORES[0],
    cost: Any = None,
    properties: Mapping[Any, Declaration] | None = None,
    random_state: int | np.random.Generator | None = None,
) -> Ints:
    """The positions of the rows, in the order chosen. A hierarchy learns each as it is chosen.

    Parameters
    ----------
    strategy
        most-frequent, most-distant, univariate, steepest or knowledge-utility.
    specification
        The columns that are known before a row is chosen. By default, all.
    n
        Stop after this many rows.
    score
        "category-utility" or "information".
    cost
        A column's name, or a number for each row. Rows are chosen by merit over cost.
    properties
        As for `ConceptHierarchy`.
    random_state
        Picks the first row and breaks ties. No seed is seed 0.
    """
    columns = read_frame(frame)
    schema = Schema.declaring((column.name for column in columns), properties or {})
    cells = schema.read(columns, learning=True)
    n = len(cells) if n is None else min(whole_number(n, "n"), len(cells))
    limits.within(n * len(cells), limits.ORDERING_PAIRS, "rows times rows to choose (lower n)")
    costs = _costs(schema, columns, cost, len(cells))
    schema.review(cells, insist=True)
    names = [specification] if isinstance(specification, str) else specification
    places = range(len(schema.properties)) if names is None else map(schema.place, names)
    taxonomy = Taxonomy.ready(schema, Score(score), cells)
    rng = np.random.default_rng(0 if random_state is None else random_state)
    selector = Selector(strategy, taxonomy, list(dict.fromkeys(places)), rng)

    empty = np.isnan(cells).all(axis=1)
    left, chosen = np.flatnonzero(~empty), list[int]()
    # By column, since distances are summed a property at a time.
    encoded = schema.encode(cells[left])
    codes, measures = np.asfortranarray(encoded.codes), np.asfortranarray(encoded.measures)
    for size in range(len(left), max(len(left) - n, 0), -1):
        at = selector.best(
            selector.merits(Examples(codes[:size], measures[:size])) / costs[left[:size]]
        )
        chosen.append(left[at])
        taxonomy.relearn(np.array(chosen[-1:]))
        for array in (left, codes, measures):
            array[at] = array[size - 1]
    return np.array([*chosen, *np.flatnonzero(empty)][:n], dtype=np.int64)


def _costs(schema: Schema, columns: list[Column], cost: Any, rows: int) -> Floats:
    if cost is None:
        return np.ones(rows)
    if isinstance(cost, str | int):
        place = schema.place(cost)
        column = schema.match(columns)[place]
        schema.properties[place].ignored = True  # it prices the row, and does not describe it
    else:
        column = read_series("cost", cost)
    if len(column) != rows:
        raise PeiraError(f"cost has {len(column)} numbers for {rows} rows. Give one for each.")
    numbers = Property(column.name, "continuous").read(column, learning=False)
    return costs_of(numbers, lambda row: f"row {row + 1}")
