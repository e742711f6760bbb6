"""The one reader of tables, which serves every command that takes a file."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from peira import limits
from peira.errors import PeiraError, suggest
from peira.tables.column import Column
from peira.tables.delimited import delimited_rows
from peira.tables.headers import HEAD_ROWS, Row, find_header, is_blank, is_data, is_unit_row, key_of
from peira.tables.table import Table
from peira.tables.text import decode

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BATCH_ROWS = 512  # few enough to stay in the processor's cache
# The apostrophe with which a CSV file keeps a spreadsheet from running text as a formula.
_GUARD = re.compile(r"\0'(?='*[=+\-@][^\0])")


def read_table(source: Any, expect: Iterable[str] = ()) -> Table:
    """The table in a CSV, TSV or XLSX file, or in a data frame.

    `expect` names columns that it should have, which helps to find the header and the sheet.
    """
    if not isinstance(source, str | Path):
        from peira.tables.frames import read_frame

        columns = read_frame(source)
        rows = np.arange(1, len(columns[0]) + 1 if columns else 1)
        return Table(
            "the table", [str(column.name) for column in columns], columns, rows, is_frame=True
        )
    path, expected = Path(source), {key_of(name) for name in expect}
    if not path.exists() or path.is_dir():
        beside = [each.name for each in path.parent.glob("*.[cCtTxX][sSlL][vVsS]*")]
        advice = suggest(path.name, beside) if beside else "Give a CSV or XLSX file."
        raise PeiraError(f"There is no file {path}. {advice}")
    try:
        return _read_file(path, expected)
    except PeiraError as error:
        raise PeiraError(f"{path}: {error}") from None
    except OSError as error:
        raise PeiraError(f"Cannot read {path}: {error.strerror}.") from None


def _read_file(path: Path, expected: Collection[str]) -> Table:
    data = _bytes(path)
    rows: Iterator[Row]
    if data.startswith(_WORKBOOK_SIGNATURES):
        from peira.tables.workbook import workbook_rows

        (rows, stamp), separator = workbook_rows(data, expected), ""
    else:
        (rows, separator), stamp = delimited_rows(decode(data), expected), ""
    del data
    head = list(islice(rows, HEAD_ROWS))
    if (place := find_header(head, expected)) is None:
        raise PeiraError(f"there is no table in the first {HEAD_ROWS} rows. Is the file empty?")
    header, body = head[place], head[place + 1 :]
    if is_data(header):
        raise PeiraError(f"row {place + 1} holds only numbers. Add a row of column names above it.")
    units: Row = [""] * len(header)
    if body and is_unit_row(body[0], body[1:]):
        units, body[0] = [*body[0], *units], []
    gathered = _Gathered(header, as_text=bool(separator))
    gathered.take(chain(body, rows), first=place + 2)
    names = [_heading(cell, bool(separator)) for cell in header]
    contents = gathered.contents()
    kept = [index for index, name in enumerate(names) if name or _holds_any(contents[index])]
    return Table(
        source=str(path),
        names=[names[index] or f"column {index + 1}" for index in kept],
        contents=[contents[index] for index in kept],
        rows=np.concatenate(gathered.numbers),
        units={at: units[index].strip(" ()[]") for at, index in enumerate(kept)},
        separator=separator,
        overlong=gathered.overlong,
        stamp=stamp,
    )


def _bytes(path: Path) -> bytes:
    limits.within(path.stat().st_size, limits.TABLE_BYTES, "bytes in a table")
    data = bytearray()
    if path.is_file():
        return path.read_bytes()
    with path.open("rb") as pipe:
        while block := pipe.read(2**20):
            data += block
            limits.within(len(data), limits.TABLE_BYTES, "bytes in a table")
    return bytes(data)


class _Gathered:
    """The rows under a header, turned into columns a batch at a time."""

    def __init__(self, header: Row, *, as_text: bool) -> None:
        self.header = header
        self.as_text = as_text
        self.pieces: list[list[Any]] = [[] for _ in header]
        self.numbers = [np.zeros(0, dtype=np.int64)]
        self.overlong: set[int] = set()

    def take(self, rows: Iterator[Row], first: int) -> None:
        header, width, count = self.header, len(self.header), 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            numbers = np.arange(first, first + len(batch))
            first += len(batch)
            if set(map(len, batch)) != {width} or header in batch or _any_starts_blank(batch):
                kept = [index for index, row in enumerate(batch) if self._is_data(row)]
                numbers = numbers[kept]
                batch = [
                    self._fitted(batch[i], n) for i, n in zip(kept, numbers.tolist(), strict=True)
                ]
            count += len(batch)
            limits.within(count * width, limits.TABLE_CELLS, "cells")
            self.numbers.append(numbers)
            for pieces, cells in zip(self.pieces, zip(*batch, strict=True), strict=False):
                pieces.append("\0".join(cells) if self.as_text else cells)

    def contents(self) -> list[str | Column]:
        """Each column as `Table` holds it. The pieces are let go of on the way."""
        contents: list[str | Column] = []
        while self.pieces:
            pieces = self.pieces.pop(0)
            if self.as_text:
                contents.append(_unguarded("\0".join(["", *pieces])))
            else:
                contents.append(Column.of("", chain.from_iterable(pieces)))
        return contents

    def _is_data(self, row: Row) -> bool:
        """Not an empty row, a code fence, or the header again where two files were joined."""
        fence = len(row) == 1 and str(row[0]).startswith("```")
        return not (all(map(is_blank, row)) or fence or (row == self.header and len(row) > 1))

    def _fitted(self, row: Row, number: int) -> Row:
        width = len(self.header)
        if len(row) > width:
            # Even an empty extra cell may have been pushed there by a decimal comma.
            split_number = any(a.lstrip("-").isdigit() and b.isdigit() for a, b in pairwise(row))
            if split_number or not all(map(is_blank, row[width:])):
                self.overlong.add(number)
        return [*row[:width], *[""] * (width - len(row))]


def _any_starts_blank(rows: list[Row]) -> bool:
    return any(map(is_blank, {row[0] for row in rows}))


def _heading(cell: str | float, guarded: bool) -> str:
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    return " ".join((_unguarded(f"\0{cell}")[1:] if guarded else cell).split())


def _unguarded(cells: str) -> str:
    return _GUARD.sub("\0", cells) if "'" in cells else cells


def _holds_any(content: str | Column) -> bool:
    if isinstance(content, Column):
        return not content.gaps.all()
    return bool(re.search(r"[^\0\s]", content))
