"""Runs as tables: the sheet to fill in, and the export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from peira.errors import PeiraError
from peira.space import Factor, Levels, Number, Response, Space
from peira.study.lab.belonging import distances, stamp_of
from peira.study.lab.lines import Line, Sheet, is_predicted, read_results
from peira.study.lab.telling import shown_note
from peira.study.record import Record
from peira.study.runs import Batch, Run
from peira.tables.column import Column
from peira.tables.writing import Entry, Layout, check_format, write_table


def write_sheet(
    record: Record,
    path: Path | str | None,
    ask: Callable[[], Batch],
    *,
    pending: bool = False,
    repeat: Iterable[int] = (),
) -> Batch:
    """Write the runs that `ask` gives. If the file cannot be written, they were never asked for."""

    def choose() -> Batch:
        runs = [
            r for r in record.store.runs() if pending and r.state == "pending" and not r.session
        ]
        repeated = [Run(0, record.find(each).inputs, origin="repeated") for each in repeat]
        runs += map(record.store.add, repeated)
        return Batch([*runs, *(new := ask())], new.note)

    if path is None:
        with record.store.writing():
            batch = choose()
        write_output(record, _sheet(record, batch), None)
        return batch
    check_replaceable(record, Path(path), any_table=False)
    with record.store.writing():
        batch = choose()
        write_table(_sheet(record, batch), path, _layout(record))
    return batch


def export(record: Record, path: Path | str | None = None) -> list[dict[str, Any]]:
    """The table of runs, which is also written to the path if there is one."""
    columns = run_columns(record, record.store.runs())
    if path is not None:
        write_output(record, columns, path)
    names = [str(column.name) for column in columns]
    rows = zip(*(column.cells() for column in columns), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def write_output(record: Record, frame: Any, path: Path | str | None) -> None:
    """Write a table with the study's units, but never over results that are not stored yet."""
    if path is not None:
        check_replaceable(record, Path(path))
    write_table(frame, path, Layout(units_of(record.space)))


def run_columns(record: Record, runs: Sequence[Run]) -> list[Column]:
    """Run, state, the factors (for a pool, the user's own columns), the responses and note."""
    names = record.pool.names if record.pool else record.space.factors
    cells: dict[str, list[Any]] = {
        "run": [run.id for run in runs],
        "state": [run.state for run in runs],
        **{name: [run.inputs.get(name) for run in runs] for name in names},
        **{name: [run.responses.get(name) for run in runs] for name in record.space.responses},
        "note": [shown_note(run) for run in runs],
    }
    return [_column(name, each) for name, each in cells.items()]


def units_of(space: Space) -> dict[str, str]:
    """The unit of each column that has one."""
    parts: dict[str, Factor | Number] = {**space.factors, **space.numbers}
    units = {name: each.unit for name, each in parts.items() if each.unit}
    return units | {f"{name}_std": units[name] for name in space.numbers if name in units}


def check_replaceable(record: Record, path: Path, *, any_table: bool = True) -> None:
    """Refuse to write over the pool, or over results that the study does not hold."""
    check_format(path)
    if not path.is_file() or not path.stat().st_size:
        return
    if record.pool and record.pool.path and path.samefile(record.pool.path):
        raise PeiraError(f"{path} is the study's pool. Write to another file.")
    try:
        table = read_results(path, record.space)
        if any_table and (is_predicted(table) or not table.find(record.space.responses)):
            return
        sheet = Sheet.of(table, record)
    except PeiraError as error:
        raise PeiraError(
            f"{path} is there already, and may hold results ({str(error).rstrip('.')}). "
            "Write to another file, or delete this one."
        ) from None
    for line in sheet.lines:
        if not _is_stored(record, line, record.alike(line.inputs)):
            raise PeiraError(
                f"{sheet.table.place(line.row)} holds something that is not stored yet. "
                "Store it first with `peira tell`, or write to another file."
            )


def _is_stored(record: Record, line: Line, alike: Sequence[Run]) -> bool:
    if line.value_faults:
        return False
    if line.run is None or (run := record.store.run(line.run)) is None:
        return line.blank or any(record.has_held(run, line.outcome) for run in alike)
    versions = [run, *record.store.history(run.id)]
    if line.note and not any(line.note in shown_note(each) for each in versions):
        return False
    if line.blank or line.word == "abandoned":
        return line.blank or run.state != "pending"
    in_place = any(not any(distances(record.space, each, line).values()) for each in versions)
    return any(record.has_held(each, line.outcome) for each in ([run] if in_place else alike))


def _column(name: str, cells: list[Any]) -> Column:
    if any(type(cell) is int and abs(cell) >= 2**53 for cell in cells):
        cells = [None if cell is None else str(cell) for cell in cells]
    column = Column.of(name, cells)
    return replace(column, whole=not (np.abs(column.values) >= 2**53).any())


def _sheet(record: Record, runs: Sequence[Run]) -> list[Column]:
    return [column for column in run_columns(record, runs) if column.name != "state"]


def _layout(record: Record) -> Layout:
    space, runs = record.space, record.store.runs()
    entries = {name: _entry(name, each, runs) for name, each in space.responses.items()}
    return Layout(
        units=units_of(space),
        choices={n: f.levels for n, f in space.factors.items() if isinstance(f, Levels)},
        entries=entries | {"note": Entry(text=True)},
        stamp=stamp_of(record.store),
    )


def _entry(name: str, response: Response, runs: Sequence[Run]) -> Entry:
    otherwise = "Type failed if there was no result, or abandoned if the run will not be done."
    if isinstance(response, Number):
        hint = f"A number{f', in {response.unit}' if response.unit else ''}. {otherwise}"
        return Entry(hint, text=response.unit == "%")  # a spreadsheet would store 12% as 0.12
    seen = [run.responses[name] for run in runs if name in run.responses]
    labels = [*(response.passing or ()), *seen]
    if any(isinstance(label, bool) for label in labels):
        labels += [True, False]
    choices = list(dict.fromkeys([*labels, "failed", "abandoned"]))
    return Entry(f"Choose a label, or type a new one. {otherwise}", choices, text=True)
