"""The designs open at a site: the model's ranges, less what the user has fixed or bounded."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from itertools import product
from typing import Any

from peira.bridge.design import (
    CHOICES,
    DIMENSIONS,
    Design,
    Family,
    decks_for,
    dimensions_of,
    ranges_for,
    read_choice,
    require_deck,
    require_property,
)
from peira.bridge.specification import Specification, spelled
from peira.errors import PeiraError
from peira.space import Range
from peira.space.values import as_number

Bounds = tuple[float, float]


class Scope:
    """What may be designed.

    `given` maps a design property to one value, to `(low, high)` with None for an open end, or
    (for deck, pylon and layout) to several choices.
    """

    def __init__(self, site: Specification, given: Mapping[str, Any] | None = None) -> None:
        self.site = site
        self._choices = {name: [*map(str, choice.levels)] for name, choice in CHOICES.items()}
        self._choices["deck"] = decks_for(site.span)
        self._given: dict[str, Bounds] = {}
        for name, value in (given or {}).items():
            require_property(name)
            if name in CHOICES:
                self._choose(name, value)
            else:
                self._given[name] = _read_bounds(name, value)
        for name, bounds in self._given.items():
            self._narrow(name, bounds)
        self.families = [Family(*each) for each in product(*self._choices.values())]
        self._bounds = {family: self._bounds_of(family) for family in self.families}

    @property
    def decks(self) -> list[str]:
        """The kinds of deck that are open."""
        return list(dict.fromkeys(family.deck for family in self.families))

    def sturdiest_family(self, deck: str) -> Family:
        """A-pylons and a fan where they are open: they do best against flutter and bending."""
        families = (family for family in self.families if family.deck == deck)
        return min(families, key=lambda family: (family.layout != "fan", family.pylon != "A"))

    def only(self, family: Family) -> "Scope":
        """The same scope, kept to one of its families."""
        narrower = copy(self)
        narrower.families = [family]
        return narrower

    def bounds(self, family: Family) -> Mapping[str, Bounds]:
        """The least and greatest value of each numeric property. They may be equal."""
        return self._bounds[family]

    def middle(self, family: Family) -> Design:
        """The design halfway along every range: the start when there is no precedent."""
        halfway = {name: (low + high) / 2 for name, (low, high) in self.bounds(family).items()}
        return self.settle(family, halfway)

    def settle(self, family: Family, values: Mapping[str, float]) -> Design:
        """The design nearest to `values` that is in scope, with each property rounded."""
        settled: dict[str, Any] = {"lowest_anchor": 0.0}
        for name, (low, high) in self.bounds(family).items():
            settled[name] = min(
                max(round(float(values[name]), DIMENSIONS[name].decimals), low), high
            )
        return Design(*family, **{**settled, "stays": int(settled["stays"])})

    def change(self, design: Design, name: str, value: float | str) -> Design:
        """The design with one property changed, as far as the scope allows."""
        changed: dict[str, Any] = {name: value}
        wanted = replace(design, **changed)
        if wanted.family not in self.families:
            return design
        values = {each: getattr(wanted, each) for each in DIMENSIONS}
        middle = self.middle(wanted.family) if name in CHOICES else design
        for reset in {"deck": ("thickness", "stays"), "layout": ("lowest_anchor",)}.get(name, ()):
            values[reset] = getattr(middle if wanted != design else design, reset)
        return self.settle(wanted.family, values)

    def _choose(self, name: str, value: object) -> None:
        several = isinstance(value, list | tuple | set | frozenset)
        chosen = {read_choice(name, each) for each in (value if several else [value])}  # type: ignore[attr-defined]
        if not chosen:
            raise PeiraError(f"{name} is given no choice. Name at least one.")
        kept = [each for each in self._choices[name] if each in chosen]
        if not kept:
            require_deck(min(chosen), self.site.span)
        self._choices[name] = kept

    def _narrow(self, name: str, bounds: Bounds) -> None:
        """Drop the decks and layouts that cannot have this property within `bounds`."""
        ranges = {deck: ranges_for(self.site.span, deck)[name] for deck in self._choices["deck"]}
        self._choices["deck"] = [deck for deck in ranges if _overlap(ranges[deck], bounds)]
        if not self._choices["deck"]:
            covered = sorted({spelled(each) for each in ranges.values()})
            if len(covered) > 1 or name in ("stays", "thickness"):
                covered = [f"{spelled(each)} with a {deck} deck" for deck, each in ranges.items()]
            raise PeiraError(
                f"{name} cannot be {_spelled(bounds)}: the model covers {' or '.join(covered)}."
            )
        if name == "lowest_anchor":
            if "fan" not in self._choices["layout"]:
                raise PeiraError("A harp's lowest anchor follows from its stays. Leave it out.")
            self._choices["layout"] = ["fan"]

    def _bounds_of(self, family: Family) -> dict[str, Bounds]:
        ranges, anything = ranges_for(self.site.span, family.deck), (-math.inf, math.inf)
        return {
            name: overlap
            for name in dimensions_of(family.layout)
            if (overlap := _overlap(ranges[name], self._given.get(name, anything)))
        }


def _overlap(allowed: Range, bounds: Bounds) -> Bounds | None:
    low, high = max(allowed.low, bounds[0]), min(allowed.high, bounds[1])
    if allowed.whole and low <= high:
        low, high = math.ceil(low), math.floor(high)
    return (low, high) if low <= high else None


def _read_bounds(name: str, value: object) -> Bounds:
    ends = tuple(value) if isinstance(value, list | tuple) else (value, value)
    try:
        if len(ends) != 2:
            raise PeiraError("give one number, or a low and a high.")
        low = -math.inf if ends[0] is None else as_number(ends[0])
        high = math.inf if ends[1] is None else as_number(ends[1])
        if not low <= high:
            raise PeiraError(f"{low:g} to {high:g} holds no number. Give the lower end first.")
    except PeiraError as error:
        raise PeiraError(f"{name}: {error}") from None
    return low, high


def _spelled(bounds: Bounds) -> str:
    low, high = bounds
    if low == high:
        return f"{low:g}"
    if math.isinf(low) or math.isinf(high):
        return f"at most {high:g}" if math.isinf(low) else f"at least {low:g}"
    return f"{low:g} to {high:g}"
