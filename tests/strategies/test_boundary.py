from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.special import ndtr

from peira.models.learner import Outlook
from peira.models.protocol import NumberForecast, Prediction
from peira.space import Levels, Number, Space, distinct
from peira.strategies.boundary.lookahead import Lookahead
from peira.strategies.boundary.remote import remote_rows
from peira.strategies.boundary.strategy import Boundary
from peira.strategies.space_filling import SpaceFilling
from tests.models.studies import LIMITED, SQUARE, VERDICT, evidence_of, explore, fit, rng, verdicts


def disc(a, b):
    return np.hypot(a - 0.5, b - 0.5) / 0.35


@dataclass
class Diagonal:
    """A user's own fitted model, in doubt along a + b = 1."""

    name = "diagonal"

    def predict(self, points):
        mean = points.sum(axis=1)
        forecast = NumberForecast(mean, np.full(len(mean), 0.02), ndtr((1 - mean) / 0.02))
        return Prediction({"y": forecast}, {}, 0 * mean)


def diagonal_study(pool=None):
    space = Space(SQUARE, LIMITED, pool=pool)
    points = space.sample(10, rng())
    return space, evidence_of(space, points, y=points.sum(axis=1))


@pytest.mark.parametrize("batch", [1, 8])
def test_it_beats_an_even_spread_one_at_a_time_or_in_batches(batch):
    space = Space(SQUARE, VERDICT)
    fresh, errors = space.sample(5000, rng(1)), []
    for strategy, size in ((Boundary(), batch), (SpaceFilling(), 48)):
        _, model = explore(strategy, space, lambda *x: verdicts(disc(*x) < 1), 48, batch=size)
        errors.append(np.mean(model.predict(fresh).passes != (disc(*fresh.T) < 1)))
    assert errors[0] < errors[1] / 2


def test_any_fitted_model_gets_doubtful_runs_that_are_far_apart():
    space, evidence = diagonal_study()
    chosen = Boundary().choose(space, evidence, Diagonal(), 5, rng())
    assert np.abs(chosen.sum(axis=1) - 1).max() < 0.1
    assert pdist(chosen).min() > 0.07


def test_pending_runs_are_kept_clear_of():
    space, evidence = diagonal_study()
    for seed in range(5):
        evidence = evidence.awaiting(Boundary().choose(space, evidence, Diagonal(), 1, rng(seed)))
    assert pdist(evidence.pending).min() > 0.1


def test_a_large_batch_from_a_large_pool_keeps_to_the_doubt():
    space, evidence = diagonal_study(pool=rng().random((50_000, 2)))
    chosen = Boundary().choose(space, evidence, Diagonal(), 150, rng())
    assert len(distinct(chosen, evidence.taken)) == 150
    assert np.median(np.abs(chosen.sum(axis=1) - 1)) < 0.05


def test_one_outcome_alone_is_met_with_an_even_spread():
    space = Space(SQUARE, VERDICT)
    ours, even = (
        explore(strategy, space, lambda a, b: verdicts(a < 2), 20)[0]
        for strategy in (Boundary(), SpaceFilling())
    )
    assert np.array_equal(ours, even)


def test_numbers_lead_to_a_limit_not_yet_crossed():
    points, _ = explore(Boundary(), Space(SQUARE, {"y": Number(max=1.9)}), np.add, 20)
    assert points[:10].sum(axis=1).max() < 1.9 < points.sum(axis=1).max()


@pytest.mark.parametrize("beside", [{}, {"load": Number(max=0.2)}])
def test_a_surface_is_sampled_where_it_is_least_sure(beside):
    space = Space(SQUARE, {"y": Number()} | beside)
    points = space.sample(30, rng()) * [0.5, 1]
    evidence = evidence_of(space, points, y=np.sin(9 * points.prod(axis=1)), load=points[:, 0])
    chosen = Boundary().choose(space, evidence, fit("gp", space, evidence), 8, rng())
    assert np.sum(cdist(chosen, points).min(axis=1) > 0.15) >= 3


@pytest.mark.parametrize("responses", [LIMITED, {"y": Number()}])
def test_runs_stop_going_where_the_solver_fails(responses):
    def truth(a, b):
        return np.sin(7 * a) * 0.3 + 2 * b

    points, _ = explore(Boundary(), Space(SQUARE, responses), truth, 50, fails=lambda a, b: a > 0.5)
    assert np.sum(points[25:, 0] > 0.6) <= 3  # chance would give 10


def test_gains_are_those_of_conditioning_outright():
    places, stakes, noise = rng().random((9, 1)), rng(1).random(5), np.full(9, 0.2)
    prior = 0.8 * np.exp(-cdist(places, places))

    def deviations(runs):
        seen = prior[np.ix_(runs, runs)] + np.diag(noise[runs])
        return np.sqrt(1 - np.diag(prior[:, runs] @ np.linalg.solve(seen, prior[runs])))[:5]

    view = Lookahead(Outlook(prior, noise), stakes, np.ones(9))
    view.plan(2)
    view.plan(7)
    expected = [stakes @ (deviations([2, 7]) - deviations([2, 7, run])) for run in range(9)]
    assert view.gains() == pytest.approx(expected, rel=5e-3)


def test_a_level_that_no_run_has_had_is_tried_however_sure_the_model_is():
    space = Space(SQUARE | {"alloy": Levels(list("pqrstu"))}, LIMITED)
    points = space.sample(200, rng())
    points = points[points[:, 2] != 4][:40]
    evidence = evidence_of(space, points, y=points[:, :2].sum(axis=1))

    class SureOfIt(Diagonal):
        def predict(self, points):
            return super().predict(points[:, :2] + (points[:, 2:] == 4))

    chosen = Boundary().choose(space, evidence, SureOfIt(), 10, rng())
    assert len(chosen) == 10 and np.sum(chosen[:, 2] == 4) == 1


def test_a_pools_far_cluster_is_tried_once_the_model_has_little_doubt():
    bulk, cluster = rng().uniform(0.4, 0.6, (2000, 2)), rng().uniform(0, 0.01, (4, 2))
    space = Space(SQUARE, LIMITED, pool=np.vstack([bulk, cluster]))
    evidence = evidence_of(space, bulk[:40], y=bulk[:40].sum(axis=1))

    class Sharp(Diagonal):
        def predict(self, points):
            return super().predict(0.5 + 100 * (points - 0.5))

    chosen = Boundary().choose(space, evidence, Sharp(), 10, rng())
    assert len(distinct(chosen, evidence.taken)) == 10
    assert np.sum(chosen.sum(axis=1) < 0.1) == 1


def test_no_row_is_remote_in_an_evenly_spread_pool():
    rows = rng().permutation(np.indices([3] * 6).reshape(6, -1).T.astype(float))
    space = Space(dict.fromkeys("abcdef", Levels(list("pqr"))), LIMITED, pool=rows)
    assert not len(remote_rows(space, rows[40:], rows[:40], 5))
