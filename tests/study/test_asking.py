import numpy as np
import pytest

from peira import Failure, Label, Levels, Number, PeiraError, Range, Study
from tests.studies import line_study

PLANE = {"a": Range(0, 1), "b": Range(0, 1)}
Y = {"y": Number(max=0.5)}


def bowl(inputs):
    return {"y": inputs["a"] ** 2 + np.sin(3 * inputs["b"]) / 2}


@pytest.mark.parametrize("half", [4, 14])
def test_a_reopened_study_makes_the_same_runs_as_an_unbroken_one(tmp_path, half):
    with Study(PLANE, Y, seed=11, path=tmp_path / "s.db") as first:
        first.run(bowl, budget=half)
        first.predict([{"a": 0.5, "b": 0.5}])
    reopened, unbroken = Study(PLANE, Y, seed=11, path=tmp_path / "s.db"), Study(PLANE, Y, seed=11)
    for study in (reopened, unbroken):
        study.run(bowl, budget=2 * half)
    inputs = [tuple(run.inputs.values()) for run in reopened.runs]
    assert inputs == [tuple(run.inputs.values()) for run in unbroken.runs]
    assert len(set(inputs)) == 2 * half


def test_a_small_space_is_used_up_and_replicated_only_on_request():
    study = Study({"coats": Range(1, 3, step=1), "primer": Levels(["yes", "no"])}, Y)
    status = study.run(lambda inputs: inputs["coats"] / 4, budget=20)
    assert status.done == len({str(run.inputs) for run in study.runs}) == 6
    assert "used up" in status.stopped
    study.run(lambda inputs: inputs["coats"] / 4, budget=18, replicates=True)
    assert set(np.unique([str(run.inputs) for run in study.runs], return_counts=True)[1]) == {3}


def test_pending_runs_are_not_asked_for_again():
    study = Study({"speed": Levels([10, 20])}, Y)
    first, second, third = study.ask(), study.ask(), study.ask()
    assert {first[0].inputs["speed"], second[0].inputs["speed"]} == {10, 20}
    assert third == []
    assert "none left, 2 pending" in third.note


def test_an_abandoned_design_comes_back_only_when_nothing_else_is_left():
    study = Study({"speed": Levels([10, 20])}, Y)
    (first,) = study.ask()
    study.abandon(first.id)
    assert [run.inputs == first.inputs for run in study.ask(3)] == [False, True]


def test_a_vast_grid_is_never_listed():
    study = Study({f"f{i}": Levels(range(6), ordered=i % 2 == 0) for i in range(18)}, Y)
    for _ in range(4):
        for run in study.ask(15):
            study.tell(run.id, (run.inputs["f0"] + run.inputs["f1"]) / 10)
    assert len({str(run.inputs) for run in study.runs}) == 60


def test_a_thousandth_of_the_box_gives_valid_runs():
    study = Study(PLANE, Y, ["abs(a - b) <= 0.0005"])
    study.run(bowl, budget=20)
    assert [abs(run.inputs["a"] - run.inputs["b"]) <= 0.00050001 for run in study.runs] == [
        True
    ] * 20


def test_constraints_that_leave_nothing_are_named():
    with pytest.raises(PeiraError, match=r"a \+ b > 2\.5"):
        Study(PLANE, Y, ["a + b > 2.5"]).ask()


def test_with_one_outcome_the_runs_fill_the_space_and_nothing_is_certain():
    study = Study({"x": Range(0, 1)}, {"mode": Label(["ok"])})
    assert study.predict({"x": [0.5]})["p_pass"] == [0.5]
    study.run(lambda inputs: "ok", budget=24)
    assert np.histogram([run.inputs["x"] for run in study.runs], 8, (0, 1))[0].min() >= 1
    assert 0.5 < study.predict({"x": [0.5]})["p_pass"][0] < 0.99
    assert study.assess().high is None or study.assess().high > 0.02


def test_the_region_where_the_solver_fails_is_learned_and_left():
    def simulate(inputs):
        if inputs["load"] > 80:
            raise RuntimeError(f"diverged at load {inputs['load']}")
        return {"y": inputs["a"]}

    study = Study({"load": Range(0, 160), "a": Range(0, 1)}, Y)
    status = study.run(simulate, budget=60)
    assert list(status.causes.values()) == [status.failed]
    assert sum(run.inputs["load"] > 100 for run in study.runs[30:]) <= 5  # chance would give 11
    assert study.predict({"load": [60, 100], "a": [0.2, 0.2]})["passes"] == [True, False]


@pytest.mark.parametrize("response", [Number(max=50), Number()])
def test_the_edge_of_failure_is_mapped_though_no_verdict_turns_on_it(response):
    study = Study({"load": Range(0, 100), "w": Range(1, 5)}, {"y": response})
    for _ in range(20):
        for run in study.ask(2):
            load, w = run.inputs.values()
            study.tell(run.id, Failure("diverged") if load > 80 else load + 3 * w)
    points = np.array([[load, w] for load in (75.0, 85.0) for w in (1.5, 3, 4.5)])
    assert list(study.planner.fitted().predict(points).p_failure > 0.5) == [False] * 3 + [True] * 3


def test_users_bring_their_own_strategy():
    class Middle:
        def choose(self, space, evidence, model, n, rng):
            return np.array([[0.5]])

    study = line_study(strategy=Middle())
    assert [run.inputs for run in study.ask(2)] == [{"x": 0.5}]


def test_changing_a_run_in_hand_does_not_change_the_study():
    study = line_study()
    study.ask()[0].inputs["x"] = 9
    study.runs[0].inputs["x"] = 9
    assert study.runs[0].inputs["x"] <= 1
