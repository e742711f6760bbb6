"""Explanations, proposals and figures, as a study gives them."""

import json

import matplotlib as mpl
import numpy as np
import pytest

import peira
from peira import Failure, Label, Number, PeiraError, Range
from peira.report import document

FACTORS = {"a": Range(1, 10, unit="m"), "b": Range(1, 10)}
LIMITS = {"area": Number(min=16), "cost": Number(max=15)}


def plate(inputs):
    return {"area": inputs["a"] * inputs["b"], "cost": inputs["a"] + inputs["b"]}


def learned(simulate=plate, runs=30, **settings):
    study = peira.Study(**{"factors": FACTORS, "responses": LIMITS} | settings)
    for _ in range(runs // 10):
        for run in study.ask(10):
            study.tell(run.id, simulate(run.inputs))
    return study


@pytest.fixture(scope="module")
def study():
    return learned()


def test_proposals_are_plain_dicts_that_really_pass(study):
    designs = study.propose(given={"a": 4}, n=4, minimize="cost")
    assert json.loads(json.dumps(designs)) == designs
    assert list(designs[0]) == [
        "a",
        "b",
        "area",
        "area_std",
        "cost",
        "cost_std",
        "p_pass",
        "passes",
    ]
    assert all(each["a"] == 4 and each["passes"] and plate(each)["area"] >= 16 for each in designs)
    assert designs[0]["cost"] == pytest.approx(8, abs=0.1)


def test_near_misses_do_not_pass_and_say_so(study):
    designs = study.propose(given={"a": 1.2}, n=2)
    assert [each["passes"] for each in designs] == [False, False]
    assert "nearest misses" in designs.note and designs.note in repr(designs)


def test_verifying_stores_the_runs_and_reports_what_was_measured():
    study = learned()
    designs = study.propose(
        n=3, verify=lambda x: Failure("no") if x["a"] > 6 else plate(x) | {"cost": 9}
    )
    assert [(run.origin, run.id) for run in study.runs[30:]] == [
        ("proposed", d["run"]) for d in designs
    ]
    assert {each["state"] for each in designs} == {"done", "failed"}
    for each in designs:
        assert (each["passes"], each["cost"]) == ((False, None) if each["a"] > 6 else (True, 9))
    assert f"Verified: {sum(each['passes'] for each in designs)} of 3" in designs.note


def test_verifying_never_pays_for_a_design_twice():
    study = learned(factors=dict.fromkeys("ab", Range(2, 6, step=1)))
    designs = study.propose(n=3, verify=plate)
    assert len(study.runs) == 25 and all(each["passes"] for each in designs)


def test_a_design_that_was_seen_to_pass_is_proposed_however_few_the_runs():
    study = learned(factors=dict.fromkeys("ab", peira.Levels([2, 5])))
    assert [(each["a"], each["b"], each["passes"]) for each in study.propose()] == [(5, 5, True)]


def test_a_pool_gives_back_the_users_own_rows():
    values = np.random.default_rng(0).uniform(1, 10, (300, 2)).tolist()
    rows = [{"sample": f"S{i}", "a": a, "b": b} for i, (a, b) in enumerate(values)]
    study = learned(pool=rows)
    for design in study.propose(given={"a": (None, 5)}, n=3):
        assert {key: design[key] for key in rows[0]} in rows
        assert design["a"] <= 5 and plate(design)["area"] >= 16
    with pytest.raises(PeiraError, match="No row of the pool"):
        study.propose(given={"a": 3})


def test_with_no_results_nothing_is_claimed():
    study = peira.Study(FACTORS, LIMITS)
    for result in (study.importance(), study.rules(), study.families(), study.propose()):
        assert not result and result.note
    assert study.figures() == {}
    with pytest.raises(PeiraError, match="No run has given a result"):
        study.inspect({"a": 2, "b": 2})


@pytest.mark.parametrize("model", ["network", "concepts"])
def test_every_model_can_be_explained(model):
    def verdict(inputs):
        return {"mode": "ok" if inputs["a"] > 5 else "crack"}

    study = learned(verdict, 40, responses={"mode": Label(["ok"])}, model=model)
    assert study.importance().ranking[0] == "a"
    assert study.rules()[0].applies({"a": 8, "b": 5})
    assert study.inspect({"a": 2, "b": 5}).passes is False


def test_explaining_changes_no_later_choice(tmp_path):
    plain, explained = learned(runs=20), learned(runs=20)
    explained.report(tmp_path / "r.html")
    explained.propose()
    assert explained.ask(3) == plain.ask(3)


def test_figures_show_in_a_notebook_and_leave_matplotlib_as_it_was(study):
    before = dict(mpl.rcParams)
    figures = study.figures()
    assert {"map: a, b", "map: b, a"} & set(figures)
    assert {"importance: passes", "effect: cost, a"} <= set(figures)
    assert "a (m)</text>" in figures["effect: cost, a"]._repr_svg_()
    assert dict(mpl.rcParams) == before


def test_a_result_is_stored_while_a_report_is_being_made(tmp_path, monkeypatch):
    study = learned(runs=20, path=tmp_path / "plate.db")
    (run,) = study.ask()
    render = document.render

    def tell_then_render(*arguments, **values):
        with peira.Study(FACTORS, LIMITS, path=study.path) as other:
            other.tell(run.id, plate(run.inputs))
        return render(*arguments, **values)

    monkeypatch.setattr(document, "render", tell_then_render)
    assert study.report() == tmp_path / "plate.html"
    assert study.runs[-1].state == "done"


def test_a_report_cannot_be_written_over_the_store(tmp_path):
    study = peira.Study(FACTORS, LIMITS, path=tmp_path / "plate.db")
    with pytest.raises(PeiraError, match=r"End its name in \.html"):
        study.report(study.path)
