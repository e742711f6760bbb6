"""The one writer of tables: to a CSV or XLSX file, to a pipe, or to a terminal."""

import csv
import io
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from peira.errors import PeiraError
from peira.files import replace_file
from peira.space import Value
from peira.space.values import as_text
from peira.tables.column import Column

_SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}
_BATCH_ROWS = 10_000
# Text that a spreadsheet would run. A leading apostrophe prevents that, and the reader drops it.
_FORMULA = re.compile(r"(?![+-][\d.]+\Z)\s*'*[=+\-@].", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    """A column for someone to fill in."""

    hint: str = ""
    choices: Sequence[Value] = ()
    text: bool = False  # what is typed stays text, even if it looks like a formula or a date


@dataclass(frozen=True)
class Layout:
    """What a workbook or a terminal shows besides the cells, by column name."""

    units: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    entries: Mapping[str, Entry] = field(default_factory=dict)
    stamp: str = ""


def write_table(frame: Any, path: Path | str | None = None, layout: Layout | None = None) -> None:
    """Write a frame to a file in the format of its suffix, or else to standard output."""
    from peira.tables.frames import read_frame

    columns, layout = read_frame(frame), layout or Layout()
    if path is None and sys.stdout.isatty():
        from peira.tables.terminal import aligned

        print(aligned(columns, layout.units))
    elif path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        sys.stdout.writelines(block.decode() for block in _delimited(columns, ","))
    elif (suffix := check_format(Path(path))) == ".xlsx":
        from peira.tables.spreadsheet import workbook_bytes

        replace_file(Path(path), workbook_bytes(columns, layout))
    else:
        data = b"".join(_delimited(columns, _SEPARATORS[suffix]))
        # Without a byte-order mark, Excel garbles accents.
        replace_file(Path(path), data if data.isascii() else b"\xef\xbb\xbf" + data)


def check_format(path: Path) -> str:
    """The path's suffix, if a table can be written in that format."""
    suffix = path.suffix.lower()
    if suffix != ".xlsx" and suffix not in _SEPARATORS:
        raise PeiraError(f"Cannot write a table as {path}. End its name in .csv, .tsv or .xlsx.")
    return suffix


def _delimited(columns: Sequence[Column], separator: str) -> Iterator[bytes]:
    if not columns:
        return
    columns = [_spelt(column) for column in columns]
    yield _lines([[_guarded(str(column.name)) for column in columns]], separator)
    for start in range(0, len(columns[0]), _BATCH_ROWS):
        cells = [_cells(column.take(slice(start, start + _BATCH_ROWS))) for column in columns]
        yield _lines(zip(*cells, strict=True), separator)


def _cells(column: Column) -> list[Any]:
    if column.levels is None:
        return column.cells()
    return [None if code != code else column.levels[int(code)] for code in column.values.tolist()]


def _lines(rows: Any, separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="replace")


def _spelt(column: Column) -> Column:
    if column.levels is None:
        return column
    return replace(column, levels=tuple(map(_guarded, column.levels)))


def _guarded(level: Value) -> str:
    if not isinstance(level, str):
        return as_text(level)
    text = level.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text.lstrip()}" if _FORMULA.match(text) else text
