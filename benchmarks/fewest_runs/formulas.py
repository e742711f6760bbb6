"""Test functions. Each takes one array for each factor, and returns one for each response."""

import numpy as np

_HARTMANN_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
_HARTMANN_RATES = np.array([
    [10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14],
    [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14],
])  # fmt: skip
_HARTMANN_CENTRES = 1e-4 * np.array([
    [1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
    [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381],
])  # fmt: skip


def four_branch(x1, x2):
    """A series system of two curved and two straight limit states."""
    bowl = 3 + 0.1 * (x1 - x2) ** 2 - np.abs(x1 + x2) / np.sqrt(2)
    return {"margin": np.minimum(bowl, 6 / np.sqrt(2) - np.abs(x1 - x2))}


def hartmann(*x):
    """Four wells in six dimensions."""
    offsets = np.stack(x, axis=1)[:, None] - _HARTMANN_CENTRES
    return {"value": -np.exp(-(_HARTMANN_RATES * offsets**2).sum(axis=2)) @ _HARTMANN_DEPTHS}


def borehole(radius, reach, upper_flow, upper_head, lower_flow, lower_head, length, conductivity):
    """Water flow through a borehole between two aquifers."""
    spread = np.log(reach / radius)
    drag = 2 * length * upper_flow / (spread * radius**2 * conductivity)
    drive = 2 * np.pi * upper_flow * (upper_head - lower_head)
    return {"flow": drive / (spread * (1 + drag + upper_flow / lower_flow))}


def wing_weight(area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint):
    """The weight of a light aircraft's wing."""
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    duty = fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return {"weight": 0.036 * area**0.758 * shape * duty + area * paint}


def ishigami(*x):
    """Ishigami's function of three factors, spread among others that do nothing."""
    first, second, third = x[2], x[9], x[16]
    return {"value": np.sin(first) * (1 + 0.1 * third**4) + 7 * np.sin(second) ** 2}


def piston(mass, area, volume, spring, pressure, ambient, gas):
    """The cycle time of a piston in a cylinder."""
    force = pressure * area + 19.62 * mass - spring * volume / area
    work = pressure * volume * ambient / gas
    swept = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * work) - force)
    return {"cycle": 2 * np.pi * np.sqrt(mass / (spring + area**2 * work / swept**2))}


def strut(diameter, wall, length, load, braces, material, ends):
    """A tube that can yield, buckle or resonate. Its solver crashes on thin, loaded walls."""
    young, strength, density = np.array(
        [[210e3, 235, 7.85e-9], [70e3, 160, 2.7e-9], [110e3, 500, 4.5e-9]]
    )[material.astype(int)].T
    span = length / (1 + braces) * np.array([1.0, 0.7, 0.5])[ends.astype(int)]
    area = np.pi * wall * (diameter - wall)
    inertia = np.pi / 64 * (diameter**4 - (diameter - 2 * wall) ** 4)
    responses = {
        "yielding": load / (area * strength),
        "buckling": load * span**2 / (np.pi**2 * young * inertia),
        "frequency": np.pi / (2 * span**2) * np.sqrt(young * inertia / (density * area)),
    }
    crashed = diameter / wall * (load / 2e4) ** 0.25 > 32
    return {name: np.where(crashed, np.nan, values) for name, values in responses.items()}
