"""The learning curves: a panel for each problem and mode."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from benchmarks.fewest_runs.methods import BASELINE, DEFAULT, METHODS
from benchmarks.fewest_runs.problem import BUDGETS
from benchmarks.fewest_runs.tables import PEERS, best_of

_COLUMNS = 4
_LEAST_ERROR = 0.005  # percent; a log axis has no place for zero
_STYLES = {
    "peira": {"color": "#0072b2", "linewidth": 2.4, "zorder": 5},
    "best peer": {"color": "#d55e00", "linewidth": 1.8, "zorder": 4},
    "other peers": {"color": "#c4c4c4", "linewidth": 0.8},
    "peira's model on Sobol points": {"color": "#222222", "linewidth": 1.2, "linestyle": "--"},
    "Lin and Shaw": {"color": "#009e73", "linewidth": 1.0},
    "Reich's five strategies": {"color": "#cc79a7", "linewidth": 0.7},
}


def draw(rows, path):
    """Write the mean error over seeds against runs, as an image."""
    rows = rows[rows.runs <= rows["mode"].map(BUDGETS)]
    panels = list(rows.groupby(["problem", "mode"], sort=False))
    lines = math.ceil(len(panels) / _COLUMNS)
    figure = Figure(figsize=(3.1 * _COLUMNS, 2.3 * lines + 0.7), layout="constrained")
    handles = {}
    for index, ((problem, mode), own) in enumerate(panels, start=1):
        axes = figure.add_subplot(lines, _COLUMNS, index)
        best, errors = best_of(own, PEERS, BUDGETS[mode])
        for method, curve in own.groupby("method"):
            mean, role = 100 * curve.groupby("runs").error.mean(), _role(method, best)
            (handles[role],) = axes.plot(mean.clip(lower=_LEAST_ERROR), **_STYLES[role])
        if best:
            level = max(100 * errors.mean(), _LEAST_ERROR)
            axes.axhline(level, color=_STYLES["best peer"]["color"], linewidth=0.7, linestyle=":")
        axes.set_title(f"{problem}, {mode}", fontsize=10)
        _dress(axes, BUDGETS[mode])
    roles = [role for role in _STYLES if role in handles]
    figure.legend(
        [handles[role] for role in roles], roles, loc="outside upper center", ncols=6, frameon=False
    )
    figure.supxlabel("Runs")
    figure.supylabel("Share of the space with the wrong verdict")
    figure.savefig(path, dpi=110)


def _role(method, best):
    named = {DEFAULT: "peira", best: "best peer", BASELINE: "peira's model on Sobol points"}
    if method == "salient-neighbors":
        return "Lin and Shaw"
    return named.get(
        method, "Reich's five strategies" if METHODS[method].kind == "paper" else "other peers"
    )


def _dress(axes, budget):
    axes.set(yscale="log", xlim=(0, budget))
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}%"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
