"""Expectation propagation, for runs that only tell which side of zero some latents are on.

Each such run is stood in for by a *site*: a Gaussian observation of the latent, held as its
precision and its precision times its mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from peira.models.gp.posterior import inverse_root
from peira.space import Floats, Mask

BLANK = 1e-3  # the precision of a site that says next to nothing
_DAMPING = 0.6
_LEAST_PRECISION = 1e-5  # of a site, relative to what the other runs already give
_FAINT = 1e-3  # a site that is relatively less precise than this can be left out


class Settled(NamedTuple):
    """Sites that agree with one another."""

    sites: Floats  # modes × 2 × runs
    heard: Mask  # modes × runs: the sites that are not faint
    score: float


def settle(
    priors: Sequence[tuple[Floats, float]],
    far: Mask,
    sites: Floats,
    sweeps: int,
    offsets: Floats | float = 0.0,
) -> Settled:
    """Update all sites at once. Each mode's prior is its covariance and its nugget.

    A run is `far` when any mode's latent, plus the run's offset, is above zero.
    """
    for sweep in range(sweeps + 1):
        cavities = [_cavities(*prior, *own) for prior, own in zip(priors, sites, strict=True)]
        means, variances, scores = map(np.array, zip(*cavities, strict=True))
        wanted, fit = _matching_sites(far, means + offsets, variances)
        wanted[:, 1] -= wanted[:, 0] * offsets
        change = wanted - sites
        move = (change[:, 1] - change[:, 0] * means) * np.sqrt(variances)
        if sweep == sweeps or np.abs(move / (1 + wanted[:, 0] * variances)).max() < 0.03:
            break
        sites = sites + _DAMPING * change
    strengths = sites[:, 0] * variances
    heard = strengths >= np.minimum(_FAINT, strengths.max(axis=1, keepdims=True))
    return Settled(sites, heard, fit + scores.sum())


def _cavities(
    covariance: Floats, nugget: float, precisions: Floats, shifts: Floats
) -> tuple[Floats, Floats, float]:
    """The latent's mean and variance at each run, given the other sites; its part of the score."""
    root, targets = inverse_root(covariance, 1 / precisions), shifts / precisions
    whitened = root @ targets
    spreads, pull = 1 / np.einsum("ij,ij->j", root, root), root.T @ whitened
    score = np.sum(np.log(root.diagonal() ** 2 * spreads) + pull**2 * spreads - whitened**2) / 2
    return targets - pull * spreads, np.maximum(spreads - 1 / precisions, nugget), score


def _matching_sites(far: Mask, means: Floats, variances: Floats) -> tuple[Floats, float]:
    """The sites that give each cavity the moments it has once the run's side is known.

    Also the log chance that the cavities give to the sides.
    """
    deviations, signs = np.sqrt(variances), np.where(far, 1.0, -1.0)
    heights = np.clip(means / deviations, -30, 30)
    heights = signs * np.maximum(signs * heights, np.where(far & (len(means) > 1), -30, -6))
    below = log_ndtr(-heights)
    all_below = below.sum(axis=0)
    chance = np.where(far, np.log(-np.expm1(all_below - 1e-12)), all_below)
    hazards = np.exp(all_below - below - heights**2 / 2 - chance) / np.sqrt(2 * np.pi)
    # Where another mode may be to blame the variance would grow, which a site cannot express.
    shrink = hazards * np.maximum(hazards + signs * heights, np.minimum(hazards / 4, 0.1))
    shrink = np.clip(shrink, _LEAST_PRECISION, 0.98)
    precisions = shrink / (1 - shrink) / variances
    targets = deviations * (heights + signs * hazards / shrink)
    return np.stack([precisions, precisions * targets], axis=1), float(chance.sum())
