import numpy as np
import pandas as pd
import polars as pl
import pytest

from peira import ConceptHierarchy, PeiraError, order_examples
from peira.concepts.ordering import example_order
from peira.concepts.selection import STRATEGIES, Selector
from tests.concepts.tables import designs

FRAME = designs(60, gaps=0.1)
every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@every_strategy
def test_every_row_comes_once_and_the_seed_fixes_the_order(strategy):
    frame = FRAME.reindex(range(61))  # the last row is empty
    ordered = order_examples(frame, strategy=strategy)
    pd.testing.assert_frame_equal(ordered.sort_index(), frame)
    assert list(example_order(frame, strategy, n=10)) == list(ordered.index[:10])
    assert list(example_order(frame, strategy, random_state=1)) != list(ordered.index)


def test_the_same_kind_of_frame_comes_back():
    assert order_examples(pl.from_pandas(designs(20)), score="information").shape == (20, 5)
    assert order_examples([{"a": 1}]) == [{"a": 1}]


def test_most_frequent_stays_near_and_most_distant_goes_far():
    frame = pd.DataFrame({"a": list("xxxxyyyy"), "b": list("ppppqqqq")})
    near = "".join(order_examples(frame, "most-frequent")["a"])
    assert near in ("xxxxyyyy", "yyyyxxxx")
    far = order_examples(frame, "most-distant")["a"].to_numpy()
    assert (far[::2] != far[1::2]).all()
    assert set(order_examples({"x": list(range(21))}, "most-distant", n=3)["x"]) >= {0, 20}


def test_only_the_specification_takes_part():
    frame = pd.DataFrame({"a": list("xy" * 10), "b": list("p" * 10 + "q" * 10)})
    chosen = order_examples(frame, "most-frequent", specification=["a"], n=10)
    assert (chosen["a"].nunique(), chosen["b"].nunique()) == (1, 2)


@every_strategy
def test_cheap_rows_come_first(strategy):
    frame = designs(60).assign(price=[1, 1000] * 30)
    assert (order_examples(frame, strategy, cost="price", n=25)["price"] == 1).all()
    flat = example_order(FRAME, strategy, cost=[7] * 60)
    assert list(flat) == list(example_order(FRAME, strategy))


@pytest.mark.parametrize("strategy", ["univariate", "steepest", "knowledge-utility"])
def test_the_preferred_example_is_the_one_that_really_scores_best(strategy):
    frame = designs(40)[["kind", "steel", "size"]].astype(str)
    frequent = frame.mode().iloc[0].to_dict()

    def score(row):
        tree = ConceptHierarchy().fit(frame).partial_fit(row)
        return (
            tree.knowledge_utility() if strategy == "knowledge-utility" else tree.category_utility()
        )

    taxonomy = ConceptHierarchy().fit(frame).taxonomy_
    selector = Selector(strategy, taxonomy, [0, 1, 2], np.random.default_rng(0))
    preferred = taxonomy.schema.values(selector.preferred())
    best = {name: max(score(frequent | {name: v}) for v in set(frame[name])) for name in frame}
    if strategy == "steepest":
        assert {n: score(frequent | {n: preferred[n]}) for n in frame} == pytest.approx(best)
    else:
        assert sum(preferred[name] != frequent[name] for name in frame) <= 1
        assert score(preferred) == pytest.approx(max(best.values()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "steep"}, "Did you mean 'steepest'"),
        ({"specification": ["spam"]}, "Did you mean 'span'"),
        ({"cost": [1] * 59 + [0]}, "cost of row 60 is 0"),
        ({"cost": [1, 2]}, "2 numbers for 60 rows"),
        ({"n": 0}, "n must be a whole number"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(PeiraError, match=message):
        order_examples(FRAME, **options)
