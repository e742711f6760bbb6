import numpy as np
import pytest

from peira import Failure, Label, Number, PeiraError, Range, Study
from tests.studies import line_study


def test_classes_and_probabilities_grow_together():
    study = Study({"x": Range(0, 1)}, {"mode": Label(["ok"])})
    for x, mode, classes in [(0.1, "ok", 1), (0.2, "ok", 1), (0.5, "crack", 2), (0.9, "buckle", 3)]:
        study.add({"x": x}, mode)
        forecast = study.planner.fitted().predict(np.array([[0.15]])).labels["mode"]
        assert forecast.classes == ("ok", "crack", "buckle")[:classes]
        assert forecast.probabilities.shape == (1, classes)
    assert forecast.probabilities.sum() == pytest.approx(1)


def test_three_is_three_however_it_is_told():
    study = Study({"x": Range(0, 1)}, {"y": Number(), "mode": Label()})
    for run, three in zip(study.ask(3), [np.int64(3), 3.0, "3"], strict=True):
        study.tell(np.int64(run.id), {"y": three, "mode": three})
    assert [run.responses for run in study.runs] == [{"y": 3, "mode": 3}] * 3
    assert study.planner.evidence().classes == {"mode": (3,)}


def test_telling_twice_changes_nothing_and_a_difference_needs_a_correction():
    study = line_study()
    (run,) = study.ask()
    told = study.tell(run.id, {"y": 2})
    assert study.tell(run.id, {"y": 2.0}) == told
    with pytest.raises(PeiraError, match=r"holds y = 2.*told y = 3.*correct"):
        study.tell(run.id, {"y": 3})
    assert (study.runs, study.history(run.id)) == ([told], [])
    assert study.tell(run.id, {"y": 3}, correct=True).responses == {"y": 3}
    assert study.history(run.id) == [told]


def test_values_that_are_not_finite_are_failures_with_causes():
    study = line_study()
    for run, y in zip(study.ask(4), [2.0, float("nan"), float("inf"), 3.0], strict=True):
        study.tell(run.id, {"y": y})
    assert [run.cause for run in study.runs] == [None, "y is NaN", "y is infinite", None]
    assert 1 < study.predict({"x": [0.5]})["y"][0] < 4


def test_a_value_under_a_mistyped_name_is_kept():
    study = line_study()
    run = study.tell(study.ask()[0].id, {"yy": 2})
    assert (run.cause, run.responses) == ("y is missing", {"yy": 2})


def test_the_inputs_really_set_replace_those_asked_for():
    study = line_study()
    (asked,) = study.ask()
    run = study.tell(asked.id, 1, inputs={"x": 0.8})
    assert (run.inputs, run.asked) == ({"x": 0.8}, asked.inputs)


def test_an_earlier_run_is_added_once_and_spends_no_budget():
    study = line_study()
    assert study.add({"x": 0.5}, Failure("melted")).cause == "melted"
    assert study.add({"x": 0.5}, Failure("melted")) is None
    assert study.run(lambda inputs: inputs["x"], budget=2).done == 2


@pytest.mark.parametrize(
    ("run", "result", "words"),
    [(9, 1, "no run 9"), ("a", 1, "no run a"), (1, "<0.1", "not a number")],
)
def test_a_mistake_stores_nothing(run, result, words):
    study = line_study()
    study.ask()
    with pytest.raises(PeiraError, match=words):
        study.tell(run, result)
    assert study.runs[0].state == "pending"


def test_an_import_is_matched_with_runs_as_they_now_stand(tmp_path):
    study, other = line_study(path=tmp_path / "s.db"), line_study(path=tmp_path / "s.db")
    first = study.add({"x": 0.25}, 1)
    with pytest.raises(PeiraError), study.store.writing():
        study.add({"x": 0.5}, 2)
        assert study.add({"x": 0.5}, 2) is None
        study.tell(99, 1)
    other.tell(first.id, 1, inputs={"x": 0.75}, correct=True)
    assert study.add({"x": 0.75}, 1) is None
    assert study.add({"x": 0.25}, 1) and study.add({"x": 0.5}, 2)
