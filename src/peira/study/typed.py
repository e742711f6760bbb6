"""Factors' values as they are typed on a command line, as NAME=VALUE."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from peira.errors import PeiraError, suggest
from peira.space import Range, Space


def design_from(space: Space, pairs: Sequence[str]) -> dict[str, Any]:
    """Values by factor. Letter case in a name is overlooked, and a number may have its unit."""
    return {name: _bare(space, name, text) for name, text in _split(space, pairs)}


def given_from(space: Space, pairs: Sequence[str]) -> dict[str, Any]:
    """The same, where a value may also be a range, LOW..HIGH, or a choice, A,B."""
    return {name: _given(space, name, text) for name, text in _split(space, pairs)}


def _split(space: Space, pairs: Sequence[str]) -> Iterator[tuple[str, str]]:
    names = {name.casefold(): name for name in space.factors} | {n: n for n in space.factors}
    seen = set()
    for pair in pairs:
        # A name may itself hold "=", so each one is tried as the divider.
        readings = [(pair[:i].strip(), pair[i + 1 :]) for i, c in enumerate(pair) if c == "="]
        if not readings:
            raise PeiraError(f"{pair!r} has no value. Write NAME=VALUE, without spaces.")
        known = [
            (names.get(typed) or names.get(typed.casefold()), text) for typed, text in readings
        ]
        name, text = next((each for each in known if each[0]), (None, ""))
        if name is None:
            typed = readings[0][0]
            if typed.endswith(("<", ">")):
                raise PeiraError(f"Cannot read {pair!r}. Write a range as NAME=LOW..HIGH.")
            raise PeiraError(f"{typed!r} is not a factor. {suggest(typed, space.factors)}")
        if name in seen:
            raise PeiraError(f"{name!r} is given twice. Keep one.")
        seen.add(name)
        yield name, text


def _bare(space: Space, name: str, text: str) -> str:
    factor = space.factors[name]
    return text.strip().removesuffix(factor.unit or "") if isinstance(factor, Range) else text


def _given(space: Space, name: str, text: str) -> Any:
    with suppress(PeiraError):  # a level may itself hold a comma or two dots
        space.encode_value(name, _bare(space, name, text))
        return _bare(space, name, text)
    nominal = space.nominal[list(space.factors).index(name)]
    if text.count("..") == 1 and not nominal:
        return tuple(_bare(space, name, end).strip() or None for end in text.split(".."))
    if "," in text and isinstance(space.factors[name], Range):
        raise PeiraError(
            f"{name}={text} could be one number or several. Write a decimal with a point, and a "
            "range as LOW..HIGH."
        )
    return [_bare(space, name, each) for each in text.split(",")]
