"""What each row of a filled-in table says, before it is set against the study's runs."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

from peira import limits
from peira.errors import PeiraError
from peira.simulators.protocol import Outcome
from peira.space import Factor, Label, Number, Space, Value
from peira.space.values import as_text, folded
from peira.study.record import Record
from peira.study.runs import State
from peira.tables.encoding import check_unit, encode, loosely
from peira.tables.numerals import GAPS, NUMBER_GAPS
from peira.tables.reading import read_table
from peira.tables.table import Table

_WORD = re.compile(r"(failed|abandoned)\b[\s:,;.–-]*(.*)|(fail|failure)", re.IGNORECASE | re.DOTALL)
_SYNONYMS = {
    "run": ("run id", "run no", "run #"),
    "note": ("notes", "comment", "comments", "remarks"),
}


@dataclass
class Line:
    """One row."""

    row: int  # its index in the table
    run: int | None = None
    inputs: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)
    state: str = ""  # in an export
    word: str = ""  # "failed" or "abandoned"
    cause: str = ""
    note: str = ""
    # A fault in the id or an input keeps the whole row out; one in a response, only itself.
    input_faults: list[str] = field(default_factory=list)
    value_faults: list[str] = field(default_factory=list)

    @property
    def blank(self) -> bool:
        """Whether nobody has filled in a result."""
        return not (self.values or self.word or self.value_faults)

    @property
    def outcome(self) -> Outcome:
        failed = self.word == "failed"
        return Outcome(self.values, (self.cause or self.note or "failed") if failed else None)


@dataclass(frozen=True)
class Sheet:
    """A table of results."""

    table: Table
    columns: Mapping[str, int]  # of the factors, the responses, run, note and an export's state
    lines: list[Line]

    @classmethod
    def of(cls, table: Table, record: Record, *, ids: bool = True) -> Self:
        """Read the cells. Faults in single cells are kept with their lines."""
        space = record.space
        columns = _columns(table, record)
        if not ids:
            columns.pop("run", None)
        if not columns.keys() & space.responses.keys():
            raise table.lacks(next(iter(space.responses)))
        limits.within(len(table), limits.RUNS, f"rows of results in {table.source}")
        if "run" in columns:
            table = replace(table, prefilled=[columns[n] for n in space.factors if n in columns])
        sheet = cls(table, columns, [Line(row) for row in range(len(table))])
        sheet._read_cells(record)
        return sheet

    def _read_cells(self, record: Record) -> None:
        space, columns = record.space, self.columns
        for line, cell in self._cells("note"):
            line.note = as_text(cell)
        for line, cell in self._cells("state"):
            line.state = folded(cell)
        if "run" in columns:
            self._read_ids()
        for name in [name for name in columns if name in space.factors]:
            self._read_factor(name, space.factors[name])
        for name in record.pool.others if record.pool else ():
            for line, cell in self._cells(name, typed=True):
                line.inputs[name] = cell
        for name in [name for name in space.numbers if name in columns]:
            self._read_number(name, space.numbers[name])
        for name, label in space.labels.items():
            held = (run.responses[name] for run in record.store.runs() if name in run.responses)
            self._read_label(name, label, dict.fromkeys([*(label.passing or ()), *held]))
        for line in self.lines:
            complete = len(line.values) == len(space.responses)
            if line.state == "abandoned" or (line.state == "failed" and not complete):
                line.word = line.state
            if line.blank and line.note.casefold() in ("failed", "abandoned"):
                line.word = line.note.casefold()
        for row, fault in self.table.row_faults.items():
            self.lines[row].input_faults = [f"{self.table.place(row)}: {fault}"]
            self.lines[row].value_faults = self.lines[row].input_faults

    def _cells(self, name: str, *, typed: bool = False) -> list[tuple[Line, Value]]:
        """The cells of a column that are filled in, each with its line."""
        if (index := self.columns.get(name)) is None:
            return []
        column = self.table.column(index, strict=False) if typed else self.table.cells(index)
        pairs = zip(self.lines, replace(column, whole=True).cells(), strict=True)
        return [(line, cell) for line, cell in pairs if cell is not None]

    def _at(self, line: Line, name: str, fault: str) -> str:
        return f"{self.table.place(line.row, self.columns[name])}: {fault}"

    def _read_ids(self) -> None:
        ids, faults = self.table.numbers(self.columns["run"])
        for line, cell in self._cells("run"):
            if ids[line.row].is_integer():
                line.run = int(ids[line.row])
            elif line.row in faults or not math.isnan(ids[line.row]):
                advice = "is not a run id. To import the row as an earlier run, leave it empty."
                line.input_faults.append(self._at(line, "run", f"{cell!r:.80} {advice}"))

    def _read_factor(self, name: str, factor: Factor) -> None:
        codes, faults = encode(self.table, self.columns[name], name, factor)
        for line, code in zip(self.lines, codes.tolist(), strict=True):
            if line.row in faults:
                line.input_faults.append(self._at(line, name, faults[line.row]))
            elif not math.isnan(code):
                line.inputs[name] = factor.decode(code)

    def _read_number(self, name: str, number: Number) -> None:
        check_unit(self.table, self.columns[name], name, number.unit)
        values, faults = self.table.numbers(self.columns[name], number.unit)
        for line, cell in self._cells(name):
            if math.isfinite(value := float(values[line.row])):
                line.values[name] = value
            elif math.isinf(value) or folded(cell) == "nan":
                line.word = "failed"
                line.cause = f"{name} is {'infinite' if math.isinf(value) else 'NaN'}"
            elif line.row in faults and not _take_word(line, cell):
                line.value_faults.append(self._at(line, name, faults[line.row]))

    def _read_label(self, name: str, label: Label, known: dict[Value, None]) -> None:
        spellings = {loosely(each): each for each in reversed(known)}
        for line, cell in self._cells(name):
            value = label.read(cell)
            if value in known or loosely(value) in spellings:
                line.values[name] = value if value in known else spellings[loosely(value)]
            elif cell in GAPS or (cell in NUMBER_GAPS and not str(cell).isalpha()):
                continue
            elif re.fullmatch(r"#[A-Z/0]+[!?]", str(cell)):
                line.value_faults.append(self._at(line, name, f"{cell} is a formula's error."))
            elif _is_verdict(cell, line, spellings) or not _take_word(line, cell):
                line.values[name] = spellings[loosely(value)] = _as_known_truth(value, spellings)


def read_results(source: Any, space: Space) -> Table:
    """The table in a file or a data frame that should hold results."""
    return read_table(source, ["run", *space.factors, *space.responses])


def is_predicted(table: Table) -> bool:
    """Whether the table came from `predict` or `propose`, so that its responses are no results."""
    return bool(table.find(["p_pass"]))


def _columns(table: Table, record: Record) -> dict[str, int]:
    space = record.space
    others = list(record.pool.others) if record.pool else []
    columns = table.find([*space.factors, *space.responses, *others, "run", "state", "note"])
    for name, synonyms in _SYNONYMS.items():
        spare = [i for i in table.find(synonyms).values() if i not in columns.values()]
        if name not in columns and spare:
            columns[name] = spare[0]
    if "state" in columns:
        states = {
            folded(each) for each in table.cells(columns["state"]).cells() if each is not None
        }
        if not states <= set(get_args(State)):
            index = columns.pop("state")
            if "pool_state" in space.factors:
                columns.setdefault("pool_state", index)
    if "run" not in columns and not columns.keys() & {*space.factors, *others}:
        raise PeiraError(f"{table.lacks('run')} Without ids, give a column for each factor.")
    return columns


def _take_word(line: Line, cell: Value) -> bool:
    """Take `failed`, `failed: why` or `abandoned` in place of a response."""
    if match := _WORD.fullmatch(str(cell)):
        line.word = (match[1] or "failed").casefold()
        line.cause = line.cause or match[2] or ""
    return bool(match)


def _is_verdict(cell: Value, line: Line, known: Mapping[str, Value]) -> bool:
    """Whether a word such as "failed" is a label, since the experiment did give a result."""
    word = folded(cell)
    if word.startswith("abandoned"):
        return False
    measured = line.state == "done" or (bool(line.values) and not line.word)
    return not word.startswith("failed") or measured or bool(known.keys() & {"passed", "succeeded"})


def _as_known_truth(value: Value, known: Mapping[str, Value]) -> Value:
    """Where the labels are true and false, yes and no mean those."""
    if any(isinstance(each, bool) for each in known.values()):
        return {"yes": True, "1": True, "no": False, "0": False}.get(folded(value), value)
    return value
