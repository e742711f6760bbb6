"""Where the nodes and stays of a design lie."""

from dataclasses import dataclass

import numpy as np

from peira.bridge.design import Design
from peira.bridge.specification import Specification
from peira.space import Floats, Ints, Mask

_SHAFT_ELEMENTS = 12  # between a pylon's base and its lowest anchor, to resolve its buckling


@dataclass(frozen=True)
class Geometry:
    """The bridge in elevation. Each stay stands for a pair, one in each plane.

    Stays run fan by fan from left to right, each fan from its lowest stay to its highest.
    Pylon nodes are numbered up the left pylon and then up the right one.
    """

    x: Floats  # deck nodes: supports, anchors, and a node midway between each two of those
    supports: Ints  # four deck nodes
    held: int  # the support that is fixed along the bridge
    y: Floats  # one pylon's nodes, above its base
    deck_level: float
    deck_node: Ints  # each stay's lower end
    pylon_node: Ints  # and its upper end
    backstay: Mask
    length: Floats
    cos: Floats  # positive where the pylon is to the right of the deck anchor
    sin: Floats
    deck_share: Floats  # the length of deck that each node carries
    pylon_share: Floats  # the same for the nodes of both pylons


def lay_out(site: Specification, design: Design) -> Geometry:
    """The nodes and stays of a design."""
    n, span = int(design.stays), site.span
    side, height = design.side_span * span, design.pylon_height * span
    spacing = span / (2 * n + 1)
    # The outermost side stay is a backstay, as is any within half a spacing of the end pier.
    inner = min(n - 1, int(np.ceil(side / spacing - 0.5 - 1e-9)) - 1)
    anchors = side + spacing * np.arange(-inner, 2 * n + 2 + inner)
    stations = np.concatenate([[0.0], anchors, [span + 2 * side]])
    x = np.repeat(stations, 2)
    x = (x[:-1] + x[1:]) / 2
    last, foot = len(x) - 1, 2 * (inner + 1)

    order, lowest = np.arange(n), design.lowest_anchor
    rises = height * (lowest + (1 - lowest) * order / (n - 1))
    shaft = (site.deck_height + rises[0]) * np.arange(_SHAFT_ELEMENTS) / _SHAFT_ELEMENTS
    y = np.concatenate([shaft, site.deck_height + rises])

    outward, inward = np.maximum(foot - 2 * (order + 1), 0), foot + 2 * (order + 1)
    deck_node = np.concatenate([outward, inward, last - inward, last - outward])
    left = _SHAFT_ELEMENTS + order
    pylon_node = np.concatenate([left, left, left + len(y), left + len(y)])
    run = np.repeat([side, side + span], 2 * n) - x[deck_node]
    rise = np.concatenate([rises] * 4)
    length = np.hypot(run, rise)
    return Geometry(
        x=x,
        supports=np.array([0, foot, last - foot, last]),
        held=foot,
        y=y,
        deck_level=site.deck_height,
        deck_node=deck_node,
        pylon_node=pylon_node,
        backstay=(deck_node == 0) | (deck_node == last),
        length=length,
        cos=run / length,
        sin=rise / length,
        deck_share=_shares(x),
        pylon_share=np.concatenate([_shares(y)] * 2),
    )


def _shares(nodes: Floats) -> Floats:
    padded = np.concatenate([nodes[:1], nodes, nodes[-1:]])
    return (padded[2:] - padded[:-2]) / 2
