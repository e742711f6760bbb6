"""The network as a scikit-learn classifier."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from peira.concepts.checks import columns_of, generator
from peira.errors import PeiraError
from peira.models.network import salience
from peira.models.network.committee import Committee, Examples, Recipe
from peira.models.network.encoding import Encoding
from peira.space import Floats


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Backpropagation networks with one hidden layer. Takes arrays and frames, text and gaps.

    The paper's network is `members=1, squares=False, sparsity=0`.

    Parameters
    ----------
    members
        Networks in the committee, whose chances are averaged.
    hidden
        Tanh units in each.
    squares
        Whether each number's square is an input too.
    sparsity
        How hard to silence idle inputs, relative to `decay`.
    decay
        The weight penalty. None chooses it by cross-validation.
    max_steps
        The most passes over the rows.
    warm_start
        Whether `fit` trains on from the weights, and the scales, that it has.
    random_state
        Fixes the starting weights. None is seed 0.
    """

    def __init__(
        self,
        members: int = 5,
        hidden: int = 16,
        *,
        squares: bool = True,
        sparsity: float = 10.0,
        decay: float | None = None,
        max_steps: int = 300,
        warm_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.members = members
        self.hidden = hidden
        self.squares = squares
        self.sparsity = sparsity
        self.decay = decay
        self.max_steps = max_steps
        self.warm_start = warm_start
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the classes `y` of the rows of `X`."""
        recipe = self._recipe()
        going_on = self.warm_start and hasattr(self, "committee_")
        columns, y = columns_of(self, X, first=not going_on), column_or_1d(y, warn=True)
        check_classification_targets(y)
        check_consistent_length(columns[0].values, y)
        if not going_on:
            self.encoding_: Encoding = Encoding.of(columns)
        self.classes_: Any = np.union1d(self.classes_, y) if going_on else np.unique(y)
        features, codes = self.encoding_.features, np.searchsorted(self.classes_, y)
        inputs = features(self.encoding_.points(columns))
        examples = Examples.of_classes(inputs, features.ordered, codes, len(self.classes_))
        memory = self.committee_.memory if going_on else {}
        self.committee_: Committee = recipe.train(examples, memory, generator(self.random_state))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Rows × `classes_`."""
        points = self._points(X)
        return self.committee_.probabilities(self.encoding_.features(points))

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def relative_salience(self) -> salience.ByName:
        """For each class, each column's signed share of the connection strength."""
        return salience.by_name(self._salience(), self.encoding_.levels, self.classes_.tolist())

    def relative_effect(self, X: Any) -> list[salience.ByName]:
        """For each row and class, each column's share of the salience-weighted inputs."""
        points, by_column, encoding = self._points(X), self._salience(), self.encoding_
        terms = (
            salience.contributions(by_column, encoding.positions(p), encoding.nominal)
            for p in points
        )
        classes = self.classes_.tolist()
        return [
            salience.by_name(salience.relative_effect(t), encoding.levels, classes) for t in terms
        ]

    def _salience(self) -> Floats:
        check_is_fitted(self)
        return salience.by_factor(
            self.committee_, self.encoding_.features, len(self.encoding_.levels)
        )

    def _points(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.encoding_.points(columns_of(self, X))

    def _recipe(self) -> Recipe:
        for name in ("members", "hidden", "max_steps"):
            if not (isinstance(value := getattr(self, name), Integral) and int(value) >= 1):
                raise PeiraError(f"{name} must be a whole number, 1 or more, not {value!r}.")
        for name, value in (("sparsity", self.sparsity), ("decay", self.decay or 0)):
            if not (isinstance(value, Real) and 0 <= value < np.inf):
                raise PeiraError(f"{name} must be a number, 0 or more, not {value!r}.")
        return Recipe(
            self.members, self.hidden, self.squares, self.sparsity, self.decay, self.max_steps
        )
