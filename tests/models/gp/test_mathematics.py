"""Each formula against its plain twin."""

import numpy as np
import pytest
from scipy import stats

from peira.models.gp.accounts import Guess
from peira.models.gp.classification import ClassRuns, SiteRegression
from peira.models.gp.kernel import Kernel
from peira.models.gp.posterior import staleness
from peira.models.gp.regression import NumberRuns, Regression, tail
from peira.models.gp.warps import Warp, warps_for
from peira.space import Number, Space
from tests.models.gp import naive
from tests.models.studies import LIMITED, MIXED, cube, rng


def number_runs(factors, count):
    space = Space(factors, LIMITED)
    points = space.sample(count, rng())
    values = np.exp(np.sin(points[:, 0])) + points[:, 1]
    warps = warps_for(values, Number(), np.empty(0))
    return NumberRuns(space, points, np.ones(count), values, warps)


def some_theta(runs, ridges):
    weights = rng(2).normal(0, 0.4, ridges * runs.inputs[0].columns.shape[1])
    return np.append(runs.prior().start(rng(1)), weights)


@pytest.mark.parametrize("ridges", [0, 2])
def test_the_posterior_is_the_textbook_one(ridges):
    runs = number_runs(cube(3, -1, 1), 12)
    theta, fresh = some_theta(runs, ridges), runs.space.sample(5, rng(3))
    (mode,) = runs.explain(Guess(0, 1, theta[None]), 0).modes
    noise, both = np.exp(theta[12]), np.vstack([runs.points, fresh])
    joint = naive.covariance(theta, both, both)
    gain = np.linalg.solve(joint[:12, :12] + noise * np.eye(12), joint[:12, 12:]).T
    left = joint[12:, 12:] - gain @ joint[:12, 12:]
    variance = left.diagonal() + noise
    mean = gain @ runs.warps.targets[:, mode.choice]
    assert np.array(mode.posterior.moments(fresh)) == pytest.approx(np.array([mean, variance]))
    correlation = left / np.sqrt(np.outer(variance, variance))
    assert mode.posterior.correlation(fresh) == pytest.approx(correlation, abs=1e-6)


@pytest.mark.parametrize("ridges", [0, 2])
def test_gradients_match_finite_differences(ridges):
    runs = number_runs(MIXED, 15)
    theta, stale = some_theta(runs, ridges), staleness(np.repeat([0.3, 1, 1], 5))
    shared, warps = (runs.bases[1], runs.inputs[1]), runs.warps
    for function in (
        Regression(*shared, warps.targets, warps.log_slopes.sum(axis=0), stale).likelihood,
        SiteRegression(*shared, warps.targets[:, 0], np.linspace(0.1, 2, 15), stale).likelihood,
        runs.prior().log_density,
    ):
        expected = naive.slope(lambda theta, function=function: function(theta)[0], theta)
        assert function(theta)[1] == pytest.approx(expected, rel=1e-3, abs=1e-5)


def test_expectation_propagation_is_close_to_the_exact_answer():
    space = Space(cube(2, -1, 1), LIMITED)
    points = space.sample(7, rng(4))
    signs = np.where(points.sum(axis=1) > 0, 1.0, -1.0)
    runs = ClassRuns(space, points[:6], np.ones(6), (signs[:6] > 0) * 1.0)
    theta = runs.prior().start()
    account = runs.explain(Guess(0, 1, theta[None]), 0)
    nugget = Kernel.of(runs.bases[0], theta).nugget
    joint = naive.covariance(theta, points, points) + nugget * np.eye(7)
    evidence = naive.chance_of_signs(joint[:6, :6], signs[:6])
    found = account.score - runs.prior().log_density(theta)[0]
    assert found == pytest.approx(np.log(evidence), abs=0.15)
    mean, variance = account.posteriors[0].moments(points[6:])
    exact = naive.chance_of_signs(joint, signs) / evidence
    assert stats.norm.cdf(signs[6] * mean / np.sqrt(variance)) == pytest.approx(exact, abs=0.03)


def test_the_tail_is_students():
    places = np.array([-np.inf, -30, -1, 0, 0.3, 5, 1e3])
    assert tail(places) == pytest.approx(stats.t(4).sf(places), rel=1e-9)


def test_every_warp_can_be_undone_and_knows_its_slope():
    values = np.array([0.5, 1, 2, 7, 30])
    warps = warps_for(values, Number(max=3), np.array([35.0]))
    for row, targets, slopes in zip(warps.table, warps.targets.T, warps.log_slopes.T, strict=True):
        warp = Warp(*row)
        assert warp.undo(targets) == pytest.approx(values)
        rise = (warp(2 + 1e-5) - warp(2 - 1e-5)) / 2e-5
        assert np.exp(slopes[2]) == pytest.approx(rise * np.ptp(values), rel=1e-4)
