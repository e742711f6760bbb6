"""Values as they are typed on a command line: NAME=VALUE, NAME=LOW..HIGH and NAME=A,B."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from peira.errors import PeiraError, suggest
from peira.space.factors import Range
from peira.space.space import Space


def design_from(space: Space, pairs: Iterable[str]) -> dict[str, Any]:
    """Values by factor. A number may have its unit."""
    named = assignments(pairs, space.factors, "factor")
    return {name: _bare(space, name, text) for name, text in named}


def given_from(space: Space, pairs: Iterable[str]) -> dict[str, Any]:
    """The same, where a value may also be a range or a choice."""
    named = assignments(pairs, space.factors, "factor")
    return {name: _given(space, name, text) for name, text in named}


def assignments(
    pairs: Iterable[str], names: Collection[str], noun: str
) -> Iterator[tuple[str, str]]:
    """Each pair as one of the `names`, whatever its letter case, and the text after it."""
    spellings = {name.casefold(): name for name in names} | {name: name for name in names}
    seen = set()
    for pair in pairs:
        # A name may itself hold "=", so each one is tried as the divider.
        readings = [(pair[:i].strip(), pair[i + 1 :]) for i, c in enumerate(pair) if c == "="]
        if not readings:
            raise PeiraError(f"{pair!r} has no value. Write NAME=VALUE, without spaces.")
        known = [(spellings.get(a) or spellings.get(a.casefold()), b) for a, b in readings]
        name, text = next((each for each in known if each[0]), (None, ""))
        if name is None:
            typed = readings[0][0]
            if typed.endswith(("<", ">")):
                raise PeiraError(f"Cannot read {pair!r}. Write a range as NAME=LOW..HIGH.")
            raise PeiraError(f"{typed!r} is not a {noun}. {suggest(typed, names)}")
        if name in seen:
            raise PeiraError(f"{name!r} is given twice. Keep one.")
        seen.add(name)
        yield name, text


def range_or_choice(
    name: str, text: str, *, ordered: bool, numeric: bool, unit: str = ""
) -> tuple[str | None, ...] | list[str]:
    """LOW..HIGH as a tuple, with None for an end left out; anything else as a list."""

    def parts(divider: str) -> list[str]:
        return [part.strip().removesuffix(unit).strip() for part in text.split(divider)]

    if ordered and text.count("..") == 1:
        return tuple(end or None for end in parts(".."))
    if numeric and re.search(r"(^|,)[^.,]*\d,\d", text):
        raise PeiraError(
            f"{name}={text} could be one number or several. Write a decimal with a point, a "
            "range as LOW..HIGH, and a choice of numbers as 1.0,2.0."
        )
    return parts(",")


def _bare(space: Space, name: str, text: str) -> str:
    factor = space.factors[name]
    return text.strip().removesuffix(factor.unit or "") if isinstance(factor, Range) else text


def _given(space: Space, name: str, text: str) -> Any:
    with suppress(PeiraError):  # a level may itself hold a comma or two dots
        space.encode_value(name, _bare(space, name, text))
        return _bare(space, name, text)
    factor = space.factors[name]
    if isinstance(factor, Range):
        return range_or_choice(name, text, ordered=True, numeric=True, unit=factor.unit or "")
    return range_or_choice(name, text, ordered=factor.ordered, numeric=False)
