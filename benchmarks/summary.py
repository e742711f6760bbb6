"""What every benchmark needs to state a result: an interval, a table and a place to keep it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

OUT = Path(__file__).parent / "out"
FIGURES = Path(__file__).parents[1] / "docs" / "benchmarks"


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """The mean, and the half-width of its 95% interval by Student's t."""
    from scipy import stats  # late: a child's peak memory starts from its parent's

    sample = np.asarray(values, dtype=float)
    if len(sample) < 2:
        return float(sample.mean()), float("nan")
    return float(sample.mean()), float(stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample))


def markdown(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
