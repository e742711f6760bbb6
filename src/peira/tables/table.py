"""A table as it was read, whose columns are given a type only once their use is known."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from peira.errors import PeiraError, suggest
from peira.space import Floats, Ints, Value
from peira.tables.column import Column
from peira.tables.headers import key_of, split_unit
from peira.tables.levels import Faults, as_levels, from_text, spread, tidied, trimmed
from peira.tables.numerals import (
    CURRENCIES,
    NUMBER_GAPS,
    proven_marks,
    readings,
    shared_unit,
    without_unit,
)

_SAMPLE = 20_000  # characters of a column, from which its notation is judged
_CODE = re.compile(r"\0 *(0\d|\d{16,} *(?![^\0]))")  # 007, or more digits than a float holds
_MORE_THAN_A_NUMBER = re.compile(r"[^\d\s\0eE.,+\-]|\0\+|[eE]\d")  # such as NA, +44 or 12E3
_AMBIGUOUS = "could be"


@dataclass(frozen=True, eq=False)
class Table:
    """Headings and cells. Columns are addressed by index, which `find` gives."""

    source: str
    names: Sequence[str]
    # A column of a text file is one string with a NUL before each cell. That takes no more room
    # than the file, and can be searched at once.
    contents: Sequence[str | Column]
    rows: Ints  # each row's number, as a spreadsheet shows it
    units: Mapping[int, str] = field(default_factory=dict)  # from a row under the header
    separator: str = ""
    overlong: Collection[int] = ()  # numbers of the rows with more cells than the header
    is_frame: bool = False
    stamp: str = ""  # left in a workbook by the study that wrote it
    prefilled: Collection[int] = ()  # columns whose decimal points say nothing of the typist's

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, names: Iterable[str]) -> dict[str, int]:
        """The column of each name that has one, whatever its case, spacing or unit."""
        wanted, found = list(names), dict[str, int]()
        bare = [key_of(split_unit(name)[0]) for name in self.names]
        for spell, headings in (
            (str, self.names),
            (key_of, map(key_of, self.names)),
            (key_of, bare),
        ):
            free: dict[str, list[int]] = {}
            taken = set(found.values())
            for index, heading in enumerate(headings):
                if index not in taken:
                    free.setdefault(heading, []).append(index)
            for name in wanted:
                if name not in found and (matches := free.pop(spell(name), [])):
                    if len(matches) > 1:
                        raise PeiraError(
                            f"{self.source}: two columns are named {name!r}. Rename one."
                        )
                    found[name] = matches[0]
        return {name: found[name] for name in wanted if name in found}

    def lacks(self, name: str) -> PeiraError:
        """The error for a column that is not there."""
        advice = suggest(name, self.names).replace("Choose from", "Its columns are")
        return PeiraError(f"{self.source} has no column {name!r}. {advice}")

    def place(self, row: int, index: int | None = None) -> str:
        """Where a row or a cell is, for a message."""
        column = "" if index is None else f", column {self.names[index]!r}"
        return f"{self.source}, row {self.rows[row]}{column}"

    def refuse(self, faults: Faults, index: int | None = None) -> None:
        """Raise the first of the faults, if there is one."""
        if faults:
            more = f" ({len(faults) - 1:,} more cannot be read.)" if len(faults) > 1 else ""
            raise PeiraError(f"{self.place(min(faults), index)}: {faults[min(faults)]}{more}")

    @property
    def row_faults(self) -> Faults:
        """The rows whose cells may have slipped into the wrong columns."""
        problem = (
            "it has more cells than the header. Put quotes around any cell that holds "
            f"{self.separator!r}, or remove the extra cell."
        )
        return dict.fromkeys(np.searchsorted(self.rows, list(self.overlong)).tolist(), problem)

    def cells(self, index: int) -> Column:
        """A column as it stands, but for the spaces around its cells."""
        content = self.contents[index]
        if isinstance(content, str):
            return from_text(self.names[index], list(map(str.strip, _split(content))))
        return replace(trimmed(content), name=self.names[index])

    def numbers(self, index: int, unit: str | None = None) -> tuple[Floats, Faults]:
        """A column as numbers, each perhaps followed by the unit. A gap or a fault is NaN."""
        if (values := self._plain_numbers(index)) is not None:
            return values, {}
        cells = self.cells(index)
        if unit is None and self._units[index] in CURRENCIES:  # any other unit may be the wrong one
            unit = self._units[index]
        return spread(cells, [self.number(level, index, unit) for level in cells.levels or ()])

    def column(self, index: int, *, levels: bool = False, strict: bool = True) -> Column:
        """A column with the type that its cells suggest, or as `levels`.

        When `strict`, words for a gap become gaps, and a stray word among numbers is an error.
        Otherwise a column with any word in it is left as it stands.
        """
        content, name = self.contents[index], self.names[index]
        if isinstance(content, Column) and content.levels is None and not levels:
            return replace(content, name=name, whole=content.whole or self._whole(content.values))
        if strict and not levels and self._units[index]:
            values, faults = self.numbers(index, self._units[index])
            if _are_measurements(values):  # and not sizes, such as "2 door" and "4 door"
                self.refuse(faults, index)
                return Column(name, values, whole=self._whole(values))
        if not levels and self._may_be_numbers(index):
            values, faults = self.numbers(index)
            numeric = not faults and not np.isnan(values).all()
            if numeric and (strict or not _MORE_THAN_A_NUMBER.search(self._text(index))):
                return Column(name, values, whole=self._whole(values))
            if strict and _meant_as_numbers(values, faults):
                self.refuse(faults, index)
        cells = self.cells(index)
        if cells.levels is None:
            return as_levels(cells)
        return tidied(cells) if strict else cells

    def columns(self, levels: Iterable[str] = (), *, strict: bool = True) -> list[Column]:
        """Every column, typed by its cells. Those named in `levels` are levels in any case."""
        self.refuse(self.row_faults)
        forced = self.find(wanted := list(levels))
        if missing := [name for name in wanted if name not in forced]:
            raise self.lacks(missing[0])
        if strict:
            self.find(self.names)  # refuses two columns of one name
        return [
            self.column(index, levels=index in forced.values(), strict=strict)
            for index in range(len(self.names))
        ]

    def _whole(self, values: Floats) -> bool:
        """Whether numbers in a file are all integers. A frame says so itself."""
        if self.is_frame:
            return False
        return bool(
            (((values == np.rint(values)) & (np.abs(values) < 2**53)) | np.isnan(values)).all()
        )

    def _text(self, index: int) -> str:
        content = self.contents[index]
        if isinstance(content, str):
            return content
        return "\0".join(["", *(level for level in content.levels or () if isinstance(level, str))])

    def _may_be_numbers(self, index: int) -> bool:
        text = self._text(index)
        if isinstance(self.contents[index], str):
            sample = self._sample(index)
            if len(sample) > 20 and not any(map(readings, sample)):
                return False
        return not _CODE.search(text)

    def _plain_numbers(self, index: int) -> Floats | None:
        """The quick way, for a column of nothing but gaps and numbers without thousands marks."""
        text = self.contents[index]
        if isinstance(text, Column):
            return text.values if text.levels is None else None
        marks = [mark for mark in ".," if mark in text]
        if "_" in text or len(marks) > 1 or (marks and self._mark(index, marks[0]) != marks[0]):
            return None
        cells = _split(text.replace(",", "."))
        with suppress(ValueError):
            return np.fromiter(map(float, cells), float, len(cells))
        with suppress(ValueError):
            return np.array([np.nan if cell in NUMBER_GAPS else float(cell) for cell in cells])
        return None

    def number(self, cell: Value, index: int, unit: str | None) -> float | str:
        """The number in a cell, or what is wrong with it."""
        if not isinstance(cell, str):
            return f"{cell} is not a number." if isinstance(cell, bool) else float(cell)
        if cell in NUMBER_GAPS:
            return np.nan
        text = without_unit(cell, unit)
        found = readings(text)
        if not found:
            return f"{cell[:80]!r} is not a number. Give a plain number, or leave it empty."
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        if mark := self._mark(index, "," if "," in text else "."):
            return found[mark]
        small, large = sorted(found.values(), key=abs)
        return (
            f"{cell!r} is ambiguous: it {_AMBIGUOUS} {small:g} or {large:g}, and nothing in the "
            f"file settles which. Write {text}0 for the first, or {large:g} for the second."
        )

    def _mark(self, index: int, seen: str) -> str | None:
        """The decimal mark for cells such as 1,234: the column's, else the file's, if known."""
        if seen == "." and self.separator != ";" and not self._has_commas:
            return "."
        proven = self._marks[index]
        if not proven and (seen == "," or self.separator != ","):
            proven = self._file_marks
            if seen == "." and self.separator == ";" and "," not in proven:
                proven = set().union(*self._marks)
        if len(proven) == 1:
            return next(iter(proven))
        return "." if seen == "." and not proven and self.separator != ";" else None

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in self._text(index) for index in range(len(self.names)))

    @cached_property
    def _marks(self) -> list[set[str]]:
        return [
            proven_marks(without_unit(cell, unit) for cell in self._sample(index))
            for index, unit in enumerate(self._units)
        ]

    @cached_property
    def _units(self) -> list[str | None]:
        return [shared_unit(self._sample(index)) for index in range(len(self.names))]

    def _sample(self, index: int) -> set[str]:
        """The first cells of a column, without the gaps."""
        text = self._text(index)[:_SAMPLE]
        # A text that was cut short ends in half a cell.
        cells = _split(text)[: -1 if len(text) == _SAMPLE else None]
        return set(map(str.strip, cells)) - NUMBER_GAPS

    @cached_property
    def _file_marks(self) -> set[str]:
        each = (
            marks - {"."} if i in self.prefilled else marks for i, marks in enumerate(self._marks)
        )
        return set().union(*each)


def _split(text: str) -> list[str]:
    return text.split("\0")[1:]


def _are_measurements(values: Floats) -> bool:
    numbers = np.unique(values[np.isfinite(values)])
    return len(numbers) > 20 or bool(len(numbers) > 4 and (numbers % 1).any())


def _meant_as_numbers(values: Floats, faults: Faults) -> bool:
    """Whether the faults are slips among measurements, and not levels such as 2, 4 and "more"."""
    if faults and all(_AMBIGUOUS in fault for fault in faults.values()):
        return True
    numbers = values[np.isfinite(values)]
    if (numbers != np.rint(numbers)).any():
        return (
            len(numbers) >= len(faults) and len(Counter(numbers[:1000])) > min(len(numbers), 20) / 2
        )
    return len(numbers) >= 9 * len(faults) and len(np.unique(numbers)) >= 10
