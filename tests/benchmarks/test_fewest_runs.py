import numpy as np
import pytest

from benchmarks.fewest_runs import formulas
from benchmarks.fewest_runs.problems import problem
from benchmarks.fewest_runs.reach import runs_to_reach


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ([8, 4, 1, 1], 25),
        ([8, 1, 4, 1], 35),  # a lucky dip does not count
        ([8, 4, 0, 0], 30),
        ([2, 2, 1, 1], 10),
        ([8, 1, 1, 3], None),
    ],
)
def test_runs_to_reach_an_error(errors, expected):
    runs = np.array([10, 20, 30, 40])
    assert runs_to_reach(runs, np.array(errors), 2) == pytest.approx(expected)


def test_hartmann_has_its_known_minimum():
    best = np.array([[0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]])
    assert formulas.hartmann(*best.T)["value"] == pytest.approx(-3.32237, abs=1e-4)


@pytest.mark.parametrize("mode", ["verdict", "numbers"])
@pytest.mark.parametrize("name", ["mixed-strut", "noisy-piston", "welded-beam"])
def test_a_study_is_told_what_the_peers_are(name, mode):
    own = problem(name)
    study = own.study(mode, 3, strategy="space-filling")
    study.run(own.simulator(mode, 3), budget=40)
    evidence = study.planner.evidence()
    passed = evidence.passed(study.space)
    assert np.array_equal(passed, own.passes(own.measure(evidence.points, 3)))
    assert 0 < passed.sum() < 40
