"""Materials, and the cross-sections of deck and pylon. Units are kN and m throughout."""

from typing import NamedTuple

from peira.bridge.design import Design

MPA = 1000.0  # kN/m²
GRAVITY = 9.81
STEEL_MODULUS = 210e3 * MPA
CONCRETE_MODULUS = 35e3 * MPA
STRAND_MODULUS = 195e3 * MPA
GUTS = 1860 * MPA  # the strand's guaranteed ultimate tensile strength
STEEL_DENSITY = 7.85  # t/m³
CONCRETE_WEIGHT = 25.0  # kN/m³
STAY_WEIGHT = 85.0  # kN per m³ of strand, with its sheath
SLAB = 0.25
MODULAR_RATIO = STEEL_MODULUS / CONCRETE_MODULUS


class Section(NamedTuple):
    """A prismatic member. A composite section is given as its equivalent in steel."""

    modulus: float
    area: float
    inertia: float
    top: float  # from the centroid to each extreme fibre
    bottom: float
    weight: float  # kN/m
    torsion: float = 0.0  # St Venant's constant J


def deck_section(design: Design, width: float) -> Section:
    """The deck across its whole width."""
    depth, area = design.deck_depth, design.thickness * width
    if design.deck == "composite":
        slab = SLAB * width / MODULAR_RATIO
        top = (slab * SLAB / 2 + area * 0.6 * depth) / (slab + area)
        inertia = slab * (SLAB**2 / 12 + (top - SLAB / 2) ** 2)
        inertia += area * (0.13 * depth**2 + (0.6 * depth - top) ** 2)
        weight = 6.95 * width + 78.5 * area
        return Section(STEEL_MODULUS, slab + area, inertia, top, depth - top, weight)
    modulus, shape, weight = (
        (STEEL_MODULUS, 0.17, 102.0) if design.deck == "steel" else (CONCRETE_MODULUS, 0.14, 27.5)
    )
    inertia = shape * area * depth**2
    return Section(modulus, area, inertia, 0.4 * depth, 0.6 * depth, weight * area, 2.4 * inertia)


def pylon_section(design: Design) -> Section:
    """Both legs of one pylon."""
    depth = design.leg_depth
    area, half = 0.78 * depth**2, depth / 2
    return Section(CONCRETE_MODULUS, area, 0.083 * depth**4, half, half, CONCRETE_WEIGHT * area)
