"""What scikit-learn expects of an estimator's input, on top of reading any frame."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from peira.errors import PeiraError
from peira.tables.column import Column
from peira.tables.frames import kind_of, read_frame


def columns_of(estimator: Any, X: Any, first: bool = False) -> list[Column]:
    """The columns of `X`. The `first` input sets the estimator's record of its features."""
    unnamed = issparse(X) or kind_of(X) == "array"
    if unnamed and not isinstance(X, list | tuple):
        X = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=int(first))
    columns = read_frame(X)
    if first:
        if not columns or not len(columns[0]):
            raise PeiraError("The table has no rows. Give at least one example.")
        record_features(estimator, [column.name for column in columns])
    elif unnamed:
        if len(columns) != estimator.n_features_in_:
            raise PeiraError(
                f"X has {len(columns)} features, but {type(estimator).__name__} is expecting "
                f"{estimator.n_features_in_} features as input."
            )
        columns = list(map(Column.named, columns, estimator._names))
    return columns


def record_features(estimator: Any, names: list[Any]) -> None:
    """Set `n_features_in_`, and `feature_names_in_` where the names are text."""
    estimator._names, estimator.n_features_in_ = names, len(names)
    if all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, dtype=object)
    else:
        vars(estimator).pop("feature_names_in_", None)


def generator(random_state: Any) -> np.random.Generator:
    """A generator from a seed or a RandomState. No seed is seed 0, so that answers repeat."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(0 if random_state is None else random_state)
