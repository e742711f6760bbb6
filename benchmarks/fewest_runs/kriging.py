"""The peer from reliability analysis: adaptive kriging with the U criterion.

Each response has a scikit-learn Gaussian process. A verdict, or the solver's returning at all,
is kriged as ±1. U is the least margin to any limit, in standard deviations, without its sign.
"""

import numpy as np
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

_SHORTLIST = 300
_MOST_LENGTH_SCALES = 25  # wider inputs, which are one-hot pools, share one
_RESTART_GROWTH = 1.4


class Surface:
    """One response's Gaussian process. A refit starts from the last optimum, and at times anew."""

    def __init__(self, smoothness, bounds):
        self._smoothness, self._bounds = smoothness, np.array(bounds)
        self._process, self._restarted_at = None, 0

    def fit(self, inputs, values):
        centre, spread = values.mean(), values.std() or 1.0
        self._limits = (self._bounds - centre) / spread
        starts = [self._process.kernel_] if self._process else []
        if len(values) >= _RESTART_GROWTH * self._restarted_at:
            starts.append(self._first_kernel(inputs.shape[1]))
            self._restarted_at = len(values)
        fits = [
            GaussianProcessRegressor(kernel, optimizer=_optimise).fit(
                inputs, (values - centre) / spread
            )
            for kernel in starts
        ]
        self._process = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_)

    def margin(self, inputs):
        """How far inside its limits the response is predicted to be."""
        mean = self._process.predict(inputs)
        return np.minimum(mean - self._limits[0], self._limits[1] - mean)

    @property
    def noise(self):
        return self._process.kernel_.k2.noise_level

    def variance(self, inputs):
        return self._process.predict(inputs, return_std=True)[1] ** 2 - self.noise

    def covariance(self, inputs):
        return self._process.predict(inputs, return_cov=True)[1] - self.noise * np.eye(len(inputs))

    def _first_kernel(self, columns):
        scales = np.full(columns if columns <= _MOST_LENGTH_SCALES else 1, np.sqrt(columns))
        shape = Matern(scales, (0.05, 1e3), nu=self._smoothness)
        return ConstantKernel(1.0, (1e-2, 1e4)) * shape + WhiteKernel(1e-2, (1e-8, 1.0))


def _optimise(objective, start, bounds):
    options = {"maxfun": 60, "ftol": 1e-6}
    found = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B", options=options)
    return found.x, found.fun


class Kriging:
    """The surfaces of one problem. `smoothness` is Matérn's ν; infinity gives the RBF kernel."""

    candidates = 10_000

    def __init__(self, smoothness, problem, mode, seed):
        self._smoothness, self._problem, self._mode = smoothness, problem, mode
        self._surfaces = {}

    def fit(self, inputs, values):
        if self._mode == "verdict":
            self._fit("verdict", inputs, np.where(self._problem.passes(values), 1.0, -1.0))
            return
        returned = ~np.any(np.isnan(list(values.values())), axis=0)
        for name, response in self._problem.space.numbers.items():
            self._fit(name, inputs[returned], values[name][returned], response.bounds)
        if not returned.all():
            self._fit("returned", inputs, np.where(returned, 1.0, -1.0))

    def _fit(self, name, inputs, values, bounds=(0, np.inf)):
        self._surfaces.setdefault(name, Surface(self._smoothness, bounds)).fit(inputs, values)

    def passes(self, inputs):
        return np.all([each.margin(inputs) >= 0 for each in self._surfaces.values()], axis=0)

    def choose(self, inputs, n):
        """Least U first, each choice then taken as run at its predicted value (the believer)."""
        surfaces = list(self._surfaces.values())
        margins = np.array([each.margin(inputs) for each in surfaces])
        variances = np.array([each.variance(inputs) for each in surfaces])
        shortlist = np.argsort(_u(margins, variances))[:_SHORTLIST]
        covariances = [each.covariance(inputs[shortlist]) for each in surfaces]
        chosen = []
        for _ in range(n):
            u = _u(margins[:, shortlist], np.array([np.diag(each) for each in covariances]))
            u[chosen] = np.inf
            chosen.append(best := int(np.argmin(u)))
            for surface, covariance in zip(surfaces, covariances, strict=True):
                column = covariance[best].copy()
                covariance -= np.outer(column, column) / (max(column[best], 0) + surface.noise)
        return shortlist[chosen]


def _u(margins, variances):
    return np.abs(np.min(margins / np.sqrt(np.maximum(variances, 1e-12)), axis=0))
