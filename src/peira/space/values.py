"""Single values as users give them: one plain spelling for each."""

import math
import re
from numbers import Real
from typing import TypeAlias

import numpy as np

from peira.errors import PeiraError

Value: TypeAlias = bool | int | float | str

# No leading zeros: "007" is a code, not a number.
_NUMERAL = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_TRUTHS = {"true": True, "false": False}


def plain(value: object) -> Value:
    """`np.int64(3)`, `3.0` and `"3"` all become `3`; other text only loses its outer spaces."""
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, bool | int):
        return value
    if isinstance(value, Real):
        number = float(value)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    text = str(value).strip()
    if _NUMERAL.fullmatch(text):
        return plain(float(text))
    return _TRUTHS.get(text.casefold(), text)


def as_text(value: Value) -> str:
    """The value as a study file would spell it, without quotes."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def folded(value: object) -> str:
    """A key under which spellings of one value meet, whatever their case."""
    return as_text(plain(value)).casefold()


def as_number(value: object) -> float:
    """The number that `value` spells, which may be infinite or NaN."""
    try:
        return float(plain(value))
    except OverflowError:
        return math.inf
    except ValueError:
        raise PeiraError(f"{str(value)[:80]!r} is not a number.") from None


def is_gap(value: object) -> bool:
    """Whether `value` stands for nothing: None, NaN, pandas' NA or blank text."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    value = plain(value)
    return value == "" or (isinstance(value, float) and math.isnan(value))
