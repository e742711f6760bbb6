"""A design: the twelve properties that settle a bridge, and the values that each may take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from peira.bridge.specification import number_within, spelled
from peira.errors import PeiraError, suggest
from peira.space import Levels, Range


@dataclass(frozen=True)
class Design:
    """One bridge for a site. L is the main span, and H the top anchor's height above the deck."""

    deck: str  # "concrete", "composite" or "steel"
    pylon: str  # "H" or "A"
    layout: str  # "fan" or "harp"
    side_span: float  # over L
    pylon_height: float  # H over L
    stays: int  # in each of the four fans
    lowest_anchor: float  # over H; a harp's is 1 / stays, whatever is given here
    stay_dead_stress: float  # over the strand's strength
    backstay_dead_stress: float
    leg_depth: float  # m
    deck_depth: float  # m
    thickness: float  # the deck's area (a composite deck's steel area) over its width, m

    def __post_init__(self) -> None:
        if self.layout == "harp" and self.stays:
            object.__setattr__(self, "lowest_anchor", 1 / self.stays)

    @property
    def family(self) -> "Family":
        """The choices that no gradual change can alter."""
        return Family(self.deck, self.pylon, self.layout)


class Family(NamedTuple):
    """A kind of bridge."""

    deck: str
    pylon: str
    layout: str

    def __str__(self) -> str:
        return f"{self.deck} deck, {self.pylon}-pylons, {self.layout}"


class DeckType(NamedTuple):
    """Where a kind of deck is customary, in metres."""

    span: Range
    spacing: Range
    thickness: Range


class Dimension(NamedTuple):
    """A numeric design property: its words in a trace, and the decimals that it is set to."""

    label: str
    unit: str
    decimals: int


DECKS = {
    "concrete": DeckType(Range(100, 450, unit="m"), Range(6, 10), Range(0.4, 0.7, unit="m")),
    "composite": DeckType(Range(150, 600, unit="m"), Range(9, 16), Range(0.008, 0.025, unit="m")),
    "steel": DeckType(Range(250, 600, unit="m"), Range(12, 20), Range(0.03, 0.06, unit="m")),
}
CHOICES = {"deck": Levels(DECKS), "pylon": Levels(["H", "A"]), "layout": Levels(["fan", "harp"])}
DIMENSIONS = {
    "side_span": Dimension("side span", "L", 3),
    "pylon_height": Dimension("pylon height", "L", 3),
    "stays": Dimension("stays per fan", "", 0),
    "lowest_anchor": Dimension("lowest anchor", "H", 3),
    "stay_dead_stress": Dimension("stay dead-load stress", "GUTS", 3),
    "backstay_dead_stress": Dimension("backstay dead-load stress", "GUTS", 3),
    "leg_depth": Dimension("leg depth", "m", 2),
    "deck_depth": Dimension("deck depth", "m", 2),
    "thickness": Dimension("deck thickness", "m", 4),
}
PROPERTIES = (*CHOICES, *DIMENSIONS)


def decks_for(span: float) -> list[str]:
    """The kinds of deck that the model covers at this span."""
    return [name for name, deck in DECKS.items() if deck.span.low <= span <= deck.span.high]


@lru_cache(maxsize=64)
def ranges_for(span: float, deck: str) -> Mapping[str, Range]:
    """The range that the model covers for each numeric property."""
    spacing = DECKS[deck].spacing
    fewest = math.ceil((span / spacing.high - 1) / 2 - 1e-9)
    most = math.floor((span / spacing.low - 1) / 2 + 1e-9)
    return {
        "side_span": Range(0.35, 0.45, unit="L"),
        "pylon_height": Range(0.18, 0.25, unit="L"),
        "stays": Range(fewest, most, step=1, unit="per fan"),
        "lowest_anchor": Range(0.5, 0.9, unit="H"),
        "stay_dead_stress": Range(0.18, 0.38, unit="GUTS"),
        "backstay_dead_stress": Range(0.15, 0.35, unit="GUTS"),
        "leg_depth": Range(3, 10, unit="m"),
        "deck_depth": Range(1.5, 4, unit="m"),
        "thickness": DECKS[deck].thickness,
    }


def dimensions_of(layout: str) -> list[str]:
    """The numeric properties that a designer sets."""
    return [name for name in DIMENSIONS if layout != "harp" or name != "lowest_anchor"]


def require_covered(design: Design, span: float) -> None:
    """Refuse a design that is outside the model's ranges."""
    for name, choice in CHOICES.items():
        if (value := getattr(design, name)) not in choice.levels:
            raise PeiraError(f"{name} cannot be {value!r}. {suggest(value, choice.levels)}")
    require_deck(design.deck, span)
    ranges = ranges_for(span, design.deck)
    for name in dimensions_of(design.layout):
        if not ranges[name].low <= (value := getattr(design, name)) <= ranges[name].high:
            number_within(name, value, ranges[name])
    number_within("stays", design.stays, ranges["stays"])  # which must be whole, too


def require_deck(deck: str, span: float) -> None:
    """Refuse a kind of deck at a span where it is not used."""
    if deck not in decks_for(span):
        raise PeiraError(
            f"The model covers a {deck} deck for spans of {spelled(DECKS[deck].span)}, not "
            f"{span:g} m. Choose from: {', '.join(decks_for(span))}."
        )


def require_property(name: str) -> None:
    """Refuse a name that is no design property."""
    if name not in PROPERTIES:
        raise PeiraError(f"{name!r} is not a design property. {suggest(name, PROPERTIES)}")


def read_choice(name: str, value: object) -> str:
    """The deck, pylon or layout that `value` spells, in any letter case."""
    try:
        return str(CHOICES[name].decode(CHOICES[name].encode(value)))
    except PeiraError as error:
        raise PeiraError(f"{name}: {error}") from None


def read_design(values: Mapping[str, Any], span: float) -> Design:
    """A design from named values, as a file holds them."""
    for name in values:
        require_property(name)
    given = {"layout": "fan", **values}
    layout = read_choice("layout", given["layout"])
    if missing := [name for name in (*CHOICES, *dimensions_of(layout)) if name not in given]:
        raise PeiraError(f"The design has no {', '.join(missing)}. Give each a value.")
    read: dict[str, Any] = {name: read_choice(name, given[name]) for name in CHOICES}
    require_deck(read["deck"], span)
    ranges = ranges_for(span, read["deck"])
    read |= {name: number_within(name, given[name], ranges[name]) for name in dimensions_of(layout)}
    return Design(**{"lowest_anchor": 0.0, **read})
