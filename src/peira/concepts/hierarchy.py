"""`ConceptHierarchy`: ECOBWEB as a scikit-learn estimator over data frames."""

from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from peira.concepts import clusters, completion, storage
from peira.concepts.arrays import OPERATORS
from peira.concepts.checks import columns_of, generator, record_features
from peira.concepts.completion import Distribution
from peira.concepts.descriptions import THRESHOLD, Concept, concept_of, contradicting
from peira.concepts.properties import Declaration
from peira.concepts.schema import Schema
from peira.concepts.score import ACUITY, MIN_SIZE, SCORES, Score, whole_number
from peira.concepts.synthesis import Candidate, synthesize
from peira.concepts.taxonomy import Taxonomy
from peira.space import Floats, Ints
from peira.tables.frames import kind_of, single_row, with_columns


class ConceptHierarchy(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A hierarchy of concepts, learned one example at a time from any table, gaps and all.

    Parameters
    ----------
    properties
        What a column is, where its type does not say: "nominal", "continuous",
        "ignore", `peira.Range(low, high)` or `peira.Levels([...], ordered=True)`.
    criterion
        "category-utility", or "information" for the information-theoretic score.
    acuity
        The least standard deviation of a number in a concept, as a share of its spread.
    n_clusters
        How many clusters `predict` gives. By default, the top level of the tree.
    depth
        Or the depth at which `predict` cuts the tree.
    random_state
        Seeds `synthesize(method="mixture")`. Learning itself involves no chance.
    """

    def __init__(
        self,
        properties: Mapping[Any, Declaration] | None = None,
        *,
        criterion: str = SCORES[0],
        acuity: float = ACUITY,
        n_clusters: int | None = None,
        depth: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.properties = properties
        self.criterion = criterion
        self.acuity = acuity
        self.n_clusters = n_clusters
        self.depth = depth
        self.random_state = random_state

    # Learning

    def fit(self, X: Any, y: None = None) -> Self:
        """Start afresh, and learn the rows in their order."""
        score, columns = Score(self.criterion, self.acuity), columns_of(self, X, first=True)
        schema = Schema.declaring((column.name for column in columns), self.properties or {})
        cells = schema.read(columns, learning=True)
        del columns  # as large as the cells, and the tree is about to need the room
        taxonomy = Taxonomy(schema, score)
        taxonomy.learn(cells)
        self.taxonomy_ = taxonomy
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn more rows, or one row as a dict. New levels and new columns are taken in."""
        if not hasattr(self, "taxonomy_"):
            return self.fit(X)
        schema, known = self.taxonomy_.schema, len(self.taxonomy_.schema.properties)
        with schema.unchanged_on_error():
            cells = self._cells(X, learning=True)
        self.taxonomy_.learn(cells)
        if len(schema.properties) > known:
            record_features(self, list(schema.places))
        return self

    def forget(self, examples: Any) -> Self:
        """Unlearn examples, given as rows or by their numbers (from 0, in the order learned)."""
        taxonomy = self._taxonomy
        numbered = isinstance(examples, int | np.integer | range) or (
            isinstance(examples, list | tuple | np.ndarray) and _are_numbers(examples)
        )
        if not numbered:
            examples = taxonomy.find(self._cells(examples))
        taxonomy.forget(np.unique(np.asarray(examples, dtype=np.int64)))
        return self

    def correct(self, threshold: float = THRESHOLD) -> Self:
        """Take out each example that contradicts a characteristic value above it, and learn it
        again. `corrected_` gets their numbers.
        """
        self.corrected_ = contradicting(self._taxonomy.outline, threshold)
        self.taxonomy_.relearn(self.corrected_)
        return self

    # Asking

    def predict(self, X: Any, *, depth: int | None = None, n_clusters: int | None = None) -> Ints:
        """Each row's cluster, as an index into `clusters`. 0 is the largest."""
        return clusters.labels(self._taxonomy, self._cut(depth, n_clusters), self._cells(X))

    def clusters(
        self, *, depth: int | None = None, n_clusters: int | None = None
    ) -> list[tuple[Concept, ...]]:
        """The concept behind each label; a few siblings, where the count calls for grouping."""
        return [tuple(map(self.concept, group)) for group in self._cut(depth, n_clusters)]

    def complete(self, X: Any, columns: Iterable[Hashable] | None = None) -> Any:
        """A copy of the table with its gaps filled and its absent properties added."""
        taxonomy = self._taxonomy
        if isinstance(X, Mapping) and not X:  # one row, of which nothing is known
            X = dict.fromkeys(taxonomy.schema.places)
        given = columns_of(self, X)
        filled = completion.completed(taxonomy, given, columns)
        if kind_of(X) == "array":
            filled = [column.named(self._names.index(column.name)) for column in filled]
        return with_columns(X, filled)

    def distribution(self, X: Any, column: Hashable) -> Distribution:
        """What each row's other cells say about one property, with the support for it."""
        return completion.distribution(self._taxonomy, self._cells(X), column)

    def synthesize(
        self, specification: Mapping[Any, Any] | None = None, n: int = 1, method: str = "case"
    ) -> list[Candidate]:
        """Up to `n` designs that keep a partial specification, by "case", "prototype" or "mixture".

        A property is specified by a value, a `(low, high)` range or a set of values.
        """
        outline = self._taxonomy.outline
        return synthesize(outline, specification, n, method, generator(self.random_state))

    def concept(self, number: int = 0) -> Concept:
        """A concept by its number in `text`; by default the root."""
        return concept_of(self._taxonomy.outline, number)

    def text(self, depth: int = 2) -> str:
        """The top of the tree, a line for each concept."""
        return self.concept().text(depth)

    def category_utility(self) -> float:
        """The score of the top-level partition."""
        return self._taxonomy.category_utility()

    def knowledge_utility(self, min_size: int = MIN_SIZE) -> float:
        """The score of the whole tree, taking concepts of `min_size` or less as leaves."""
        return self._taxonomy.knowledge_utility(whole_number(min_size, "min_size"))

    @property
    def labels_(self) -> Ints:
        """The cluster of each example; -1 for one that is empty or forgotten."""
        taxonomy = self._taxonomy
        found = clusters.labels(taxonomy, self._cut(None, None), taxonomy.cells)
        return np.where(taxonomy.outline.leaves < 0, -1, found)

    @property
    def n_examples_(self) -> int:
        """How many examples the hierarchy holds."""
        return self._taxonomy.size

    @property
    def operator_counts_(self) -> dict[str, int]:
        """How often each of the five operators was applied in growing the tree."""
        return dict(zip(OPERATORS, self._taxonomy.tree.applied.tolist(), strict=True))

    # Keeping

    def save(self, path: str | Path) -> None:
        """Write the hierarchy, with its examples, in a versioned format that is not pickle."""
        storage.save(self._taxonomy.outline, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """A saved hierarchy, ready to answer and to go on learning."""
        outline = storage.load(path)
        hierarchy = cls(criterion=outline.score.name, acuity=outline.score.acuity)
        hierarchy.taxonomy_ = Taxonomy.restored(outline)
        record_features(hierarchy, list(outline.schema.places))
        return hierarchy

    def __str__(self) -> str:
        return self.text() if hasattr(self, "taxonomy_") and self.n_examples_ else repr(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "taxonomy_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @property
    def _taxonomy(self) -> Taxonomy:
        if not hasattr(self, "taxonomy_"):
            check_is_fitted(self)
        return self.taxonomy_

    def _cells(self, X: Any, learning: bool = False) -> Floats:
        schema, row = self._taxonomy.schema, single_row(X)
        cells = None if row is None else schema.read_row(row, learning)
        return schema.read(columns_of(self, X), learning) if cells is None else cells

    def _cut(self, depth: int | None, n_clusters: int | None) -> list[list[int]]:
        if depth is None and n_clusters is None:
            depth, n_clusters = self.depth, self.n_clusters
        return clusters.cut(self._taxonomy, depth, n_clusters)


def _are_numbers(examples: Any) -> bool:
    return all(
        isinstance(each, int | np.integer) and not isinstance(each, bool) for each in examples
    )
