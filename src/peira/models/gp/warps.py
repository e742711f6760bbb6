"""Scales on which a response may be simpler: each is asinh((value - centre) / width).

That one family holds the plain scale (a huge width), the logarithm (a tiny width), the logarithm
of the distance from a floor or ceiling, and a squeeze of both tails toward a limit.
"""

from typing import NamedTuple

import numpy as np

from peira.space import Floats, Number

_DISTANCES = np.geomspace(0.003, 3, 11)  # of a floor or ceiling, in ranges of the values
_NUDGES = np.array([0, 0.005, -0.005, 0.02, -0.02, 0.06, -0.06, 0.2, -0.2])


class Warp(NamedTuple):
    """One scale, shifted and stretched so that the runs have mean 0 and variance 1 on it."""

    centre: float
    width: float
    mean: float
    spread: float

    def __call__(self, value: float) -> float:
        return float((np.arcsinh((value - self.centre) / self.width) - self.mean) / self.spread)

    def undo(self, warped: Floats) -> Floats:
        """Back to the user's unit."""
        plain = np.clip(warped * self.spread + self.mean, -200, 200)
        return self.centre + self.width * np.sinh(plain)


class Warps(NamedTuple):
    """The scales on offer for some values."""

    table: Floats  # a row for each, with the fields of a Warp
    targets: Floats  # runs × warps
    log_slopes: Floats  # runs × warps: the Jacobian, which makes the scales comparable
    log_prior: Floats


def warps_for(values: Floats, response: Number, earlier: Floats) -> Warps:
    """The scales worth trying. `earlier` holds the centres of those that last fitted best."""
    low, high = values.min(), values.max()
    span, middle = high - low, float(np.median(values))
    offers = [(middle, 1e5 * span, 0.0)]
    smallest = np.abs(values[values != 0]).min()
    if low > 0 or high < 0:
        if smallest < 1e3 * span:
            offers.append((0.0, 1e-5 * smallest, 0.0))
    else:
        offers += [(0.0, width, -3.0) for width in np.geomspace(smallest, span, 4)]
    for edge, side in ((low, -1), (high, 1)):
        gaps = [(earlier_centre - edge) * side for earlier_centre in earlier]
        near = [gap * (1 + _NUDGES) for gap in gaps if 1e-3 * span < gap < 10 * span]
        for gap in np.concatenate([span * _DISTANCES, *near[:1]]):
            offers.append((edge + side * gap, 1e-3 * gap, -3.5 + min(0, np.log(gap / span / 0.1))))
    limits = [limit for limit in response.bounds if low < limit < high]
    for centre in limits or [middle]:
        offers += [(centre, span * share, -3.5) for share in (0.01, 0.03, 0.1, 0.3)]
    centres, widths, log_prior = np.array(offers).T
    ratios = (values[:, None] - centres) / widths
    warped = np.arcsinh(ratios)
    means, spreads = warped.mean(axis=0), warped.std(axis=0)
    return Warps(
        np.column_stack([centres, widths, means, spreads]),
        (warped - means) / spreads,
        -np.log(np.hypot(1, ratios) * (widths / span) * spreads),
        log_prior - np.logaddexp.reduce(log_prior),
    )
