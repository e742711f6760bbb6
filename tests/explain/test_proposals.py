from itertools import combinations

import numpy as np
import pytest

from peira.errors import PeiraError
from peira.explain.families import families
from peira.explain.importance import importance
from peira.explain.inspection import inspect
from peira.explain.proposals import Objective, propose
from peira.space import Levels, Number, Range
from tests.explain.known import known

FACTORS = {
    "a": Range(0, 10),
    "b": Range(0, 10),
    "ribs": Range(0, 6, step=1),
    "grade": Levels(["low", "mid", "high"], ordered=True),
}
RESPONSES = {"area": Number(min=16, unit="m²"), "cost": Number(max=15)}


def plate(a, b, **_):
    return {"area": a * b, "cost": a + b}


@pytest.fixture(scope="module")
def survey():
    return known(FACTORS, RESPONSES, plate, constraints=["a <= 2 * b"])


def designs(survey, given=None, n=5, objective=None):
    choice = propose(survey, given or {}, n, objective)
    assert choice.likely and survey.space.allows(choice.points).all()
    assert survey.model.predict(choice.points).passes.all()
    return [survey.space.decode(point) for point in choice.points]


def test_designs_pass_differ_and_repeat(survey):
    found = designs(survey)
    unit = [survey.space.to_unit(survey.space.encode(each)) for each in found]
    assert len(found) == 5 and min(np.linalg.norm(p - q) for p, q in combinations(unit, 2)) > 0.3
    assert found == designs(survey)


def test_values_ranges_and_choices_are_kept(survey):
    given = {"a": 4.123456, "b": (None, 6), "ribs": (1.5, 3.2), "grade": ["low", "HIGH"]}
    for objective in (None, Objective("cost", -1)):
        for design in designs(survey, given, 8, objective):
            assert design["a"] == 4.123456 and design["b"] <= 6
            assert design["ribs"] in (2, 3) and design["grade"] != "mid"


def test_an_objective_nears_its_optimum_with_the_best_first(survey):
    costs = [each["a"] + each["b"] for each in designs(survey, objective=Objective("cost", 1))]
    assert costs == sorted(costs) and 8 <= costs[0] < 8.05
    widest = designs(survey, n=1, objective=Objective.of(survey.space, None, "a"))
    assert widest[0]["a"] > 9.9


def test_a_region_too_small_to_sample_is_reached():
    def bowl(**x):
        return {"y": sum((value - 0.3) ** 2 for value in x.values())}

    survey = known(dict.fromkeys("abcdef", Range(0, 1)), {"y": Number(max=0.01)}, bowl)
    assert len(designs(survey, n=3)) == 3


def test_the_nearest_misses_are_never_called_likely(survey):
    choice = propose(survey, {"a": 1}, 3, None)
    assert not choice.likely and "nearest misses, held back by area" in choice.note
    assert choice.points[0, 1] > 9.9


def test_a_small_space_gives_what_it_has():
    survey = known({"n": Range(1, 9, step=1)}, {"y": Number(max=2)}, lambda n: {"y": n})
    choice = propose(survey, {}, 5, None)
    assert sorted(choice.points[:, 0]) == [1, 2] and "Only 2 designs" in choice.note


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rib": 1}, "Did you mean 'ribs'"),
        ({"a": 11}, "from 0 to 10"),
        ({"ribs": 2.5}, "in steps of 1"),
        ({"ribs": (2.2, 2.8)}, "No value of ribs"),
        ({"a": (6, 2)}, "lower end first"),
        ({"grade": "top"}, "not one of the levels"),
        ({"grade": []}, "is empty"),
        ({"a": 9, "b": 1}, r"a <= 2 \* b"),
    ],
)
def test_a_mistake_in_the_given_values_is_named(survey, given, words):
    with pytest.raises(PeiraError, match=words):
        propose(survey, given, 1, None)


def test_inspection_names_the_limit_with_least_to_spare(survey):
    def look(a, b):
        return inspect(survey, {"a": a, "b": b, "ribs": 1, "grade": "mid"}, range(1, 201))

    assert (look(4, 4.2).passes, look(4, 4.2).governing) == (True, "area")
    assert look(4, 4.2).responses["area"].margin == pytest.approx(0.05)
    assert (look(7, 7).passes, look(7, 7).governing) == (True, "cost")
    assert (look(9, 9).passes, look(9, 9).governing) == (False, "cost")
    assert "outside the range" in look(11, 1).note and "breaks the constraint" in look(11, 1).note


def test_the_nearest_run_to_a_run_is_itself(survey):
    found = inspect(survey, survey.space.decode(survey.evidence.points[6]), range(1, 201))
    assert (found.nearest[0].run, found.nearest[0].distance) == (7, 0)
    assert "this very design" in str(found)


def test_separate_passing_regions_are_separate_families():
    def two_corners(a, b, idle):
        return {"y": np.minimum(np.maximum(a, b), np.maximum(1 - a, 1 - b))}

    survey = known(
        dict.fromkeys(["a", "b", "idle"], Range(0, 1)), {"y": Number(max=0.3)}, two_corners
    )
    found = families(survey, importance(survey))
    assert [family.share for family in found] == pytest.approx([0.5, 0.5], abs=0.06)
    assert sorted(round(family.typical["a"]) for family in found) == [0, 1]
    for family in found:
        assert {mark.name for mark in family.marks} == {"a", "b"}
        assert all(mark.met_by(family.typical) for mark in family.marks)
