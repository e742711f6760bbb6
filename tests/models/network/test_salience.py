import numpy as np
import pytest

import peira
from peira.models.features import Features
from peira.models.network import salience
from peira.models.network.committee import Committee
from peira.models.network.network import Network
from peira.space import Label, Levels, Range, Space

# Three inputs, two hidden units and two outputs. Through the hidden units, the strengths are
#   output 0:  1·2 + 0·1 = 2    -2·2 + 1·1 = -3    1·2 + 3·1 = 5     sizes add up to 10
#   output 1:  1·-1 + 0·1 = -1  -2·-1 + 1·1 = 3    1·-1 + 3·1 = 2    sizes add up to 6
TINY = Network(np.array([[1, -2, 1, 0, 1, 3, 7, 7, 2, 1, -1, 1, 9, 9.0]]), 3, 2, 2)
SALIENCE = np.array([[0.2, -1 / 6], [-0.3, 0.5], [0.5, 1 / 3]])
NUMERIC = np.zeros(3, dtype=bool)


def test_relative_salience_of_a_tiny_network():
    assert salience.relative_salience(TINY) == pytest.approx(SALIENCE)


def test_relative_effect_of_a_tiny_network():
    # Output 0: 0.2 - 0.15 + 0.1 = 0.15. Output 1: (-10 + 15 + 4) / 60 = 9 / 60.
    terms = salience.contributions(SALIENCE, np.array([1, 0.5, 0.2]), NUMERIC)
    expected = [[4 / 3, -10 / 9], [-1, 15 / 9], [2 / 3, 4 / 9]]
    assert salience.relative_effect(terms) == pytest.approx(np.array(expected))


def test_an_effect_whose_denominator_is_zero_is_not_a_number():
    terms = salience.contributions(SALIENCE, np.array([0.75, 0.5, np.nan]), NUMERIC)
    effect = salience.relative_effect(terms.round(12))
    assert np.isnan(effect[:, 0]).all()
    assert effect[:, 1] == pytest.approx([-1, 2, 0])


def test_a_factor_gathers_its_levels_and_its_square():
    def shares(factors, squared):
        features = Features.of(Space(factors, {"y": Label()}))
        by_factor = salience.by_factor(Committee(TINY, np.array(squared), 0, 0, 0), features, 2)
        return salience.by_name(by_factor, factors, ["no", "yes"])

    with_levels = shares({"kind": Levels(["p", "q"]), "x": Range(0, 1)}, [False] * 3)
    assert with_levels["yes"] == pytest.approx({"kind": 5 / 6, "x": -1 / 6})
    with_square = shares({"x": Range(0, 1), "z": Range(0, 1)}, [False, True])
    assert list(with_square["no"].items()) == [
        ("z", pytest.approx(-0.8)),
        ("x", pytest.approx(0.2)),
    ]


def study_of(responses, simulate, runs=80):
    factors = {name: Range(0, 10) for name in ("idle", "load", "width")}
    study = peira.Study(factors, responses, strategy="space-filling")
    for run in study.ask(runs):
        study.tell(run.id, simulate(2 * run.inputs["load"] - run.inputs["width"]))
    return study


@pytest.mark.parametrize(
    ("responses", "simulate", "outcome"),
    [
        ({"y": peira.Number(max=5)}, lambda y: {"y": y}, "fail"),
        ({"y": peira.Number()}, lambda y: {"y": y}, "high y"),
        ({"y": Label()}, lambda y: {"y": "crack" if y > 5 else "ok"}, "crack"),
        ({"y": Label(), "z": Label()}, lambda y: {"y": y > 5, "z": "same"}, (True, "same")),
    ],
)
def test_a_study_reports_salience_by_factor_name(responses, simulate, outcome):
    study = study_of(responses, simulate)
    shares = study.salience()[outcome]
    assert list(shares) == ["load", "width", "idle"]
    assert shares == pytest.approx({"load": 2 / 3, "width": -1 / 3, "idle": 0}, abs=0.08)
    effect = study.salience(at={"idle": 5, "load": 10, "width": 0})[outcome]
    assert effect == pytest.approx({"load": 1, "width": 0, "idle": 0}, abs=0.08)


@pytest.mark.parametrize("runs", [0, 5])
@pytest.mark.parametrize("response", [peira.Number(max=5), peira.Number(), Label()])
def test_salience_needs_two_outcomes(response, runs):
    with pytest.raises(peira.PeiraError, match="two different outcomes"):
        study_of({"y": response}, lambda y: {"y": 1}, runs).salience()
