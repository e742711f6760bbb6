"""A Gaussian process whose sign is a class, by expectation propagation.

The class is the sign of the latent function plus the kernel's noise, so the classifier is as sharp
as the runs allow. Each run is stood in for by a *site*: a Gaussian observation of the latent.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from peira.models.gp.kernel import Basis, Inputs, Kernel
from peira.models.gp.posterior import Posterior, inverse_root
from peira.models.gp.prior import Belief, Beliefs, Prior
from peira.space import Floats

BELIEFS = Beliefs(
    relevance=Belief(0.5, 1.2),
    trend=Belief(-1.0, 1.5),
    decay=Belief(-2.0, 1.0),
    smooth=Belief(0.0, 1.5),
    rough=Belief(-3.0, 2.5),
    fineness=Belief(0.0, 0.7),
    noise=Belief(-9.0, 3.5),
    importance=1.5,
    own=(1.0, 1.0, 0.7),
)
_STEPS_A_ROUND = 8
_LEAST_PRECISION = 1e-5  # of a site, relative to what the other runs already give


@dataclass(frozen=True)
class Classifier:
    """One account of a class against the rest."""

    theta: Floats
    score: float  # its log probability given the runs, up to a constant
    posterior: Posterior
    sites: Floats


@dataclass
class Classification:
    """The runs of a class, on one basis. Its sites follow the hyperparameters last tried."""

    basis: Basis
    inputs: Inputs
    signs: Floats
    stale: Floats | float
    sites: Floats  # two rows: precisions, and precisions times means

    def evidence(self, theta: Floats) -> tuple[float, Floats]:
        """The log marginal likelihood of the sites. Settled sites give it the true gradient."""
        kernel = Kernel.of(self.basis, theta)
        covariance, gradient = kernel.with_gradient(self.inputs)
        root = inverse_root(covariance * self.stale, kernel.nugget + 1 / self.sites[0])
        whitened = root @ (self.sites[1] / self.sites[0])
        pull = root.T @ whitened
        weights = np.outer(pull, pull) - root.T @ root
        value = np.log(root.diagonal()).sum() - whitened @ whitened / 2
        return value, gradient(weights * self.stale) / 2

    def tuned(self, prior: Prior, theta: Floats, steps: int) -> Floats:
        """Better hyperparameters, by turns with better sites."""
        for turn in range(max(steps // _STEPS_A_ROUND, 1)):
            self._settle(Kernel.of(self.basis, theta), 3 if turn else 8)
            before, theta = theta, prior.climb(self.evidence, theta, _STEPS_A_ROUND)
            if np.abs(theta - before).max() < 0.1:
                break
        return theta

    def account(self, prior: Prior, theta: Floats) -> Classifier:
        """The posterior under these hyperparameters."""
        kernel = Kernel.of(self.basis, theta)
        root, means, variances = self._settle(kernel, 20)
        targets, spreads = self.sites[1] / self.sites[0], variances + 1 / self.sites[0]
        score = (
            log_ndtr(self.signs * means / np.sqrt(variances)).sum()
            + (np.log(spreads) + (targets - means) ** 2 / spreads).sum() / 2
            + np.log(root.diagonal()).sum()
            - np.sum((root @ targets) ** 2) / 2
        )
        posterior = Posterior.of(kernel, self.inputs, root, targets)
        return Classifier(theta, score + prior.log_density(theta), posterior, self.sites)

    def _settle(self, kernel: Kernel, sweeps: int) -> tuple[Floats, Floats, Floats]:
        """Update all sites at once, until they agree. Returns the inverse root and the cavities."""
        covariance = kernel.between(self.inputs, self.inputs) * self.stale
        for sweep in range(sweeps + 1):
            precisions, shifts = self.sites
            root = inverse_root(covariance, kernel.nugget + 1 / precisions)
            # A run's cavity is the prediction for it from all the other sites.
            spreads = 1 / np.einsum("ij,ij->j", root, root)
            means = shifts / precisions - root.T @ (root @ (shifts / precisions)) * spreads
            variances = np.maximum(spreads - 1 / precisions, kernel.nugget)
            wanted = _matching_sites(self.signs, means, variances)
            move = (wanted[1] - shifts - (wanted[0] - precisions) * means) * np.sqrt(variances)
            if sweep == sweeps or np.abs(move / (1 + wanted[0] * variances)).max() < 0.03:
                break
            self.sites = self.sites + 0.6 * (wanted - self.sites)
        return root, means, variances


def blank_sites(runs: int) -> Floats:
    """Sites that say next to nothing."""
    return np.array([np.full(runs, 1e-3), np.zeros(runs)])


def _matching_sites(signs: Floats, means: Floats, variances: Floats) -> Floats:
    """The sites that give each cavity the moments it has when cut off at zero."""
    deviations = np.sqrt(variances)
    margins = np.maximum(signs * means / deviations, -6)
    hazards = np.exp(-(margins**2) / 2 - log_ndtr(margins)) / np.sqrt(2 * np.pi)
    shrink = np.clip(hazards * (hazards + margins), _LEAST_PRECISION, 0.98)
    precisions = shrink / (1 - shrink) / variances
    targets = signs * deviations * (margins + hazards / shrink)
    return np.array([precisions, precisions * targets])
