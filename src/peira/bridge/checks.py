"""The checks. Each compares one figure with its limit, and passes at a utilisation of 1 or less."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from peira.bridge.basis import Basis, Limits
from peira.bridge.design import Design
from peira.bridge.frame import Frame
from peira.bridge.sections import GRAVITY, GUTS, MODULAR_RATIO, MPA
from peira.bridge.specification import Specification
from peira.bridge.statics import Statics

_AERODYNAMIC_EFFICIENCY = {"composite": 0.5, "concrete": 0.6, "steel": 0.7}
_TORSION_OVER_BENDING = {"H": 1.5, "A": 2.0}  # the frequency ratio that the stays alone give


class Check(NamedTuple):
    """One figure of a design, and the limit on it."""

    name: str
    value: float
    limit: float
    unit: str
    at_least: bool = False  # the limit is a floor
    scale: float | None = None  # what a shortfall is measured against, where the floor is zero

    @property
    def ratio(self) -> float:
        """Demand over capacity. It is negative where, say, no tension arises at all."""
        if self.scale is not None:
            return 1 + (self.limit - self.value) / self.scale
        if not self.at_least:
            return self.value / self.limit
        # Past a utilisation of 2, carry on along the tangent: a slack stay's stress is below zero.
        share = self.value / self.limit
        return 1 / share if share >= 0.5 else 4 * (1 - share)

    @property
    def utilisation(self) -> float:
        """The share of the limit that is used."""
        return max(self.ratio, 0.0)

    @property
    def shown_utilisation(self) -> str:
        """To three decimals, and never rounded down to 1 for a check that fails."""
        return f"{self.utilisation if self.passes else max(self.utilisation, 1.001):.3f}"

    @property
    def passes(self) -> bool:
        """Whether the limit holds."""
        return self.ratio <= 1

    @property
    def label(self) -> str:
        """The check's name in a sentence."""
        return self.name.replace("_", " ")

    def figures(self) -> tuple[str, str]:
        """The value and the limit, with enough digits to tell a failing value from its limit."""
        digits = 3
        while not self.passes and digits < 17:
            if f"{self.value:.{digits}g}" != f"{self.limit:.{digits}g}":
                break
            digits += 1
        return f"{float(f'{self.value:.{digits}g}'):.15g}", f"{self.limit:.{digits + 1}g}"

    def __str__(self) -> str:
        value, limit = self.figures()
        signs = "<≥" if self.at_least else ">≤"
        return f"{self.label} {value} {signs[self.passes]} {limit} {self.unit}".rstrip()


def stay_checks(statics: Statics, limits: Limits) -> Iterator[Check]:
    """Strength, fatigue and slackening, with the backstays apart from the other stays."""
    stress, back = statics.stay_stress(), statics.frame.geometry.backstay
    low, high = (each * (MPA / GUTS) for each in stress.characteristic)
    ranges = stress.frequent.high - stress.frequent.low
    for kind, which in (("stay", ~back), ("backstay", back)):
        yield Check(f"{kind}_stress", float(high[which].max()), limits.stay_stress, "GUTS")
        yield Check(f"{kind}_range", float(ranges[which].max()), limits.stay_range, "MPa")
        yield Check(f"{kind}_slack", float(low[which].min()), limits.slack, "GUTS", at_least=True)
    forces = statics.frame.pretension / MPA
    yield Check("pretension", float(forces.min()), 0.0, "MN", True, float(forces.mean()))


def deck_checks(statics: Statics, deck: str, amplifier: float, basis: Basis) -> Iterator[Check]:
    """Stresses in the deck's steel, its concrete, or both."""
    limits, (top, bottom) = basis.limits, statics.deck_stress(amplifier)
    if deck != "concrete":
        # The top of a composite deck's steel lies under the slab, and nearer the centroid.
        fibres = [bottom.characteristic] + [top.characteristic] * (deck == "steel")
        stress = basis.loads.ultimate * float(np.abs(fibres).max())
        yield Check("deck_steel", stress, limits.deck_steel, "MPa")
    if deck == "composite":
        compression = -float(top.characteristic.low.min()) / MODULAR_RATIO
        yield Check("deck_compression", compression, limits.deck_compression, "MPa")
        tension = float(top.frequent.high.max()) / MODULAR_RATIO
        yield Check("deck_tension", tension, limits.slab_tension, "MPa")
    if deck == "concrete":
        tension = float(max(top.frequent.high.max(), bottom.frequent.high.max()))
        compression = -float(min(top.characteristic.low.min(), bottom.characteristic.low.min()))
        prestress = max(tension, 0.0)
        yield Check("deck_compression", compression + prestress, limits.deck_compression, "MPa")
        yield Check("deck_tension", tension, limits.box_tension, "MPa")


def pylon_checks(statics: Statics, amplifier: float, limits: Limits) -> Iterator[Check]:
    """Stresses in the pylons."""
    stress = statics.pylon_stress(amplifier)
    compression = -float(stress.characteristic.low.min())
    yield Check("pylon_compression", compression, limits.pylon_compression, "MPa")
    yield Check("pylon_tension", float(stress.frequent.high.max()), limits.pylon_tension, "MPa")


def deflection_check(statics: Statics, site: Specification, limits: Limits) -> Check:
    """The deck's movement under frequent traffic."""
    movement = float(np.abs(statics.deflection().frequent).max())
    return Check("deflection", movement, site.span / limits.deflection, "m")


def uplift_check(statics: Statics, site: Specification) -> Check:
    """The factored pull on the tie-downs at the worse end."""
    uplift, loads = statics.uplift(), statics.loads
    dead = np.maximum(loads.dead_adverse * uplift.dead, loads.dead_favourable * uplift.dead)
    pull = dead + loads.ultimate * (uplift.characteristic.high - uplift.dead)
    return Check("uplift", float(pull.max()) / MPA, site.tie_down, "MN")


def flutter_speed(frame: Frame, design: Design, site: Specification, vertical: float) -> float:
    """Selberg's estimate in m/s, from the first vertical frequency in Hz."""
    mass, radius = 1000 * frame.dead_load / GRAVITY, 0.3 * site.width  # kg/m, m
    twisting = 1000 * frame.deck.modulus / 2.5 * frame.deck.torsion  # N·m²
    torsional = math.sqrt(
        (_TORSION_OVER_BENDING[design.pylon] * vertical) ** 2
        + twisting / (4 * site.span**2 * mass * radius**2)
    )
    inertia = mass * radius * (1 - (vertical / torsional) ** 2) / (1.25 * site.width**3)
    return _AERODYNAMIC_EFFICIENCY[design.deck] * 3.72 * site.width * torsional * math.sqrt(inertia)
