"""What all figures share: a plain look, factors on their own scales, and text that stays text."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from peira.explain.wording import number, setting
from peira.report import palette
from peira.space import Factor, Floats, Levels

Ticks = tuple[Sequence[float], Sequence[str]]

_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.usetex": False,
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "text.color": palette.INK,
    "axes.edgecolor": palette.MUTED,
    "axes.labelcolor": palette.INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": palette.MUTED,
    "ytick.color": palette.MUTED,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "hatch.linewidth": 0.5,
    "hatch.color": palette.MUTED,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "svg.fonttype": "none",
    "svg.hashsalt": "peira",
}
_CHARACTER = 0.072  # inches
_MOST_TICKS = 12


class Chart(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        text = io.StringIO()
        with styled():
            unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            self.savefig(text, format="svg", metadata=unsigned)
        return text.getvalue()

    def inline(self) -> Markup:
        """The figure as an element of a page."""
        opening, rest = self._repr_svg_().partition("<svg")[2].split(">", 1)
        box = re.findall(r'viewBox="[^"]*"', opening)[0]
        rest = re.sub(r'<g id="[^"]*"', "<g", rest)  # every figure would have the same ones
        return Markup(f'<svg role="img" aria-label="{escape(self.get_label())}" {box}>{rest}')


@contextmanager
def styled() -> Iterator[None]:
    """Draw in peira's style, and leave the user's own settings as they were."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's browser has the font
        yield


def chart(
    label: str, size: tuple[float, float], x: tuple[str, Ticks], y: tuple[str, Ticks]
) -> tuple[Chart, Axes]:
    """An empty figure, given each axis's title and ticks.

    Margins are worked out from the labels' lengths: a layout engine would take longer than all
    the rest of the drawing.
    """
    (width, height), x_labels, y_labels = size, x[1][1], y[1][1]
    left = 0.12 + 0.2 * bool(y[0]) + _CHARACTER * max(map(len, y_labels), default=0)
    longest = _CHARACTER * max(map(len, x_labels), default=0)
    slanted = longest * len(x_labels) > 1.05 * (width - left)
    bottom = 0.44 + slanted * longest / 2
    figure = Chart(figsize=size, facecolor="white")
    figure.set_label(label)
    axes = figure.add_axes(
        (left / width, bottom / height, 1 - (left + 0.2) / width, 1 - (bottom + 0.1) / height)
    )
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    _label(axes.xaxis, *x, width, slant)
    _label(axes.yaxis, *y, height, {})
    axes.xaxis.set_label_coords(0.5, -(bottom - 0.16) / (height - bottom - 0.1))
    axes.yaxis.set_label_coords(-(left - 0.15) / (width - left - 0.2), 0.5)
    axes.set_title("", y=1)  # a fixed place spares a search for a free one
    return figure, axes


def _label(axis: Axis, title: str, ticks: Ticks, inches: float, slant: dict[str, Any]) -> None:
    axis.set_ticks(ticks[0], ticks[1], parse_math=False, **slant)
    axis.set_label_text(shortened(title, int((inches - 0.4) / _CHARACTER)))


def shortened(text: str, most: int = 14) -> str:
    """Text on one line, cut short where it would not fit."""
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def titled(name: str, unit: str | None) -> str:
    """A name with its unit."""
    return f"{name} ({unit})" if unit else name


def factor_axis(name: str, factor: Factor) -> tuple[str, Ticks]:
    """The title and ticks of an axis that runs from 0 to 1 along a factor's scale."""
    if isinstance(factor, Levels):
        codes = np.arange(0.0, factor.count, -(-factor.count // _MOST_TICKS))
        labels = [shortened(setting(factor.decode(code))) for code in codes]
    else:
        codes = round_values(factor.low, factor.high, factor.log)
        codes = np.unique(factor.settable(codes)) if factor.step else codes
        labels = spelt(codes)
    return titled(name, factor.unit), (factor.to_unit(codes).tolist(), labels)


def round_values(low: float, high: float, log: bool = False) -> Floats:
    """A few round values between two others."""
    values = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
    if log and high > 8 * low:
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
        leads = [1, 2, 5] if high < 60 * low else [1, 3] if high < 500 * low else [1]
        values = np.outer(decades[:: 1 + len(decades) // 8], leads).ravel()
    slack = 1e-9 * (low if log else high - low)
    return values[(values >= low - slack) & (values <= high + slack)]


def spelt(values: Floats) -> list[str]:
    """Tick labels with the fewest digits that tell them apart."""
    for digits in range(3, 16):
        labels = [number(value, digits) for value in values.tolist()]
        if np.allclose(
            [float(each) for each in labels], values, 0, 1e-3 * np.diff(values).min(initial=np.inf)
        ):
            break
    return labels
