"""A table's column as the values of a factor."""

import unicodedata
from contextlib import suppress

import numpy as np

from peira.errors import PeiraError
from peira.space import Factor, Floats, Levels, Value
from peira.space.values import as_text, folded
from peira.tables.dates import date_readings
from peira.tables.headers import key_of, split_unit
from peira.tables.levels import Faults, as_levels, spread
from peira.tables.numerals import NUMBER_GAPS, readings
from peira.tables.table import Table


def encode(table: Table, index: int, name: str, factor: Factor) -> tuple[Floats, Faults]:
    """The column as points hold it. A gap or a fault is NaN."""
    check_unit(table, index, name, factor.unit)
    if isinstance(factor, Levels):
        return _encode_levels(table, index, factor)
    values, faults = table.numbers(index, factor.unit)
    unusable = np.isinf(values) | ((values <= 0) & factor.log)
    for row in np.flatnonzero(unusable).tolist():
        try:
            factor.encode(values[row])
        except PeiraError as error:
            faults[row] = str(error)
    return np.where(unusable, np.nan, values), faults


def check_unit(table: Table, index: int, name: str, unit: str | None) -> None:
    """Refuse a column whose heading gives another unit than the study's."""
    heading = table.names[index]
    in_heading = "" if key_of(heading) == key_of(name) else split_unit(heading)[1]
    given = table.units.get(index, "").strip("-") or in_heading
    if unit and given and _unit_key(given) != _unit_key(unit):
        raise PeiraError(
            f"{table.source}: the column {heading!r} is in {given}, and the study has "
            f"it in {unit}. Convert its values if need be, and put {unit} in its heading."
        )


def loosely(cell: Value) -> str:
    """What spellings of one word share, whatever their case, width, spacing or full stop."""
    return " ".join(folded(unicodedata.normalize("NFKC", as_text(cell))).split()).removesuffix(".")


def _unit_key(unit: str) -> str:
    return key_of(unit).replace("μ", "u").replace("deg", "").translate(dict.fromkeys(b"^\xb0"))


def _encode_levels(table: Table, index: int, factor: Levels) -> tuple[Floats, Faults]:
    cells = as_levels(table.cells(index))
    texts = [unicodedata.normalize("NFC", as_text(level)).strip() for level in factor.levels]
    exact = {text: code for code, text in enumerate(texts)}
    unknown = [cell for cell in cells.levels or () if cell not in exact]
    exact |= _as_dates([cell for cell in unknown if cell not in NUMBER_GAPS], exact)
    # A spreadsheet respells what looks like a number: 0.5 as 0,5 and 007 as 7.
    respelt: dict[str | float, list[int]] = {}
    for code, text in enumerate(texts if unknown else []):
        respelt.setdefault(readings(text).get(".", loosely(text)), []).append(code)

    def code_of(cell: Value) -> float | str:
        if isinstance(cell, str) and cell in exact:
            return exact[cell]
        with suppress(PeiraError):
            return factor.encode(cell)
        if cell in NUMBER_GAPS:
            return np.nan
        number = table.number(cell, index, factor.unit)
        codes = respelt.get(loosely(cell) if isinstance(number, str) else number, [])
        return codes[0] if len(codes) == 1 else _refusal(factor, cell)

    return spread(cells, [code_of(cell) for cell in cells.levels or ()])


def _as_dates(cells: list[Value], codes: dict[str, int]) -> dict[str, int]:
    """The cells' codes, if there is just one way to read them as dates that are levels."""
    ways = [dates for dates in date_readings(cells) if set(dates) <= codes.keys()]
    if len(ways) != 1:
        return {}
    return {str(cell): codes[date] for cell, date in zip(cells, ways[0], strict=True)}


def _refusal(factor: Levels, cell: Value) -> str:
    shown = ", ".join(map(as_text, factor.levels[:12])) + (", …" if factor.count > 12 else "")
    return f"{as_text(cell)[:80]!r} is not one of the levels. Choose from: {shown}."
