"""What is believed of the hyperparameters before any run, and the climb to better ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import Bounds, minimize

from peira.space import Floats

# The log marginal likelihood of some hyperparameters, and its gradient.
Likelihood: TypeAlias = Callable[[Floats], tuple[float, Floats]]

_NOISES = (-5.0, -2.0)  # to start from
_IDLE_WEIGHT = 0.1  # in a ridge; each weight well above this has to earn its place


class Belief(NamedTuple):
    """A normal distribution of a hyperparameter's log."""

    mean: float
    spread: float


class Beliefs(NamedTuple):
    """The prior, in numbers that do not depend on how many factors there are."""

    relevance: Belief  # summed over the factors
    trend: Belief  # likewise
    decay: Belief
    smooth: Belief
    rough: Belief
    fineness: Belief
    noise: Belief
    importance: float  # how far factors differ in relevance and trend together
    own: tuple[float, float, float]  # how far in relevance, trend and decay apart


@dataclass(frozen=True)
class Prior:
    """A normal distribution of the kernel's theta, and a sparse one of any ridges after it.

    A factor that matters to the trend probably matters to the surfaces too, and one that does not
    can drop out of both at once. That is what finds the few active factors among many.
    """

    factors: int
    mean: Floats
    root: Floats  # theta = mean + root @ standard normals
    precision: Floats

    def start(self, rng: np.random.Generator | None = None) -> Floats:
        """Where to climb from: the mean, or with a generator some place near it.

        The noise starts high. A climb from low noise explains every run with every factor, and
        never finds that a few would do.
        """
        theta = self.mean.copy()
        theta[-1] = _NOISES[0]
        if rng is not None:
            theta += 0.3 * self.root @ rng.standard_normal(len(theta))
            theta[-1] = rng.choice(_NOISES)
            relevance, _, decay = theta[:-4].reshape(3, -1)
            if rng.random() < 0.5:  # a wavy trend, in place of the surfaces
                relevance -= 2
                decay[:] = -0.7
        return theta

    def log_density(self, theta: Floats) -> tuple[float, Floats]:
        """Its value, up to a constant, and its gradient."""
        offset, ridges = theta[: len(self.mean)] - self.mean, theta[len(self.mean) :]
        pull = self.precision @ offset
        cost = pull @ offset + ridges @ ridges + np.log1p((ridges / _IDLE_WEIGHT) ** 2).sum()
        return -cost / 2, -np.append(pull, ridges + ridges / (_IDLE_WEIGHT**2 + ridges**2))

    def climb(self, likelihood: Likelihood, theta: Floats, steps: int) -> Floats:
        """More probable hyperparameters, after about `steps` looks at the likelihood."""

        def loss(theta: Floats) -> tuple[float, Floats]:
            (fit, fit_slope), (odds, odds_slope) = likelihood(theta), self.log_density(theta)
            return -fit - odds, -fit_slope - odds_slope

        high = np.full(len(theta), 9.0)
        high[2 * self.factors : 3 * self.factors] = 0.3  # terms hardly grow with their degree
        bounds = Bounds(np.full(len(theta), -28.0), high)
        options = {"maxfun": steps, "ftol": 1e-5, "gtol": 0.03, "maxls": 8}
        found = minimize(loss, theta, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return np.asarray(found.x)


@lru_cache(maxsize=8)
def prior_for(beliefs: Beliefs, factors: int) -> Prior:
    """The prior for this many factors."""
    means, spreads = np.array(beliefs[:7]).T
    means[:2] -= np.log(factors)
    each = np.outer([1, 1, 0], [1, 1, 0]) * beliefs.importance**2 + np.diag(beliefs.own) ** 2
    common = np.kron(np.diag(spreads[:3] ** 2), np.ones((factors, factors)))
    covariance = np.diag(np.append(np.zeros(3 * factors), spreads[3:] ** 2))
    covariance[:-4, :-4] = np.kron(each, np.eye(factors)) + common
    mean = np.append(np.repeat(means[:3], factors), means[3:])
    return Prior(factors, mean, np.linalg.cholesky(covariance), np.linalg.inv(covariance))
