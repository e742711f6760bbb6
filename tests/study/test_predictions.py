import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from peira import Failure, PeiraError, Study

STUDY = """
model = "gp"
strategy = "space-filling"
[factors]
x = { low = 0, high = 10, unit = "mm" }
grade = { levels = ["a", "b"] }
[responses]
y = { max = 9 }
mode = { kind = "class" }
"""
ROWS = {"grade": ["a", "b"], "x": [2.5, 6.0]}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "s.toml"
    path.write_text(STUDY)
    study = Study.load(path)
    for run in study.ask(32):
        x, b = run.inputs["x"], run.inputs["grade"] == "b"
        result = {"y": x + 5 * b, "mode": "bent" if b else "flat"}
        study.tell(run.id, Failure() if x > 8.5 else result)
    return study


@pytest.fixture
def predict(cli, study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def predict(text, *options):
        Path("in.csv").write_text(text)
        return cli("predict", study.settings.file, "in.csv", *options)

    return predict


def test_every_response_is_predicted(study):
    found = study.predict({"grade": ["a", "b", "a"], "x": [2.5, 6.0, 9.8]})
    assert found["y"][:2] == pytest.approx([2.5, 11], abs=0.1)
    assert 0 < found["y_std"][0] < 0.1
    assert found["mode"][:2] == ["flat", "bent"]
    assert found["p_mode_flat"][0] > 0.8 > 0.2 > found["p_mode_bent"][0]
    assert found["p_failure"][2] > 0.5 > found["p_failure"][0]
    assert found["passes"] == [True, False, False] == [p > 0.5 for p in found["p_pass"]]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_same_kind_of_frame_comes_back_and_the_given_one_is_unchanged(study, kind):
    frame = kind(ROWS)
    found = study.predict(frame)
    assert type(found) is type(frame)
    assert np.asarray(found["y"]).tolist() == study.predict(ROWS)["y"]
    assert frame.equals(kind(ROWS))


def test_one_design_a_list_of_them_and_none(study):
    one = study.predict({"X ": 2.5, "Grade": "A"})
    assert one["y"] == pytest.approx(study.predict(ROWS)["y"][0])
    assert study.predict([{"x": 2.5, "grade": "a"}])[0]["passes"] is True
    assert study.predict([]) == []
    assert "p_pass" in study.predict(pd.DataFrame(ROWS).iloc[:0])


def test_the_users_own_values_are_never_lost(study):
    frame = pd.DataFrame(ROWS | {"y": [1.0, None], "y_given": ["p", "q"]}, index=[7, 3])
    found = study.predict(frame)
    assert found.index.tolist() == [7, 3]
    assert (found["y_given"][7], found["y_given_given"][7]) == ("p", 1.0)


def test_an_unseen_level_is_unknown(study):
    found = study.predict({"x": [6.0, 6.0], "grade": ["zinc", None]})
    assert found["y"] == pytest.approx([8.5, 8.5], abs=0.1)
    assert found["y_std"] == pytest.approx([2.5, 2.5], abs=0.1)
    assert found["p_pass"] == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"x": [1]}, "no column 'grade'"),
        ({"x": [1, "wide"], "grade": ["a", "a"]}, "row 2, column 'x': 'wide' is not a number"),
        ({"x (in)": [1], "grade": ["a"]}, "is in in, and the study has it in mm"),
        (np.zeros((2, 2)), "matched by name"),
    ],
)
def test_a_mistake_is_named(study, frame, message):
    with pytest.raises(PeiraError, match=message):
        study.predict(frame)


def test_a_file_keeps_its_columns_and_gets_the_same_predictions(study, predict):
    done = predict("Designs\n\nlot;Grade;x;y;remark\n007;a;2,5;3;NA\n8;b;6;;=1\n9;c;60;;\n")
    first, second, _ = csv.DictReader(io.StringIO(done.out))
    assert [first[name] for name in ("lot", "x", "y_given", "remark")] == ["007", "2.5", "3", "NA"]
    assert [float(row["y"]) for row in (first, second)] == pytest.approx(study.predict(ROWS)["y"])
    assert "row 6, column 'Grade': empty or not one of the levels" in done.err
    assert "row 6, column 'x': outside the study's range" in done.err


def test_predictions_are_not_taken_for_results_nor_written_over_their_input(cli, study, predict):
    for _ in range(2):
        assert predict("x,grade\n1,a\n", "-o", "out.xlsx").code == 0
    assert "look like predictions" in cli("tell", study.settings.file, "out.xlsx").err
    assert "it is being read" in predict("x,grade\n1,a\n", "-o", "in.csv").err


def test_an_empty_study_claims_nothing(cli, tmp_path):
    (tmp_path / "s.toml").write_text(STUDY)
    (tmp_path / "in.csv").write_text("x,grade\n1,a\n")
    done = cli("predict", tmp_path / "s.toml", tmp_path / "in.csv")
    (row,) = csv.DictReader(io.StringIO(done.out))
    assert (row["y"], row["mode"], float(row["p_pass"])) == ("", "", 0.5)
    assert "no results yet" in done.err
