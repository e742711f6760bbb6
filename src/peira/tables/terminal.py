"""A table laid out for reading on a terminal."""

import re
import shutil
from collections.abc import Mapping, Sequence

from rich.cells import cell_len

from peira.space import Value
from peira.space.values import as_text
from peira.tables.column import Column

_MOST_ROWS = 200
_LONGEST_CELL = 60
_GAP = "  "


def aligned(columns: Sequence[Column], units: Mapping[str, str]) -> str:
    """The table as text. Columns that do not fit go on below, beside the first one again."""
    if not columns:
        return ""
    first, *others = (_lines(column, units.get(str(column.name))) for column in columns)
    room = shutil.get_terminal_size().columns
    blocks = [[first]]
    for lines in others:
        used = sum(cell_len(each[0] + _GAP) for each in blocks[-1])
        if len(blocks[-1]) > 1 and used + cell_len(lines[0]) > room:
            blocks.append([first])
        blocks[-1].append(lines)
    text = "\n\n".join(
        "\n".join(_GAP.join(row).rstrip() for row in zip(*block, strict=True)) for block in blocks
    )
    if (hidden := len(columns[0]) - _MOST_ROWS) > 0:
        text += f"\n… and {hidden:,} more rows. Write them all with -o FILE."
    return text


def _lines(column: Column, unit: str | None) -> list[str]:
    heading = f"{column.name} ({unit})" if unit else str(column.name)
    cells = [_shown(cell) for cell in [heading, *column.take(slice(_MOST_ROWS)).cells()]]
    width = max(map(cell_len, cells))
    cells.insert(1, "─" * width)
    pads = [" " * (width - cell_len(cell)) for cell in cells]
    right = column.levels is None
    return [pad + cell if right else cell + pad for pad, cell in zip(pads, cells, strict=True)]


def _shown(cell: Value | None) -> str:
    if isinstance(cell, float):
        return f"{cell:.7g}"
    text = "" if cell is None else re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", as_text(cell))
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
