"""Gaussian processes whose signs make a class, by expectation propagation.

The class is the sign of the latent function plus the kernel's noise, so the classifier is as sharp
as the runs allow. Each run is stood in for by a *site*: a Gaussian observation of the latent.
With several modes, a run is on the far side when any mode's latent is above zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import log_ndtr

from peira.models.gp.accounts import STEPS_A_ROUND, Guess, Runs
from peira.models.gp.kernel import Basis, Inputs, Kernel
from peira.models.gp.posterior import Posterior, inverse_root, staleness
from peira.models.gp.prior import Belief, Beliefs
from peira.space import Floats, Ints, Mask

_BLANK = 1e-3  # the precision of a site that says next to nothing
_DAMPING = 0.6
_LEAST_PRECISION = 1e-5  # of a site, relative to what the other runs already give
_FAINT = 1e-3  # a site that is relatively less precise than this can be left out


@dataclass(frozen=True)
class Classifier:
    """An account of a class against the rest."""

    guess: Guess  # its notes are modes × (precision, precision times mean) × runs
    score: float
    posteriors: Sequence[Posterior]


@dataclass(frozen=True)
class SiteRegression:
    """One mode's sites as plain observations. Settled sites give it the classifier's gradient."""

    basis: Basis
    inputs: Inputs
    targets: Floats
    noises: Floats
    stale: Floats | float

    def likelihood(self, theta: Floats) -> tuple[float, Floats]:
        """The log marginal likelihood and its gradient."""
        kernel = Kernel.of(self.basis, theta)
        covariance, gradient = kernel.with_gradient(self.inputs)
        root = inverse_root(covariance * self.stale, self.noises)
        whitened = root @ self.targets
        pull = root.T @ whitened
        value = np.log(root.diagonal()).sum() - whitened @ whitened / 2
        return value, gradient((np.outer(pull, pull) - root.T @ root) * self.stale) / 2

    def posterior(self, theta: Floats) -> Posterior:
        """The latent function under these hyperparameters."""
        kernel = Kernel.of(self.basis, theta)
        root = inverse_root(kernel.among(self.inputs) * self.stale, self.noises)
        return Posterior.of(kernel, self.inputs, root, self.targets)


class _Settled(NamedTuple):
    sites: Floats
    heard: Mask  # modes × runs: the sites that are not faint
    score: float


@dataclass(frozen=True)
class ClassRuns(Runs[Classifier]):
    """The runs of a class against the rest. An outcome is 1 for the class, and otherwise 0."""

    beliefs: ClassVar[Beliefs] = Beliefs(
        relevance=Belief(0.5, 1.2),
        trend=Belief(-1.0, 1.5),
        decay=Belief(-2.8, 1.0),
        smooth=Belief(0.0, 1.5),
        rough=Belief(-3.0, 2.5),
        fineness=Belief(0.0, 0.7),
        noise=Belief(-7.0, 3.5),
        importance=2.3,
        own=(1.0, 1.0, 0.7),
    )

    mode_beliefs: ClassVar[Beliefs] = beliefs._replace(
        relevance=Belief(0.0, 1.2),
        trend=Belief(1.5, 1.5),
        decay=Belief(-5.0, 1.5),
        smooth=Belief(-3.5, 2.5),
        rough=Belief(-6.0, 2.5),
        noise=Belief(-9.0, 3.0),
    )
    ridge_toll: ClassVar[float] = 0.5

    def telling(self, side: int) -> Ints:
        return np.flatnonzero(self.outcomes == (side > 0))

    def notes_for(self, owners: Ints, modes: int) -> Floats:
        own = owners == np.arange(modes)[:, None]
        precisions = np.where(own | (owners < 0), 3.0, _BLANK)
        return np.stack([precisions, precisions * np.where(own, 0.5, -0.5)], axis=1)

    def explain(self, guess: Guess, steps: int) -> Classifier:
        thetas, prior = guess.thetas, self.prior(len(guess.thetas))
        sites = np.tile([[_BLANK], [0.0]], (len(thetas), 1, len(self.points)))
        sites[..., : guess.notes.shape[-1]] = guess.notes
        for turn in range(steps // STEPS_A_ROUND):
            settled = self._settle(guess, thetas, sites, 3 if turn else 8)
            problems, sites, before = self._problems(guess, settled), settled.sites, thetas
            climbs = zip(problems, thetas, strict=True)
            thetas = np.array([prior.climb(p.likelihood, t, STEPS_A_ROUND) for p, t in climbs])
            if np.abs(thetas - before).max() < 0.1:
                break
        settled = self._settle(guess, thetas, sites, 20)
        problems = self._problems(guess, settled)
        return Classifier(
            guess._replace(thetas=thetas, notes=settled.sites),
            settled.score + sum(prior.log_density(theta)[0] for theta in thetas),
            [problem.posterior(theta) for problem, theta in zip(problems, thetas, strict=True)],
        )

    def _problems(self, guess: Guess, settled: _Settled) -> list[SiteRegression]:
        return [
            SiteRegression(
                self.bases[guess.basis],
                self.inputs[guess.basis].take(rows),
                shifts[rows] / precisions[rows],
                1 / precisions[rows],
                staleness(self.weights[rows]),
            )
            for (precisions, shifts), rows in zip(settled.sites, settled.heard, strict=True)
        ]

    def _settle(self, guess: Guess, thetas: Floats, sites: Floats, sweeps: int) -> _Settled:
        """Update all sites at once, until they agree with one another."""
        inputs, stale = self.inputs[guess.basis], staleness(self.weights)
        kernels = [Kernel.of(self.bases[guess.basis], theta) for theta in thetas]
        priors = [(k.among(inputs) * stale, k.nugget) for k in kernels]
        far = self.outcomes == (guess.side > 0)
        for sweep in range(sweeps + 1):
            cavities = [_cavities(*prior, *own) for prior, own in zip(priors, sites, strict=True)]
            means, variances, scores = map(np.array, zip(*cavities, strict=True))
            wanted, fit = _matching_sites(far, means, variances)
            change = wanted - sites
            move = (change[:, 1] - change[:, 0] * means) * np.sqrt(variances)
            if sweep == sweeps or np.abs(move / (1 + wanted[:, 0] * variances)).max() < 0.03:
                break
            sites = sites + _DAMPING * change
        strengths = sites[:, 0] * variances
        heard = strengths >= np.minimum(_FAINT, strengths.max(axis=1, keepdims=True))
        return _Settled(sites, heard, fit + scores.sum())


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
    """The sites that give each cavity the moments it has once the run's class is known.

    Also the log chance that the cavities give to the classes.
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
