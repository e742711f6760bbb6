"""Input that trips up other learners. Work is counted in operators applied, never in seconds."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from peira import ConceptClassifier, ConceptHierarchy, ConceptRegressor, PeiraError


def table(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.random(rows), "z": rng.random(rows)})
    frame["c"] = rng.choice(["a", "b", "c"], rows)
    return frame.assign(y=np.where(frame["x"] + 0.2 * (frame["c"] == "a") > 0.6, "pass", "fail"))


def by_hierarchy(train, test):
    return ConceptHierarchy().fit(train).complete(test.drop(columns="y"))["y"].to_numpy()


def by_classifier(train, test):
    model = ConceptClassifier().fit(train.drop(columns="y"), train["y"])
    return model.predict(test.drop(columns="y"))


def accuracy(predict, frame):
    return np.mean(predict(frame[:300], frame[300:]) == frame["y"][300:])


def work(tree):
    return sum(tree.operator_counts_.values())


both = pytest.mark.parametrize("predict", [by_hierarchy, by_classifier])
CHANGES = {
    "one wild value": lambda f: f.assign(x=f["x"].mask(f.index == 5, 1e6)),
    "tiny steps near 1e9": lambda f: f.assign(x=1e9 + f["x"] * 1e-3),
    "other units": lambda f: f.assign(x=f["x"] * 1e-12, z=f["z"] * 1e12),
    "text id": lambda f: f.assign(name=[f"row {i}" for i in f.index]),
    "numeric id": lambda f: f.assign(part_id=f.index),
    "meaningless code": lambda f: f.assign(
        code=np.random.default_rng(1).integers(150, size=600).astype(str)
    ),
    "constant columns": lambda f: f.assign(one=1.0, same="same"),
    "empty columns": lambda f: f.assign(none=None, nan=np.nan),
}


@both
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_accuracy_is_as_without_them(predict, change):
    assert accuracy(predict, change(table())) >= accuracy(predict, table()) - 0.015 > 0.9


@pytest.mark.parametrize("name", list(CHANGES)[3:])
def test_columns_that_say_nothing_leave_the_tree_and_its_work_as_they_were(name):
    clean, changed = (ConceptHierarchy().fit(f) for f in (table(), CHANGES[name](table())))
    assert changed.operator_counts_ == clean.operator_counts_
    assert changed.category_utility() == pytest.approx(clean.category_utility())


def test_a_wild_target_does_not_spoil_the_other_predictions():
    frame = table()
    model = ConceptRegressor().fit(
        frame[["x", "z"]][:300], frame["x"].mask(frame.index == 5, 1e6)[:300]
    )
    assert np.quantile(np.abs(model.predict(frame[["x", "z"]]) - frame["x"]), 0.95) < 0.08


def test_empty_rows_change_nothing():
    frame = table(200)
    holed = ConceptHierarchy().fit(frame.set_index(frame.index * 2).reindex(range(400)))
    assert holed.text(5) == ConceptHierarchy().fit(frame).text(5)
    assert holed.complete({"x": None})["y"] == frame["y"].mode()[0]


def test_identical_rows_with_a_missing_cell_make_one_leaf():
    tree = ConceptHierarchy().fit([{"a": "x", "b": 1.5, "c": None}] * 10_000)
    assert (tree.concept().size, tree.concept().children) == (10_000, ())
    assert tree.complete({"a": "x"}) == {"a": "x", "b": 1.5}


STREAMS = {
    "sorted": np.arange(10_000.0),
    "0.9^i": 0.9 ** np.arange(5000),
    "0.9^-i": 0.9 ** -np.arange(5000.0),
    "0.999^i": 0.999 ** np.arange(10_000),
}


@pytest.mark.parametrize("series", STREAMS.values(), ids=STREAMS)
def test_a_sorted_stream_keeps_the_tree_shallow(series, tmp_path):
    tree = ConceptHierarchy().fit({"x": series})
    shuffled = ConceptHierarchy().fit({"x": np.random.default_rng(0).permutation(series)})
    assert tree.taxonomy_.outline.depths.max() <= 2.5 * np.log2(len(series))
    assert work(tree) <= 3 * work(shuffled)
    tree.save(tmp_path / "stream.tree")
    loaded = ConceptHierarchy.load(tmp_path / "stream.tree")
    for twin in (loaded, copy.deepcopy(tree), pickle.loads(pickle.dumps(tree))):
        assert twin.text(3) == tree.text(3)


@pytest.mark.parametrize("times", [1, 50])
def test_conflicting_outcomes_give_their_share_and_support(times):
    frame = pd.DataFrame({"x": [1] * 10 + [5] * 10, "y": ["pass"] * 6 + ["fail"] * 14})
    frame = pd.concat([frame] * times)
    found = ConceptHierarchy().fit(frame).distribution({"x": [1, 5]}, "y")
    assert found.probabilities[0, found.levels.index("pass")] == pytest.approx(0.6, abs=0.08)
    assert found.support[0] == pytest.approx(10 * times, rel=0.4)
    assert found.probabilities.max() < 1
    chances = ConceptClassifier().fit(frame[["x"]], frame["y"]).predict_proba({"x": [1, 5]})
    assert chances[0, 1] == pytest.approx(0.6, abs=0.08) and chances.max() < 1


@both
def test_an_unseen_level_is_unknown(predict):
    train, test = table(), table(50, seed=1)
    assert (predict(train, test.assign(c="new")) == predict(train, test.assign(c=None))).all()


@both
def test_columns_are_matched_by_name(predict):
    train, test = table(), table(50, seed=1)
    assert (predict(train, test[["c", "y", "z", "x"]]) == predict(train, test)).all()


def test_the_classifier_refuses_a_missing_column():
    with pytest.raises(PeiraError, match="'z' is missing"):
        by_classifier(table(), table().drop(columns="z"))


def test_predicting_changes_neither_the_model_nor_the_data():
    frame, asked = table(), table(50, seed=1).assign(c="new", y=None)
    kept, tree = asked.copy(), ConceptHierarchy().fit(frame)
    model = ConceptClassifier().fit(frame[["x", "z", "c"]], frame["y"])

    def answers():
        mixtures = tree.synthesize({"y": "pass"}, 3, "mixture")
        found = tree.complete(asked), tree.predict(asked), model.predict_proba(asked)
        return mixtures, [np.asarray(each).tolist() for each in found]

    def state():
        trees = [tree.taxonomy_, *model.ensemble_.trees]
        return pickle.dumps(
            [(t.tree, t.cells, [p.levels for p in t.schema.properties]) for t in trees]
        )

    before = state()
    assert answers() == answers()
    assert state() == before
    pd.testing.assert_frame_equal(asked, kept)
    pd.testing.assert_frame_equal(frame, table())


def test_many_levels_take_bounded_room_and_still_predict():
    town = np.random.default_rng(0).permutation(150_000) % 50_000
    frame = pd.DataFrame({"town": town.astype(str), "region": (town * 7919 % 13).astype(str)})
    tree = ConceptHierarchy().fit(frame)
    arrays = [array for array in tree.taxonomy_.tree if isinstance(array, np.ndarray)]
    assert sum(array.nbytes for array in arrays) < 500 * len(frame)
    assert (tree.complete(frame[["town"]][:300])["region"] == frame["region"][:300]).mean() > 0.95


def test_a_property_with_many_levels_can_be_predicted():
    code = np.arange(1500) % 300
    frame = pd.DataFrame({"row": (code // 15).astype(str), "seat": (code % 15).astype(str)})
    filled = ConceptHierarchy().fit(frame.assign(y=code.astype(str))).complete(frame)
    assert (filled["y"] == code.astype(str)).mean() > 0.95
    assert ConceptClassifier().fit(frame, code).score(frame, code) > 0.95
