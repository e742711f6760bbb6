import numpy as np
import pytest

from peira.explain.importance import importance
from peira.space import Label, Levels, Number, Range
from tests.explain.known import known

UNIT = Range(0, 1)


def test_ishigami_has_its_analytic_total_indices():
    def ishigami(a, b, c, idle):
        return {"y": np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)}

    factors = dict.fromkeys(["a", "b", "c", "idle"], Range(-np.pi, np.pi))
    found = importance(known(factors, {"y": Number()}, ishigami))
    assert found.verdict is None
    assert found["y"].total == pytest.approx(
        {"a": 0.558, "b": 0.442, "c": 0.244, "idle": 0}, abs=0.04
    )
    assert list(found["y"]) == ["a", "b", "c", "idle"]
    assert sum(found["y"].values()) == pytest.approx(1)
    assert found["y"].direction["idle"] == "idle"
    assert "idle: idle" in str(found)


def test_directions_follow_each_factor_and_flip_for_an_upper_limit():
    def function(up, down, bowl, metal):
        return {"y": up - down + 4 * (bowl - 0.5) ** 2 + (metal == 1)}

    factors = {"up": UNIT, "down": UNIT, "bowl": UNIT, "metal": Levels(["tin", "lead", "zinc"])}
    found = importance(known(factors, {"y": Number(max=0.5)}, function))
    assert found["y"].direction == {"up": "up", "down": "down", "bowl": "mixed", "metal": "mixed"}
    assert found["y"].trend("metal") == "highest at lead"
    assert (found.verdict.direction["up"], found.verdict.direction["down"]) == ("down", "up")


def test_a_small_passing_region_is_measured_well():
    # Passing needs a < 0.05 and b < 0.3; a total index is (1 - own share) / (1 - both).
    def function(a, b, **_):
        return {"y": np.maximum(a / 0.05, b / 0.3)}

    factors = dict.fromkeys(["a", "b", *(f"idle{i}" for i in range(20))], UNIT)
    found = importance(known(factors, {"y": Number(max=1)}, function, runs=600)).verdict
    assert found.active == ["a", "b"]
    assert [found.total["a"], found.total["b"]] == pytest.approx([0.964, 0.711], abs=0.12)


def test_nothing_is_read_from_where_constraints_or_the_solver_forbid():
    def function(a, b, c):
        return {"y": a + 100 * c * (a + b > 1) + 100 * c * (b > 0.9)}

    survey = known(
        dict.fromkeys("abc", UNIT),
        {"y": Number()},
        function,
        constraints=["a + b <= 1"],
        crashes=lambda a, b, c: b > 0.9,
    )
    assert importance(survey)["y"].active == ["a"]


def test_classes_have_shares_but_no_direction():
    survey = known(
        dict.fromkeys("ab", UNIT),
        {"mode": Label()},
        lambda a, b: {"mode": a > 0.5},
        classes=("x", "y"),
    )
    assert importance(survey)["mode"].direction == {"a": "none", "b": "idle"}


def test_many_equal_factors_are_not_all_idle():
    factors = {f"x{i}": UNIT for i in range(250)}
    survey = known(factors, {"y": Number()}, lambda **x: {"y": sum(x.values())})
    assert len(importance(survey)["y"].active) == 250


def test_too_few_runs_and_one_outcome_are_said_plainly():
    few = importance(known({"a": UNIT}, {"y": Number(max=0.5)}, lambda a: {"y": a}, runs=3))
    assert not few and "Too few runs" in str(few)
    easy = importance(known({"a": UNIT}, {"y": Number(max=5)}, lambda a: {"y": a}))
    assert list(easy) == ["y"] and "All 200 runs passed" in easy.note
