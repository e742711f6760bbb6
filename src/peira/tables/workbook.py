"""The rows of a workbook's sheet."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from peira import limits
from peira.errors import PeiraError
from peira.tables.headers import HEAD_ROWS, find_header, is_blank, names_found

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>(?!</)')
_BLOCK = 2**22
_SMALL_BYTES = 64 * 2**20
_MOST_SHRINKING = 100  # real sheets pack to between a fifth and a thirtieth
_SMALL_SPAN = 2_000_000
_SPARSEST = 100  # cells spanned for each one filled


def workbook_rows(data: bytes, expected: Collection[str]) -> tuple[Iterator[list[Any]], str]:
    """The rows of the sheet most like the table that is expected, and the workbook's stamp."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (
            book.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in book.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        )
        fits = [(_fit(sheet, expected), sheet) for sheet in sheets if sheet.start is not None]
        stamp = book.workbook_properties.custom_properties.get("peira", "")
    except PasswordError:
        raise PeiraError("the workbook has a password. Save a copy without one.") from None
    except PeiraError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise PeiraError(
            f"this is not a workbook, or it is damaged ({error}). Save it again as XLSX or CSV."
        ) from None
    if not fits:
        return iter([]), stamp
    best, sheet = max(fits, key=lambda each: each[0])
    alike = [each.name for fit, each in fits if fit == best]
    if len(alike) > 1 and best[1]:
        raise PeiraError(
            f"the sheets {' and '.join(map(repr, alike[:2]))} could each be the table. "
            "Hide all but one, or save that one as a file of its own."
        )
    return _rows(sheet), stamp


def _fit(sheet: CalamineSheet, expected: Collection[str]) -> tuple[int, bool, int]:
    """Expected names found; whether there is a table at all; and failing names, its size."""
    limits.within(sheet.width, limits.TABLE_COLUMNS, "columns")
    head = list(islice(_rows(sheet), HEAD_ROWS))
    if (place := find_header(head, expected)) is None:
        return 0, False, 0
    found = names_found(head[place], expected)
    width = sum(not is_blank(cell) for cell in head[place])
    return found, width > 1 and len(head) > place + 1, 0 if found else width


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    for row in sheet.iter_rows(preserve_errors=True):
        yield [cell if type(cell) is float else _cell(cell) for cell in row]


def _cell(cell: Any) -> str | float:
    """A cell as a number or as text."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\0", ""))
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int):
        return float(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0!, a date or a time


def _check_size(data: bytes) -> None:
    """Refuse what would fill the memory: the reader sets room aside for every cell spanned."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():  # its size cannot be told before it is read
            raise PeiraError("peira does not read ODS files. Save it as XLSX or CSV.")
        unpacked = sum(part.file_size for part in archive.infolist())
        most = min(limits.TABLE_BYTES, max(_SMALL_BYTES, _MOST_SHRINKING * len(data)))
        limits.within(unpacked, most, "bytes in the workbook once unpacked")
        for part in archive.infolist():
            if "sheet" in part.filename and part.filename.endswith(".xml"):
                with archive.open(part) as file:
                    _check_span(iter(lambda: file.read(_BLOCK), b""))


def _check_span(blocks: Iterator[bytes]) -> None:
    filled, rows, letters, rest = 0, 0, b"", b""
    for block in blocks:
        if cells := _FILLED_CELL.findall(rest + block):
            columns, numbers = map(set, zip(*cells, strict=True))
            filled += len(cells)
            rows = max(rows, *map(int, numbers))
            letters = max(letters, *columns, key=lambda each: (len(each), each))
            limits.within(filled, limits.WORKBOOK_CELLS, "cells in a sheet")
        rest = block[-200:]
    span = rows * sum((c - 64) * 26**power for power, c in enumerate(reversed(letters)))
    if span > max(_SMALL_SPAN, _SPARSEST * filled):
        raise PeiraError(
            f"a sheet has a stray cell far from its table, out to column {letters.decode()} and "
            f"row {rows}. Delete it (Ctrl+End goes there)."
        )
    limits.within(span, limits.WORKBOOK_CELLS, "cells in a sheet")
