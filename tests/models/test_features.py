import numpy as np
import pytest
from scipy.spatial.distance import pdist

from peira.models.doubt import doubt
from peira.models.features import Features
from peira.models.protocol import LabelForecast, NumberForecast, Prediction
from peira.space import Label, Levels, Number, Range, Space
from tests.models.studies import LIMITED, MIXED, SQUARE


def test_each_factor_runs_from_minus_one_to_one_on_its_own_scale():
    features = Features.of(Space(MIXED, LIMITED))
    points = np.array([[1, 10, 6, 1, 2], [np.nan] * 5])
    expected = [[-1, -1 / 3, 1, 0, 0, 0, 1], [0, 0, 0, 0, 1 / 3, 1 / 3, 1 / 3]]
    assert features(points) == pytest.approx(np.array(expected))
    assert features.factors.tolist() == [0, 1, 2, 3, 4, 4, 4]


def test_many_levels_take_few_columns_and_stay_apart():
    features = Features.of(Space({"part": Levels(range(300))}, LIMITED))
    matrix = features(np.arange(300.0)[:, None])
    assert matrix.shape == (300, 24)
    assert pdist(matrix).min() > 0.4


def test_a_pools_idle_columns_are_left_out_and_its_gaps_flagged():
    factors = {"id": Levels(range(100)), "same": Range(0, 2), "x": Range(0, 99)}
    pool = np.column_stack([np.arange(100), np.ones(100), np.arange(100)])
    pool[50, 2] = np.nan
    features = Features.of(Space(factors, LIMITED, pool=pool))
    assert features.factors.tolist() == [2, 2]
    assert np.flatnonzero(features(pool)[:, 1]).tolist() == [50]


def test_logs_draw_in_a_long_tail_that_starts_at_zero():
    amounts = np.append(np.zeros(800), np.geomspace(1, 1e4, 200))
    pool = np.column_stack([amounts, np.linspace(-1, 1, 1000)])
    space = Space({"amount": Range(0, 1e4), "even": Range(-1, 1)}, LIMITED, pool=pool)
    own, logs = (Features.of(space, log=log)(np.array([[1e3, 0.5]]))[0] for log in (False, True))
    assert own[0] < -0.7 and logs[0] > 0 and own[1] == logs[1]


@pytest.mark.parametrize(
    "responses, expected",
    [
        ({"y": Number(max=1)}, [0.1, 0.4]),
        ({"y": Number(), "kind": Label()}, [0.3, 0.5]),
        ({"y": Number()}, [0.5, 0.5]),
    ],
)
def test_doubt_follows_the_goal(responses, expected):
    ones = np.ones(2)
    number = NumberForecast(np.array([0.0, 2.0]), ones, np.array([0.9, 0.4]))
    label = LabelForecast(("a", "b"), np.array([[0.3, 0.7], [0.5, 0.5]]), ones)
    prediction = Prediction({"y": number}, {"kind": label}, 0 * ones)
    assert doubt(Space(SQUARE, responses), prediction) == pytest.approx(expected)
