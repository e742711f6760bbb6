"""Systems that had no part in choosing peira's defaults. Keep it so: never tune on them."""

import numpy as np


def absorber(mass_ratio, tuning, damping, forcing, own_damping):
    """How much a machine with a tuned absorber amplifies a shaking force."""
    coupling = tuning**2 + 2j * damping * tuning * forcing
    absorbed = mass_ratio * forcing**2 * coupling / (coupling - forcing**2)
    return {"gain": 1 / np.abs(1 - forcing**2 + 2j * own_damping * forcing - absorbed)}


def throw(speed, angle, drag, wind, height):
    """How high a ball with linear drag is after three seconds, and how far it has gone."""
    reach, angle = -np.expm1(-3 * drag) / drag, np.radians(angle)
    rise = (speed * np.sin(angle) + 9.81 / drag) * reach - 3 * 9.81 / drag
    return {"up": height + rise, "along": (speed * np.cos(angle) - wind) * reach + 3 * wind}


def cooler(flow, bore, length, tubes, fouling, fluid):
    """A bundle of tubes. Heat transfer and friction jump where the flow turns turbulent."""
    viscosity, conductivity, capacity = np.array(
        [[1e-3, 0.6, 4180], [4e-3, 0.4, 3300], [2e-2, 0.14, 1900]]
    )[fluid.astype(int)].T
    reynolds = 4 * flow / (np.pi * tubes * bore * viscosity)
    turbulent, prandtl = reynolds > 2300, viscosity * capacity / conductivity
    nusselt = np.where(turbulent, 0.023 * reynolds**0.8 * prandtl**0.4, 3.66)
    friction = np.where(turbulent, 0.316 * reynolds**-0.25, 64 / reynolds)
    conductance = np.pi * bore * length * tubes / (bore / (nusselt * conductivity) + fouling)
    speed = reynolds * viscosity / (1000 * bore)
    return {
        "effectiveness": -np.expm1(-conductance / (flow * capacity)),
        "kilopascals": friction * length / bore * speed**2 / 2,
    }


def reactor(kelvin, minutes, catalyst, acidity, stirring, batch):
    """The yield of a product that itself decays. The batch's size does not matter."""
    forming = 0.05 * catalyst**0.7 * np.exp(6000 * (1 / 350 - 1 / kelvin)) * np.tanh(stirring / 200)
    decaying = 0.01 * (1 + (acidity - 6) ** 2 / 2) * np.exp(9000 * (1 / 350 - 1 / kelvin))
    left = np.exp(-decaying * minutes) - np.exp(-forming * minutes)
    return {"yield": forming / (forming - decaying) * left}
