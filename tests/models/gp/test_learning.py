"""What the Gaussian process finds in few runs, and what does not throw it."""

from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from peira.models.doubt import doubt
from peira.models.gp.accounts import Guess
from peira.models.gp.forecasts import NumberProcess, reconciled
from peira.models.gp.kernel import Kernel
from peira.models.gp.regression import NumberRuns
from peira.models.gp.search import Findings
from peira.models.gp.warps import warps_for
from peira.space import Label, Number, Range, Space
from tests.models.studies import (
    LIMITED,
    SQUARE,
    VERDICT,
    cube,
    evidence_of,
    fit,
    learned,
    rng,
    verdicts,
)


def relative_error(factors, truth, runs):
    fitted, fresh = learned("gp", factors, {"y": Number()}, truth, runs)
    misses = fitted.predict(fresh).numbers["y"].mean - truth(*fresh.T)
    return np.median(np.abs(misses)) / np.std(truth(*fresh.T))


def grown(space, truth, runs):
    """A model that has met the runs ten at a time, as in a study."""
    points, memory = space.sample(runs, rng()), {}
    for count in range(20, runs + 1, 10):
        evidence = evidence_of(space, points[:count], y=truth(*points[:count].T))
        fitted = fit("gp", space, evidence, memory, seed=count)
        memory = fitted.memory
    return fitted


def test_a_power_law_takes_a_handful_of_runs():
    assert relative_error(cube(4, 1, 10), lambda a, b, c, d: a * b**2 / c**3 / d, 14) < 1e-3


def test_two_active_factors_are_found_among_twenty():
    assert relative_error(cube(20), lambda *x: np.sin(5 * x[3]) + x[11] ** 2, 35) < 0.01


def test_a_ridge_across_the_factors_is_found():
    assert relative_error(cube(5), lambda *x: np.sin(2 * sum(x) - x[0]), 60) < 0.02


def test_the_worst_of_several_numbers_keeps_its_kink():
    def worst(a, b, c):
        return np.maximum(a + b * b, 1.5 - a - c)

    space = Space(cube(3), LIMITED)
    fresh = space.sample(2000, rng(1))
    mean = grown(space, worst, 50).predict(fresh).numbers["y"].mean
    assert np.quantile(np.abs(mean - worst(*fresh.T)), 0.95) < 2e-3


def test_a_cliff_that_three_runs_have_found_does_not_claim_the_space():
    space = Space(cube(3), LIMITED)
    cliff = [[0.97, 0.98, 0.3], [0.99, 0.93, 0.7], [0.94, 0.96, 0.5]]
    points = np.vstack([0.9 * space.sample(60, rng()), cliff])
    values = np.append(points[:60, 0] + points[:60, 2] ** 2, [5.0, 3.0, 2.0])
    warps = warps_for(values, LIMITED["y"], np.empty(0))
    runs = NumberRuns(space, points, np.ones(63), values, warps)
    owners = np.repeat([0.0, 1.0], [60, 3])
    account = runs.explain(Guess(0, 1, np.tile(runs.prior(2).mean, (2, 1)), owners), 8)
    fresh = 0.9 * space.sample(2000, rng(1))

    def error(account):
        found = NumberProcess(Findings([account], np.ones(1), {}), LIMITED["y"], {})
        return np.mean(
            (found.forecast(fresh).p_within > 0.5) != (fresh[:, 0] + fresh[:, 2] ** 2 <= 1)
        )

    assert error(runs.finish(account)) < error(account) / 4


def test_a_verdict_with_two_ways_to_fail_gets_modes():
    space = Space(cube(3), VERDICT)
    fitted = grown(space, lambda a, b, c: verdicts((a + c < 1.2) & (b - a < 0.2)), 100)
    (found,) = fitted.labels["y"].findings.values()
    assert len(found.accounts[0].posteriors) > 1


def test_noise_is_learned_and_reported():
    fitted, fresh = learned(
        "gp", SQUARE, LIMITED, lambda a, b: a + b + rng(5).normal(0, 0.1, len(a)), 100
    )
    forecast = fitted.predict(fresh).numbers["y"]
    assert np.median(forecast.std) == pytest.approx(0.1, rel=0.25)
    assert np.abs(forecast.mean - fresh.sum(axis=1)).mean() < 0.03


@pytest.mark.parametrize("responses, seen", [(LIMITED, np.asarray), (VERDICT, None)])
def test_the_expected_error_is_near_the_true_one(responses, seen):
    def truth(a, b, c, d):
        return np.sin(4 * a * b) + np.abs(c - d)

    told = truth if seen else lambda *x: verdicts(truth(*x) <= 1)
    fitted, fresh = learned("gp", cube(4), responses, told, 60)
    prediction = fitted.predict(fresh)
    wrong = prediction.passes != (truth(*fresh.T) <= 1)
    assert 0.25 < wrong.mean() / doubt(fitted.space, prediction).mean() < 2
    assert wrong[prediction.p_pass > 0.95].mean() < 0.05


def test_replicates_that_disagree_give_their_share():
    space = Space({"x": Range(0, 2)}, VERDICT)
    evidence = evidence_of(space, np.ones((10, 1)), y=verdicts(np.arange(10) < 6))
    assert fit("gp", space, evidence).predict(np.ones((1, 1))).p_pass == pytest.approx(
        0.6, abs=0.06
    )


def test_one_wild_value_costs_no_accuracy():
    def truth(a, b):
        return np.where(np.arange(len(a)) == 9, 1e6, np.sin(a * b))

    fitted, fresh = learned("gp", SQUARE, {"y": Number(max=0.3)}, truth, 30)
    assert np.mean(fitted.predict(fresh).passes != (np.sin(fresh.prod(axis=1)) <= 0.3)) < 0.005


def test_a_region_of_values_off_the_scale_fails():
    def truth(a, b):
        return np.where(a > 0.75, 1e30, 2 * b)

    fitted, fresh = learned("gp", SQUARE, LIMITED, truth, 60)
    assert np.mean(fitted.predict(fresh).passes != (truth(*fresh.T) <= 1)) < 0.06


def test_one_wild_cell_in_a_pool_costs_no_accuracy():
    pool = rng().random((300, 2))
    passing = pool.sum(axis=1) < 1
    pool[3, 0], passing[3] = 1e6, False
    space = Space({"a": Range(0, 1e6), "b": Range(0, 1)}, VERDICT, pool=pool)
    fitted = fit("gp", space, evidence_of(space, pool[:60], y=verdicts(passing[:60])))
    assert np.mean(fitted.predict(pool).passes == passing) > 0.95


def test_stale_runs_teach_the_shape_and_fresh_ones_the_shift():
    space = Space(SQUARE, LIMITED)
    points, fresh = space.sample(52, rng()), space.sample(500, rng(1))
    new = np.arange(52) >= 40
    evidence = evidence_of(space, points, y=np.sin(4 * points[:, 0]) + points[:, 1] + 0.5 * new)
    fitted = fit("gp", space, replace(evidence, weights=np.where(new, 1, 0.05)))
    misses = fitted.predict(fresh).numbers["y"].mean - np.sin(4 * fresh[:, 0]) - fresh[:, 1] - 0.5
    assert np.abs(misses).mean() < 0.03


def test_four_classes_are_told_apart():
    def quadrant(a, b):
        return (a > 0.5) + 2 * (b > 0.4)

    fitted, fresh = learned("gp", SQUARE, {"y": Label()}, quadrant, 80)
    forecast = fitted.predict(fresh).labels["y"]
    named = np.array(forecast.classes)[forecast.probabilities.argmax(axis=1)]
    assert np.mean(named == quadrant(*fresh.T)) > 0.92


def test_thousands_of_runs_with_a_rare_class():
    def rare(a, b):
        return verdicts(np.hypot(a - 0.3, b - 0.6) < 0.08)

    fitted, fresh = learned("gp", SQUARE, VERDICT, rare, 4000)
    assert np.mean(verdicts(fitted.predict(fresh).passes) != rare(*fresh.T)) < 0.003


def test_a_corrected_run_is_not_remembered_as_it_was():
    space = Space({"x": Range(0, 1)}, VERDICT)
    points = np.linspace(0, 1, 20)[:, None]
    before = fit("gp", space, evidence_of(space, points, y=verdicts(points[:, 0] < 0.3)))
    corrected = evidence_of(space, points, y=verdicts(points[:, 0] < 0.7))
    assert fit("gp", space, corrected, before.memory).predict(np.array([[0.5]])).p_pass > 0.9


def test_predicting_takes_one_thread_and_gives_the_others_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def between(*arguments):
        during.update(threads())
        return original(*arguments)

    model, fresh = learned("gp", SQUARE, LIMITED, lambda a, b: a + b, 12)
    during, original = set(), Kernel.between
    monkeypatch.setattr(Kernel, "between", between)
    with threadpool_limits(2, "blas"):
        before = threads()
        model.predict(fresh)
        assert during == {1} and threads() == before


def test_faint_claims_of_many_classes_do_not_swamp_a_sure_one():
    contest, sure = [0.7, 0.3] + [1e-9] * 18, [0.99] + [0.02] * 19
    extremes = [[1e-9] * 19 + [0.0], [1 - 1e-9] * 20]
    chances = reconciled(np.array([contest, sure, *extremes]), 1.0)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[0, :2] == pytest.approx([0.7, 0.3], abs=1e-3)
    assert chances[1, 0] > 0.9 and chances[2, -1] == 0
