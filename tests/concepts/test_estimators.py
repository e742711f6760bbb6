import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from peira import ConceptClassifier, ConceptHierarchy, ConceptRegressor, PeiraError
from tests.concepts.tables import designs


@pytest.mark.parametrize("kind", [ConceptHierarchy, ConceptClassifier, ConceptRegressor])
def test_scikit_learns_checks_pass(kind):
    statuses = [result["status"] for result in check_estimator(kind(), on_skip=None)]
    assert statuses.count("passed") > 35


def test_they_work_in_pipelines_and_searches():
    frame = designs(150)
    numbers, kinds = frame[["span", "depth"]], frame["kind"]
    pipeline = make_pipeline(StandardScaler(), ConceptClassifier())
    search = GridSearchCV(pipeline, {"conceptclassifier__n_orders": [1, 2]}, cv=3)
    assert search.fit(numbers, kinds).best_score_ > 0.95
    assert (
        cross_val_score(ConceptRegressor(), frame.drop(columns="span"), frame["span"]).min() > 0.9
    )
    labels = make_pipeline(StandardScaler(), ConceptHierarchy(n_clusters=3)).fit_predict(numbers)
    assert pd.crosstab(labels, kinds).max(axis=1).sum() > 140


def test_polars_frames_and_dicts_with_gaps():
    frame = pl.from_pandas(designs(100))
    model = ConceptClassifier().fit(frame.drop("kind"), frame["kind"])
    assert model.predict([{"span": 21}, {"depth": 7.5, "steel": True}]).tolist() == ["beam", "arch"]


def test_properties_that_matter_only_together_are_found_among_idle_ones():
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 12))
    y = X[:, 0] * X[:, 1] > 0
    assert ConceptClassifier().fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.9


def test_the_regressors_deviation_matches_its_errors():
    rng = np.random.default_rng(0)
    X = rng.random((1500, 3))
    y = 10 * np.sin(3 * X[:, 0]) + 5 * X[:, 1] + rng.normal(size=1500)
    mean, std = ConceptRegressor().fit(X[:700], y[:700]).predict(X[700:], return_std=True)
    assert np.std(mean - y[700:]) < 1.25
    assert 0.9 < np.mean(np.abs(mean - y[700:]) < 2 * std) < 0.99


def test_a_missing_target_is_named():
    with pytest.raises(PeiraError, match="empty in row 2"):
        ConceptClassifier().fit({"x": [1, 2, 3]}, ["a", None, "b"])


def bridges(data):
    frame = pd.read_csv(data / "bridges-v1.csv", na_values="?", dtype={"LOCATION": str})
    return frame, list(frame.columns[-5:])


def test_one_hierarchy_completes_the_pittsburgh_bridges(data):
    (frame, design), rng, right = bridges(data), np.random.default_rng(1), []
    for _ in range(10):
        order, filled = rng.permutation(len(frame)), []
        for fold in np.array_split(order, 10):
            tree = ConceptHierarchy().fit(frame.iloc[order[~np.isin(order, fold)]])
            filled.append(tree.complete(frame.iloc[fold].drop(columns=design)))
        hits = pd.concat(filled).sort_index()[design] == frame[design]
        right.append(hits.sum() / frame[design].count())
    assert np.mean(right) >= 0.74
