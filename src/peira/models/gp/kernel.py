"""The covariance of a response between points, and its gradient in the hyperparameters.

A response is taken to be a sum of five parts: a constant; a polynomial trend in each factor alone;
a smooth surface (squared exponential); a rough one (Matérn 3/2) for kinks; and noise. The evidence
decides how large each part is, and how much each factor matters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from peira.models.features import Features
from peira.space import Floats, Ints, Mask, Points

_CONSTANT = 2.0
_JITTER = 1e-11  # of the prior variance: keeps the covariance positive definite
_MOST_TERMS = 400
# A term's variance is its factor's trend times its decay to this power, degree by degree. The
# square comes cheap, since hills, bowls and bands all need it.
_BENDS = np.array([0, 0.3, 1.8, 2.8, 3.8, 4.8, 5.8, 6.8])


class Inputs(NamedTuple):
    """Points as the kernel reads them."""

    columns: Floats
    terms: Floats  # of the trend

    def take(self, rows: Mask | slice) -> "Inputs":
        """Some of the points."""
        return Inputs(self.columns[rows], self.terms[rows])


@dataclass(frozen=True)
class Basis:
    """Turns points into inputs. The trend's terms are Chebyshev polynomials of each column."""

    features: Features
    factors: int

    @property
    def column_factors(self) -> Ints:
        """The factor behind each column."""
        return self.features.factors

    @cached_property
    def term_factors(self) -> Ints:
        """The factor behind each term."""
        curved = self.column_factors[: self._curved]
        return np.concatenate([self.column_factors, np.tile(curved, self._degree - 1)])

    @cached_property
    def term_bends(self) -> Floats:
        """The power of the decay in each term."""
        bends = np.repeat(_BENDS[1 : self._degree], self._curved)
        return np.concatenate([np.zeros_like(self.column_factors), bends])

    def __call__(self, points: Points) -> Inputs:
        return self.expand(self.features(points))

    def expand(self, columns: Floats) -> Inputs:
        """The inputs for some rows of features."""
        position = np.clip(columns[:, : self._curved], -1, 1)
        series = [np.ones_like(position), position]
        for _ in range(self._degree - 1):
            series.append(2 * position * series[-1] - series[-2])
        return Inputs(columns, np.hstack([columns, *series[2:]]))

    @property
    def _curved(self) -> int:
        return len(self.features.axes)

    @property
    def _degree(self) -> int:
        return int(np.clip(_MOST_TERMS // max(self._curved, 1), 2, len(_BENDS)))


@dataclass(frozen=True)
class Kernel:
    """A covariance function."""

    basis: Basis
    stretch: Floats  # of each column: one over its length scale
    trend: Floats  # the variance of each term's coefficient
    smooth: float
    rough: float
    fineness: float  # how much shorter the rough part's length scales are, squared
    noise: float
    ridges: Floats  # columns × further directions along which the surfaces vary

    @classmethod
    def of(cls, basis: Basis, theta: Floats) -> Self:
        """From the logs of every factor's relevance, trend and decay, the logs of the four
        numbers from `smooth` to `noise`, and then the ridges, if any."""
        end = 3 * basis.factors
        relevance, trend, decay = theta[:end].reshape(3, -1)
        smooth, rough, fineness, noise = np.exp(theta[end : end + 4]).tolist()
        ridges = theta[end + 4 :].reshape(-1, len(basis.column_factors)).T
        stretch = np.exp(relevance / 2)[basis.column_factors]
        terms = np.exp(trend[basis.term_factors] + decay[basis.term_factors] * basis.term_bends)
        return cls(basis, stretch, terms, smooth, rough, fineness, noise, ridges)

    def variance(self, inputs: Inputs) -> Floats:
        """The prior variance at each point, without noise."""
        return inputs.terms**2 @ self.trend + (_CONSTANT + self.smooth + self.rough)

    @cached_property
    def nugget(self) -> float:
        """The variance that each run has to itself."""
        prior = _CONSTANT + self.smooth + self.rough + float(self.trend.sum())
        return self.noise + _JITTER * prior

    def between(self, a: Inputs, b: Inputs) -> Floats:
        """The covariance of each point in `a` with each in `b`, without noise."""
        return self._parts(a, b)[0]

    def among(self, inputs: Inputs) -> Floats:
        """The covariance of runs at these points, with noise."""
        return self.with_gradient(inputs)[0]

    def with_gradient(self, inputs: Inputs) -> tuple[Floats, Callable[[Floats], Floats]]:
        """That covariance K, and a map from a symmetric W to d sum(W K) / d theta."""
        covariance, half_squares, smooth, rough, fading = self._parts(inputs, inputs)
        covariance.flat[:: len(covariance) + 1] += self.nugget
        basis = self.basis

        def gradient(weights: Floats) -> Floats:
            by_smooth, by_rough = weights * smooth, weights * fading
            smooth_part = by_smooth.sum()
            by_rough *= 3 * self.fineness
            slopes = np.add(by_smooth, by_rough, out=by_smooth)
            pulls = slopes @ inputs.columns - slopes.sum(axis=0)[:, None] * inputs.columns
            columns = (inputs.columns * pulls).sum(axis=0) * self.stretch**2
            terms = self.trend * (inputs.terms * (weights @ inputs.terms)).sum(axis=0)
            rest = (
                smooth_part,
                np.vdot(weights, rough),
                -np.vdot(by_rough, half_squares),
                self.noise * weights.trace(),
            )
            return np.concatenate(
                [
                    np.bincount(basis.column_factors, columns, basis.factors),
                    np.bincount(basis.term_factors, terms, basis.factors),
                    np.bincount(basis.term_factors, terms * basis.term_bends, basis.factors),
                    rest,
                    2 * ((inputs.columns @ self.ridges).T @ pulls).ravel(),
                ]
            )

        return covariance, gradient

    def _placed(self, inputs: Inputs) -> Floats:
        """Rows of (position, half its squared length, 1), so one product gives the distances."""
        width = len(self.stretch)
        placed = np.ones((len(inputs.columns), width + self.ridges.shape[1] + 2))
        placed[:, :width] = inputs.columns * self.stretch
        placed[:, width:-2] = inputs.columns @ self.ridges
        placed[:, -2] = np.einsum("ij,ij->i", placed[:, :-2], placed[:, :-2]) / 2
        return placed

    def _parts(self, a: Inputs, b: Inputs) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """The covariance, half the squared distances, and the pieces its gradient reuses."""
        left = self._placed(a)
        right = left if b is a else self._placed(b)
        right = np.concatenate([-right[:, :-2], right[:, :-3:-1]], axis=1)
        half_squares = left @ right.T
        np.abs(half_squares, out=half_squares)  # rounding can leave a zero just below it
        smooth = np.subtract(np.log(self.smooth), half_squares)
        np.exp(smooth, out=smooth)
        rough = half_squares * (6 * self.fineness)
        np.sqrt(rough, out=rough)
        fading = np.subtract(np.log(self.rough), rough)
        np.exp(fading, out=fading)
        rough += 1
        rough *= fading
        covariance = (a.terms * self.trend) @ b.terms.T
        covariance += smooth
        covariance += rough
        covariance += _CONSTANT
        return covariance, half_squares, smooth, rough, fading
