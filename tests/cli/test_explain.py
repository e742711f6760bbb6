import csv
import io
import shutil

import pytest

import peira

STUDY = """
budget = 30
[factors]
width = { low = 10, high = 80, unit = "mm" }
grade = { levels = ["S235", "S355", "S460, QL"], ordered = true }
[responses]
stress = { max = 100, unit = "MPa" }
[simulator]
function = "model.py:simulate"
"""
MODEL = """
def simulate(x):
    return {"stress": 1e6 / x["width"] / int(x["grade"][1:4])}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("beam")
    (folder / "study.toml").write_text(STUDY)
    (folder / "model.py").write_text(MODEL)
    with peira.Study.load(folder) as opened:
        opened.run()
    return folder


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_explain(cli, study):
    out = cli("explain", study).out
    assert "passes when width ≥" in out and "lowers it" in out and "for example" in out


def test_inspect_takes_values_or_a_run(cli, study):
    assert cli("inspect", study, "Width=20mm", "grade=s235").out.startswith("Fails")
    assert cli("inspect", study, "--run", 3, "width=70").out.startswith("Passes")
    assert "this very design" in cli("inspect", study, "--run", 3).out
    assert "'grade' has no value" in cli("inspect", study, "width=20").err


@pytest.mark.parametrize(
    ("given", "grades"),
    [
        ("grade=S460, QL", {"S460, QL"}),
        ("grade=S235,S355", {"S235", "S355"}),
        ("grade=S355..", {"S355", "S460, QL"}),
    ],
)
def test_propose_keeps_what_is_given(cli, study, given, grades):
    designs = rows(cli("propose", study, "--given", given, "--given", "width=45..60", "-n", 6).out)
    assert len(designs) == 6 and {each["grade"] for each in designs} == grades
    assert all(45 <= float(each["width"]) <= 60 and each["passes"] == "true" for each in designs)


def test_near_misses_are_announced(cli, study):
    result = cli("propose", study, "--given", "width=12")
    assert "nearest misses" in result.err
    assert {each["passes"] for each in rows(result.out)} == {"false"}


def test_verify_runs_past_a_spent_budget_and_writes_a_file(cli, study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy")
    result = cli("propose", copy, "--maximize", "stress", "-n", 2, "--verify", "-o", copy / "p.csv")
    assert "Verified: 2 of 2" in result.err
    assert all(95 < float(each["stress"]) <= 100 for each in rows((copy / "p.csv").read_text()))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--given", "widht=3"], "Did you mean 'width'"),
        (["--given", "width"], "NAME=VALUE"),
        (["--given", "width>=40"], "LOW..HIGH"),
        (["--given", "width=40,5"], "decimal with a point"),
        (["--given", "width=40", "--given", "width=50"], "twice"),
        (["--minimize", "stres"], "Did you mean 'stress'"),
        (["--minimize", "stress", "--maximize", "width"], "not both"),
        (["-n", 0], "1 or more"),
        (["-n", 10**6], "at most 1,000"),
    ],
)
def test_a_mistake_gets_one_message(cli, study, arguments, words):
    result = cli("propose", study, *arguments)
    assert (result.code, result.out) == (1, "") and words in result.err


def test_report_prints_its_path(cli, study):
    assert cli("report", study).out.strip() == str(study / "study.html")
    assert "Where designs pass" in (study / "study.html").read_text(encoding="utf-8")
