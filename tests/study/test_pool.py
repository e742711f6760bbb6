import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from peira import Label, Levels, Number, PeiraError, Range, Study

RESPONSES = {"yield": Number(min=0.5)}
STUDY = 'strategy = "random"\n[responses]\nyield = { min = 0.5 }\n[pool]\nfile = "pool.csv"\n'


def candidates(rows=60):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "sample_id": rng.permutation(rows) * 7 + 2**60,
            "tag": [f"T-{i:03}" for i in range(rows)],
            "counter": range(1, rows + 1),
            "heat": rng.uniform(20, 90, rows),
            "coats": rng.integers(1, 4, rows),
            "state": rng.choice(["solid", "gel"], rows),
            "site": "Leeds",
            "empty": None,
            "Yield": rng.random(rows),
        }
    )
    frame.loc[::5, "heat"] = None
    return frame


def study_of(pool, factors=None, **options):
    return Study(factors, RESPONSES, pool=pool, strategy="random", **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.toml").write_text(STUDY)
    candidates().to_csv("pool.csv", index=False)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, lambda f: f.to_dict("records")])
def test_factors_are_inferred_and_runs_are_the_users_own_rows(kind):
    frame = candidates()
    study = study_of(kind(frame))
    assert list(study.space.factors) == ["coats", "heat", "pool_state"]
    own = frame.drop(columns="Yield").astype(object).where(frame.notna(), None)
    rows = {row["tag"]: row for row in own.to_dict("records")}
    for run in study.ask(20):
        assert run.inputs == rows[run.inputs["tag"]] | {"pool_state": run.inputs["state"]}
        assert run.responses == {}
        json.dumps(run.inputs, allow_nan=False)


@pytest.mark.parametrize(
    ("pool", "constraints", "factors"),
    [
        ({"x": range(100)}, [], ["x"]),
        ({"name": list("abcde")}, [], ["name"]),
        ({"id": [1, 2], "x": [5, 5]}, [], ["id", "x"]),
        ({"metal": ["Fe", "Ni", "Co", "Cu"], "heat": [20, 20, 30, 30]}, [], ["heat", "metal"]),
        ({"n": range(40), "k": [2] * 40, "x": np.arange(40) / 7}, ["n > k"], ["k", "n", "x"]),
    ],
)
def test_a_column_that_is_needed_is_never_left_out(pool, constraints, factors):
    study = study_of(pool, constraints=constraints)
    assert list(study.space.factors) == factors
    assert len(study.ask(2)) == 2


def test_repeated_rows_a_short_batch_and_a_used_up_pool():
    study = study_of({"x": [1.5, 1.5, 2.5, 3.5, 2.5], "kind": list("aabcb")})
    batch = study.ask(8)
    assert sorted(run.inputs["x"] for run in batch) == [1.5, 2.5, 3.5]
    assert (empty := study.ask(1)) == []
    assert "used up" in empty.note


def test_a_re_sorted_pool_changes_nothing(tmp_path):
    frame = candidates()
    unbroken = study_of(frame)
    expected = [run.inputs for n in (5, 60) for run in unbroken.ask(n)]
    study_of(frame, path=tmp_path / "s.db").ask(5)
    shuffled = frame.sample(frac=1, random_state=1).iloc[:, ::-1].rename(columns={"heat": "HEAT"})
    resumed = study_of(shuffled, path=tmp_path / "s.db")
    resumed.ask(60)
    assert [run.inputs for run in resumed.runs] == expected


def test_runs_keep_their_meaning_when_their_rows_leave_the_pool(tmp_path):
    first = study_of({"x": [0.5, 1.5], "kind": ["a", "b"]}, path=tmp_path / "s.db")
    for run in first.ask(2):
        first.tell(run.id, run.inputs["x"])
    later = study_of({"x": [7.5], "kind": ["c"]}, path=tmp_path / "s.db")
    assert len(later.planner.evidence()) == 2
    assert later.ask(1)[0].inputs == {"x": 7.5, "kind": "c"}


def test_declared_factors_pick_their_columns_and_bound_the_rows():
    pool = {
        "Heat (C)": [10, 30, 99, None],
        "coat": ["NA", "None", "NA", "none"],
        "lot": [1, 2, 3, 4],
    }
    study = study_of(pool, {"heat": Range(0, 50), "coat": Levels(["NA", "None"])})
    assert sorted(
        (run.inputs["lot"], run.inputs["heat"], run.inputs["coat"]) for run in study.ask(9)
    ) == [
        (1, 10, "NA"),
        (2, 30, "None"),
        (4, None, "None"),
    ]


@pytest.mark.parametrize(
    ("pool", "factors", "message"),
    [
        ({"x": []}, None, "no rows"),
        ({"yield": [1, 2]}, None, "No column"),
        ({"x": [1.0, np.inf]}, None, "row 2, column 'x': it is infinite"),
        ({"hat": [1]}, {"heat": Range(0, 1)}, "no column 'heat'. Did you mean 'hat'"),
        ({"x": [5]}, {"x": Range(0, 1)}, "within the factors' bounds"),
        ({"x": ["a", "z"]}, {"x": Levels(["a"])}, "row 2, column 'x': 'z' is not one of"),
    ],
)
def test_a_mistake_in_the_pool_is_named(pool, factors, message):
    with pytest.raises(PeiraError, match=message):
        study_of(pool, factors).ask(1)


def test_the_default_model_learns_a_mixed_pool_with_gaps():
    frame = candidates(300).drop(columns="Yield")
    study = Study(responses={"grade": Label(["good"])}, pool=frame)
    for _ in range(4):
        for run in study.ask(10):
            study.tell(run.id, "good" if run.inputs["state"] == "gel" else "bad")
    assert (study.predict(frame)["passes"] == (frame["state"] == "gel")).mean() > 0.95


def test_sheets_and_exports_carry_the_users_columns(cli, folder):
    asked = cli("ask", "s.toml", "-n", 6)
    assert "not used as factors: sample_id, tag, counter, site, empty" in asked.err
    rows = list(csv.DictReader(io.StringIO(asked.out)))
    pool = {row["tag"]: row for row in csv.DictReader(Path("pool.csv").read_text().splitlines())}
    for row in rows:
        assert (row["sample_id"], row["yield"]) == (pool[row["tag"]]["sample_id"], "")
    Path("back.csv").write_text(asked.out.replace(",,\n", ",0.7,\n"))
    candidates().sort_values("heat").to_csv("pool.csv", index=False)
    assert cli("tell", "s.toml", "back.csv").err == "6 stored (runs 1–6).\n"
    cli("export", "s.toml", "-o", "all.xlsx")
    Path("other.toml").write_text(STUDY)
    cli("tell", "other.toml", "all.xlsx")
    exported = cli("export", "other.toml").out
    assert exported == cli("export", "s.toml").out
    assert [row["tag"] for row in csv.DictReader(io.StringIO(exported))] == [r["tag"] for r in rows]


def test_another_row_than_was_asked_for_is_not_filed_under_the_wrong_one():
    study = study_of({"id": ["a", "b"], "x": [0.5, 1.5]})
    (run,) = study.ask(1)
    other = {"id": "b", "x": 1.5} if run.inputs["id"] == "a" else {"id": "a", "x": 0.5}
    (problem,) = study.tell_table([{"run": 1, "id": other["id"], "yield": 1}]).problems
    assert "another row of the pool" in problem
    assert study.tell_table([{"run": 1, "yield": 1} | other], anyway=True).done == [1]
    assert study.runs[0].inputs == other


def test_earlier_labels_can_name_rows_by_the_pools_own_id(cli, folder):
    Path("labels.csv").write_text("tag,yield\nT-001,0.9\nT-999,0.1\n")
    assert "row 3: it names no single row of the pool" in cli("tell", "s.toml", "labels.csv").err
    (run,) = Study.load("s.toml").runs
    assert (run.inputs["counter"], run.inputs["heat"]) == (2, candidates()["heat"][1])


def test_ignored_columns_are_handed_back_and_the_pool_is_never_written_over(cli, folder):
    Path("s.toml").write_text(STUDY + 'ignore = ["Coats"]')
    study = Study.load("s.toml")
    assert "coats" not in study.space.factors and "coats" in study.ask(1)[0].inputs
    assert "is the study's pool" in cli("export", "s.toml", "-o", "pool.csv").err
