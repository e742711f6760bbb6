"""A table's column as the values of a factor."""

import unicodedata
from contextlib import suppress

import numpy as np

from peira.errors import PeiraError
from peira.space import Factor, Floats, Levels, Value
from peira.space.values import as_text
from peira.tables.dates import date_readings
from peira.tables.headers import key_of, split_unit
from peira.tables.numerals import NUMBER_GAPS, readings
from peira.tables.table import Faults, Table, as_levels, spread


def encode(table: Table, index: int, factor: Factor) -> tuple[Floats, Faults]:
    """The column as points hold it. A gap or a fault is NaN."""
    check_unit(table, index, factor.unit)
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


def check_unit(table: Table, index: int, unit: str | None) -> None:
    """Refuse a column whose heading gives another unit than the study's."""
    given = table.units.get(index, "").strip("-") or split_unit(table.names[index])[1]
    if unit and given and _unit_key(given) != _unit_key(unit):
        raise PeiraError(
            f"{table.source}: the column {table.names[index]!r} is in {given}, and the study has "
            f"it in {unit}. Convert its values if need be, and put {unit} in its heading."
        )


def _unit_key(unit: str) -> str:
    return key_of(unit).replace("μ", "u").replace("deg", "").translate(dict.fromkeys(b"^\xb0"))


def _encode_levels(table: Table, index: int, factor: Levels) -> tuple[Floats, Faults]:
    cells = as_levels(table.cells(index))
    spelt = [unicodedata.normalize("NFC", as_text(level)).strip() for level in factor.levels]
    by_text = {text: float(code) for code, text in enumerate(spelt)}
    unknown = [cell for cell in cells.levels or () if cell not in by_text]
    for dates in date_readings([cell for cell in unknown if cell not in NUMBER_GAPS]):
        if set(dates) <= set(spelt):  # where two readings would do, neither is taken
            pairs = zip((cell for cell in unknown if cell not in NUMBER_GAPS), dates, strict=True)
            for cell, date in pairs:
                code = by_text[date]
                by_text[str(cell)] = code if by_text.get(str(cell), code) == code else -1
    by_number: dict[float, list[int]] = {}
    for position, text in enumerate(spelt if unknown else []):
        if (number := readings(text).get(".")) is not None:
            by_number.setdefault(number, []).append(position)

    def code_of(cell: Value) -> float | str:
        if isinstance(cell, str) and by_text.get(cell, -1) >= 0:
            return by_text[cell]
        with suppress(PeiraError):
            return factor.encode(cell)
        # A spreadsheet respells what looks like a number: 0.5 as 0,5 and 007 as 7.
        number = table.number(cell, index, factor.unit)
        if not isinstance(number, str) and len(by_number.get(number, ())) == 1:
            return by_number[number][0]
        return np.nan if cell in NUMBER_GAPS else _refusal(factor, cell)

    return spread(cells, [code_of(cell) for cell in cells.levels or ()])


def _refusal(factor: Levels, cell: Value) -> str:
    shown = ", ".join(map(as_text, factor.levels[:12])) + (", …" if factor.count > 12 else "")
    return f"{as_text(cell)[:80]!r} is not one of the levels. Choose from: {shown}."
