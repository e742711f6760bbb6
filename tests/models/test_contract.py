"""What every model promises, whether it is named in the catalogue or comes from scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsRegressor

from peira.models.catalogue import MODEL_NAMES
from peira.space import Evidence, Label, Levels, Number, Range, Space
from tests.models.studies import (
    LIMITED,
    MIXED,
    SQUARE,
    VERDICT,
    evidence_of,
    fit,
    learned,
    rng,
    verdicts,
)

MODELS = {name: name for name in MODEL_NAMES} | {
    "classifier": RandomForestClassifier(15),
    "regressor": KNeighborsRegressor(),
}
SPACE = Space(MIXED, {"y": Number(min=3, max=9), "mass": Number(), "mode": Label(passing=["ok"])})
FRESH = SPACE.sample(300, rng(1))


@pytest.fixture(params=MODELS, scope="module")
def model(request):
    return MODELS[request.param]


def mixed_evidence(runs):
    points = SPACE.sample(runs, rng())
    width, load, ribs, _, finish = points.T
    mode = np.where(ribs < 2, "buckle", verdicts(width < 8))
    return evidence_of(SPACE, points, load > 400, y=width + finish, mass=width * 2, mode=mode)


@pytest.fixture(scope="module")
def fitted(model):
    return fit(model, SPACE, mixed_evidence(50))


def flat(prediction):
    numbers = [(f.mean, f.std, f.p_within) for f in prediction.numbers.values()]
    labels = [f.probabilities.T for f in prediction.labels.values()]
    return np.vstack([*numbers, *labels, prediction.p_failure])


def test_every_response_is_forecast_with_sound_uncertainty(fitted):
    prediction = fitted.predict(FRESH)
    assert fitted.name
    assert np.isfinite(flat(prediction)).all()
    assert all((forecast.std > 0).all() for forecast in prediction.numbers.values())
    assert prediction.numbers["mass"].p_within == pytest.approx(1)
    assert prediction.labels["mode"].probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert ((prediction.p_pass >= 0) & (prediction.p_pass <= 1)).all()


def test_numbers_classes_and_failures_are_learned_together(fitted):
    prediction, (width, load, ribs, *_) = fitted.predict(FRESH), FRESH.T
    mode = prediction.labels["mode"]
    buckles = mode.probabilities[:, mode.classes.index("buckle")]
    assert np.corrcoef(prediction.numbers["mass"].mean, width)[0, 1] > 0.7
    assert buckles[ribs < 2].mean() > buckles[ribs >= 2].mean() + 0.15
    assert prediction.p_failure[load > 400].mean() > prediction.p_failure[load < 100].mean() + 0.1


def test_predicting_changes_nothing_and_a_batch_equals_its_rows(fitted):
    points = FRESH.copy()
    points.flags.writeable = False
    whole = flat(fitted.predict(points))
    assert np.array_equal(flat(fitted.predict(points)), whole)
    assert flat(fitted.predict(points[7:8])) == pytest.approx(whole[:, 7:8], rel=1e-2, abs=1e-4)
    assert fitted.predict(points[:0]).p_pass.shape == (0,)


def test_a_fit_depends_on_its_arguments_alone(model, fitted):
    again = fit(model, SPACE, mixed_evidence(50))
    assert np.array_equal(flat(again.predict(FRESH)), flat(fitted.predict(FRESH)))


def test_memory_is_plain_arrays_and_outlives_a_change_of_space(model, fitted):
    assert all(np.asarray(entry).dtype.kind in "fiubU" for entry in fitted.memory.values())
    space = Space(MIXED | {"finish": Levels(["raw", "zinc", "paint", "oil"])}, SPACE.responses)
    later = fit(model, space, mixed_evidence(20), fitted.memory)
    assert np.isfinite(flat(later.predict(space.sample(20, rng())))).all()


@pytest.mark.parametrize("runs", [0, 1, 2, 3])
def test_a_few_runs_or_none_give_no_certainty(model, runs):
    p_pass = fit(model, SPACE, mixed_evidence(runs)).predict(FRESH).p_pass
    assert np.isfinite(p_pass).all()
    assert p_pass.mean() < 0.9


def test_one_outcome_alone_gives_no_certainty(model):
    fitted, fresh = learned(model, SQUARE, VERDICT, lambda a, b: verdicts(a < 2), 20)
    assert 0.5 < fitted.predict(fresh).p_pass.max() < 0.99


@pytest.mark.parametrize("offset, unit", [(0, 1), (1e9, 1e-3)])
def test_a_limit_is_learned_in_any_unit(model, offset, unit):
    factors = {"a": Range(offset, offset + unit), "b": Range(0, 1)}

    def truth(a, b):
        return offset + (a - offset) + unit * b

    fitted, fresh = learned(model, factors, {"y": Number(max=offset + unit)}, truth, 60)
    assert np.mean(fitted.predict(fresh).passes == (truth(*fresh.T) <= offset + unit)) > 0.85


def test_classes_and_probabilities_grow_together(model):
    space, memory = Space(SQUARE, VERDICT), {}
    points, labels = space.sample(4, rng()), ["ok", "ok", "crack", "buckle"]
    for runs, classes in [(2, 1), (3, 2), (4, 3)]:
        fitted = fit(model, space, evidence_of(space, points[:runs], y=labels[:runs]), memory)
        forecast, memory = fitted.predict(points).labels["y"], fitted.memory
        assert forecast.classes == ("ok", "crack", "buckle")[:classes]
        assert forecast.probabilities.shape == (4, classes)


def test_runs_of_no_weight_are_passed_over(model):
    space = Space(SQUARE, LIMITED)
    points = space.sample(60, rng())
    fresh = np.arange(60) >= 30
    evidence = evidence_of(space, points, y=np.where(fresh, 2 * points[:, 0], 2 - 2 * points[:, 0]))
    fitted = fit(model, space, replace(evidence, weights=fresh * 1.0))
    assert fitted.predict(np.array([[0.1, 0.5], [0.9, 0.5]])).passes.tolist() == [True, False]


def test_a_pool_may_have_gaps_an_id_and_columns_that_say_nothing(model):
    rows, random = 400, rng()
    factors = SQUARE | {"id": Levels(range(rows)), "same": Range(0, 1), "empty": Range(0, 1)}
    pool = np.column_stack(
        [random.random((rows, 2)), np.arange(rows), np.ones(rows), np.full(rows, np.nan)]
    )
    passing = pool[:, 0] < 0.5
    pool[::7, 1], pool[5] = np.nan, np.nan
    space = Space(factors, VERDICT, pool=pool)
    evidence = Evidence.of(space, pool[:50], [{"y": y} for y in verdicts(passing[:50])])
    assert np.mean(fit(model, space, evidence).predict(pool).passes == passing) > 0.85
