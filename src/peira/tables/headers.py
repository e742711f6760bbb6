"""Finding the header among the first rows of a grid, and a name among the headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from peira.tables.numerals import NUMBER_GAPS, is_number, readings

Row: TypeAlias = Sequence[Any]  # an empty cell is ""

HEAD_ROWS = 100  # the header is looked for among this many rows

_WITH_UNIT = re.compile(r"(.{1,200}?)\s?(?:\((.{0,40})\)|\[(.{0,40})\]| / (.{1,40}))")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")


def key_of(name: object) -> str:
    """What spellings of one name share, whatever their case, spaces, hyphens and underscores."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", text) or text


def split_unit(heading: str) -> tuple[str, str]:
    """`width (mm)` as its name and its unit. Without a unit, that is blank."""
    match = _WITH_UNIT.fullmatch(" ".join(heading.split()))
    return (match[1], match[match.lastindex or 0].strip()) if match else (heading, "")


def is_blank(cell: object) -> bool:
    """Whether a cell of a grid is empty."""
    return isinstance(cell, str) and not cell.strip()


def names_found(row: Row, expected: Collection[str]) -> int:
    """How many of the expected names (as keys) the row holds."""
    texts = [cell for cell in row if isinstance(cell, str) and cell] if expected else []
    keys = {key_of(name) for text in texts for name in (text, split_unit(text)[0])}
    return len(keys.intersection(expected))


def find_header(head: Sequence[Row], expected: Collection[str]) -> int | None:
    """The header's place: the row with most of the expected names, else the first full one."""
    filled = {
        place: columns
        for place, row in enumerate(head)
        if (columns := {index for index, cell in enumerate(row) if not is_blank(cell)})
    }
    if not filled:
        return None
    found = {}
    for place in filled:
        found[place] = names_found(head[place], expected)
        if found[place] > max(1, len(filled[place]) // 2):
            break  # no title is so like a header, and the rest need no look
    best = max(found, key=lambda place: (found[place], len(filled[place])))
    if found[best] > 1 or (found[best] and len(filled[best]) >= max(map(len, filled.values()))):
        return best
    return _first_full_row(head, filled)


def _first_full_row(head: Sequence[Row], filled: dict[int, set[int]]) -> int:
    body = list(filled.values())[len(filled) // 2 :]
    counts = Counter(index for columns in body for index in columns)
    used = {index for index, count in counts.items() if 2 * count > len(body)}

    def is_full(columns: set[int]) -> bool:
        # A saved index has no heading, and now and then neither has another column.
        enough = len(columns) + (0 not in columns) >= min(len(used), 2)
        return enough and len(used - columns - {0}) <= len(used) // 5

    full = [place for place, columns in filled.items() if is_full(columns)]
    if not full:
        return max(filled, key=lambda place: len(filled[place]))
    # Details above a table can be as full as its header, but an empty row sets them apart.
    numeric = {place for place in full[:12] if any(map(is_number, head[place]))}
    for place in full[1:10]:
        if place - 1 not in filled and place not in numeric and place + 1 in numeric:
            above = [each for each in full if each < place]
            if len(used) <= 2 or not numeric.intersection(above):
                return place
    return full[0]


def is_data(header: Row) -> bool:
    """Whether a header is really a row of numbers. Rising ones, such as years, can be names."""
    if len(header) < 2 or not all(map(is_number, header)):
        return False
    numbers = [min(readings(c.strip()).values()) if isinstance(c, str) else c for c in header]
    return any(first >= second for first, second in pairwise(numbers))


def is_unit_row(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row under the header gives units: words above numbers, and nothing else."""
    units = 0
    for index, cell in enumerate(row):
        if is_number(cell):
            return False
        if cell.strip() in NUMBER_GAPS:
            units += cell.strip() == "-"
            continue
        column = [each[index] for each in below if index < len(each) and not is_blank(each[index])]
        above_numbers = 2 * sum(map(is_number, column)) > len(column)
        if cell in column or not (above_numbers or _BRACKETED.fullmatch(cell.strip())):
            return False
        if len(cell) > 20 or re.match(r"[<>~≈≤≥]?\s*\d(?!/)", cell):
            return False
        units += 1
    return units > 0
