from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira.explain.assessment import assessed
from peira.explain.interval import interval
from peira.explain.reading import Reading
from peira.explain.scores import Score

READING = Reading(
    model="m",
    runs=400,
    after=400,
    points=4096,
    finite=False,
    pool=False,
    known=0.0,
    doubts=[0.001, 0.2],
    shares=[0.9, 0.1],
    guess=0.5,
    failure_share=0.0,
    variances={},
    spreads={},
    churn=0.02,
)


def audit(doubt, loss):
    return Score(400, 399, 400, READING.expected, doubt, float(loss), 1.0, False, {}, {}, 0.0, None)


@pytest.mark.parametrize("chances", [(0.001, 0.2), (0.1, 0.4), (0.0, 0.03)])
def test_many_audits_overrule_the_model(chances):
    rng = np.random.default_rng(0)
    bands = rng.choice(2, 1500, p=READING.shares)
    scores = [audit(READING.doubts[band], rng.random() < chances[band]) for band in bands]
    low, _, high = interval([READING], scores)
    truth = np.dot(chances, READING.shares)
    assert low < truth < high < 3 * (truth + 0.005)


def test_a_model_without_doubt_is_still_bounded_by_its_churn():
    certain = replace(READING, doubts=[0.0], shares=[1.0], churn=0.08)
    assert interval([certain], [audit(0, False)] * 3)[2] > 0.08


def test_a_surface_whose_misses_are_thrice_as_expected_has_thrice_the_error():
    surface = replace(READING, doubts=[0.0004], shares=[1.0], variances={"y": 1.0}, churn=0.001)
    low, _, high = interval([surface], [audit(0.0004, 0.0036)._replace(expected=0.0004)] * 60)
    assert low < 0.06 < high < 0.15


@given(
    st.floats(0, 0.5),
    st.floats(0, 1),
    st.floats(1e-4, 1),
    st.booleans(),
    st.lists(st.tuples(st.floats(0, 0.5), st.booleans()), min_size=1, max_size=30),
)
def test_the_figures_are_finite_and_in_order(doubt, churn, share, surface, tests):
    variances = {"y": 1.0} if surface else {}
    reading = replace(READING, doubts=[doubt], shares=[share], churn=churn, variances=variances)
    low, error, high = interval([reading], [audit(*each) for each in tests])
    assert 0 <= low <= error <= high <= (2.1 if surface else share)


def test_runs_needed_count_on_pockets_shrinking_though_doubt_has_stopped_falling():
    settled = replace(READING, doubts=[1e-5], shares=[1.0], churn=0.0)
    readings = [replace(settled, runs=runs) for runs in (200, 300, 400)]
    found = assessed(readings, [audit(1e-5, False)] * 390, 400, None)
    assert 400 <= found.runs_needed < 1600
