import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from peira.errors import PeiraError
from peira.models.catalogue import model_from
from tests.models.studies import LIMITED, SQUARE, VERDICT, learned, verdicts


@pytest.mark.parametrize(
    "estimator",
    [SVC(), Ridge(), make_pipeline(StandardScaler(), LogisticRegression()), MLPClassifier()],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("seen", ["number", "verdict"])
def test_any_estimator_learns_either_kind_of_response(estimator, seen):
    responses, truth = {
        "number": (LIMITED, np.add),
        "verdict": (VERDICT, lambda a, b: verdicts(a + b <= 1)),
    }[seen]
    fitted, fresh = learned(estimator, SQUARE, responses, truth, 60)
    assert fitted.name == type(estimator).__name__
    assert np.mean(fitted.predict(fresh).passes == (fresh.sum(axis=1) <= 1)) > 0.85
    assert not hasattr(estimator, "n_features_in_")


@pytest.mark.parametrize(
    "choice, words",
    [
        (SVC, r"Write SVC\(\)"),
        (StandardScaler(), "neither a classifier nor a regressor"),
        ("gpp", "Did you mean 'gp'"),
        (3, "must be a name"),
    ],
)
def test_a_wrong_choice_of_model_is_named(choice, words):
    with pytest.raises(PeiraError, match=words):
        model_from(choice)


def test_an_estimator_that_cannot_be_fitted_says_why():
    with pytest.raises(PeiraError, match=r"Ridge could not be fitted.*alpha"):
        learned(Ridge(alpha=-1), SQUARE, LIMITED, np.add, 60)
