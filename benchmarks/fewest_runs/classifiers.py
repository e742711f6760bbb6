"""Peers that see verdicts: scikit-activeml's margin sampling over scikit-learn classifiers."""

import numpy as np
from scipy.special import expit
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC


class MarginSVC(SVC):
    """Chances straight from the margin. Platt scaling on so few runs would move the boundary."""

    def predict_proba(self, X):
        chance = expit(self.decision_function(X))
        return np.column_stack([1 - chance, chance])


def mlp(noisy, columns, seed):
    return MLPClassifier(
        (32,), "tanh", solver="lbfgs", alpha=1.0 if noisy else 0.01, max_iter=300, random_state=seed
    )


def relu_mlp(noisy, columns, seed):
    return mlp(noisy, columns, seed).set_params(activation="relu", hidden_layer_sizes=(64,))


def svm(noisy, columns, seed):
    return MarginSVC(C=3 if noisy else 100, gamma="scale")


def smooth_svm(noisy, columns, seed):
    return MarginSVC(C=30 if noisy else 1000, gamma=0.2 / columns)


def forest(noisy, columns, seed):
    return RandomForestClassifier(100, random_state=seed)


class MarginSampling:
    """A classifier, and the candidates on which its two classes are closest."""

    candidates = 2_000  # fresh for each batch, which keeps a batch from crowding one spot

    def __init__(self, build, problem, mode, seed):
        self._build, self._problem, self._seed = build, problem, seed
        self._sampler = UncertaintySampling("margin_sampling", random_state=seed)

    def fit(self, inputs, values):
        self._inputs, self._verdicts = inputs, self._problem.passes(values).astype(float)
        estimator = self._build(self._problem.noisy, inputs.shape[1], self._seed)
        self._classifier = SklearnClassifier(estimator, classes=[0, 1], random_state=self._seed)
        self._classifier.fit(inputs, self._verdicts)

    def passes(self, inputs):
        return self._classifier.predict(inputs) == 1

    def choose(self, inputs, n):
        return self._sampler.query(
            self._inputs, self._verdicts, self._classifier, fit_clf=False, candidates=inputs,
            batch_size=n,
        )  # fmt: skip
