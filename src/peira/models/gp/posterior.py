"""A Gaussian process after it has seen some targets, each with its own noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from peira.models.gp.kernel import Inputs, Kernel
from peira.models.threads import one_thread
from peira.space import Floats, Points

_MOST_SLOPES = 12
_STEP = 0.02
_BLOCK_CELLS = 2**15  # small enough to stay in the processor's cache


def inverse_root(covariance: Floats, noise: Floats | float = 0.0) -> Floats:
    """The lower triangular R for which R'R is the inverse of the covariance with noise added."""
    for extra in (0, 1e-9, 1e-6, 1e-3, 1):
        noisy = covariance.copy()
        noisy.flat[:: len(noisy) + 1] = noise + (1 + extra) * covariance.diagonal()
        factor, failed = lapack.dpotrf(noisy.T, lower=True, overwrite_a=True)
        if not failed:
            break
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


def staleness(weights: Floats) -> Floats | float:
    """What multiplies the covariance of runs, some of which describe the system as it once was.

    Runs of one weight saw today's response plus a change that they share. So they still teach its
    shape, and a few fresh runs are enough to tell how it has moved.
    """
    if weights.min() >= 1:
        return 1.0
    change = np.minimum((1 - weights) / weights / 4, 1)
    return np.asarray(1 + (weights[:, None] == weights) * change + np.diag(change) * 1e-4)


@dataclass(frozen=True)
class Posterior:
    """Predicts the latent function, on the kernel's own scale."""

    kernel: Kernel
    inputs: Inputs
    root: Floats
    coefficients: Floats

    @classmethod
    def of(cls, kernel: Kernel, inputs: Inputs, root: Floats, targets: Floats) -> Self:
        """From the inverse root of the targets' covariance."""
        return cls(kernel, inputs, root, root.T @ (root @ targets))

    @one_thread()
    def moments(self, points: Points) -> tuple[Floats, Floats]:
        """The mean and the variance at each point. The variance includes the noise."""
        means, variances = np.empty(len(points)), np.empty(len(points))
        size = max(_BLOCK_CELLS // len(self.root), 128)
        for start in range(0, len(points), 16 * size):
            inputs = self.kernel.basis(points[start : start + 16 * size])
            for first in range(0, len(inputs.columns), size):
                block = inputs.take(slice(first, first + size))
                rows = slice(start + first, start + first + len(block.columns))
                cross = self.kernel.between(block, self.inputs)
                means[rows] = cross @ self.coefficients
                known = self._whiten(cross)
                variances[rows] = self.kernel.variance(block) - np.einsum("ij,ij->j", known, known)
        return means, np.maximum(variances, 0) + self.kernel.nugget

    def correlation(self, points: Points) -> Floats:
        """The covariance without noise, over the standard deviations with it."""
        inputs = self.kernel.basis(points)
        known = self._whiten(self.kernel.between(inputs, self.inputs))
        covariance = self.kernel.between(inputs, inputs)
        covariance -= known.T @ known
        scale = (np.maximum(covariance.diagonal(), 0) + self.kernel.nugget) ** -0.5
        covariance *= scale
        covariance *= scale[:, None]
        return covariance

    def slopes(self, points: Points) -> Floats:
        """Points × columns: how the mean changes along the columns that matter most; else 0."""
        kernel, basis = self.kernel, self.kernel.basis
        columns = basis.features(points)
        here = kernel.between(basis.expand(columns), self.inputs) @ self.coefficients
        slopes, matter = np.zeros_like(columns), kernel.stretch**2 + kernel.trend[: len(columns.T)]
        for column in np.argsort(-matter)[:_MOST_SLOPES]:
            moved = basis.expand(columns + _STEP * (np.arange(len(matter)) == column))
            slopes[:, column] = kernel.between(moved, self.inputs) @ self.coefficients - here
        return slopes / _STEP

    def _whiten(self, cross: Floats) -> Floats:
        return np.asarray(blas.dtrmm(1.0, self.root, cross.T, lower=True, overwrite_b=True))
