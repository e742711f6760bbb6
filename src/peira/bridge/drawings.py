"""The coordinates of a design's drawings, in SVG units. The template does the drawing."""

from typing import NamedTuple

import numpy as np

from peira.bridge.analysis import Analysis
from peira.bridge.frame import Frame
from peira.bridge.sections import GUTS, MODULAR_RATIO, MPA
from peira.bridge.statics import Envelope, Statics, deck_sections
from peira.space import Floats

WIDTH, LEFT, RIGHT = 1000, 56, 14
PLOT_HEIGHT = 110


class Elevation(NamedTuple):
    """The bridge from the side, in metres, with heights above the pylons' bases."""

    scale: float  # SVG units to the metre, the same across and up
    supports: list[float]
    deck_level: float
    top: float
    stays: list[tuple[float, float, float, bool]]  # deck x, pylon x, pylon y, backstay


class Plot(NamedTuple):
    """An envelope along the bridge."""

    title: str
    band: str  # a polygon's points; empty where there are bars instead
    bars: list[tuple[float, float, float]]  # x, and the two ends
    dead: str  # a polyline's points
    ticks: list[tuple[float, float]]  # y and value
    limits: list[tuple[float, float]]


def draw(analysis: Analysis, longest: float) -> tuple[Elevation, list[Plot]]:
    """A design's drawings, to a scale at which a bridge `longest` metres long fills the width."""
    frame = Frame(analysis.site, analysis.design, analysis.basis.loads.surfacing)
    shape, scale = frame.geometry, (WIDTH - LEFT - RIGHT) / longest
    anchors = shape.x[shape.deck_node]
    stays = zip(
        anchors.tolist(),
        (anchors + shape.cos * shape.length).tolist(),
        (shape.deck_level + shape.sin * shape.length).tolist(),
        shape.backstay.tolist(),
        strict=True,
    )
    supports = shape.x[shape.supports].tolist()
    elevation = Elevation(scale, supports, shape.deck_level, float(shape.y[-1]), list(stays))
    statics = Statics(frame, analysis.site, analysis.basis.loads)
    return elevation, _envelopes(statics, analysis, LEFT + scale * shape.x)


def _envelopes(statics: Statics, analysis: Analysis, x: Floats) -> list[Plot]:
    shape, limits = statics.frame.geometry, analysis.basis.limits
    part, ratio = ("slab", MODULAR_RATIO) if analysis.design.deck == "composite" else ("deck", 1)
    moment = statics.envelope(statics.deck_moment * (analysis.amplifier / MPA))
    top, bottom = statics.deck_stress(analysis.amplifier)
    at_sections = x[deck_sections(len(x))[1]]
    sag = statics.deflection().frequent
    strand = [each * GUTS / MPA for each in (limits.slack, limits.stay_stress)]
    return [
        _characteristic("Stay stress, MPa", x[shape.deck_node], statics.stay_stress(), strand),
        _characteristic("Deck moment, MN·m, sagging positive", x, moment),
        _characteristic(
            f"Stress at the top of the {part}, MPa, tension positive",
            at_sections,
            top,
            factor=1 / ratio,
        ),
        _characteristic("Stress at the bottom of the deck, MPa", at_sections, bottom),
        _plot("Deck movement, m, upward positive, frequent traffic", x, -sag.high, -sag.low, 0 * x),
    ]


def _characteristic(
    title: str, x: Floats, envelope: Envelope, limits: list[float] | None = None, factor: float = 1
) -> Plot:
    low, high, dead = (factor * each for each in (*envelope.characteristic, envelope.dead))
    return _plot(title, x, low, high, dead, limits)


def _plot(
    title: str,
    x: Floats,
    low: Floats,
    high: Floats,
    dead: Floats,
    limits: list[float] | None = None,
) -> Plot:
    """A band or, for the stays with their `limits`, a bar at each anchor."""
    least, most = min(low.min(), 0, *(limits or ())), max(high.max(), 0, *(limits or ()))
    height = PLOT_HEIGHT / (most - least or 1)

    def points(xs: Floats, values: Floats) -> str:
        return " ".join(
            f"{a:.1f},{(most - b) * height:.1f}" for a, b in zip(xs, values, strict=True)
        )

    def marks(values: list[float]) -> list[tuple[float, float]]:
        return [(round((most - value) * height, 1), value) for value in values]

    # An extreme is labelled only where its label would clear the label of zero.
    ticks = marks([0.0, *(each for each in (low.min(), high.max()) if abs(each) * height > 12)])
    if limits:
        bars = np.column_stack([x, (most - low) * height, (most - high) * height]).round(1)
        return Plot(title, "", [*map(tuple, bars.tolist())], "", marks([0.0]), marks(limits))
    band = f"{points(x, high)} {points(x[::-1], low[::-1])}"
    return Plot(title, band, [], points(x, dead), ticks, [])
