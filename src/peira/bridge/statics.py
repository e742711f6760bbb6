"""Dead-load effects, influence lines, and their envelopes under traffic."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from peira.bridge.basis import Loads
from peira.bridge.frame import Frame
from peira.bridge.sections import MPA
from peira.bridge.specification import Specification
from peira.space import Floats, Ints


class Extremes(NamedTuple):
    """The least and the greatest value of an effect at each of its places."""

    low: Floats
    high: Floats


class Envelope(NamedTuple):
    """An effect under the dead load alone, and with traffic where it does most harm."""

    dead: Floats
    characteristic: Extremes
    frequent: Extremes


class Statics:
    """The frame under its dead load and traffic.

    An *effect* here is a matrix with a row for each place. Its first column is the dead-load
    value, and the others are the influence line: the value for a unit load at each deck node.
    """

    def __init__(self, frame: Frame, site: Specification, loads: Loads) -> None:
        self.frame, self.loads = frame, loads
        self.uniform = (  # kN/m
            3 * loads.first_lane
            + (site.carriageway - 3) * loads.other_lanes
            + site.footway * loads.footway
        )
        self.stay_force = np.column_stack([frame.pretension, frame.stay_influence()])

    @cached_property
    def deck_moment(self) -> Floats:
        """The sagging moment at each deck node."""
        return self._on_beam(self.frame.beam.moment)

    @cached_property
    def end_reactions(self) -> Floats:
        """The upward reaction at each end pier."""
        return self._on_beam(self.frame.beam.end_reactions)

    def stay_forces_fully_loaded(self) -> Floats:
        """Stay forces under the dead load, with uniform traffic from end to end."""
        traffic = self.uniform * self.frame.geometry.deck_share
        forces: Floats = self.stay_force[:, 0] + self.stay_force[:, 1:] @ traffic
        return forces

    def stay_stress(self) -> Envelope:
        """Each stay's stress in MPa, with traffic raised for standing off the centre line."""
        stress = self.stay_force / (MPA * self.frame.stay_area[:, None])
        stress[:, 1:] *= self.loads.eccentricity
        return self.envelope(stress)

    def deck_stress(self, amplifier: float) -> tuple[Envelope, Envelope]:
        """Tension in MPa at the top and at the bottom of the deck, at each of `deck_sections`."""
        deck = self.frame.deck
        elements, nodes = deck_sections(len(self.frame.geometry.x))
        axial = (self.frame.deck_tension / (MPA * deck.area) @ self.stay_force)[elements]
        moment, bending = self.deck_moment[nodes], amplifier / (MPA * deck.inertia)
        return (
            self.envelope(axial - moment * (bending * deck.top)),
            self.envelope(axial + moment * (bending * deck.bottom)),
        )

    def pylon_stress(self, amplifier: float) -> Envelope:
        """Tension in MPa at every pylon node: on one face, and then on the other."""
        frame, pylon = self.frame, self.frame.pylon
        axial = frame.pylon_compression / (-MPA * pylon.area)
        bending = frame.pylon_moment * (amplifier * pylon.top / (MPA * pylon.inertia))
        stress = np.concatenate([axial + bending, axial - bending]) @ self.stay_force
        stress[:, 0] -= np.concatenate([frame.pylon_weight_above] * 2) / (MPA * pylon.area)
        return self.envelope(stress)

    def deflection(self) -> Envelope:
        """The deck's downward movement under traffic alone, m."""
        lines = self.frame.sag_influence(self.stay_force[:, 1:])
        return self.envelope(np.column_stack([np.zeros(len(lines)), lines]))

    def uplift(self) -> Envelope:
        """The pull on the tie-downs at each end, kN."""
        return self.envelope(-self.end_reactions)

    def envelope(self, effect: Floats) -> Envelope:
        """Uniform traffic on the adverse parts of each line, and the tandem at its peak."""
        dead, lines = effect[:, 0], effect[:, 1:]
        traffic, loads = self.uniform * self.frame.geometry.deck_share, self.loads
        net, gross = lines @ traffic, np.abs(lines) @ traffic
        spread = np.array([net - gross, net + gross]) / 2
        # Each line is zero at some support, so its least value is never above zero.
        peaks = loads.tandem * np.array([lines.min(axis=1), lines.max(axis=1)])
        frequent = loads.frequent_uniform * spread + loads.frequent_tandem * peaks
        return Envelope(dead, Extremes(*(dead + spread + peaks)), Extremes(*(dead + frequent)))

    def _on_beam(self, lines: Floats) -> Floats:
        """An effect in the bridge, from its influence lines in the deck without stays."""
        shape = self.frame.geometry
        effect = (lines[:, shape.deck_node] * -shape.sin) @ self.stay_force
        effect[:, 0] += lines @ (self.frame.dead_load * shape.deck_share)
        effect[:, 1:] += lines
        return effect


def deck_sections(nodes: int) -> tuple[Ints, Ints]:
    """The element and the node of each checked section, from left to right.

    The axial force jumps at an anchor, so each panel has a section at both ends and one midway.
    """
    starts = np.arange(0, nodes - 1, 2)[:, None]
    return (starts + np.array([0, 0, 1])).ravel(), (starts + np.arange(3)).ravel()
