from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peira import Label, Levels, Number, PeiraError, Range, Study, limits
from peira.study.studyfile import read_study_file

TEXT = """\
budget = 20
seed = 3
constraints = ["width * ribs <= 400"]

[factors]
width = { low = 10, high = 80, unit = "µm" }
ribs = { low = 0, high = 6, step = 1 }
grade = { levels = ["S235", "S355"], ordered = true }

[responses]
stress = { max = 235 }
mode = { kind = "class", passing = ["ok"] }

[simulator]
command = ["solver", "{{ width }}"]
timeout = 60
"""


def write(folder, *edits, encoding="utf-8"):
    text = TEXT
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (folder / "beam.toml").write_text(text, encoding=encoding)
    return folder / "beam.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_is_read_however_it_was_saved(tmp_path, encoding):
    space = Study.load(write(tmp_path, encoding=encoding)).space
    assert space.factors == {
        "width": Range(10, 80, unit="µm"),
        "ribs": Range(0, 6, step=1),
        "grade": Levels(["S235", "S355"], ordered=True),
    }
    assert space.responses == {"stress": Number(max=235), "mode": Label(["ok"])}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("budget", "buget", "buget is not a known key. Did you mean 'budget'"),
        ("budget = 20", "budget = 0", "budget is 0"),
        ("seed = 3", "target_error = 2", "0.02 means 2%"),
        ("seed = 3", 'model = "netwrk"', "Did you mean 'network'"),
        ("seed = 3", 'strategy = "boundry"', "Did you mean 'boundary'"),
        ("low = 10", "min = 10", "factors.width.min .* Did you mean 'low'"),
        ("low = 10, ", "", "factors.width.low is missing"),
        ("low = 10", 'low = "10"', "factors.width.low is '10'. Make it a number"),
        ("low = 10", "low = 90", r"factors.width: low \(90\) must be less"),
        ("low = 10", "low = 1,5", "not valid TOML.*line 6"),
        ("{ low = 0, high = 6, step = 1 }", "[0, 6]", "factors.ribs must be a table"),
        ("width * ribs", "width * rib", "Did you mean 'ribs'"),
        ('kind = "class"', 'kind = "label"', "responses.mode.kind .* 'number' or 'class'"),
        ("max = 235", 'max = 235, pattern = "("', "responses.stress: pattern"),
        ("max = 235", 'max = 235, passing = ["a"]', "responses.stress: max does not suit"),
        ("stress =", "width =", "both a factor and a response"),
        ("stress =", "passes =", "Rename"),
        ('["solver", "{{ width }}"]', '"solver a"', "simulator.command must be a list"),
        ("timeout = 60", 'function = "a.py:f"', "either command or function"),
        ("timeout = 60", "target_error = 0.02", "Move it to the top"),
    ],
)
def test_a_mistake_is_named_with_its_key_and_remedy(tmp_path, old, new, words):
    with pytest.raises(PeiraError, match=rf"beam\.toml.*{words}"):
        Study.load(write(tmp_path, (old, new)))
    assert [path.name for path in tmp_path.iterdir()] == ["beam.toml"]


def test_a_mistyped_path_makes_no_file(tmp_path):
    with pytest.raises(PeiraError, match=r"Did you mean 'beam\.toml'"):
        Study.load(write(tmp_path).with_name("bean.toml"))
    assert [path.name for path in tmp_path.iterdir()] == ["beam.toml"]


def test_too_many_factors_are_refused(tmp_path):
    many = "".join(f"f{i} = {{ low = 0, high = 1 }}\n" for i in range(limits.FACTORS))
    with pytest.raises(PeiraError, match="Too many factors"):
        Study.load(write(tmp_path, ("[factors]\n", "[factors]\n" + many)))


VALUES = ["0", "-1", "1e999", "nan", "true", '""', "[]", "[[]]", "{}", "1979-05-27", "9" * 5000]
VALUES += ["[" * 3000, "[{}]", "{ name = 1 }", '"\\u0000"', "9" * 400]


@settings(max_examples=300)
@given(st.data())
def test_any_damage_gives_a_study_or_a_message(tmp_path_factory, data):
    at = data.draw(st.sampled_from([i + 1 for i, sign in enumerate(TEXT) if sign == "="]))
    end = min(TEXT.index(sign, at) for sign in ",}\n" if sign in TEXT[at:])
    text = TEXT[:at] + data.draw(st.sampled_from(VALUES) | st.text(max_size=4)) + TEXT[end:]
    path = tmp_path_factory.mktemp("study") / "beam.toml"
    path.write_bytes(data.draw(st.just(text.encode()) | st.binary(max_size=30)))
    with suppress(PeiraError):
        read = read_study_file(path)
        assert Study(read.factors, read.responses, read.constraints).status().done == 0


@pytest.fixture
def midway(tmp_path):
    study = Study.load(write(tmp_path))
    for run in study.ask(4):
        study.tell(run.id, {"stress": run.inputs["width"], "mode": "ok"})
    return study.runs


def test_a_new_budget_limit_bound_or_level_keeps_every_run(tmp_path, midway):
    edits = [("= 20", "= 6"), ("235 }", "50 }"), ("high = 80", "high = 40"), ("= 60", "= 90")]
    study = Study.load(write(tmp_path, *edits, ('"S235"', '"S185", "S235"')))
    assert study.runs == midway
    assert [run.inputs["width"] <= 40 for run in study.ask(5)] == [True, True]
    passed = study.planner.evidence().passed(study.space)
    assert passed.tolist() == [run.inputs["width"] <= 50 for run in midway]


@pytest.mark.parametrize(
    ("old", "new", "words", "acceptable"),
    [
        ("grade =", "steel =", "factors.grade: was .* now not there", False),
        ("{ max = 235 }", '{ kind = "class" }', "responses.stress.kind", False),
        ('"µm"', '"m"', 'factors.width.unit: was "µm", now "m"', True),
        ('"S235", ', "", "factors.grade.levels", True),
        ('"solver"', '"other"', "simulator.command", True),
        ("seed = 3", "seed = 4", "seed: was 3, now 4", True),
    ],
)
def test_any_other_edit_is_shown_and_refused(tmp_path, midway, old, new, words, acceptable):
    path = write(tmp_path, (old, new))
    with pytest.raises(PeiraError, match=words):
        Study.load(path)
    with suppress(PeiraError):
        Study.load(path, accept_changes=True).ask()
    assert Study.load(path if acceptable else write(tmp_path)).runs[:4] == midway


def test_anything_may_change_until_a_run_succeeds(tmp_path):
    with pytest.raises(PeiraError, match="stress is missing"):
        Study.load(write(tmp_path)).run(lambda inputs: {"sigma": 1, "mode": "ok"})
    study = Study.load(write(tmp_path, ("stress =", "sigma =")))
    status = study.run(lambda inputs: {"sigma": 1, "mode": "ok"}, budget=3)
    assert (status.done, status.failed) == (3, 0)
