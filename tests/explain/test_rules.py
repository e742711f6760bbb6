from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira.explain.conditions import Condition
from peira.explain.rules import rules
from peira.space import Label, Levels, Number, Range
from tests.explain.known import known

UNIT = Range(0, 1)
GRADE = Levels(["S235", "S355", "S460"], ordered=True)


def texts(found, outcome):
    return [rule.text for rule in found if rule.outcome == outcome]


def test_a_box_is_recovered_in_the_users_words():
    factors = {"width": Range(10, 80, unit="mm"), "grade": GRADE, "idle": UNIT}

    def function(width, grade, idle):
        return {"strength": np.minimum(width - 42, grade - 0.5)}

    found = rules(known(factors, {"strength": Number(min=0)}, function))
    assert texts(found, "passes") == ["passes when width ≥ 42 mm and grade is S355 or higher"]
    assert set(texts(found, "fails")) == {"fails when width < 42 mm", "fails when grade is S235"}
    rule = found[0]
    assert (rule.precision, rule.coverage) == pytest.approx((1, 38 / 70 * 2 / 3), abs=0.01)
    assert rule.recall == pytest.approx(1, abs=0.03)
    assert rule.applies({"width": 42, "grade": "S355"})
    assert not rule.applies({"width": 41.99, "grade": "S460"})
    assert not rule.applies({"width": 60})


def test_stated_figures_are_those_of_the_printed_thresholds():
    def function(a, b, c):
        return {"y": a**2 + b * np.log10(c) / 3}

    factors = {"a": UNIT, "b": Range(0, 1, step=0.1), "c": Range(1, 1000, log=True)}
    survey = known(factors, {"y": Number(max=0.4)}, function, constraints=["a + b <= 1.5"])
    points = survey.space.sample(20_000, np.random.default_rng(5))
    columns = dict(zip(factors, points.T, strict=True))
    passes = function(**columns)["y"] <= 0.4
    found = rules(survey)
    assert 3 <= len(found) <= 6
    for rule in found:
        met = np.ones(len(points), dtype=bool)
        for condition in rule.text.split(" when ")[1].split(" and "):
            words = condition.split()
            for left, sign, right in zip(words[::2], words[1::2], words[2::2], strict=False):
                compare = {"≥": np.greater_equal, "≤": np.less_equal, "<": np.less, "=": np.equal}
                met &= compare[sign](
                    *(columns[w] if w in columns else float(w) for w in (left, right))
                )
        assert rule.coverage == pytest.approx(met.mean(), abs=0.015)
        truth = np.mean(passes[met] == (rule.outcome == "passes"))
        assert rule.precision == pytest.approx(truth, abs=0.025)


def test_failing_rules_name_their_limit_and_the_solver_gets_its_own():
    survey = known(
        {"load": Range(0, 100), "depth": UNIT},
        {"sag": Number(max=0.7), "mass": Number(max=2)},
        lambda load, depth: {"sag": 1 - depth, "mass": depth},
        crashes=lambda load, depth: load > 80,
    )
    found = rules(survey)
    assert texts(found, "solver fails") == ["solver fails when load ≥ 80"]
    causes = {rule.text: rule.cause for rule in found if rule.outcome == "fails"}
    assert causes == {"fails when depth < 0.3": "sag", "fails when load ≥ 80": "solver failure"}


def test_an_interaction_with_no_main_effect_is_found():
    factors = dict.fromkeys("ab", Range(-1, 1))
    found = rules(known(factors, {"y": Number(min=0)}, lambda a, b: {"y": a * b}))
    assert sum(rule.recall for rule in found if rule.outcome == "passes") > 0.9


def test_classes_and_surfaces_have_rules_too():
    metal = Levels(["tin", "lead", "zinc", "iron"])
    by_class = known(
        {"metal": metal},
        {"mode": Label()},
        lambda metal: {"mode": metal == 1},
        classes=("ok", "melt"),
    )
    assert [rule.text for rule in rules(by_class)] == [
        "mode is ok when metal is not lead",
        "mode is melt when metal is lead",
    ]
    surface = known({"a": UNIT}, {"mass": Number(unit="kg")}, lambda a: {"mass": 40 * a})
    high, low = rules(surface)
    assert (high.outcome, low.outcome) == ("mass ≥ 30 kg", "mass < 10 kg")
    assert (high.conditions[0].low, low.conditions[0].high) == pytest.approx((0.75, 0.25), abs=0.02)


def test_a_pool_is_measured_on_its_rows_and_a_gap_meets_no_condition():
    ages = np.random.default_rng(0).integers(18, 60, 900) * 1.0
    ages[:100] = np.nan
    survey = known(
        {"age": Range(18, 59)},
        {"y": Number(min=30)},
        lambda age: {"y": np.nan_to_num(age)},
        pool=ages[:, None],
    )
    rule = rules(survey)[0]
    assert rule.text == "passes when age ≥ 30"
    assert rule.coverage == np.mean(ages >= 30)
    assert not rule.applies({"age": None})


@pytest.mark.parametrize(
    ("limit", "runs", "words"), [(0.5, 0, "Too few"), (5, 50, "All 50 runs"), (-5, 50, "None of")]
)
def test_no_rules_without_grounds(limit, runs, words):
    found = rules(known({"a": UNIT}, {"y": Number(max=limit)}, lambda a: {"y": a}, runs=runs))
    assert found == [] and words in str(found)


def test_a_slight_leaning_makes_no_rule():
    survey = known({"a": UNIT}, {"y": Number(max=0.5)}, lambda a: {"y": a})
    certain = survey.model.predict

    def leaning(points):
        seen = certain(points)
        forecast = replace(seen.numbers["y"], p_within=0.4 + 0.2 * seen.p_pass)
        return replace(seen, numbers={"y": forecast})

    survey.model.predict = leaning
    assert rules(survey) == [] and "rough guide" in rules(survey).note


@given(st.integers(0, 8), st.integers(1, 9))
def test_a_stepped_condition_prints_the_values_that_it_holds(start, length):
    factor = Range(0.1, 2.1, step=0.1)
    values = factor.settable(np.arange(1, 22) / 10)
    condition = Condition("x", factor, float(values[start]), float(values[start + length]))
    held = values[condition.holds(values)]
    first, last = f"{held[0]:g}", f"{held[-1]:g}"
    assert str(condition) == (f"x = {first}" if length == 1 else f"{first} ≤ x ≤ {last}")
