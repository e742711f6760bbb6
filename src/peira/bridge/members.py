"""Flexibilities of the deck and the pylons before any stay joins them.

Each member is prismatic, so these closed forms are exactly what beam elements would give, without
a stiffness matrix to assemble or any rotation to solve for.
"""

from typing import NamedTuple

import numpy as np

from peira.space import Floats, Ints


class Beam(NamedTuple):
    """A continuous beam's response (rows) to a unit downward load at each node (columns)."""

    deflection: Floats  # downward
    moment: Floats  # sagging
    end_reactions: Floats  # upward, at the first node and the last


def continuous_beam(x: Floats, inner_supports: Ints, rigidity: float) -> Beam:
    """A beam from 0 to its last node, simply supported at both ends and at `inner_supports`."""
    length = x[-1]
    before, after = np.minimum.outer(x, x), np.minimum.outer(length - x, length - x)
    moment = before * after / length
    deflection = moment * (length**2 - before * before - after * after) / (6 * rigidity)
    ends = np.array([1 - x / length, x / length])
    at_supports = deflection[inner_supports]
    reactions = np.linalg.inv(at_supports[:, inner_supports]) @ at_supports
    return Beam(
        *(each - each[:, inner_supports] @ reactions for each in (deflection, moment, ends))
    )


def cantilever(y: Floats, rigidity: float) -> Floats:
    """Sway at each height under a unit sideways load at each height."""
    low, high = np.minimum.outer(y, y), np.maximum.outer(y, y)
    sway: Floats = low * low * (3 * high - low) / (6 * rigidity)
    return sway


def bar(places: Floats, loaded: Floats, rigidity: float) -> Floats:
    """Movement along a bar that is held at 0, under a unit axial load at each `loaded` place."""
    # The length that a place and a load share on their way to the support, if any.
    shared = np.abs(places)[:, None] + np.abs(loaded) - np.abs(places[:, None] - loaded)
    movement: Floats = shared / (2 * rigidity)
    return movement


def twice(block: Floats) -> Floats:
    """One pylon's matrix as the matrix of both, which do not touch."""
    size = len(block)
    both = np.zeros((2 * size, 2 * size))
    both[:size, :size] = both[size:, size:] = block
    return both
