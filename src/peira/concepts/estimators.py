"""`ConceptClassifier` and `ConceptRegressor`: concept hierarchies that predict one column."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from peira.concepts.checks import columns_of, generator
from peira.concepts.ensemble import Ensemble
from peira.concepts.properties import Declaration, Property
from peira.concepts.schema import Schema
from peira.concepts.score import ACUITY, SCORES, Score, whole_number
from peira.errors import PeiraError
from peira.space import Floats
from peira.tables.column import Column
from peira.tables.frames import kind_of

_TARGET = ("target",)  # a name that no column has


class _ConceptEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        properties: Mapping[Any, Declaration] | None = None,
        *,
        n_orders: int | None = None,
        criterion: str = SCORES[0],
        acuity: float = ACUITY,
        random_state: Any = None,
    ) -> None:
        self.properties = properties
        self.n_orders = n_orders
        self.criterion = criterion
        self.acuity = acuity
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _inputs(self, X: Any, y: Any) -> tuple[list[Column], NDArray[Any]]:
        if y is None:
            raise PeiraError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        columns, targets = columns_of(self, X, first=True), column_or_1d(y, warn=True)
        if len(targets) != len(columns[0]):
            raise PeiraError(
                f"X has {len(columns[0])} rows and y has {len(targets)}. Give one for each."
            )
        if targets.dtype.kind in "fO" and (gaps := Column.of("y", targets).gaps).any():
            raise PeiraError(f"y is NaN or empty in row {gaps.argmax() + 1}. Leave that row out.")
        return columns, targets

    def _fit(self, columns: list[Column], target: Property, values: Floats) -> Self:
        orders = None if self.n_orders is None else whole_number(self.n_orders, "n_orders")
        inputs = Schema.declaring((column.name for column in columns), self.properties or {})
        cells = np.column_stack([inputs.read(columns, learning=True), values])
        schema, score = Schema([*inputs.properties, target]), Score(self.criterion, self.acuity)
        self.ensemble_ = Ensemble(schema, cells, score, orders, generator(self.random_state))
        return self

    def _cells(self, X: Any) -> Floats:
        check_is_fitted(self, "ensemble_")
        schema, columns = self.ensemble_.schema, columns_of(self, X)
        given = schema.match(columns)
        needed = [
            (place, n) for place, n in enumerate(self._names) if not schema.identifying[place]
        ]
        absent = [name for place, name in needed if place not in given]
        if absent and kind_of(X) not in ("row", "records"):  # a dict leaves out what is unknown
            raise PeiraError(f"The column {absent[0]!r} is missing. Add it, empty if unknown.")
        return schema.read(columns)


class ConceptClassifier(ClassifierMixin, _ConceptEstimator):  # type: ignore[misc]
    """Predicts a class from any table: text, numbers and gaps need no preparing.

    `n_orders` hierarchies are averaged, each grown on another order of the rows; by default 8, and
    fewer for more than 2,000 rows. The other settings are those of `ConceptHierarchy`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        columns, targets = self._inputs(X, y)
        if targets.dtype.kind == "f":
            check_array(targets, ensure_2d=False, input_name="y")
        check_classification_targets(targets)
        self.classes_, codes = np.unique(targets, return_inverse=True)
        return self._fit(
            columns, Property.classes(_TARGET, len(self.classes_)), codes.astype(float)
        )

    def predict_proba(self, X: Any) -> Floats:
        """Rows × `classes_`."""
        cells = self._cells(X)
        return self.ensemble_.probabilities(cells)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class ConceptRegressor(RegressorMixin, _ConceptEstimator):  # type: ignore[misc]
    """Predicts a number from any table. The settings are those of `ConceptClassifier`."""

    def fit(self, X: Any, y: Any) -> Self:
        columns, targets = self._inputs(X, y)
        values = check_array(targets, ensure_2d=False, dtype=float, input_name="y")
        return self._fit(columns, Property(_TARGET, "continuous"), values)

    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The central value for each row, and with `return_std` its standard deviation."""
        cells = self._cells(X)
        mean, std = self.ensemble_.numbers(cells)
        return (mean, std) if return_std else mean
