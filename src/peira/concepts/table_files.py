"""Hierarchies and table files: what the command line does between reading and writing."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from peira.concepts.outline import Outline
from peira.concepts.properties import Declaration
from peira.concepts.schema import Schema
from peira.concepts.score import Score
from peira.concepts.synthesis import Candidate
from peira.errors import PeiraError
from peira.space import Value
from peira.tables.column import Column
from peira.tables.encoding import loosely
from peira.tables.reading import read_table
from peira.tables.table import Table

if TYPE_CHECKING:  # Numba is imported only by what learns or predicts
    from peira.concepts.taxonomy import Taxonomy

Kinds: TypeAlias = dict[str, Declaration]

_TOTALS = ("total", "totals", "grand total", "sum")


def learned(path: Path, kinds: Kinds, score: Score) -> "Taxonomy":
    """A hierarchy of the rows in a file."""
    from peira.concepts.taxonomy import Taxonomy

    table = read_table(path, kinds)
    if not len(table):
        raise PeiraError(f"{path} has no rows under its header.")
    schema = Schema.declaring(table.names, _by_heading(table, kinds))
    cells = schema.read(_examples(table, kinds), learning=True)
    taxonomy = Taxonomy(schema, score)
    taxonomy.learn(cells)
    return taxonomy


def extended(outline: Outline, path: Path) -> "Taxonomy":
    """A saved hierarchy that has also learned the rows in a file."""
    from peira.concepts.taxonomy import Taxonomy

    taxonomy, (table, known) = Taxonomy.restored(outline), _read_as(outline.schema, path)
    _refuse_totals(table)
    new = [_one_spelling(table.column(i)) for i in range(len(table.names)) if i not in known]
    taxonomy.learn(taxonomy.schema.read([*known.values(), *new], learning=True))
    return taxonomy


def filled(outline: Outline, path: Path, names: Iterable[str] | None) -> list[Column]:
    """The file's columns with their gaps filled, and then the properties that it lacks."""
    from peira.concepts.completion import completed
    from peira.concepts.taxonomy import Taxonomy

    table, known = _read_as(outline.schema, path)
    columns = table.columns(strict=False)
    others = [column for index, column in enumerate(columns) if index not in known]
    guessed = completed(Taxonomy.restored(outline), [*known.values(), *others], names)
    by_name = {column.name: column for column in guessed}
    for index, column in known.items():
        columns[index] = by_name.pop(column.name, column).named(table.names[index])
    return [*columns, *by_name.values()]


def ordered(
    path: Path,
    kinds: Kinds,
    strategy: str,
    specification: Sequence[str],
    cost: str | None,
    options: Mapping[str, Any],
) -> list[Column]:
    """The file's rows in a strategy's order."""
    from peira.concepts.ordering import example_order

    table = read_table(path, [*kinds, *specification])
    rows = example_order(
        _examples(table, kinds),
        strategy,
        specification=list(_by_heading(table, dict.fromkeys(specification))) or None,
        cost=cost and next(iter(_by_heading(table, {cost: None}))),
        properties=_by_heading(table, kinds),
        **options,
    )
    return [column.take(rows) for column in table.columns(strict=False)]


def with_origins(candidates: Sequence[Candidate]) -> list[dict[Any, Any]]:
    """Designs as rows that also say where each came from. Examples are counted from 1."""
    rows = []
    for candidate in candidates:
        examples = [str(number + 1) for number in candidate.examples]
        origins = {
            "concept": candidate.concept,
            "examples": " ".join(examples[:10] + ["..."] * (len(examples) > 10)),
            "adapted": ", ".join(map(str, candidate.adapted)),
        }
        rows.append({**candidate, **{"_" * (k in candidate) + k: v for k, v in origins.items()}})
    return rows


def _by_heading(table: Table, by_name: Mapping[str, Any]) -> dict[str, Any]:
    """The same values under the headings that the typed names stand for."""
    found = table.find(by_name)
    if missing := [name for name in by_name if name not in found]:
        raise table.lacks(missing[0])
    return {table.names[index]: by_name[name] for name, index in found.items()}


def _examples(table: Table, kinds: Kinds) -> list[Column]:
    """The columns to learn from. One whose kind the user gave keeps its levels as typed."""
    columns, as_typed = table.columns(levels=kinds), _by_heading(table, kinds)
    _refuse_totals(table)
    for index, column in enumerate(columns):
        _refuse_infinity(table, index, column)
    return [column if column.name in as_typed else _one_spelling(column) for column in columns]


def _one_spelling(column: Column, known: Sequence[Value] = ()) -> Column:
    """Each word as it is known, or else as it is most often spelt. Short codes are left alone."""
    if column.levels is None:
        return column
    codes = np.nan_to_num(column.values, nan=-1).astype(np.int64)
    counts = np.bincount(codes + 1, minlength=len(column.levels) + 1)[1:]
    usual: dict[str, Value] = {}
    for level in (*known, *(column.levels[at] for at in np.argsort(-counts, kind="stable"))):
        usual.setdefault(loosely(level), level)
    kept = set(known)
    labels = [x if x in kept or len(str(x)) < 3 else usual[loosely(x)] for x in column.levels]
    return Column.coded(column.name, codes, labels, column.ordered)


def _refuse_totals(table: Table) -> None:
    """A row of totals would be learned as an example."""
    first = table.cells(0) if len(table) > 1 else None
    label = first and first.take(slice(-1, None)).cells()[0]
    if first and loosely(label or "").rstrip(":") in _TOTALS and first.cells().count(label) == 1:
        raise PeiraError(f"{table.place(len(table) - 1)} looks like a row of totals. Remove it.")


def _refuse_infinity(table: Table, index: int, column: Column) -> None:
    rows = np.flatnonzero(np.isinf(column.values)).tolist()
    table.refuse(dict.fromkeys(rows, "it is infinite. Give a number, or leave it empty."), index)


def _read_as(schema: Schema, path: Path) -> tuple[Table, dict[int, Column]]:
    """A file, and by index each column that is a property: under its name and of its kind."""
    properties = {str(each.name): each for each in schema.properties}
    table, known = read_table(path, properties), {}
    table.refuse(table.row_faults)
    for name, index in table.find(properties).items():
        each = properties[name]
        if each.kind == "continuous":
            values, faults = table.numbers(index)
            table.refuse(faults, index)
            known[index] = Column(each.name, values, whole=not (np.floor(values) < values).any())
        else:
            column = table.column(index, levels=each.kind is not None)
            known[index] = _one_spelling(column, each.levels).named(each.name)
        _refuse_infinity(table, index, known[index])
    if not known:
        raise table.lacks(next(iter(properties)))
    return table, known
