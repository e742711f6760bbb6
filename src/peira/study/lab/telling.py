"""Storing a table of results. The good rows are never lost to a bad one."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from peira.errors import PeiraError
from peira.simulators.protocol import Outcome
from peira.space import Range
from peira.space.values import as_text, folded, plain
from peira.study.lab.belonging import check_belongs, distances, forget_foreign_ids
from peira.study.lab.lines import Line, Sheet, is_predicted, read_results
from peira.study.record import Record, holds
from peira.study.runs import Run
from peira.study.store import StoreError

_MOST_LISTED = 12


@dataclass
class Receipt:
    """What came of telling a table. As text, it is the account for the person who filled it in."""

    done: list[int] = field(default_factory=list)  # these three are the ids of runs that changed
    failed: list[int] = field(default_factory=list)
    abandoned: list[int] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)  # in the table, and still without a result
    unchanged: int = 0  # rows that the study already held
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each names a row that needs putting right

    def __str__(self) -> str:
        parts = [
            f"{len(ids)} {state} ({_spans(ids)})"
            for state, ids in (
                ("stored", self.done),
                ("failed", self.failed),
                ("abandoned", self.abandoned),
                ("still pending", self.pending),
            )
            if ids
        ]
        if self.unchanged:
            parts.append(f"{self.unchanged} already stored")
        if self.problems:
            parts.append(f"{len(self.problems)} to put right")
        news = self.done or self.failed or self.abandoned
        summary = ", ".join(parts if news else ["No new results", *parts])
        return "\n".join([f"{summary}.", *self.remarks, *self.problems])


def tell_table(
    record: Record,
    source: Any,
    *,
    correct: bool = False,
    earlier: bool = False,
    anyway: bool = False,
) -> Receipt:
    """Store the results in a file or a data frame, in one transaction.

    Rows go by their `run` id. Those without one, or all with `earlier`, are imported.
    `anyway` takes a table as it stands, however unlike this study's sheets it looks.
    """
    table = read_results(source, record.space)
    if is_predicted(table) and not anyway:
        raise PeiraError(
            f"{table.source} has a p_pass column, so its responses look like predictions. "
            "If they were measured, remove that column or add --anyway."
        )
    sheet = Sheet.of(table, record, ids=not earlier)
    with record.store.writing():
        if "state" in sheet.columns and not anyway:
            forget_foreign_ids(sheet, record)
        elif not anyway:
            check_belongs(sheet, record)
        return _Telling(record, sheet, correct, anyway).receipt


def shown_note(run: Run) -> str:
    """A run's note, after the cause of its failure."""
    cause = "" if run.cause in (None, "failed") or str(run.cause) in run.note else run.cause
    return "; ".join(filter(None, [cause, run.note]))


class _Telling:
    def __init__(self, record: Record, sheet: Sheet, correct: bool, anyway: bool) -> None:
        self.record, self.sheet, self.correct, self.anyway = record, sheet, correct, anyway
        self.receipt = Receipt()
        self.before = {run.id: run for run in record.store.runs()}
        self.waiting = {
            record.design(run.inputs): run.id
            for run in self.before.values()
            if run.state == "pending"
        }
        self.told: dict[int, Line] = {}
        for line in sheet.lines:
            if line.run is not None and not line.input_faults:
                self._guarded(line, line.run)
            if line.run is not None or not line.blank:
                self.receipt.problems += dict.fromkeys(line.input_faults + line.value_faults)
        self._import([line for line in sheet.lines if line.run is None and not line.blank])
        self._remark_on_labels()
        self._remark_on_columns()

    def _guarded(self, line: Line, run_id: int) -> None:
        try:
            self._tell(line, self.record.find(run_id))
        except StoreError:
            raise
        except PeiraError as error:
            self.receipt.problems.append(f"{self.sheet.table.place(line.row)}: {error}")

    def _tell(self, line: Line, old: Run) -> None:
        if (first := self.told.setdefault(old.id, line)) is not line:
            if line.blank or (first.inputs, first.outcome) == (line.inputs, line.outcome):
                return
            if not first.blank:
                raise PeiraError(
                    f"run {old.id} is also in row {self.sheet.table.rows[first.row]}. "
                    "If this row is another experiment, leave its id empty."
                )
            self.receipt.pending = [each for each in self.receipt.pending if each != old.id]
            self.told[old.id] = line
        space = self.record.space
        moved = distances(space, old, line)
        changed = {name: line.inputs[name] for name in moved if moved[name]}
        if line.blank and (old.state != "pending" or old.inputs | changed == old.asked):
            changed = {}  # an old copy of the sheet
        if changed and not self.anyway:
            self._check_plausible(old, changed)
        if not line.blank:
            changed |= self._other_row(old, line, changed)
        note = None if line.note == shown_note(old) else line.note
        if line.word == "abandoned":
            if old.state == "pending" and len(line.values | old.responses) < len(space.responses):
                self.record.tell(old.id, line.outcome, correct=self.correct)
            new = self.record.abandon(
                old.id, note if line.note else line.cause, correct=self.correct
            )
        elif not changed and holds(old, line.outcome):
            new = self.record.annotate(old.id, note)
        else:
            outcome = Outcome(old.responses | line.values, line.outcome.cause)
            new = self.record.tell(old.id, outcome, inputs=changed, note=note, correct=self.correct)
        if changed and new.inputs != old.inputs:
            words = (
                f"{n} = {as_text(plain(v))} (not {as_text(plain(old.inputs.get(n)))})"
                for n, v in changed.items()
            )
            self.receipt.remarks.append(f"Run {old.id} is stored with {', '.join(words)}.")
        self._count(old, new, line)

    def _check_plausible(self, run: Run, changed: dict[str, Any]) -> None:
        advice = "If that is really what was set, add --anyway."
        if other := self.waiting.get(self.record.design(run.inputs | changed)):
            raise PeiraError(
                f"it has the id of run {run.id} but the inputs of run {other}. {advice}"
            )
        for name, value in changed.items():
            factor = self.record.space.factors[name]
            if isinstance(factor, Range) and abs(factor.to_unit(np.array(value)) - 0.5) > 2:
                bounds = f"{factor.low:g} to {factor.high:g}"
                raise PeiraError(f"{name} = {value:g} is far outside {bounds}. {advice}")

    def _other_row(self, run: Run, line: Line, changed: dict[str, Any]) -> dict[str, Any]:
        """The pool's ids on the line, where the operator took another row than was asked for."""
        pool, ids = self.record.pool, {}
        for name in pool.others if pool else ():
            cell = line.inputs.get(name)
            if not isinstance(cell, str | int) or folded(cell) == folded(run.inputs.get(name)):
                continue
            if pool and (row := pool.look_up(name, [cell])[0]):
                if self.record.design(row) != self.record.design(run.inputs | changed):
                    raise PeiraError(
                        f"{name} = {cell} is another row of the pool than run {run.id}. "
                        "If that row was tried instead, copy in its other cells too."
                    )
                ids[name] = cell
        return ids

    def _import(self, lines: list[Line]) -> None:
        lines = [each for each in lines if not (each.input_faults or each.value_faults)]
        lines = [line for line in lines if line.word != "abandoned"]
        self._look_up(lines)
        earlier = [(line.inputs, line.outcome, line.note) for line in lines if self._is_whole(line)]
        added = self.record.add(earlier, correct=self.correct, besides=self.told)
        self.receipt.unchanged += len(earlier) - len(added)
        for run in added:
            self._count(self.before.get(run.id), run)
        if new := [run.id for run in added if run.id not in self.before]:
            self.receipt.remarks.append(f"Imported as earlier runs: {_spans(new)}.")

    def _look_up(self, lines: list[Line]) -> None:
        """Complete the lines that name a row of the pool by one of its own ids."""
        pool, columns = self.record.pool, self.sheet.columns
        if pool is None or pool.factors.keys() <= columns.keys():
            return
        for name in [name for name in pool.others if name in columns and lines]:
            rows = pool.look_up(name, [line.inputs.get(name) for line in lines])
            for line, row in zip(lines, rows, strict=True):
                line.inputs = (row or {}) | line.inputs

    def _is_whole(self, line: Line) -> bool:
        table, columns, pool = self.sheet.table, self.sheet.columns, self.record.pool
        for name in self.record.space.factors:
            if name in line.inputs or (pool and name in columns):
                continue
            if name in columns:
                problem = f"{table.place(line.row, columns[name])}: a row without an id needs it."
            elif pool and columns.keys() & pool.others.keys():
                problem = f"{table.place(line.row)}: it names no single row of the pool."
            else:
                problem = f"{table.lacks(name)} Rows without a run id need every factor."
            if problem not in self.receipt.problems[-1:]:
                self.receipt.problems.append(problem)
            return False
        return True

    def _count(self, old: Run | None, new: Run, line: Line | None = None) -> None:
        receipt = self.receipt
        same = old is not None and (old.state, old.responses, old.inputs) == (
            new.state,
            new.responses,
            new.inputs,
        )
        if line is not None and line.value_faults and (same or new.state == "pending"):
            return
        if new.state == "pending":
            receipt.pending.append(new.id)
            if new.responses and not same:
                missing = [
                    name for name in self.record.space.responses if name not in new.responses
                ]
                receipt.remarks.append(f"Run {new.id} is kept, and waits for {', '.join(missing)}.")
        elif same:
            receipt.unchanged += 1
        else:
            getattr(receipt, new.state).append(new.id)
            if old is not None and old.state in ("done", "failed"):
                receipt.remarks.append(f"Run {new.id} is corrected; its old result is kept.")

    def _remark_on_labels(self) -> None:
        """A mistyped passing label would count as a fail, so each new one is pointed out."""
        runs = self.record.store.runs()
        for name, label in self.record.space.labels.items():
            known = {run.responses.get(name) for run in self.before.values()}
            told = dict.fromkeys(run.responses[name] for run in runs if name in run.responses)
            if new := [each for each in told if each not in known and not label.accepts(each)]:
                words = ", ".join(map(as_text, new[:_MOST_LISTED]))
                self.receipt.remarks.append(f"New for {name}, and not passing: {words}.")

    def _remark_on_columns(self) -> None:
        table, used = self.sheet.table, self.sheet.columns.values()
        if spare := [name for index, name in enumerate(table.names) if index not in used]:
            self.receipt.remarks.append(f"Columns not stored: {', '.join(spare[:_MOST_LISTED])}.")


def _spans(ids: list[int]) -> str:
    """Ids as in `runs 1–4, 7`."""
    spans: list[list[int]] = []
    for each in sorted(ids):
        if spans and spans[-1][1] == each - 1:
            spans[-1][1] = each
        else:
            spans.append([each, each])
    words = [str(low) if low == high else f"{low}–{high}" for low, high in spans[:_MOST_LISTED]]
    more = ", …" if len(spans) > _MOST_LISTED else ""
    return f"{'runs' if len(ids) > 1 else 'run'} {', '.join(words)}{more}"
