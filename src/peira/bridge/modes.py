"""The first buckling mode and the first vertical frequency.

Both come from one Rayleigh-Ritz basis: the frame's own deflections under a few dozen smooth
loads. That keeps each eigenproblem tiny, and the results smooth in the design.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from peira.bridge.frame import Frame, relative_motion
from peira.bridge.sections import GRAVITY
from peira.space import Floats

_DECK_WAVES = 28  # a buckled deck has at most about 20 half-waves from end to end
_PYLON_WAVES = 3


class Buckling(NamedTuple):
    """The factor on the load at which the frame buckles."""

    factor: float
    in_pylons: bool  # whether the pylons' compression drives it more than the deck's


class Modes:
    """The frame reduced to its smooth deflections."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        on_deck, on_pylons = _smooth_loads(frame)
        self.motion = frame.displace(on_deck, on_pylons)
        self._stiffness = on_deck.T @ self.motion.sag + on_pylons.T @ self.motion.sway

    def buckling(self, stay_forces: Floats) -> Buckling:
        """Linear buckling under the axial forces that go with `stay_forces`."""
        frame, shape, motion = self.frame, self.frame.geometry, self.motion
        deck = softening(shape.x, -frame.deck_tension @ stay_forces, motion.sag)
        thrusts = (frame.pylon_compression @ stay_forces + frame.pylon_weight_above).reshape(2, -1)
        own = frame.pylon.weight * (shape.y[1:] - shape.y[:-1]) / 2
        left, right = (
            softening(shape.y, thrust[1:] + own, sway)
            for thrust, sway in zip(thrusts, motion.sway.reshape(2, len(shape.y), -1), strict=True)
        )
        across, down = relative_motion(shape, motion)
        swing = across * shape.sin[:, None] + down * shape.cos[:, None]
        stays = _energy(stay_forces / shape.length, swing)
        inverse, mode = largest_mode(deck + left + right - stays, self._stiffness)
        return Buckling(1 / max(inverse, 1e-6), bool(mode @ (left + right - deck) @ mode > 0))

    def vertical_frequency(self) -> float:
        """The lowest frequency in Hz, with masses lumped at the nodes."""
        frame, shape, motion = self.frame, self.frame.geometry, self.motion
        deck = frame.dead_load / GRAVITY * shape.deck_share
        pylons = frame.pylon.weight / GRAVITY * shape.pylon_share
        mass = _energy(np.concatenate([deck, deck, pylons, pylons]), np.concatenate(motion))
        inverse, _ = largest_mode(mass, self._stiffness)
        return float(1 / (2 * np.pi * np.sqrt(inverse)))


def softening(nodes: Floats, compression: Floats, shapes: Floats) -> Floats:
    """The stiffness that a member loses to compression, for each pair of deflected shapes."""
    lengths = nodes[1:] - nodes[:-1]
    slopes, weights = (shapes[1:] - shapes[:-1]) / lengths[:, None], compression * lengths
    # An element bows away from its chord; leaving that out would overstate the buckling load.
    bowing = _energy((weights[1:] + weights[:-1]) / 24, slopes[1:] - slopes[:-1])
    return _energy(weights, slopes) + bowing


def largest_mode(matrix: Floats, stiffness: Floats) -> tuple[float, Floats]:
    """The largest μ with matrix·φ = μ·stiffness·φ, and its φ."""
    size = len(matrix)
    values, vectors, *_, failed = lapack.dsygvx(matrix, stiffness, range="I", il=size, iu=size)
    if failed:
        raise np.linalg.LinAlgError("The frame's reduced stiffness is not positive definite.")
    return float(values[0]), vectors[:, 0]


def _energy(weights: Floats, shapes: Floats) -> Floats:
    return (shapes.T * weights) @ shapes


def _smooth_loads(frame: Frame) -> tuple[Floats, Floats]:
    """Sine waves along the deck, and quarter waves up each pylon, one load case a column."""
    shape = frame.geometry
    waves = min(_DECK_WAVES, len(shape.x) // 2)
    cases, nodes = waves + 2 * _PYLON_WAVES, len(shape.y)
    on_deck, on_pylons = np.zeros((len(shape.x), cases)), np.zeros((2 * nodes, cases))
    phase = np.outer(shape.x * (np.pi / shape.x[-1]), np.arange(1, waves + 1))
    on_deck[:, :waves] = np.sin(phase) * shape.deck_share[:, None]
    phase = np.outer(shape.y * (np.pi / shape.y[-1]), np.arange(_PYLON_WAVES) + 0.5)
    sideways = np.sin(phase) * shape.pylon_share[:nodes, None]
    on_pylons[:nodes, waves:-_PYLON_WAVES] = on_pylons[nodes:, -_PYLON_WAVES:] = sideways
    return on_deck, on_pylons
