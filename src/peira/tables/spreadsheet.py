"""A table as an XLSX workbook that is pleasant to read and to fill in."""

import io
import math
from collections.abc import Sequence
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from peira.errors import PeiraError
from peira.space import Value
from peira.space.values import as_text
from peira.tables.column import Column
from peira.tables.writing import Entry, Layout

_MOST_ROWS = 2**20 - 1
_MOST_CHARACTERS = 32_767
_MOST_CHOICES = 1_000
_BATCH_ROWS = 10_000
_CELL = {"valign": "vcenter"}
_RULED = {**_CELL, "border": 1, "border_color": "#C9CED6", "indent": 1}
_HEADING = {**_CELL, "bold": True, "font_color": "white", "bg_color": "#27496D", "indent": 1}
_TO_FILL = {**_RULED, "bg_color": "#FFF9DB"}


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def workbook_bytes(columns: Sequence[Column], layout: Layout) -> bytes:
    """A workbook with the table as its one visible sheet."""
    rows = len(columns[0]) if columns else 0
    if rows > _MOST_ROWS:
        raise PeiraError(f"A sheet holds {_MOST_ROWS:,} rows, not {rows:,}. Write a CSV file.")
    buffer = io.BytesIO()
    with Workbook(buffer, {"constant_memory" if rows > _BATCH_ROWS else "in_memory": True}) as book:
        if layout.stamp:
            book.set_custom_property("peira", layout.stamp)
        sheet = book.add_worksheet("runs" if layout.entries else "table")
        _set_up_page(sheet, roomy=bool(layout.entries))
        styles = [_start_column(book, sheet, i, each, layout) for i, each in enumerate(columns)]
        for start in range(0, rows, _BATCH_ROWS):
            cells = [column.take(slice(start, start + _BATCH_ROWS)).cells() for column in columns]
            for row, values in enumerate(zip(*cells, strict=True), start=start + 1):
                for index, value in enumerate(values):
                    _write(sheet, row, index, value, styles[index])
        _add_drop_downs(book, sheet, columns, layout)
    return buffer.getvalue()


def _set_up_page(sheet: Any, *, roomy: bool) -> None:
    sheet.freeze_panes(1, 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    if roomy:
        sheet.set_default_row(22)
    sheet.set_row(0, 24)


def _start_column(book: Any, sheet: Any, index: int, column: Column, layout: Layout) -> Any:
    """Write the heading, set the width, and return the format of the column's cells."""
    name = str(column.name)
    entry, unit = layout.entries.get(name), layout.units.get(name, "").replace('"', "″")
    text = entry.text if entry else any(isinstance(level, str) for level in column.levels or ())
    align = {"align": "left" if text else "right"}
    # The unit is shown by the cell's format, so a script still finds the column by its name.
    shown = {"num_format": f'@" ({unit})"'} if unit else {}
    sheet.write_string(0, index, name, book.add_format(_HEADING | align | shown))
    cells = [cell for cell in column.take(slice(200)).cells() if cell is not None]
    lengths = [len(cell) if isinstance(cell, str) else min(len(str(cell)), 12) for cell in cells]
    least = 40 if entry and name == "note" else 12 if entry else 4
    heading = len(name) + (len(unit) + 3 if unit else 0)
    sheet.set_column(index, index, min(60, max(least, heading, *lengths) * 1.1 + 4))
    style = _TO_FILL if entry else _RULED if layout.entries else {**_CELL, "indent": 1}
    return book.add_format(style | align | ({"num_format": "@"} if text else {}))


def _write(sheet: Any, row: int, index: int, value: Value | None, style: Any = None) -> None:
    if value is None:
        sheet.write_blank(row, index, None, style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, index, value, style)
    elif isinstance(value, str) or (
        abs(value) >= 1e15 if type(value) is int else math.isinf(value)
    ):
        if len(text := str(value)) > _MOST_CHARACTERS:
            raise PeiraError(f"Row {row + 1} has more text than a cell holds. Write a CSV file.")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes that for markup
            sheet.write_rich_string(row, index, *text.partition("r"), *filter(None, [style]))
        else:
            sheet.write_string(row, index, text, style)
    else:
        sheet.write_number(row, index, _Exact(value) if isinstance(value, float) else value, style)


def _add_drop_downs(book: Any, sheet: Any, columns: Sequence[Column], layout: Layout) -> None:
    """The lists stand on a hidden sheet, where they may be long and hold commas."""
    lists = None
    for index, column in enumerate(columns):
        name = str(column.name)
        entry = layout.entries.get(name, Entry())
        choices = entry.choices or layout.choices.get(name, ())
        rule: dict[str, Any] = {"validate": "any", "input_message": entry.hint[:255]}
        if 0 < len(choices) <= _MOST_CHOICES:
            lists = lists or book.add_worksheet("choices")
            lists.hide()
            for row, choice in enumerate(choices):
                _write(lists, row, index, as_text(choice) if entry.text else choice)
            source = f"=choices!{xl_range_abs(0, index, len(choices) - 1, index)}"
            # A new label may appear at any time, so a list offers and never forbids.
            rule |= {"validate": "list", "source": source, "show_error": False}
        if len(column) and (entry.hint or "source" in rule):
            sheet.data_validation(1, index, len(column), index, rule)
