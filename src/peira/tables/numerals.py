"""Numbers as people type them: with a decimal point or comma, and with marks between thousands."""

import re
import unicodedata
from collections.abc import Iterable

# In any column these stand for a missing value. "Na" and "None" can be real levels.
GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
NUMBER_GAPS = GAPS | {"-", "--", "–", "—", ".", "na", "n.a.", "NAN", "None", "none"}
CURRENCIES = frozenset("$€£¥")

_LONGEST = 400
_WITH_UNIT = re.compile(
    r"-?([$€£¥])\s?-?[\d.,]+|-?\d[\d.,]*(?:\s?([$€£¥%]|°[CF]?)|\s([^\W\d_][^\s,.]{0,7}))"
)
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}([{group} '’]\d{{3}})+|\d*)"
        rf"([{mark}]\d*)?(e[+-]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}
_TO_PLAIN = {
    ".": str.maketrans("", "", ", '’"),
    ",": str.maketrans(",", ".", ". '’"),
}


def readings(text: str) -> dict[str, float]:
    """The number that the text spells under each decimal mark that makes sense of it.

    >>> readings("1,234"), readings("12,5"), readings("<0.1")
    ({'.': 1234.0, ',': 1.234}, {',': 12.5}, {})
    """
    if len(text) > _LONGEST:
        return {}
    if not text.isascii():
        # Superscripts are left alone: 10³ is not 103.
        text = "".join(c if c.isdigit() and not c.isdecimal() else _plain(c) for c in text)
    if text.lstrip("+-").casefold() in ("inf", "infinity") and text[1] not in "+-":
        return dict.fromkeys(".,", float(text))
    return {
        mark: float(text.translate(_TO_PLAIN[mark]))
        for mark, pattern in _PATTERNS.items()
        # Nobody groups thousands in front of an exponent.
        if (match := pattern.fullmatch(text)) and not (match[2] and match[4])
    }


def proven_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    found = (readings(cell.strip()) for cell in cells if "." in cell or "," in cell)
    return {next(iter(each)) for each in found if len(each) == 1}


def shared_unit(cells: Iterable[str]) -> str | None:
    """The currency or unit that stands beside the number in every cell, if there is one.

    >>> shared_unit(["$5", "-$1,200.50"]), shared_unit(["5 mm", "2 m"]), shared_unit(["4A", "5A"])
    ('$', None, None)
    """
    units = set()
    for cell in cells:
        if not (match := _WITH_UNIT.fullmatch(cell[:_LONGEST])):
            return None
        units.add(match[1] or match[2] or match[3])
    return units.pop() if len(units) == 1 else None


def without_unit(text: str, unit: str | None) -> str:
    """The text less a unit after its number, or a currency on either side."""
    if unit in CURRENCIES:
        return re.sub(rf"\s*[{unit}]\s*", "", text, count=1)
    return text.removesuffix(unit or "").rstrip()


def is_number(cell: object) -> bool:
    """Whether a cell holds a number, in any notation."""
    return bool(readings(cell.strip())) if isinstance(cell, str) else cell is not None


def _plain(character: str) -> str:
    return "-" if character in "−–" else unicodedata.normalize("NFKC", character)
