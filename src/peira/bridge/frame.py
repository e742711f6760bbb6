"""The deck, pylons and pretensioned stays as one elastic frame.

It is solved by the force method: the stay forces are the only unknowns.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from peira.bridge.design import Design
from peira.bridge.geometry import Geometry, lay_out
from peira.bridge.members import bar, cantilever, continuous_beam, twice
from peira.bridge.sections import GUTS, STAY_WEIGHT, STRAND_MODULUS, deck_section, pylon_section
from peira.bridge.specification import Specification
from peira.space import Floats

# A stay that would have to push fails its check. It is sized for this share of the mean force, so
# that the other checks can still be worked out.
_LEAST_FORCE = 0.01


class Motion(NamedTuple):
    """Displacements of the nodes (rows) in some load cases (columns)."""

    sag: Floats  # the deck, downward
    slide: Floats  # the deck, to the right
    sway: Floats  # the pylons, to the right
    sink: Floats  # the pylons, downward


class Frame:
    """A design at its site, with stays tensioned and sized for the dead load."""

    def __init__(self, site: Specification, design: Design, surfacing: float) -> None:
        self.geometry = shape = lay_out(site, design)
        self.deck = deck = deck_section(design, site.width)
        self.pylon = pylon = pylon_section(design)
        self.dead_load = deck.weight + surfacing * site.width  # kN/m
        self.beam = continuous_beam(shape.x, shape.supports[1:3], deck.modulus * deck.inertia)
        self.towers = twice(cantilever(shape.y, pylon.modulus * pylon.inertia))

        self.pretension = self._pretension()
        chosen = np.where(shape.backstay, design.backstay_dead_stress, design.stay_dead_stress)
        sized_for = np.maximum(self.pretension, _LEAST_FORCE * self.pretension.mean())
        self.stay_area = sized_for / (chosen * GUTS)
        self.stay_modulus = ernst_modulus(shape.length * shape.cos, chosen * GUTS)

        self._pull = self._under_unit_tensions()
        flexibility = self._shortening(self._pull)
        flexibility.flat[:: len(flexibility) + 1] += shape.length / (
            self.stay_modulus * self.stay_area
        )
        # With hundreds of load cases, products with the inverse factor beat triangular solves.
        factor, _ = lapack.dpotrf(flexibility, lower=True)
        root, _ = lapack.dtrtri(factor, lower=True)
        self._stay_stiffness: Floats = root.T @ root

        self.deck_tension = _deck_tension(shape)
        self.pylon_moment, self.pylon_compression = _pylon_forces(shape)

    def stay_influence(self) -> Floats:
        """The force in each stay under a unit downward load at each deck node."""
        return -self._stay_stiffness @ self._pull.sag.T

    def sag_influence(self, stay_influence: Floats) -> Floats:
        """The deck's deflection under the same loads."""
        return self.beam.deflection + self._pull.sag @ stay_influence

    def displace(self, on_deck: Floats, on_pylons: Floats) -> Motion:
        """The motion under downward deck loads and sideways pylon loads, one case a column."""
        pull = self._pull
        forces = -self._stay_stiffness @ (pull.sag.T @ on_deck + pull.sway.T @ on_pylons)
        return Motion(
            sag=self.beam.deflection @ on_deck + pull.sag @ forces,
            slide=pull.slide @ forces,
            sway=self.towers @ on_pylons + pull.sway @ forces,
            sink=pull.sink @ forces,
        )

    @property
    def pylon_weight_above(self) -> Floats:
        """The pylons' own weight over each of their nodes."""
        y = self.geometry.y
        return np.concatenate([self.pylon.weight * (y[-1] - y)] * 2)

    def _pretension(self) -> Floats:
        """Forces that leave the deck level at its anchors, and the pylons plumb at backstays."""
        shape = self.geometry
        half = len(shape.sin) // 2
        back = np.flatnonzero(shape.backstay[:half])
        hung = np.flatnonzero(~shape.backstay[:half])
        forces = np.zeros(half)

        nodes = shape.deck_node[hung]
        rows = self.beam.deflection[nodes]
        mirrored = rows[:, nodes] + rows[:, -1 - nodes]
        lifts = np.linalg.solve(mirrored, rows @ (self.dead_load * shape.deck_share))
        forces[hung] = lifts / shape.sin[hung]

        sway = self.towers[shape.pylon_node[back]][:, shape.pylon_node[:half]] * shape.cos[:half]
        forces[back] = np.linalg.solve(sway[:, back], -sway @ forces)
        return np.concatenate([forces, forces[half // 2 :], forces[: half // 2]])

    def _under_unit_tensions(self) -> Motion:
        """How the separate members move when each stay in turn pulls on them."""
        shape, deck, pylon = self.geometry, self.deck, self.pylon
        along = shape.x - shape.x[shape.held]
        columns = twice(np.minimum.outer(shape.y, shape.y) / (pylon.modulus * pylon.area))
        return Motion(
            sag=self.beam.deflection[:, shape.deck_node] * -shape.sin,
            slide=bar(along, along[shape.deck_node], deck.modulus * deck.area) * shape.cos,
            sway=self.towers[:, shape.pylon_node] * -shape.cos,
            sink=columns[:, shape.pylon_node] * shape.sin,
        )

    def _shortening(self, motion: Motion) -> Floats:
        """How much nearer the two ends of each stay come."""
        shape = self.geometry
        across, down = relative_motion(shape, motion)
        return down * shape.sin[:, None] - across * shape.cos[:, None]


def relative_motion(shape: Geometry, motion: Motion) -> tuple[Floats, Floats]:
    """How far each stay's upper end moves to the right of, and below, its lower end."""
    return (
        motion.sway[shape.pylon_node] - motion.slide[shape.deck_node],
        motion.sink[shape.pylon_node] - motion.sag[shape.deck_node],
    )


def ernst_modulus(run: Floats, stress: Floats) -> Floats:
    """The modulus of a straight bar that stretches as a sagging stay does."""
    return STRAND_MODULUS / (1 + (STAY_WEIGHT * run) ** 2 * STRAND_MODULUS / (12 * stress**3))


def _deck_tension(shape: Geometry) -> Floats:
    """The tension in each deck element (rows) from a unit force in each stay."""
    element = np.arange(len(shape.x) - 1)[:, None]
    tension: Floats = ((element >= shape.held) * 1.0 - (element >= shape.deck_node)) * shape.cos
    return tension


def _pylon_forces(shape: Geometry) -> tuple[Floats, Floats]:
    """The moment at, and the compression just under, each pylon node from unit stay forces."""
    lever = shape.y - shape.y[:, None]
    moment = twice(np.maximum(lever, 0))[:, shape.pylon_node] * shape.cos
    return moment, twice(np.where(lever >= 0, 1.0, 0.0))[:, shape.pylon_node] * shape.sin
