"""The benchmark's tables, from a frame with a row for each checkpoint of each curve."""

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks.fewest_runs.methods import BASELINE, BIG_FOREST, DEFAULT, METHODS
from benchmarks.fewest_runs.problem import BUDGETS
from benchmarks.fewest_runs.problems import POOLS
from benchmarks.fewest_runs.reach import runs_to_reach
from benchmarks.summary import markdown, mean_interval

MISS = 2  # a level not reached within the peer's budget counts as this many budgets
PEERS = [name for name, method in METHODS.items() if method.kind in ("peer", "sobol")]
SOBOL = [BASELINE, *(name for name, method in METHODS.items() if method.kind == "sobol")]


def sections(rows):
    """Every table that the rows allow, under its heading."""
    is_pool = rows.problem.isin(POOLS)
    groups = {
        "Seeing the verdict": rows[~is_pool & (rows["mode"] == "verdict")],
        "Seeing the numbers": rows[~is_pool & (rows["mode"] == "numbers")],
        "Pools": rows[is_pool],
    }
    for title, group in groups.items():
        if len(group):
            budget = BUDGETS[group["mode"].iloc[0]]
            yield f"{title}: peira and the best peer", headline(group, budget)
            yield f"{title}: every method's error (%) at {budget} runs", every_method(group, budget)
    yield "The welded beam: 100 runs against 1,000", beam(rows)
    yield "The error that peira reports, against the truth", honesty(rows)


def best_of(rows, methods, runs):
    """Of these methods, the one with the least mean error at `runs`, and its errors by seed."""
    final = rows[(rows.runs == runs) & rows.method.isin(methods)]
    if final.empty:
        return None, final.error
    name = final.groupby("method").error.mean().idxmin()
    return name, final[final.method == name].error


def headline(rows, budget):
    """For each problem, how soon peira's mean curve reaches the best peer's final mean error."""
    lines, savings = [], []
    for name, own in rows.groupby("problem", sort=False):
        (peer, theirs), (_, ours) = best_of(own, PEERS, budget), best_of(own, [DEFAULT], budget)
        line = [name, peer or "", _percent(theirs), _percent(best_of(own, SOBOL, budget)[1])]
        line += [_percent(ours), len(ours), "", ""]
        if peer and len(ours):
            curve = own[own.method == DEFAULT].groupby("runs").error.mean()
            needed = runs_to_reach(curve.index.to_numpy(), curve.to_numpy(), theirs.mean())
            savings.append(budget / (needed or MISS * budget))
            line[-2:] = f"{needed:.0f}" if needed else "not reached", f"{savings[-1]:.2f}×"
        lines.append(line)
    if savings:
        lines.append(["**Geometric mean**", *[""] * 6, f"**{gmean(savings):.2f}×**"])
    errors = [f"{who} at {budget} (%)" for who in ("Its error", "Best Sobol", "peira")]
    return markdown(["Problem", "Best peer", *errors, "Seeds", "Runs to match", "Saving"], lines)


def every_method(rows, budget):
    """Mean final errors, with a method on each line."""
    final = rows[rows.runs == budget]
    means = 100 * final.pivot_table("error", "method", "problem", sort=False)
    seeds = final.groupby(["method", "problem"]).size().groupby("method").min()
    lines = [
        [
            name,
            seeds[name],
            *("" if np.isnan(error) else f"{error:.2f}" for error in means.loc[name]),
        ]
        for name in METHODS
        if name in means.index
    ]
    return markdown(["Method", "Seeds", *means.columns], lines) if lines else ""


def beam(rows):
    """The default against a forest with ten times the runs."""
    rows = rows[rows.problem == "welded-beam"]
    entries = [
        ("peira, seeing the numbers", "numbers", DEFAULT, 100),
        ("peira, seeing the verdict", "verdict", DEFAULT, 100),
        ("Random forest on Sobol points", "verdict", BIG_FOREST, 1000),
    ]
    lines = [
        [label, runs, _percent(errors)]
        for label, mode, method, runs in entries
        if len(errors := best_of(rows[rows["mode"] == mode], [method], runs)[1])
    ]
    return markdown(["Method", "Runs", "Error (%)"], lines) if lines else ""


def honesty(rows):
    """How often the 90% interval holds the true error, and how far its upper end overshoots."""
    if "assessed" not in rows:
        return ""
    claims = rows[rows.assessed.notna()]
    groups = [
        (f"{mode}, {runs} runs", own) for (mode, runs), own in claims.groupby(["mode", "runs"])
    ]
    groups += [*claims.groupby("problem", sort=False), ("**All**", claims)]
    lines = []
    for label, own in groups:
        given = own[own.estimate.notna()]
        held = (given.low <= given.error) & (given.error <= given.high)
        looseness = given.high / (given.error + 0.005)
        figures = [f"{held.mean():.0%}", f"{(given.error > given.high).mean():.0%}"]
        figures.append(f"{looseness.median():.1f}×")
        lines.append(
            [label, len(own), len(own) - len(given), *(figures if len(given) else [""] * 3)]
        )
    header = ["Cases", "Count", "Cannot tell", "Holds the truth", "Truth above it"]
    return markdown([*header, "Median upper end ÷ (truth + 0.5 points)"], lines)


def _percent(errors: pd.Series):
    if errors.empty:
        return ""
    mean, margin = mean_interval(100 * errors)
    return f"{mean:.2f}" if np.isnan(margin) else f"{mean:.2f} ± {margin:.2f}"
