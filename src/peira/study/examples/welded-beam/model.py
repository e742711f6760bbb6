"""The welded beam of the design literature, in newtons and millimetres.

Put your own calculation in `simulate`: it takes a dict of factors and returns one of responses.
"""

import numpy as np

LOAD = 26_700.0  # at the tip
OVERHANG = 356.0  # from the end of the weld to the tip
YOUNG, SHEAR_MODULUS = 207_000.0, 82_700.0
WELD_PRICE, BAR_PRICE = 6.74e-5, 2.94e-6  # for each cubic millimetre, labour included


def simulate(inputs: dict[str, float]) -> dict[str, float]:
    """The stresses, stiffness and cost of one design."""
    size, length = inputs["weld_size"], inputs["weld_length"]
    height, thickness = inputs["height"], inputs["thickness"]
    rigidity = np.sqrt(YOUNG * SHEAR_MODULUS) * height * thickness**3 / 6  # sideways and in twist
    top_loading = 1 - height / (2 * OVERHANG) * np.sqrt(YOUNG / (4 * SHEAR_MODULUS))
    return {
        "weld_shear": weld_shear(size, length, height),
        "bending": 6 * LOAD * OVERHANG / (thickness * height**2),
        "deflection": 4 * LOAD * OVERHANG**3 / (YOUNG * thickness * height**3),
        "buckling_load": 4.013 * rigidity / OVERHANG**2 * top_loading / 1000,
        "cost": WELD_PRICE * size**2 * length
        + BAR_PRICE * height * thickness * (OVERHANG + length),
    }


def weld_shear(size: float, length: float, height: float) -> float:
    """The stress at the far corner of the two welds: direct shear plus torsion."""
    area = 2**0.5 * size * length
    radius = np.hypot(length, size + height) / 2
    polar_moment = area * (length**2 / 12 + (size + height) ** 2 / 4)
    direct = LOAD / area
    torsion = LOAD * (OVERHANG + length / 2) * radius / polar_moment
    stress: float = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    return stress
