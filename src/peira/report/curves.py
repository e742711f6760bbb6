"""Drawing effect curves, importance and the learning curve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from peira.explain.assessment import Assessment
from peira.explain.effects import Effect
from peira.explain.importance import Influence
from peira.explain.survey import VERDICT
from peira.explain.wording import number, percent, setting
from peira.report import palette
from peira.report.canvas import Chart, chart, factor_axis, round_values, shortened, spelt, titled
from peira.space import Floats, Levels, Number, Space

_SMALL, _WIDE = (2.7, 2.0), (4.6, 2.5)
_LOG_FROM = 30  # a positive quantity that varies by this factor is drawn on a log scale
_MOST_BARS = 12


def effect_chart(space: Space, effect: Effect) -> Chart:
    """A number's median and spread against a factor, or the share of each class."""
    factor = space.factors[effect.factor]
    x = factor_axis(effect.factor, factor)
    positions = effect.positions
    unordered = isinstance(factor, Levels) and not factor.ordered
    if unordered:  # only the commonest levels are drawn, side by side
        levels = [shortened(setting(factor.decode(code))) for code in factor.from_unit(positions)]
        positions = (np.arange(len(levels)) + 0.5) / len(levels)
        x = x[0], (positions.tolist(), levels)
    label = f"{effect.subject} against {effect.factor}"
    style = "o" if unordered else "o-" if len(positions) <= 8 else "-"
    if effect.spread is None:
        top = min(1.0, 1.15 * max(line.max() for line in effect.lines.values())) or 1.0
        shares = round_values(0, top)
        title = "share that passes" if effect.name == VERDICT else effect.subject
        figure, axes = chart(label, _SMALL, x, (title, (shares.tolist(), _percents(shares))))
        axes.set_ylim(-0.02 * top, 1.03 * top)
        _draw_shares(axes, effect, positions, style)
    else:
        response = space.numbers[effect.name]
        low, high, log = _extent(effect.spread, response)
        scaled, ticks = np.log if log else np.asarray, round_values(low, high, log)
        y = titled(effect.name, response.unit), (scaled(ticks).tolist(), spelt(ticks))
        figure, axes = chart(label, _SMALL, x, y)
        axes.set_ylim(*scaled([low, high]))
        band = axes.vlines if unordered else axes.fill_between
        band(positions, *scaled(effect.spread), color=palette.LINE, linewidth=8 * unordered)
        axes.plot(positions, scaled(effect.lines[""]), style, color=palette.INK, markersize=4)
        for limit in response.bounds:
            if low < limit < high:
                axes.axhline(float(scaled(limit)), color=palette.FAIL, linestyle="--", linewidth=1)
    axes.set_xlim(0, 1)
    return figure


def _draw_shares(axes: Axes, effect: Effect, positions: Floats, style: str) -> None:
    commonest = sorted(effect.lines, key=lambda name: -effect.lines[name].mean())[:6]
    for code, (name, line) in enumerate(effect.lines.items()):
        if name in commonest:
            colour = palette.of_class(code) if name else palette.PASS
            axes.plot(positions, line, style, color=colour, markersize=4)
            peak = np.argmax(line)
            side = "left" if positions[peak] < 0.5 else "right"
            plate = {"facecolor": "white", "edgecolor": colour, "boxstyle": "round,pad=0.15"}
            if name:
                axes.text(
                    positions[peak],
                    line[peak],
                    shortened(name),
                    ha=side,
                    va="center",
                    size=7,
                    bbox=plate,
                )


def _extent(spread: Floats, response: Number) -> tuple[float, float, bool]:
    """The ends of a number's axis, taking in a limit that is near, and whether it is a log one."""
    low, high = float(spread.min()), float(spread.max())
    log = 0 < _LOG_FROM * low < high
    for limit in response.bounds:
        if low / 10 < limit < high * 10 if log else 2 * low - high < limit < 2 * high - low:
            low, high = min(low, limit), max(high, limit)
    pad = 0.05 * (high - low) or abs(low) * 0.05 or 1.0
    return (low / 1.3, high * 1.3, True) if log else (low - pad, high + pad, False)


def importance_chart(influence: Influence) -> Chart:
    """A bar for each of the factors that matter most."""
    names = influence.active[:_MOST_BARS][::-1]
    shares = [influence[name] for name in names]
    ticks = round_values(0, top := 1.5 * max(shares, default=1))
    ticks = ticks[ticks <= 1]
    figure, axes = chart(
        f"Importance for {influence.subject}",
        (_WIDE[0], 0.8 + 0.25 * len(names)),
        (f"share in {influence.subject}", (ticks.tolist(), _percents(ticks))),
        ("", (range(len(names)), [shortened(name, 20) for name in names])),
    )
    axes.set_xlim(0, top)
    bars = axes.barh(range(len(names)), shares, color=palette.PASS)
    axes.bar_label(bars, [shortened(influence.trend(n), 24) for n in names], padding=3, size=8)
    return figure


def learning_chart(history: Sequence[Assessment], target: float | None) -> Chart:
    """The estimated error and its interval, as the runs came in."""
    runs = np.array([each.runs for each in history])
    errors = np.array([(each.low, each.error, each.high) for each in history], dtype=float).T
    top = max(1.3 * errors.max(), 1.3 * (target or 0), 0.01)
    floor = min(max(errors[1].min() / 2, 1e-4), (target or 1) / 2, top / 10)
    low, error, high = np.log(np.maximum(errors, floor))
    counts, shares = round_values(0, runs.max()), round_values(floor, top, log=True)
    counts = counts[counts % 1 == 0]
    figure, axes = chart(
        "Error against runs",
        _WIDE,
        ("runs", (counts.tolist(), spelt(counts))),
        ("error", (np.log(shares).tolist(), _percents(shares))),
    )
    axes.set(xlim=(0, 1.02 * runs.max()), ylim=np.log([floor / 1.1, top]))
    axes.fill_between(runs, low, high, color=palette.PASS_WASH, linewidth=0)
    axes.plot(runs, error, "o-" if len(runs) < 15 else "-", color=palette.PASS, markersize=3)
    if target:
        axes.axhline(np.log(target), color=palette.INK, linestyle="--", linewidth=1)
        axes.text(0.01 * runs.max(), np.log(target), f"target {percent(target)}", va="bottom")
    return figure


def _percents(shares: Floats) -> list[str]:
    return [f"{number(100 * share)}%" for share in shares.tolist()]
