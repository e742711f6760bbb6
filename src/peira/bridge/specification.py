"""What the client asks for: the crossing, its traffic and its wind."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from peira.errors import PeiraError, suggest
from peira.space import Range

SITE_RANGES = {
    "span": Range(100, 600, unit="m"),
    "lanes": Range(2, 8, step=1),
    "footway": Range(0, 6, unit="m"),
    "deck_height": Range(10, 60, unit="m"),
    "wind": Range(20, 45, unit="m/s"),
    "tie_down": Range(1, 200, unit="MN"),
}


@dataclass(frozen=True)
class Specification:
    """A site for a symmetric three-span road bridge. Values outside the model are refused."""

    span: float  # the main span L, m
    lanes: int
    footway: float = 3.0  # both footways together, m
    deck_height: float = 30.0  # above the pylons' bases, m
    wind: float = 30.0  # mean speed at the deck, m/s
    tie_down: float = 30.0  # capacity at each end, MN

    def __post_init__(self) -> None:
        for name, allowed in SITE_RANGES.items():
            object.__setattr__(self, name, number_within(name, getattr(self, name), allowed))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A specification from named values, as a file holds them."""
        for name in values:
            if name not in SITE_RANGES:
                advice = suggest(name, SITE_RANGES)
                raise PeiraError(f"{name!r} is not part of a specification. {advice}")
        for name in ("span", "lanes"):
            if name not in values:
                raise PeiraError(f"{name} is missing. Give it, from {spelled(SITE_RANGES[name])}.")
        return cls(**values)

    @property
    def carriageway(self) -> float:
        """The width between kerbs, m."""
        return 3.5 * self.lanes + 2

    @property
    def width(self) -> float:
        """The whole deck's width B, m."""
        return self.carriageway + self.footway + 3

    def __str__(self) -> str:
        return (
            f"{self.span:g} m span, {self.lanes} lanes, {self.footway:g} m of footway, deck at "
            f"{self.deck_height:g} m, wind {self.wind:g} m/s, tie-downs of {self.tie_down:g} MN"
        )


def spelled(allowed: Range) -> str:
    """A range as a message gives it."""
    return f"{allowed.low:g} to {allowed.high:g} {allowed.unit or ''}".rstrip()


def number_within(name: str, value: object, allowed: Range) -> float:
    """The number that `value` spells, or a refusal that gives the range."""
    try:
        number = allowed.encode(value)
    except PeiraError as error:
        raise PeiraError(f"{name}: {error} Give a number from {spelled(allowed)}.") from None
    if not allowed.low <= number <= allowed.high:
        raise PeiraError(f"{name} is {number:g}, but the model covers {spelled(allowed)}.")
    if allowed.whole and number % 1:
        raise PeiraError(f"{name} is {number:g}. Give a whole number from {spelled(allowed)}.")
    return int(number) if allowed.whole else number
