import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from peira import ConceptHierarchy, Levels, PeiraError
from peira.concepts.descriptions import contradicting
from peira.tables.frames import read_frame, take_rows
from tests.concepts.tables import SIZES, designs

FRAME = designs(400)
TREE = ConceptHierarchy().fit(FRAME)
FRESH = designs(300, seed=1)
KINDS = {
    "pandas": lambda frame: frame,
    "polars": lambda frame: pl.from_pandas(frame).cast({"size": pl.Enum(SIZES)}),
    "pyarrow": pa.table,
}


@pytest.mark.parametrize("convert", KINDS.values(), ids=KINDS)
def test_any_frame_gives_the_same_tree_and_comes_back_as_it_came(convert):
    tree = ConceptHierarchy().fit(convert(FRAME))
    assert tree.text(4) == TREE.text(4)
    gappy = designs(30, seed=2, gaps=0.3)
    filled = tree.complete(convert(gappy))
    assert type(filled) is type(convert(gappy))
    expected = [column.cells() for column in read_frame(TREE.complete(gappy))]
    assert [column.cells() for column in read_frame(filled)] == expected
    assert not any(None in cells for cells in expected)
    assert tree.partial_fit(take_rows(convert(FRESH), np.array([0]))).n_examples_ == 401


def test_complete_fills_several_columns_at_once_and_keeps_the_known_cells():
    asked = FRESH[["span", "depth"]].set_index(FRESH.index + 7).assign(note="mine")
    filled = TREE.complete(asked)
    pd.testing.assert_frame_equal(filled[list(asked)], asked)
    assert (filled["kind"].to_numpy() == FRESH["kind"]).mean() > 0.98
    assert (filled["steel"].to_numpy() == FRESH["steel"]).mean() > 0.85
    assert list(filled["size"].cat.categories) == SIZES
    assert list(TREE.complete(asked, columns=["kind"])) == [*asked, "kind"]


def test_one_row_as_a_dict_and_arrays():
    assert TREE.complete({"kind": "arch"})["span"] == pytest.approx(50, abs=3)
    numbers = FRAME[["span", "depth"]].to_numpy()
    filled = ConceptHierarchy().fit(numbers).complete(np.array([[np.nan, 1.0]]))
    assert filled == pytest.approx(np.array([[20, 1]]), abs=3)


def test_dates_stay_dates_and_nothing_known_gives_the_usual():
    frame = pd.DataFrame({"day": pd.to_datetime(["2024-01-05"] * 3 + [None]), "x": [1.0] * 4})
    tree = ConceptHierarchy().fit(frame)
    pd.testing.assert_frame_equal(tree.complete(frame), frame.ffill())
    assert tree.complete({})["x"] == 1


def test_near_ordered_levels_count_as_more_alike():
    frame = pd.DataFrame({"size": ["s", "m", "l", "xl"] * 5})
    tree = ConceptHierarchy({"size": Levels(SIZES, ordered=True)}).fit(frame)
    small, medium, large, largest = tree.predict(frame[:4], n_clusters=2)
    assert small == medium != large == largest


def test_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    x = rng.random(4000)
    frame = pd.DataFrame({"x": x, "idle": rng.random(4000), "y": rng.random(4000) < x})
    found = ConceptHierarchy().fit(frame[:2000]).distribution(frame[2000:], "y")
    chance = found.probabilities[:, found.levels.index(True)]
    bins = frame[2000:].assign(chance=chance).groupby(np.floor(chance * 5)).mean()
    assert np.abs(bins["chance"] - bins["y"]).max() < 0.08


def test_a_number_comes_with_its_spread():
    found = TREE.distribution(FRESH[["kind"]], "span")
    assert 0.6 < np.mean(np.abs(found.mean - FRESH["span"]) < found.std) < 0.8


def test_clusters_at_a_count_or_a_depth():
    assert adjusted_rand_score(TREE.predict(FRESH, n_clusters=3), FRESH["kind"]) > 0.9
    for count in range(1, 12):
        clusters = TREE.clusters(n_clusters=count)
        sizes = [sum(concept.size for concept in cluster) for cluster in clusters]
        assert (len(sizes), sum(sizes), sizes) == (count, 400, sorted(sizes, reverse=True))
    assert {concept.depth for (concept,) in TREE.clusters(depth=2)} == {2}
    assert (TREE.labels_ == TREE.predict(FRAME)).all()
    assert len(ConceptHierarchy().fit({"a": ["x", "y", "x"]}).clusters(n_clusters=5)) == 2


def test_a_concept_has_characteristic_values_and_representatives():
    beams = next(c for c in TREE.concept().children if c.typical["kind"] == "beam")
    marks = {each.name: each for each in beams.characteristics}
    assert str(marks["kind"]) == "kind = beam"
    assert marks["span"].low < 15 and 25 < marks["span"].high < 40
    members = FRAME.iloc[beams.examples]
    assert marks["kind"].share == (members["kind"] == "beam").mean()
    assert (
        marks["kind"].distinctness
        == (members["kind"] == "beam").sum() / (FRAME["kind"] == "beam").sum()
    )
    assert all(abs(row["span"] - 20) < 2 for row in beams.representative_rows(3))
    assert f"#{beams.number} ({beams.size} examples) " in str(TREE)


def test_forgetting_by_rows_or_numbers_unlearns_them():
    tree = ConceptHierarchy().fit(FRAME).forget(FRAME[FRAME["kind"] == "arch"])
    assert tree.n_examples_ == (FRAME["kind"] != "arch").sum()
    assert "arch" not in set(tree.complete(FRESH[["span"]])["kind"])
    assert (tree.labels_ == -1).tolist() == (FRAME["kind"] == "arch").tolist()
    first = tree.concept().examples[0]
    tree.forget([first])
    with pytest.raises(PeiraError, match=f"does not hold example {first}"):
        tree.forget([first])
    with pytest.raises(PeiraError, match="Row 1 equals no example"):
        tree.forget(FRESH[:1])


def test_correction_moves_examples_that_contradict_their_concepts():
    gains, before, after = [], 0, 0
    for seed in range(6):
        tree = ConceptHierarchy().fit(designs(150, seed).sort_values("depth"))
        utility, before = (
            tree.category_utility(),
            before + len(contradicting(tree.taxonomy_.outline)),
        )
        gains.append(tree.correct().category_utility() - utility)
        after += len(contradicting(tree.taxonomy_.outline))
        assert tree.n_examples_ == 150
    assert after < before and np.mean(gains) > 0


def test_a_stream_takes_in_new_levels_columns_and_scales():
    tree = ConceptHierarchy().partial_fit({"span": 1, "note": None})
    for row in FRAME.sort_values("span").to_dict("records"):
        tree.partial_fit(row)
    assert (tree.complete(FRESH[["span", "depth"]])["kind"] == FRESH["kind"]).mean() > 0.97
    tree.partial_fit([{"kind": "rope", "span": 300, "note": "new"}] * 3)
    assert tree.complete({"span": 290}).items() >= {"kind": "rope", "note": "new"}.items()


def test_a_table_with_a_mistake_teaches_nothing():
    tree = ConceptHierarchy().fit(FRAME)
    with pytest.raises(PeiraError, match="'span' holds numbers, and 'wide' is not a number"):
        tree.partial_fit({"kind": ["rope", "rope"], "extra": [1, 2], "span": ["3", "wide"]})
    assert tree.distribution(FRESH, "kind").levels == TREE.distribution(FRESH, "kind").levels
    pd.testing.assert_frame_equal(tree.complete(FRESH[["span"]]), TREE.complete(FRESH[["span"]]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ConceptHierarchy(criterion="entropy").fit(FRAME), "no score 'entropy'"),
        (lambda: ConceptHierarchy(acuity=0).fit(FRAME), "acuity must be"),
        (lambda: ConceptHierarchy({"spam": "nominal"}).fit(FRAME), "Did you mean 'span'"),
        (lambda: ConceptHierarchy({"span": "text"}).fit(FRAME), "cannot be 'text'"),
        (lambda: ConceptHierarchy({"kind": Levels(["beam"])}).fit(FRAME), "not a level of 'kind'"),
        (lambda: ConceptHierarchy().fit(FRAME[:0]), "no rows"),
        (lambda: ConceptHierarchy().fit({"x": [1, np.inf]}), "'x' is inf in row 2"),
        (lambda: TREE.complete({"kind": "arch", "depht": 3}), "Did you mean 'depth'"),
        (lambda: TREE.predict(FRAME, depth=1, n_clusters=2), "not both"),
        (lambda: TREE.concept(10**6), "no concept 1000000"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(PeiraError, match=message):
        mistake()
