"""Dates in their usual spellings. To peira a date is a level, spelt as in ISO 8601."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

_LOOKS_LIKE_A_DATE = re.compile(r"(?=.*\d{4})\w{1,9}[-/. ]\w{1,9}[-/., ]+\d{1,4}")
_FORMATS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%d{mark}%m{mark}%Y" for mark in "-/."),
    *(f"%m{mark}%d{mark}%Y" for mark in "-/"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)


def date_readings(cells: Sequence[object]) -> list[list[str]]:
    """Each way to read all the cells as dates. With two, day and month cannot be told apart."""
    if not cells or not all(isinstance(c, str) and _LOOKS_LIKE_A_DATE.fullmatch(c) for c in cells):
        return []
    found = []
    for spelling in _FORMATS:
        with suppress(ValueError):
            dates = [datetime.strptime(str(cell), spelling).date().isoformat() for cell in cells]
            if dates not in found:
                found.append(dates)
    return found
