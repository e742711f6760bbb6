import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.honest.models import Miscalibrated
from peira import Failure, Label, Levels, Number, Range, Study
from peira.models.catalogue import model_from
from tests.study.systems import (
    BARE,
    LIMITED,
    SQUARE,
    height,
    step,
    true_error,
    verdict_study,
    verdicts,
    wave,
)

LAB = """
[factors]
a = { low = 0, high = 1 }
b = { low = 0, high = 1 }
[responses]
y = { max = 0 }
"""


def figures(found):
    return found.low, found.error, found.high


def holds(study):
    found = study.assess()
    return found.low <= true_error(study) <= found.high


@pytest.mark.parametrize(
    ("responses", "simulate", "options", "batch"),
    [
        ({"y": Label(["ok"])}, verdicts(), {}, 5),
        ({"y": Label()}, verdicts(), {}, 10),
        (LIMITED, wave(), {}, 40),
        ({"y": Label(["ok"])}, verdicts(), {"strategy": "space-filling"}, 40),
        ({"y": Label(["ok"])}, verdicts(), {"model": Miscalibrated(6)}, 10),
        ({"y": Label(["ok"])}, verdicts(), {"model": Miscalibrated(0.4)}, 10),
    ],
)
def test_the_interval_mostly_holds_the_truth(responses, simulate, options, batch):
    studies = [
        step(Study(SQUARE, responses, seed=seed, **options), simulate, 40, batch)
        for seed in range(4)
    ]
    assert sum(map(holds, studies)) >= 3
    assert np.median([study.assess().high for study in studies]) < 0.4


def test_a_surface_is_assessed_in_standard_deviations():
    study = step(Study(SQUARE, BARE), lambda x: {"y": 1000 * wave()(x)["y"]}, 16, 4)
    a, b = np.random.default_rng(1).random((2, 2000))
    said, truth = study.predict({"a": a, "b": b})["y"], 1000 * height(a, b)
    error = np.sqrt(np.mean((said - truth) ** 2)) / truth.std()
    found = study.assess()
    assert error < found.high < 0.2
    assert error / 10 < found.error < 10 * error


def test_it_says_what_it_cannot_tell():
    study = Study(SQUARE, LIMITED)
    assert figures(study.assess()) == (None, None, None)
    assert "too few runs" in str(step(study, wave(), 6).assess())

    one_sided = step(verdict_study(), verdicts(level=5), 25)
    assert one_sided.assess().error is None
    assert "one outcome only" in one_sided.assess().note

    imported = Study(SQUARE, LIMITED)
    for a, b in np.random.default_rng(0).random((40, 2)):
        imported.add({"a": a, "b": b}, wave()({"a": a, "b": b}))
    assert imported.assess().error is None
    assert "imported" in imported.assess().note
    assert holds(step(imported, wave(), 10))


@pytest.mark.parametrize("responses", [LIMITED, BARE, {"y": Label()}])
def test_nothing_but_failures_gives_no_figure(responses):
    study = step(Study(SQUARE, responses), lambda inputs: Failure("no"), 20)
    assert study.assess().error is None


def test_a_space_that_is_fully_run_has_an_exact_error():
    factors = {"coats": Range(1, 3, step=1), "primer": Levels([True, False])}
    study = Study(factors, {"y": Number(max=3.5)})
    status = study.run(lambda inputs: {"y": inputs["coats"] + 2 * inputs["primer"]}, budget=20)
    points = study.space.listed
    truth = [p["coats"] + 2 * p["primer"] <= 3.5 for p in map(study.space.decode, points)]
    error = np.mean(study.planner.fitted().predict(points).passes != truth)
    assert study.assess().exact
    assert figures(study.assess()) == pytest.approx((error,) * 3)
    assert status.error_high == study.assess().high


def test_a_pool_is_assessed_on_its_rows():
    rows = np.random.default_rng(0).random((300, 2)) ** 2
    study = Study(responses={"y": Label(["ok"])}, pool={"a": rows[:, 0], "b": rows[:, 1]})
    assert holds(step(study, verdicts(), 40, 10))


def test_a_target_stops_the_study_once_the_upper_end_is_under_it():
    study = Study(SQUARE, LIMITED)
    status = study.run(wave(), budget=120, target_error=0.04)
    assert "target is met" in status.stopped
    assert status.done < 60
    assert true_error(study) <= status.error_high < 0.04
    assert study.assess().runs_needed == 0
    assert study.run(wave(), budget=120, target_error=0.04).done == status.done


def test_a_target_out_of_reach_gives_a_count_of_runs():
    status = verdict_study().run(verdicts(), budget=24, target_error=0.03)
    assert "budget" in status.stopped
    assert 10 <= status.runs_needed <= 400


def test_about_one_run_in_ten_is_an_audit_whatever_the_batch():
    places = [
        [
            run.id
            for run in step(Study(SQUARE, LIMITED), wave(), 40, n).runs
            if run.origin == "audit"
        ]
        for n in (3, 40)
    ]
    assert places == [[11, 15, 25, 35]] * 2


@pytest.mark.parametrize("strategy", ["space-filling", "random"])
def test_baselines_fit_no_model_and_make_no_audits(strategy):
    class Unfit:
        def fit(self, *_):
            raise AssertionError

    study = step(Study(SQUARE, LIMITED, strategy=strategy, model=Unfit()), wave(), 30)
    assert {run.origin for run in study.runs} == {"chosen"}


def test_looking_and_reopening_change_no_choice(tmp_path):
    unbroken = step(verdict_study(), verdicts(), 30, 3)
    for _ in range(10):
        with verdict_study(path=tmp_path / "s.db") as study:
            step(study, verdicts(), 3, 3)
            study.assess(), study.status(), study.planner.history()
            inputs = [run.inputs for run in study.runs]
    assert inputs == [run.inputs for run in unbroken.runs]


def test_audits_that_were_moved_or_abandoned_do_not_count():
    def audits(handle):
        study = Study(SQUARE, LIMITED)
        for _ in range(8):
            for run in study.ask(4):
                if run.origin == "audit":
                    handle(study, run)
                else:
                    study.tell(run.id, wave()(run.inputs))
        return study.assess().audits

    def moved(by):
        def handle(study, run):
            inputs = {**run.inputs, "a": abs(run.inputs["a"] - by)}
            study.tell(run.id, wave()(inputs), inputs=inputs)

        return handle

    assert audits(moved(0.01)) == 3
    assert audits(moved(0.93)) == 0
    assert audits(lambda study, run: study.abandon(run.id)) == 0


def test_repeats_are_no_evidence_of_accuracy():
    study = step(verdict_study(), verdicts(), 30)
    before = study.assess()
    for _ in range(20):
        run = study.repeat(1)
        study.tell(run.id, verdicts()(run.inputs))
    assert study.assess().audits == before.audits
    assert holds(study)


def test_an_edited_limit_voids_the_figures_until_new_audits_are_in(tmp_path):
    Study(SQUARE, LIMITED, path=tmp_path / "s.db").run(wave(), budget=20)
    study = Study(SQUARE, {"y": Number(max=0.2)}, path=tmp_path / "s.db")
    assert study.status().error is None
    assert study.assess().error is None
    found = step(study, wave(), 10).assess()
    assert found.low <= true_error(study, level=0.7) <= found.high


def test_the_history_ends_with_the_present():
    study = step(verdict_study(), verdicts(), 45)
    history = study.planner.history()
    assert [each.runs for each in history] == sorted({each.runs for each in history})
    assert len(history) > 3
    assert figures(history[-1]) == figures(study.assess())


def test_status_agrees_with_assess_and_tells_of_failures():
    study = Study(SQUARE, LIMITED)
    status = study.run(lambda x: Failure("no") if x["a"] > 0.75 else wave()(x), budget=30)
    assert (status.error_low, status.error, status.error_high) == figures(study.assess())
    assert status.failure_share == pytest.approx(0.25, abs=0.1)
    assert status.passed == sum(r.state == "done" and r.responses["y"] <= 0 for r in study.runs)
    assert status.model


@pytest.mark.parametrize("strategy", ["auto", "space-filling"])
def test_status_follows_a_lab_without_fitting_a_model(tmp_path, cli, strategy):
    path = tmp_path / "study.toml"
    path.write_text(f'strategy = "{strategy}"\n{LAB}')
    empty = json.loads(cli("status", path, "--json").out)
    assert [empty[key] for key in ("done", "error", "error_low", "error_high")] == [0, *[None] * 3]
    study = step(Study.load(path), wave(), 36, 12)
    script = (
        "import sys; from peira.cli import main; main(['status', sys.argv[1], '--json']); "
        "assert not {'scipy', 'sklearn', 'numba'} & set(sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True)
    status = json.loads(shown.stdout)
    assert status["error_low"] <= true_error(study) <= status["error_high"] < 0.2
    assert all(word in cli("status", path).out for word in ("Error:", "90%", "Model:", "Passed:"))


def test_the_past_of_a_large_import_is_fitted_once_and_not_for_every_assessment():
    sizes = []

    class Noted:
        def fit(self, space, evidence, memory, rng):
            sizes.append(len(evidence))
            return model_from("concepts").fit(space, evidence, memory, rng)

    study = Study(SQUARE, LIMITED, model=Noted())
    for a, b in np.random.default_rng(0).random((400, 2)).tolist():
        study.add({"a": a, "b": b}, wave()({"a": a, "b": b}))
    step(study, wave(), 5)
    for _ in range(3):
        step(study, wave(), 5).assess()
    assert sum(size < 400 for size in sizes) == 1
