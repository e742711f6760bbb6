import numpy as np
import pytest

from peira import Label, Number, Range, Study
from tests.study.systems import (
    BARE,
    LIMITED,
    SQUARE,
    step,
    true_error,
    verdict_study,
    verdicts,
    wave,
)

MOVED = 0.65


@pytest.mark.parametrize(
    ("responses", "system"), [(LIMITED, wave), (BARE, wave), ({"y": Label(["ok"])}, verdicts)]
)
def test_a_study_recovers_from_a_moved_boundary(responses, system):
    study = step(Study(SQUARE, responses), system(), 50)
    assert true_error(study, MOVED) > 0.1
    step(study, system(MOVED), 24, 3)
    assert "drifted" in study.status().drift
    status = study.run(system(MOVED), budget=160, target_error=0.05)
    assert "target is met" in status.stopped
    assert true_error(study, MOVED) < 0.05
    assert 50 <= status.stale < 70
    assert len(study.planner.evidence()) == status.done
    assert list(study.planner.evidence().weights < 1) == [
        i < status.stale for i in range(status.done)
    ]


def test_more_budget_after_a_stop_first_checks_that_nothing_moved():
    for level in (0.5, MOVED):
        study = Study(SQUARE, LIMITED)
        before = study.run(wave(), budget=60, target_error=0.04)
        after = study.run(wave(level), budget=120, target_error=0.04)
        assert "target is met" in after.stopped
        assert true_error(study, level) < 0.04
        assert bool(after.drift) == (level == MOVED)
        assert level == MOVED or after.done == before.done + 6


def test_steady_and_noisy_systems_raise_no_alarm():
    rng = np.random.default_rng(0)
    for seed in range(2):
        numbers, labels = Study(SQUARE, LIMITED, seed=seed), verdict_study(seed=seed)
        step(numbers, lambda x: wave(rng.normal(0.5, 0.05))(x), 70)
        step(labels, lambda x: verdicts(rng.normal(0.5, 0.05))(x), 70)
        assert numbers.status().drift == labels.status().drift == ""


def test_one_wild_result_is_checked_and_dismissed_without_a_replicate():
    study = step(Study(SQUARE, LIMITED), wave(), 30)
    step(study, lambda inputs: {"y": 0.9}, 1)
    assert "check for drift" in study.status().summary
    step(study, wave(), 8, 2)
    assert any("check" in (run.forecast or {}) for run in study.runs[31:])
    assert "drift" not in study.status().summary + study.status().drift
    assert len({tuple(run.inputs.values()) for run in study.runs}) == 39


def test_a_batch_of_surprises_voids_the_error_until_it_is_checked():
    study = step(step(Study(SQUARE, LIMITED), wave(), 30), wave(MOVED), 6, 6)
    assert study.status().error is None
    assert "seems to have drifted" in study.status().summary


def test_imported_news_of_a_change_is_checked_too():
    study = step(Study(SQUARE, LIMITED), wave(), 30)
    for a in (0.2, 0.5, 0.8):
        study.add({"a": a, "b": 0.5}, wave(MOVED)({"a": a, "b": 0.5}))
    assert step(study, wave(MOVED), 6, 2).status().stale >= 30


def test_a_small_space_is_run_again_after_drift():
    grid = {name: Range(0, 1, step=0.125) for name in SQUARE}
    study = step(step(Study(grid, LIMITED), wave(), 35), wave(MOVED), 200, 8)
    assert study.status().done == 81 + study.status().stale > 81 + 30
    assert study.assess().exact
    assert study.assess().error == pytest.approx(true_error(study, MOVED))


def test_drift_outlasts_an_edited_limit(tmp_path):
    study = step(Study(SQUARE, LIMITED, path=tmp_path / "s.db"), wave(), 30)
    stale = step(study, wave(MOVED), 12, 2).status().stale
    edited = Study(SQUARE, {"y": Number(max=0.1)}, path=tmp_path / "s.db")
    assert edited.status().stale == stale >= 30
