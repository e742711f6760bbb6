from dataclasses import replace

import numpy as np
import pytest

from peira.models.catalogue import model_from
from peira.models.learner import PerResponse
from peira.models.network.committee import Examples, Recipe
from peira.models.network.learner import CommitteeLearner
from peira.space import Evidence, Label, Levels, Number, Range, Space

NETWORK = model_from("network")
SQUARE = {"a": Range(-1, 1), "b": Range(-1, 1)}


def evidence(space, simulate, runs, seed=0):
    points = space.sample(runs, np.random.default_rng(seed))
    return Evidence.of(space, points, [simulate(**space.decode(point)) for point in points])


def fit(space, runs, memory=None, model=NETWORK):
    return model.fit(space, runs, memory or {}, np.random.default_rng(0))


def error(space, fitted, simulate):
    test = evidence(space, simulate, 1000, seed=9)
    return np.mean(fitted.predict(test.points).passes != test.passed(space))


def disc(a, b, **_):
    return {"y": "in" if a * a + b * b < 0.5 else "out"}


def test_a_closed_boundary_is_learned_and_idle_inputs_are_silenced():
    space = Space(SQUARE | {f"idle{i}": Range(0, 1) for i in range(8)}, {"y": Label(["in"])})
    fitted = fit(space, evidence(space, disc, 200))
    assert error(space, fitted, disc) < 0.05
    lengths = np.linalg.norm(fitted.labels["y"].committee.network.layers[0], axis=(0, 1))
    assert set(np.argsort(-lengths)[:2]) == {10, 11}  # the squares of a and b
    assert np.median(lengths) < 0.05 * lengths.max()


def test_three_classes_with_an_unordered_factor():
    def simulate(a, b, kind):
        return {"y": "crack" if a > 0.3 else "ok" if (b > 0) == (kind == "p") else "bend"}

    space = Space(SQUARE | {"kind": Levels(["p", "q", "r"])}, {"y": Label(["ok"])})
    assert error(space, fit(space, evidence(space, simulate, 250)), simulate) < 0.06


def test_a_power_law_is_forecast_in_its_own_unit_with_a_fair_spread():
    def simulate(a, b):
        return {"y": 1e6 * a**3 / b}

    space = Space({"a": Range(1, 9), "b": Range(1, 5)}, {"y": Number(min=-1, max=4e7)})
    fitted, test = fit(space, evidence(space, simulate, 80)), evidence(space, simulate, 500, 1)
    forecast, truth = fitted.predict(test.points).numbers["y"], test.numbers["y"]
    assert np.median(np.abs(forecast.mean / truth - 1)) < 0.02
    assert np.mean(np.abs(forecast.mean - truth) < 2 * forecast.std) > 0.85
    assert np.median(forecast.std / truth) < 0.1
    assert error(space, fitted, simulate) < 0.02


@pytest.mark.parametrize("offset", [0, 1e9])
def test_one_wild_value_or_a_large_offset_does_no_harm(offset):
    def simulate(a, b):
        return {"y": offset + 1e-3 * (a + b * b)}

    space = Space(SQUARE, {"y": Number(max=offset + 3e-4)})
    runs = evidence(space, simulate, 150)
    runs.numbers["y"][np.argmax(runs.numbers["y"])] += 1e6
    assert error(space, fit(space, runs), simulate) < 0.05


def test_mixed_results_at_one_point_give_their_share():
    space = Space({"x": Range(0, 1, step=1)}, {"y": Label(["ok"])})
    results = [{"y": label} for label in ["ok"] * 6 + ["no"] * 14]
    runs = Evidence.of(space, np.repeat([1.0, 0.0], 10), results)
    assert fit(space, runs).predict(np.ones((1, 1))).p_pass == pytest.approx(0.6, abs=0.15)


def test_discounted_runs_give_way_to_current_ones():
    def moved(a, b):
        return {"y": "in" if a > 0.4 else "out"}

    space = Space(SQUARE, {"y": Label(["in"])})
    points = space.sample(300, np.random.default_rng(0))
    results = [moved(a + 0.8 * (i < 200), b) for i, (a, b) in enumerate(points)]
    runs = Evidence.of(space, points, results)
    discounted = replace(runs, weights=np.where(np.arange(300) < 200, 0.02, 1.0))
    assert error(space, fit(space, discounted), moved) < 0.06
    assert error(space, fit(space, runs), moved) > 0.2


def test_training_goes_on_from_saved_weights():
    space = Space(SQUARE, {"y": Label(["in"])})
    runs = evidence(space, disc, 400)
    hasty = PerResponse(CommitteeLearner(Recipe(steps=2, decay=0.01)))
    warm, cold = (
        np.abs(fit(space, runs, memory, hasty).predict(runs.points).p_pass - runs.passed(space))
        for memory in (fit(space, runs).memory, {})
    )
    assert warm.mean() < cold.mean() / 4


def test_saved_weights_of_another_shape_are_passed_over():
    space, wider = (Space(f, {"y": Label(["in"])}) for f in (SQUARE, SQUARE | {"c": Range(0, 1)}))
    memory, runs = fit(space, evidence(space, disc, 40)).memory, evidence(wider, disc, 40)
    with_it, without = (fit(wider, runs, m).predict(runs.points).p_pass for m in (memory, {}))
    assert np.array_equal(with_it, without)


def test_noise_raises_the_decay():
    rng = np.random.default_rng(0)
    columns = rng.uniform(-1, 1, (300, 6))

    def decay(flipped):
        codes = (columns[:, :3].sum(axis=1) > 0) ^ (rng.random(300) < flipped)
        return (
            Recipe().train(Examples.of_classes(columns, np.ones(6, bool), codes, 2), {}, rng).decay
        )

    assert decay(0.2) > decay(0.0)
