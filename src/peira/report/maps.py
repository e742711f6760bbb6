"""Drawing a map."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from scipy.ndimage import distance_transform_cdt

from peira.explain.maps import Layers, Map
from peira.explain.margins import SOLVER
from peira.report import palette
from peira.report.canvas import Chart, chart, factor_axis, shortened
from peira.space import Floats, Space

_SIZE, _STRIP = (3.6, 3.3), (3.6, 1.7)
_CAPTIONED = 0.035  # the least share of the map that a region needs to be named
_SHAPES = "os^Dv<>p"


def map_chart(space: Space, found: Map) -> Chart:
    """The zones, the doubt, what the constraints leave out, and the runs."""
    x = factor_axis(found.x, space.factors[found.x])
    y = ("", ((), ())) if found.y is None else factor_axis(found.y, space.factors[found.y])
    label = f"Map over {found.x}" + (f" and {found.y}" if found.y else "")
    figure, axes = chart(label, _SIZE if found.y else _STRIP, x, y)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    layers = found.layers
    for zone, colour in zip(layers.zones, _washes(space, len(layers.zones)), strict=True):
        _fill(axes, zone.depth, 0, np.inf, colors=[colour])
    _fill(axes, *layers.doubt, colors=[(1, 1, 1, 0.6)], hatches=["/////"])
    if space.goal == "verdict" and (depth := layers.zones[-1].depth).min() < 0 < depth.max():
        axes.contour(*_gridded(depth), [0], colors=palette.INK, linewidths=0.9)
    _fill(axes, found.unsolved, 0, np.inf, colors=[palette.PANEL])
    _fill(axes, found.excluded.ravel(), 0.5, np.inf, colors=[palette.LINE], zorder=2.1)
    _draw_runs(axes, found, _markers(space, layers))
    _caption(axes, found)
    return figure


def _washes(space: Space, count: int) -> list[Any]:
    if space.goal == "verdict":
        return [palette.FAIL_WASH, palette.PASS_WASH]
    if space.goal == "surface":
        return list(colormaps["YlGnBu"](np.linspace(0.05, 0.6, count)))
    return [1 - 0.35 * (1 - np.array(to_rgba(palette.of_class(code)))) for code in range(count)]


def _markers(space: Space, layers: Layers) -> dict[str, tuple[str, str]]:
    """The shape and colour of each kind of run. The shape alone tells them apart."""
    markers = {"passed": ("o", palette.PASS), "failed": ("X", palette.FAIL)}
    if space.goal == "classes":
        markers = {
            zone.name: (_SHAPES[code % len(_SHAPES)], palette.of_class(code))
            for code, zone in enumerate(layers.zones)
        }
    return markers | {"": ("o", palette.INK), "no result": ("^", palette.INK)}


def _gridded(field: Floats) -> tuple[Floats, Floats, Floats]:
    side = math.isqrt(len(field))
    along = np.linspace(0, 1, side)
    return along, along, field.reshape(side, side)


def _fill(axes: Axes, field: Floats, low: float, high: float, **style: Any) -> None:
    field = np.nan_to_num(field, posinf=1e300, neginf=-1e300)
    if field.max() > low and field.min() < high:
        axes.contourf(*_gridded(field), [low, min(high, 2 * abs(field.max()) + 1)], **style)


def _draw_runs(axes: Axes, found: Map, markers: Mapping[str, tuple[str, str]]) -> None:
    marks = np.array(found.marks)
    within = ((found.runs >= 0) & (found.runs <= 1)).all(axis=1)
    size = 5 if len(marks) <= 150 else 4
    for rows, alpha, scale in ((found.near < 0.5, 0.45, 0.75), (found.near >= 0.5, 1, 1)):
        for mark in dict.fromkeys(marks[rows & within].tolist()):
            shape, colour = markers[mark]
            axes.plot(
                *found.runs[rows & within & (marks == mark)].T,
                shape,
                color=colour,
                alpha=alpha,
                markersize=size * scale * (1.2 if shape == "X" else 1),
                markeredgecolor="white",
                markeredgewidth=0.4 * (alpha == 1),
                clip_on=False,
                zorder=3,
            )


def _caption(axes: Axes, found: Map) -> None:
    """Name each large region at its innermost point."""
    side = math.isqrt(len(found.layers.regions))
    nearest = np.linspace(0, len(found.excluded) - 1, side).round().astype(int)
    names = [*found.layers.captions, SOLVER, "not allowed"]
    regions = np.where(found.unsolved > 0, len(names) - 2, found.layers.regions).reshape(side, side)
    regions = np.where(found.excluded[np.ix_(nearest, nearest)] > 0, len(names) - 1, regions)
    sizes = np.bincount(regions.ravel()) / regions.size
    placed: list[tuple[float, float, float]] = []
    for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _CAPTIONED)]:
        depth = distance_transform_cdt(np.pad(regions == code, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        y, x = deepest[len(deepest) // 2] / (side - 1)
        text = shortened(names[code], 18)
        edge = 0.014 * len(text)
        x, y = np.clip(x, edge, 1 - edge), np.clip(y, 0.04, 0.96)
        if any(abs(x - u) < edge + reach and abs(y - v) < 0.08 for u, v, reach in placed):
            continue
        placed.append((x, y, edge))
        axes.text(
            x,
            y,
            text,
            ha="center",
            va="center",
            size=8,
            zorder=4,
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "boxstyle": "round,pad=0.2"},
        )
