"""Whether a sheet's ids are this study's, so that no result is filed under another design."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np

from peira.errors import PeiraError
from peira.space import Levels, Space
from peira.study.lab.lines import Line, Sheet
from peira.study.record import Record
from peira.study.runs import Run
from peira.study.store import Store

_SAME = 1e-6  # of a range; saving a sheet can round a value by less than this
_NEAR = 0.1  # two designs drawn at random are a third apart


def stamp_of(store: Store) -> str:
    """The mark of this study's workbooks. Copies of one study file ask for the very same runs."""
    if store.note("stamp") is None:
        store.put_note("stamp", secrets.token_hex(8))
    return str(store.note("stamp"))


def check_belongs(sheet: Sheet, record: Record) -> None:
    """Refuse a sheet that another study wrote, or whose rows are unlike the runs they name."""
    named = [line for line in sheet.lines if line.run is not None]
    stamp = sheet.table.stamp
    if not named or (stamp and stamp == record.store.note("stamp")):
        return
    pairs = paired(sheet, record)
    moved = [list(distances(record.space, run, line).values()) or [0.0] for line, run in pairs]
    same = sum(max(each) == 0 for each in moved)
    near = sum(np.mean(each) <= _NEAR or 2 * each.count(0) >= len(each) for each in moved)
    if stamp:
        reason = "was written by another study"
    elif not pairs:
        reason = f"names runs that this study does not have, such as {named[0].run}"
    # A single value that differs is no evidence either way, and the receipt points it out.
    elif 2 * near + bool(same) <= len(pairs) and sum(map(len, moved)) > 1:
        reason = "has other inputs than this study's runs with those ids"
    else:
        return
    raise PeiraError(
        f"{sheet.table.source} {reason}, so nothing was stored. Is it the right file for this "
        "study? To import its rows as earlier runs, add --earlier (earlier=True)."
        + (" If its ids are right, add --anyway (anyway=True)." if pairs else "")
    )


def forget_foreign_ids(sheet: Sheet, record: Record) -> None:
    """Turn the rows of an export that are not this study's runs into rows to import."""
    pairs = paired(sheet, record)
    moved = {line.row: distances(record.space, run, line).values() for line, run in pairs}
    ours = 2 * sum(not any(each) for each in moved.values()) > len(sheet.lines)
    for line in sheet.lines:
        each = moved.get(line.row)
        if each is None or (any(each) and not (ours and np.mean(list(each)) <= 2 * _NEAR)):
            line.run = None


def paired(sheet: Sheet, record: Record) -> list[tuple[Line, Run]]:
    """The lines whose ids the study has, each with its run."""
    runs = {run.id: run for run in record.store.runs()}
    return [(line, runs[line.run]) for line in sheet.lines if line.run in runs and line.run]


def distances(space: Space, run: Run, line: Line) -> dict[str, float]:
    """How far each input on the line is from the run's, as a share of the factor's range."""
    return {
        name: _distance(space, name, run.inputs, line.inputs[name])
        for name in space.factors
        if name in line.inputs
    }


def _distance(space: Space, name: str, inputs: Mapping[str, Any], value: Any) -> float:
    factor, held = space.factors[name], inputs.get(name)
    if held == value or held is None or isinstance(factor, Levels):
        return float(held != value)
    start, end = factor.to_unit(np.array([held, value], dtype=float))
    return float(abs(end - start)) if abs(end - start) > _SAME else 0.0
