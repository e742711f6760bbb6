"""Designs that were learned, and how they are scaled to a new site."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from peira.bridge.design import DECKS, DIMENSIONS, Design, Family
from peira.bridge.specification import Specification
from peira.space import Floats

# What a design was trimmed for: the least cost, or the most reserve on its checks.
Aim = Literal["cost", "reserve"]

_NEAR = 0.02  # the squared distance within which sites count as the same
_RIDGE = 1e-3  # keeps a trend flat where the precedents say little about it


@dataclass(frozen=True)
class Example:
    """A design that passed at its site."""

    site: Specification
    design: Design
    utilisation: float  # of its governing check
    aim: Aim = "cost"
    accepted: bool = False  # by the user, rather than made in training


class Precedent(NamedTuple):
    """An example as it bears on a new site."""

    example: Example
    source: str  # "starter" or "own"
    number: int  # its place in that source, from 1

    def __str__(self) -> str:
        example = self.example
        return f"{self.source} example {self.number}: {example.design.family}; {example.site}"


class Scaled(NamedTuple):
    """Precedents carried over to a new site."""

    values: dict[str, float]  # each numeric property
    utilisation: float  # what to expect of the governing check
    shares: Floats  # how much each precedent counted


def proportions(site: Specification, design: Design) -> dict[str, float]:
    """The numeric properties without their dimensions, so that sites of any size compare."""
    scales = _scales(site, design.deck)
    return {name: getattr(design, name) / scales.get(name, 1) for name in DIMENSIONS}


def remoteness(site: Specification, examples: Sequence[Example]) -> Floats:
    """The squared distance from a site to each example's."""
    offsets = np.array([_position(each.site) for each in examples]) - _position(site)
    squares: Floats = (offsets**2).sum(axis=1)
    return squares


def scale_to(site: Specification, family: Family, examples: Sequence[Example]) -> Scaled:
    """Average the examples' proportions, nearest first, along their trend from site to site.

    This is a weighted linear regression of each proportion's logarithm on the site.
    """
    weights = [_likeness(each, family) for each in examples] / (
        remoteness(site, examples) + _NEAR
    ) ** 2
    weights /= weights.sum()
    places = np.array([_position(each.site) for each in examples])
    logs = np.log([[*proportions(e.site, e.design).values(), e.utilisation] for e in examples])
    centre = weights @ places
    weighted = (places - centre).T * weights
    trend = np.linalg.solve(
        weighted @ (places - centre) + _RIDGE * np.eye(len(centre)), weighted @ logs
    )
    *shape, utilisation = np.exp(weights @ logs + (_position(site) - centre) @ trend).tolist()
    scales = _scales(site, family.deck)
    values = {
        name: each * scales.get(name, 1) for name, each in zip(DIMENSIONS, shape, strict=True)
    }
    return Scaled(values, utilisation, weights)


def _scales(site: Specification, deck: str) -> dict[str, float]:
    """What a property is measured against, where it is not a ratio already."""
    return {
        "stays": site.span / (2 * DECKS[deck].spacing.high),  # about the fewest that will do
        "leg_depth": math.sqrt(site.span * site.width),  # a leg's area goes with the deck's
        "deck_depth": site.span,
        "thickness": DECKS[deck].thickness.high,
    }


def _position(site: Specification) -> Floats:
    """A site on scales where equal steps matter about equally to its design."""
    return np.array([
        site.span / 250,
        site.lanes / 4,
        site.footway / 12,
        site.deck_height / 70,
        site.wind / 50,
        math.log(site.tie_down),
    ])  # fmt: skip


def _likeness(example: Example, family: Family) -> float:
    """The user's own choices count for more than training's, and another layout for little."""
    design = example.design
    return (4 if example.accepted else 1) * (1 if design.layout == family.layout else 0.01)
