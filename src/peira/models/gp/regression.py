"""A Gaussian process for a number, on whichever scale suits the number best."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from peira.models.gp.kernel import Basis, Inputs, Kernel
from peira.models.gp.posterior import Posterior, inverse_root
from peira.models.gp.prior import Belief, Beliefs, Prior
from peira.models.gp.warps import Warp, Warps
from peira.space import Floats

BELIEFS = Beliefs(
    relevance=Belief(0.5, 1.5),
    trend=Belief(-1.0, 2.0),
    decay=Belief(-2.0, 1.0),
    smooth=Belief(0.0, 2.0),
    rough=Belief(-3.0, 4.0),
    fineness=Belief(0.0, 1.0),
    noise=Belief(-10.0, 5.0),
    importance=1.5,
    own=(1.0, 1.0, 0.7),
)


@dataclass(frozen=True)
class Regressor:
    """One account of a number."""

    theta: Floats
    score: float  # its log probability given the runs, up to a constant
    posterior: Posterior
    warp: Warp
    amplitude: float  # turns the kernel's standard deviations into those of the warped values
    surprises: Floats  # each run's error, in standard deviations, given the runs before it


@dataclass(frozen=True)
class Regression:
    """The runs of a number, on one basis. The overall amplitude and the warp are summed out."""

    basis: Basis
    inputs: Inputs
    warps: Warps
    stale: Floats | float

    def evidence(self, theta: Floats) -> tuple[float, Floats]:
        """The log marginal likelihood and its gradient."""
        kernel = Kernel.of(self.basis, theta)
        covariance, gradient = kernel.with_gradient(self.inputs)
        root = inverse_root(covariance * self.stale, kernel.nugget)
        whitened, variances, scores = self._by_warp(root)
        shares = np.exp(scores - scores.max())
        total = shares.sum()
        likely = shares > 1e-6
        pulls = root.T @ (whitened[:, likely] * np.sqrt(shares / total / variances)[likely])
        weights = pulls @ pulls.T - root.T @ root
        return scores.max() + np.log(total), gradient(weights * self.stale) / 2

    def tuned(self, prior: Prior, theta: Floats, steps: int) -> Floats:
        """Better hyperparameters."""
        return prior.climb(self.evidence, theta, steps)

    def account(self, prior: Prior, theta: Floats) -> Regressor:
        """The posterior under these hyperparameters, on the best warp."""
        kernel = Kernel.of(self.basis, theta)
        root = inverse_root(kernel.between(self.inputs, self.inputs) * self.stale, kernel.nugget)
        whitened, variances, scores = self._by_warp(root)
        best = np.argmax(scores)
        amplitude = np.sqrt(variances[best])
        return Regressor(
            theta,
            float(logsumexp(scores)) + prior.log_density(theta),
            Posterior.of(kernel, self.inputs, root, self.warps.targets[:, best]),
            Warp(*self.warps.table[best]),
            amplitude,
            whitened[:, best] / amplitude,
        )

    def _by_warp(self, root: Floats) -> tuple[Floats, Floats, Floats]:
        whitened = root @ self.warps.targets
        variances = np.einsum("ij,ij->j", whitened, whitened) / len(root)
        scores = self.warps.log_slopes.sum(axis=0) - len(root) / 2 * np.log(variances)
        return whitened, variances, scores + self.warps.log_prior + np.log(root.diagonal()).sum()
