from dataclasses import replace

import numpy as np
import pytest

from peira import Label, Levels, Number, Range
from peira.models.concepts import ConceptLearner
from peira.models.learner import PerResponse
from peira.space import Evidence, Space

RNG = np.random.default_rng(0)


def fitted(space, evidence):
    return PerResponse(ConceptLearner()).fit(space, evidence, {}, np.random.default_rng(0))


def test_a_number_is_forecast_with_its_chance_of_passing():
    space = Space({"x": Range(0, 1), "idle": Range(1, 9, log=True)}, {"y": Number(min=2, max=7)})
    points, asked = space.sample(200, RNG), space.sample(500, RNG)
    evidence = Evidence.of(space, points, [{"y": 10 * x + RNG.normal(0, 0.3)} for x, _ in points])
    prediction, truth = fitted(space, evidence).predict(asked), 10 * asked[:, 0]
    assert np.abs(prediction.numbers["y"].mean - truth).mean() < 0.2
    assert prediction.numbers["y"].std.mean() == pytest.approx(0.35, abs=0.15)
    assert np.mean(prediction.passes == ((truth > 2) & (truth < 7))) > 0.95


def test_a_wide_noisy_pool_with_an_id_and_gaps():
    factors = {f"x{i}": Range(0, 1) for i in range(40)} | {"id": Levels(range(1500))}
    pool = np.column_stack([RNG.random((1500, 40)), np.arange(1500)])
    truth = pool[:, 0] + pool[:, 1] > 1
    pool[:, 2:40][RNG.random((1500, 38)) < 0.1] = np.nan
    space = Space(factors, {"ok": Label(passing=[True])}, pool=pool)
    told = [{"ok": ok != (RNG.random() < 0.1)} for ok in truth[:500]]
    prediction = fitted(space, Evidence.of(space, pool[:500], told)).predict(pool[500:])
    assert np.mean(prediction.passes == truth[500:]) > 0.87


def test_old_runs_count_for_less():
    space = Space({"x": Range(0, 1)}, {"mode": Label(passing=["new"])})
    evidence = Evidence.of(space, space.sample(200, RNG), [{"mode": "old"}, {"mode": "new"}] * 100)
    evidence = replace(evidence, weights=np.tile([0.1, 1.0], 100))
    assert fitted(space, evidence).predict(space.sample(50, RNG)).p_pass.mean() > 0.8


def test_two_runs_are_enough_and_leave_doubt():
    space = Space({"x": Range(0, 1)}, {"y": Number(max=1)})
    evidence = Evidence.of(space, np.array([[0.1], [0.9]]), [{"y": 0}, {"y": 2}])
    low, high = fitted(space, evidence).predict(np.array([[0.0], [1.0]])).p_pass
    assert 0.01 < high < 0.5 < low < 0.99
