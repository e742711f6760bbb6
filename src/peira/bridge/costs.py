"""Quantities of material, and what they cost."""

from typing import NamedTuple

from peira.bridge.basis import Rates
from peira.bridge.design import Design
from peira.bridge.frame import Frame
from peira.bridge.sections import CONCRETE_WEIGHT, MPA, SLAB, STEEL_DENSITY
from peira.bridge.specification import Specification

_CROSS_GIRDERS = 0.070  # t/m²
_STIFFENERS = 1.3  # a steel box over its longitudinal plates
_DIAPHRAGMS = 1.1  # a concrete box over its section
_CROSS_BEAMS = 1.15  # a pylon over its legs


class Quantities(NamedTuple):
    """What the whole bridge is made of."""

    deck_area_m2: float
    deck_steel_t: float
    deck_concrete_m3: float
    stays_t: float
    pylon_concrete_m3: float
    foundation_load_mn: float  # the weight of deck and pylons, and the uplift at both ends


def measure(frame: Frame, design: Design, site: Specification, uplift: float) -> Quantities:
    """The quantities of a design whose tie-downs each hold `uplift` MN."""
    shape = frame.geometry
    length = float(shape.x[-1])
    area = length * site.width
    steel, concrete = {
        "concrete": (0.0, _DIAPHRAGMS * design.thickness),
        "composite": (STEEL_DENSITY * design.thickness + _CROSS_GIRDERS, SLAB),
        "steel": (STEEL_DENSITY * design.thickness * _STIFFENERS, 0.0),
    }[design.deck]
    pylons = 2 * _CROSS_BEAMS * frame.pylon.area * float(shape.y[-1])
    weight = frame.dead_load * length + CONCRETE_WEIGHT * pylons
    return Quantities(
        deck_area_m2=area,
        deck_steel_t=steel * area,
        deck_concrete_m3=concrete * area,
        stays_t=STEEL_DENSITY * float(frame.stay_area @ shape.length),
        pylon_concrete_m3=pylons,
        foundation_load_mn=weight / MPA + 2 * max(uplift, 0.0),
    )


def price(quantities: Quantities, design: Design, rates: Rates) -> dict[str, float]:
    """The cost of each part, in euros."""
    steel = rates.box_steel if design.deck == "steel" else rates.girder_steel
    pylon = rates.pylon_concrete * (rates.a_pylon if design.pylon == "A" else 1.0)
    return {
        "deck": quantities.deck_steel_t * steel + quantities.deck_concrete_m3 * rates.deck_concrete,
        "stays": quantities.stays_t * rates.stays,
        "pylons": quantities.pylon_concrete_m3 * pylon,
        "finishes": quantities.deck_area_m2 * rates.finishes,
        "foundations": quantities.foundation_load_mn * MPA * rates.foundations,
    }
