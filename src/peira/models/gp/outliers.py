"""Values so far from all the rest that no smooth surface could reach them."""

import numpy as np

from peira.space import Floats, Mask, Number

_GAP = 300  # times as far from the median as any nearer value
_FIRST_RUNS = 12
_STRAY_SHARE = 0.02


def tamed(values: Floats, response: Number) -> tuple[Floats, Mask]:
    """The values to learn, and which runs to learn from.

    A stray wild value is a slip, and is left out. Many are a solver's way to say "off the scale",
    and are brought in to just beyond the rest, on their own side of every limit.
    """
    keep = np.ones(len(values), dtype=bool)
    distances = np.abs(values - np.quantile(values, 0.5, method="nearest"))
    # Later runs crowd a limit, so only the first ones tell how far apart values usually are.
    usual = np.median(distances[:_FIRST_RUNS])
    ranked = np.sort(distances)[len(values) // 2 :]
    gaps = (ranked[1:] / _GAP > np.maximum(ranked[:-1], usual)) & (ranked[:-1] > 0)
    if len(values) < 6 or not gaps.any():
        return values, keep
    tame = distances <= ranked[np.argmax(gaps)]
    if np.sum(~tame) <= max(1, _STRAY_SHARE * len(values)):
        return values, tame
    marks = np.append(values[tame], [limit for limit in response.bounds if np.isfinite(limit)])
    margin = np.ptp(marks) / 2
    return np.clip(values, marks.min() - margin, marks.max() + margin), keep
