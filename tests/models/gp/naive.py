"""The Gaussian process written out plainly."""

import numpy as np
from numpy.polynomial.chebyshev import chebval
from scipy.stats import multivariate_normal


def covariance(theta, left, right):
    """For continuous factors scaled to -1 to 1, pair by pair."""
    factors = left.shape[1]
    relevance, trend, decay = np.exp(theta[: 3 * factors]).reshape(3, -1)
    smooth, rough, fineness, _ = np.exp(theta[3 * factors : 3 * factors + 4])
    ridges = theta[3 * factors + 4 :].reshape(-1, factors)

    def pair(x, y):
        square = relevance @ (x - y) ** 2 + np.sum((ridges @ (x - y)) ** 2)
        distance = np.sqrt(3 * fineness * square)
        total = 2 + smooth * np.exp(-square / 2) + rough * (1 + distance) * np.exp(-distance)
        for degree in range(1, 9):
            term = np.eye(9)[degree]
            total += (trend * decay ** {1: 0, 2: 0.3}.get(degree, degree - 1.2)) @ (
                chebval(x, term) * chebval(y, term)
            )
        return total

    return np.array([[pair(x, y) for y in right] for x in left])


def chance_of_signs(covariance, signs):
    """That a Gaussian vector has these signs."""
    return multivariate_normal(cov=covariance * np.outer(signs, signs), seed=0).cdf(0 * signs)


def slope(function, theta, step=1e-5):
    moves = np.eye(len(theta)) * step
    return np.array([function(theta + move) - function(theta - move) for move in moves]) / 2 / step
