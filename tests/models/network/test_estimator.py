import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

from peira import NetworkClassifier, PeiraError


@parametrize_with_checks([NetworkClassifier(members=2, hidden=6, max_steps=60)])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without it, one check skips
    check(estimator)


def table(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    columns = {
        "load": rng.uniform(0, 1000, rows).tolist(),
        "state": rng.choice(["dry", "wet", "icy"], rows).tolist(),
        "idle": rng.normal(size=rows).tolist(),
    }
    limits = np.array([{"dry": 700, "wet": 500, "icy": 200}[state] for state in columns["state"]])
    return columns, np.where(columns["load"] > limits, "slips", "holds")


@pytest.fixture(scope="module")
def fitted():
    columns, y = table()
    return NetworkClassifier(random_state=0).fit(pd.DataFrame(columns), y)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_any_frame_in_any_column_order(fitted, kind):
    columns, y = table(seed=1)
    assert fitted.score(kind(dict(reversed(columns.items()))), y) > 0.95
    assert list(fitted.feature_names_in_) == ["load", "state", "idle"]


def test_the_papers_plain_network_learns_exclusive_or():
    corners, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    plain = NetworkClassifier(1, 4, squares=False, sparsity=0, decay=1e-3, random_state=0)
    assert plain.fit(corners, y).predict(corners).tolist() == y


def test_awkward_columns_cost_no_accuracy():
    def spoiled(seed):
        columns, y = table(seed=seed)
        frame = pd.DataFrame(columns).assign(constant=1, empty=np.nan)
        frame["id"] = [f"{seed}-{row}" for row in range(len(frame))]
        frame.loc[3, "load"], y[3] = 1e9, "slips"
        frame.loc[5:20, "idle"] = np.nan
        return frame, y

    assert NetworkClassifier(random_state=0).fit(*spoiled(0)).score(*spoiled(1)) > 0.95


def test_an_unseen_level_is_a_gap(fitted):
    rows = [{"load": 450, "state": state, "idle": 0} for state in ("oily", None)]
    unseen, gap = fitted.predict_proba(rows)
    assert unseen == pytest.approx(gap)


def test_salience_and_effect_go_by_column_name(fitted):
    shares = fitted.relative_salience()["slips"]
    assert shares["load"] > 0.2 > 0.1 > abs(shares["idle"])
    assert sum(map(abs, shares.values())) == pytest.approx(1)
    (effect,) = fitted.relative_effect({"load": 900, "state": "wet", "idle": None})
    assert effect["slips"]["idle"] == 0
    assert sum(effect["slips"].values()) == pytest.approx(1)


def test_a_saved_classifier_trains_on_from_its_weights(fitted):
    hasty = {"max_steps": 2, "decay": 0.01, "warm_start": True, "random_state": 0}
    more, (test, y) = table(400, seed=2), table(seed=1)
    saved, new = pickle.loads(pickle.dumps(fitted)).set_params(**hasty), NetworkClassifier(**hasty)
    warm, cold = (log_loss(y, each.fit(*more).predict_proba(test)) for each in (saved, new))
    assert warm < cold / 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"lode": 1, "state": "wet", "idle": 0}, "'load' is missing. Did you mean 'lode'"),
        ({"load": "big", "state": "wet", "idle": 0}, "'load' held numbers"),
        ({"load": np.inf, "state": "wet", "idle": 0}, "'load' holds infinity"),
    ],
)
def test_a_bad_column_is_named(fitted, row, message):
    with pytest.raises(PeiraError, match=message):
        fitted.predict(row)


@pytest.mark.parametrize("setting", [{"members": 0}, {"hidden": 2.5}, {"decay": "auto"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(PeiraError, match=next(iter(setting))):
        NetworkClassifier(**setting).fit(*table())
