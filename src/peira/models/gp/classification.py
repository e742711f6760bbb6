"""Gaussian processes whose signs make a class, by expectation propagation.

The class is the sign of the latent function plus the kernel's noise, so the classifier is as sharp
as the runs allow. With several modes, a run is on the far side when any mode's latent is above
zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from peira.models.gp.accounts import STEPS_A_ROUND, Guess, Runs
from peira.models.gp.kernel import Basis, Inputs, Kernel
from peira.models.gp.posterior import Posterior, inverse_root, staleness
from peira.models.gp.prior import Belief, Beliefs
from peira.models.gp.sites import BLANK, Settled, settle
from peira.space import Floats, Ints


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
        precisions = np.where(own | (owners < 0), 3.0, BLANK)
        return np.stack([precisions, precisions * np.where(own, 0.5, -0.5)], axis=1)

    def explain(self, guess: Guess, steps: int) -> Classifier:
        thetas, prior = guess.thetas, self.prior(len(guess.thetas))
        sites = np.tile([[BLANK], [0.0]], (len(thetas), 1, len(self.points)))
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

    def _problems(self, guess: Guess, settled: Settled) -> list[SiteRegression]:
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

    def _settle(self, guess: Guess, thetas: Floats, sites: Floats, sweeps: int) -> Settled:
        inputs, stale = self.inputs[guess.basis], staleness(self.weights)
        kernels = [Kernel.of(self.bases[guess.basis], theta) for theta in thetas]
        priors = [(k.among(inputs) * stale, k.nugget) for k in kernels]
        far = self.outcomes == (guess.side > 0)
        return settle(priors, far, sites, sweeps)
