"""What is believed of the hyperparameters before any run, and the search for better ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.optimize import minimize

from peira.space import Floats

# The log evidence for some hyperparameters, and its gradient.
Evidence: TypeAlias = Callable[[Floats], tuple[float, Floats]]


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
    """A normal distribution of the kernel's theta, in which factors learn from each other.

    A factor that matters to the trend probably matters to the surfaces too, and one that does not
    can drop out of both at once. That is what finds the few active factors among many.
    """

    mean: Floats
    root: Floats  # theta = mean + root @ standard normals
    precision: Floats

    @classmethod
    def of(cls, beliefs: Beliefs, factors: int) -> Self:
        """The prior for this many factors."""
        means, spreads = np.array(beliefs[:7]).T
        means[:2] -= np.log(factors)
        shared = np.outer([1, 1, 0], [1, 1, 0]) * beliefs.importance**2
        covariance = np.diag(np.append(np.zeros(3 * factors), spreads[3:] ** 2))
        covariance[:-4, :-4] = np.kron(
            shared + np.diag(beliefs.own) ** 2, np.eye(factors)
        ) + np.kron(np.diag(spreads[:3] ** 2), np.ones((factors, factors)))
        mean = np.append(np.repeat(means[:3], factors), means[3:])
        return cls(mean, np.linalg.cholesky(covariance), np.linalg.inv(covariance))

    def draw(self, rng: np.random.Generator, reach: float) -> Floats:
        """A starting place, `reach` times as far from the mean as a true draw."""
        return self.mean + reach * self.root @ rng.standard_normal(len(self.mean))

    def log_density(self, theta: Floats) -> float:
        """Up to a constant."""
        return float((self.mean - theta) @ self.precision @ (theta - self.mean) / 2)

    def climb(self, evidence: Evidence, theta: Floats, steps: int) -> Floats:
        """More probable hyperparameters, after about `steps` looks at the evidence."""

        def loss(theta: Floats) -> tuple[float, Floats]:
            value, gradient = evidence(theta)
            pull = self.precision @ (theta - self.mean)
            return pull @ (theta - self.mean) / 2 - value, pull - gradient

        high = np.full(len(theta), 8.0)
        high[2 * (len(theta) - 4) // 3 : -4] = 0.3  # a trend's terms hardly grow with their degree
        bounds = np.column_stack([np.full(len(theta), -28.0), high])
        options = {"maxfun": steps, "ftol": 1e-5, "gtol": 0.03, "maxls": 8}
        found = minimize(loss, theta, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return np.asarray(found.x)
