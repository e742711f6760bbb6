import numpy as np

from peira.models.blend import mixture
from peira.models.protocol import NumberForecast
from peira.space import Levels, Space
from tests.models.studies import LIMITED, SQUARE, VERDICT, evidence_of, fit, learned, rng, verdicts


def test_a_smooth_response_stays_with_the_gaussian_process():
    fitted, _ = learned("auto", SQUARE, LIMITED, lambda a, b: np.sin(3 * a) + b, 300)
    assert fitted.name == "gp"
    assert fitted.memory["y|trial|scores"].shape == (3, 100)


def test_another_learner_is_brought_in_where_it_foretells_better():
    # The verdict goes by a column with more levels than the Gaussian process has room for.
    pool = np.column_stack([rng().integers(80, size=2000), rng(1).random(2000)])
    space = Space({"part": Levels(range(80)), "a": SQUARE["a"]}, VERDICT, pool=pool)
    passing = pool[:, 0] % 2 == 0
    fitted = fit("auto", space, evidence_of(space, pool[:400], y=verdicts(passing[:400])))
    assert "concepts" in fitted.name
    assert np.mean(fitted.predict(pool).passes == passing) > 0.9


def test_a_trial_is_only_repeated_once_the_runs_have_grown():
    pool = rng().random((200, 2))
    space, memory, trials = Space(SQUARE, VERDICT, pool=pool), {}, []
    for runs in (80, 90, 100, 135):
        evidence = evidence_of(space, pool[:runs], y=verdicts(pool[:runs, 0] < 0.5))
        memory = fit("auto", space, evidence, memory).memory
        trials.append(int(memory.get("y|trial|runs", 0)))
    assert trials == [0, 90, 90, 135]


def test_a_mixture_is_as_wide_as_its_members_disagree():
    one = np.ones(1)
    members = [NumberForecast(0 * one, 4 * one, one), NumberForecast(6 * one, 4 * one, 0 * one)]
    mixed = mixture(members, np.array([0.5, 0.5]))
    assert np.allclose([mixed.mean, mixed.std, mixed.p_within], [[3], [5], [0.5]])
