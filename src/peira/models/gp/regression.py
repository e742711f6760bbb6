"""Gaussian processes for a number, on whichever scale suits the number best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import gammaln

from peira.models.gp.accounts import STEPS_A_ROUND, Guess, Runs
from peira.models.gp.kernel import Basis, Inputs, Kernel
from peira.models.gp.posterior import Posterior, inverse_root, staleness
from peira.models.gp.prior import Belief, Beliefs, Prior
from peira.models.gp.sites import BLANK, settle
from peira.models.gp.warps import Warp, Warps
from peira.space import Floats, Ints, Mask, Points

_FEWEST_RUNS = 3  # of a mode
_MOST_BOUNDS = 150  # runs of other modes that one mode is held to
_FREAK = 4.0  # a run that a mode overshoots by this many standard deviations would only bend it
_CLEAR = 3.0  # standard deviations short of a run's value, at which a mode needs no holding


def tail(t: Floats) -> Floats:
    """The chance of exceeding `t` by Student's law with four degrees of freedom.

    Its heavy tails allow for hyperparameters that are estimated and not known.
    """
    t = np.clip(t, -1e30, 1e30)
    root = np.sqrt(4 + t * t)
    half = 2 / (root * (root + np.abs(t)))
    beyond = half**2 * (3 - 2 * half)
    return np.asarray(np.where(t > 0, beyond, 1 - beyond))


class Mode(NamedTuple):
    """One Gaussian process for a number."""

    rows: Mask  # the runs that are its own
    posterior: Posterior
    warp: Warp
    amplitude: float  # turns the kernel's standard deviations into those of the warped values
    theta: Floats
    choice: int  # which of the warps on offer it took
    score: float

    def moments(self, points: Points) -> tuple[Floats, Floats]:
        """The mean and standard deviation on the warped scale."""
        mean, variance = self.posterior.moments(points)
        return mean, np.sqrt(variance) * self.amplitude


@dataclass(frozen=True)
class Regressor:
    """An account of a number: the largest of its modes, or the smallest."""

    guess: Guess  # its notes are the mode of each run
    score: float
    modes: Sequence[Mode]

    @property
    def posteriors(self) -> list[Posterior]:
        return [mode.posterior for mode in self.modes]


@dataclass(frozen=True)
class Regression:
    """Some runs under one Gaussian process. The amplitude and the warp are summed out."""

    basis: Basis
    inputs: Inputs
    targets: Floats  # runs × warps
    odds: Floats  # each warp's log prior and log Jacobian
    stale: Floats | float

    def likelihood(self, theta: Floats) -> tuple[float, Floats]:
        """The log marginal likelihood and its gradient."""
        kernel = Kernel.of(self.basis, theta)
        covariance, gradient = kernel.with_gradient(self.inputs)
        root = inverse_root(covariance * self.stale)
        whitened, variances, shares, score = self.by_warp(root)
        likely = shares > 1e-6
        pulls = root.T @ (whitened[:, likely] * np.sqrt(shares / variances)[likely])
        return score, gradient((pulls @ pulls.T - root.T @ root) * self.stale) / 2

    def by_warp(self, root: Floats) -> tuple[Floats, Floats, Floats, float]:
        """Each warp's whitened targets, amplitude squared and probability; and the evidence."""
        # The amplitude's prior is worth one run, which keeps a small mode from fitting too well.
        whitened, freedom = root @ self.targets, len(root) + 1
        squares = np.einsum("ij,ij->j", whitened, whitened) + 1
        scores = self.odds - freedom / 2 * np.log(np.pi * squares)
        shares = np.exp(scores - scores.max())
        score = scores.max() + np.log(shares.sum()) + np.log(root.diagonal()).sum()
        return whitened, squares / freedom, shares / shares.sum(), score + gammaln(freedom / 2)


@dataclass(frozen=True)
class NumberRuns(Runs[Regressor]):
    """The runs of a number."""

    beliefs: ClassVar[Beliefs] = Beliefs(
        relevance=Belief(0.5, 1.5),
        trend=Belief(-2.5, 2.0),
        decay=Belief(-2.8, 1.0),
        smooth=Belief(0.0, 2.0),
        rough=Belief(-2.0, 4.0),
        fineness=Belief(0.0, 1.0),
        noise=Belief(-10.0, 5.0),
        importance=2.3,
        own=(1.0, 1.0, 0.7),
    )
    mode_beliefs: ClassVar[Beliefs] = beliefs._replace(
        relevance=Belief(0.0, 1.2),
        trend=Belief(0.0, 1.5),
        smooth=Belief(-1.0, 2.0),
        rough=Belief(-6.0, 2.5),
    )
    ridge_toll: ClassVar[float] = 0.2

    warps: Warps

    def telling(self, side: int) -> Ints:
        return np.arange(len(self.points))

    def notes_for(self, owners: Ints, modes: int) -> Floats:
        return owners.astype(float)

    def explain(self, guess: Guess, steps: int) -> Regressor:
        count = len(self.points)
        if len(guess.thetas) == 1:
            everything = np.ones(count, dtype=bool)
            mode = self._mode(guess.basis, everything, self.prior(), guess.thetas[0], steps)
            return Regressor(Guess(guess.basis, 1, mode.theta[None]), mode.score, [mode])
        if len(known := guess.notes) < count:
            owners = np.append(known, np.full(count - len(known), -1))
            guess = self._round(guess._replace(notes=owners), 0)[1]
        accounts = []
        for length in [STEPS_A_ROUND] * (steps // STEPS_A_ROUND) or [0]:
            account, guess = self._round(guess, length)
            accounts.append(account)
        return max(accounts, key=lambda account: account.score)

    def finish(self, account: Regressor) -> Regressor:
        if len(account.modes) == 1:
            return account
        guess = account.guess
        modes = [self._held(mode, guess.basis, guess.side) for mode in account.modes]
        return replace(account, modes=modes)

    def _held(self, mode: Mode, basis: int, side: int) -> Mode:
        """The mode, once it also knows that it fell short of the value at every other mode's run.

        A mode of a few runs, such as a cliff that was just found, would otherwise claim the space.
        """
        posterior, targets = mode.posterior, self.warps.targets[:, mode.choice]
        mean, deviation = mode.moments(self.points)
        heights = side * (mean - targets) / deviation
        heights[mode.rows | (self.weights < 1) | (heights > _FREAK)] = -np.inf
        others = np.argsort(-heights)[:_MOST_BOUNDS]
        others = others[heights[others] > -_CLEAR]
        if not len(others):
            return mode
        # The latents are the mode's departures from its mean there, in standard deviations.
        correlation = posterior.correlation(self.points[others])
        nugget = max(float(np.min(1 - correlation.diagonal())), 1e-9)
        np.fill_diagonal(correlation, 1)
        blank = np.tile([[BLANK], [0.0]], (1, 1, len(others)))
        far = np.zeros(len(others), dtype=bool)
        settled = settle([(correlation, nugget)], far, blank, 20, heights[others])
        precisions, shifts = settled.sites[0]
        values, noises, rows = targets.copy(), np.zeros(len(targets)), mode.rows.copy()
        values[others] = mean[others] + side * deviation[others] * shifts / precisions
        noises[others] = (deviation[others] / mode.amplitude) ** 2 / precisions
        rows[others] = True
        inputs, kernel = self.inputs[basis].take(rows), posterior.kernel
        root = inverse_root(kernel.among(inputs) * staleness(self.weights[rows]), noises[rows])
        return mode._replace(posterior=Posterior.of(kernel, inputs, root, values[rows]))

    def _round(self, guess: Guess, steps: int) -> tuple[Regressor, Guess]:
        """Fit each mode to its own runs. Then give each run to the mode that best foretells it."""
        owned = guess.notes == np.arange(len(guess.thetas))[:, None]
        alive = owned.sum(axis=1) >= min(_FEWEST_RUNS, owned.sum(axis=1).max())
        owned, prior = owned[alive], self.prior(len(guess.thetas))
        modes = [
            self._mode(guess.basis, rows, prior, theta, steps)
            for rows, theta in zip(owned, guess.thetas[alive], strict=True)
        ]
        foretold = [self._foretell(mode, guess.side) for mode in modes]
        claims, clear = np.swapaxes(foretold, 0, 1)
        bids, placed = claims - clear, owned.any(axis=0)
        score = sum(mode.score for mode in modes) + clear[~owned].sum()
        score += bids.max(axis=0)[~placed].sum()
        guess = guess._replace(thetas=np.array([mode.theta for mode in modes]))
        owners = np.where(placed, owned.argmax(axis=0), bids.argmax(axis=0))
        account = Regressor(guess._replace(notes=owners * 1.0), score, modes)
        return account, guess._replace(notes=bids.argmax(axis=0) * 1.0)

    def _mode(self, basis: int, rows: Mask, prior: Prior, theta: Floats, steps: int) -> Mode:
        problem = Regression(
            self.bases[basis],
            self.inputs[basis].take(rows),
            self.warps.targets[rows],
            self.warps.log_prior + self.warps.log_slopes[rows].sum(axis=0),
            staleness(self.weights[rows]),
        )
        theta = prior.climb(problem.likelihood, theta, steps) if steps else theta
        kernel = Kernel.of(problem.basis, theta)
        root = inverse_root(kernel.among(problem.inputs) * problem.stale)
        _, variances, shares, score = problem.by_warp(root)
        best = int(np.argmax(shares))
        posterior = Posterior.of(kernel, problem.inputs, root, problem.targets[:, best])
        warp, amplitude = Warp(*self.warps.table[best]), variances[best] ** 0.5
        score += prior.log_density(theta)[0]
        return Mode(rows, posterior, warp, amplitude, theta, best, score)

    def _foretell(self, mode: Mode, side: int) -> tuple[Floats, Floats]:
        """Each run as the mode foretells it from the other runs: the log density of its value,
        and the log chance that the mode falls short of that value."""
        rows = mode.rows
        misses, deviations = np.empty((2, len(rows)))
        mean, deviations[~rows] = mode.moments(self.points[~rows])
        misses[~rows] = (self.warps.targets[~rows, mode.choice] - mean) / deviations[~rows]
        left_out = np.linalg.norm(mode.posterior.root, axis=0) ** -1
        deviations[rows] = left_out * mode.amplitude
        misses[rows] = mode.posterior.coefficients * left_out / mode.amplitude
        density = np.log(3 / 8 / deviations) - 2.5 * np.log1p(misses**2 / 4)
        return density + self.warps.log_slopes[:, mode.choice], np.log(tail(-side * misses))
