import numpy as np
import pytest

import peira
from peira.space import Evidence, Label, Levels, Range, Space
from peira.strategies.catalogue import strategy_from
from peira.strategies.salient_neighbors import SalientNeighbors, salient, same_class_interval
from peira.strategies.space_filling import SpaceFilling

POSITIONS = np.array([0.1, 0.2, 0.3, 0.5, 0.6, 0.6, 0.7, 0.8, 0.9, np.nan])
CODES = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("position", "interval"),
    [
        (0.2, (0.1, 0.3)),
        (0.8, (0.7, 0.8)),
        (0.5, (0.4, 0.55)),  # alone, so widened toward its neighbours
        (0.6, (0.55, 0.65)),  # seen with both classes
        (0.9, (0.85, 1.0)),  # alone at the end of the scale
    ],
)
def test_same_class_intervals(position, interval):
    order = np.random.default_rng(0).permutation(len(CODES))
    assert same_class_interval(POSITIONS[order], CODES[order], position) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("beta", "chosen"), [(0, [0, 1, 2]), (0.3, [0, 1]), (None, [0, 1]), (0.45, [1]), (1, [1])]
)
def test_beta_selects_on_sizes_though_the_signed_sum_is_zero(beta, chosen):
    assert np.flatnonzero(salient(np.array([4.0, -5.0, 1.0]), beta)).tolist() == chosen


@pytest.mark.parametrize("beta", [-0.1, 2, "high", float("nan")])
def test_a_bad_beta_is_named(beta):
    with pytest.raises(peira.PeiraError, match="beta must be"):
        strategy_from({"name": "salient-neighbors", "beta": beta})


def runs_of(space, points, passes):
    return Evidence.of(space, points, [{"y": bool(each)} for each in passes])


def choose(space, evidence, n, seed=0, strategy=None):
    strategy = strategy or SalientNeighbors()
    return strategy.choose(space, evidence, None, n, np.random.default_rng(seed))


@pytest.mark.parametrize("pool", [None, np.random.default_rng(1).random((3000, 2))])
def test_experiments_keep_the_salient_value_of_a_mistake_and_vary_the_rest(pool):
    space = Space({"x": Range(0, 1), "idle": Range(0, 1)}, {"y": Label([True])}, pool=pool)
    points = space.candidates(300, np.random.default_rng(0), np.empty((0, 2)))
    muddled = np.abs(points[:, 0] - 0.7) < 0.06
    passes = np.where(muddled, np.arange(300) % 2, points[:, 0] > 0.7)
    evidence = runs_of(space, points, passes)
    chosen = np.vstack([choose(space, evidence, 2, seed) for seed in range(12)])
    assert np.mean(np.abs(chosen[:, 0] - 0.7) < 0.08) > 0.7
    assert chosen[:, 1].std() > 0.2


def test_with_no_mistake_it_explores():
    space = Space({"x": Range(0, 1)}, {"y": Label([True])})
    points = np.r_[np.linspace(0, 0.2, 20), np.linspace(0.8, 1, 20)]
    evidence = runs_of(space, points, points > 0.5)
    assert np.array_equal(choose(space, evidence, 5), choose(space, evidence, 5, 0, SpaceFilling()))


def test_constraints_and_levels_hold_until_the_grid_is_used_up():
    factors = {"a": Range(0, 5, step=1), "b": Range(0, 3, step=1), "kind": Levels(["p", "q"])}
    space = Space(factors, {"y": Label([True])}, ["a + b <= 6"])
    done, left = np.split(np.random.default_rng(0).permutation(space.listed), [36])
    evidence = runs_of(space, done, np.arange(36) % 2).awaiting(left[:1])
    assert sorted(choose(space, evidence, 20).tolist()) == sorted(left[1:].tolist())


def refine(threshold, seed=0):
    """The paper's loop: experiment and retrain until the error is under the threshold."""
    study = peira.Study(
        {"x": Range(0, 1), "z": Range(0, 1), "idle": Range(0, 1)},
        {"y": Label([True])},
        model="network",
        strategy="salient-neighbors",
        seed=seed,
    )
    study.run(lambda at: {"y": at["x"] + at["z"] ** 2 < 0.8}, budget=400, target_error=threshold)
    return study


def test_refinement_stops_at_the_users_threshold():
    loose, tight = refine(0.2), refine(0.06)
    assert len(loose.runs) < len(tight.runs) < 400
    points = np.random.default_rng(0).random((5000, 3))
    truth = points[:, 0] + points[:, 1] ** 2 < 0.8
    for study, threshold in ((loose, 0.2), (tight, 0.06)):
        assert study.assess().high < threshold
        assert np.mean(study.planner.fitted().predict(points).passes != truth) < threshold
