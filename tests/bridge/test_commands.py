import csv
import io
import json
import subprocess
import sys

import pytest

from peira.bridge import Knowledge

SMALL = ("bridge", "design", "--span", 160, "--lanes", 2)


def test_design_prints_ranked_json_and_leaves_no_file(cli, home):
    done = cli("bridge", "design", "--span", 400, "--lanes", 4, "--wind", 35, "-n", 2, "--json")
    first, second = json.loads(done.out)
    assert done.code == 0 and first["cost"] <= second["cost"]
    assert first["specification"]["wind"] == 35 and first["checks"]["flutter"]["min"] == 52.5
    assert 0.9 < max(first["utilisation"].values()) <= 1
    assert first["precedents"] and first["quantities"]["stays_t"] > 0
    assert not home.exists()


def test_design_waits_for_no_compiler(tmp_path):
    Knowledge(tmp_path / "own.db").own.add(Knowledge().examples[:5])
    script = (
        "import sys; from peira.cli import main; assert main(sys.argv[1:]) == 0; "
        "assert not {'numba', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    options = ["--knowledge", tmp_path / "own.db", "-o", tmp_path / "page.html"]
    subprocess.run([sys.executable, "-c", script, *map(str, SMALL), *options], check=True)


def test_a_terminal_gets_text_and_a_pipe_gets_a_table(cli, monkeypatch):
    rows = list(csv.DictReader(io.StringIO(cli(*SMALL, "--given", "Deck-Depth=..2.5m").out)))
    assert len(rows) == 3 and all(float(row["deck_depth"]) <= 2.5 for row in rows)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = cli(*SMALL, "--given", "deck=composite").out
    assert "1. composite deck" in text and "from starter example" in text


@pytest.mark.parametrize("suffix", [".json", ".csv", ".xlsx"])
def test_check_reads_what_design_wrote_with_its_basis(cli, tmp_path, suffix):
    (tmp_path / "basis.toml").write_text("[limits]\nstay_stress = 0.5\n[rates]\nstays = 12000")
    saved = tmp_path / f"designs{suffix}"
    made = cli(*SMALL, "--json", "--basis", tmp_path / "basis.toml", "-o", saved)
    checked = cli("bridge", "check", saved, "--json")
    assert checked.code == 0
    for before, after in zip(json.loads(made.out), json.loads(checked.out), strict=True):
        assert after == before | {"precedents": [], "trace": []}
        assert after["limits"] == {"stay_stress": 0.5}


def test_a_table_in_other_units_or_with_gaps_is_refused(cli, typed, tmp_path):
    clean, table = cli("bridge", "check", typed()).out, tmp_path / "bridge.csv"
    for old, new, words in [
        (",wind,", ",Wind (mph),", "is in mph"),
        (",wind,", ",wnd,", "wind"),
        (",30.0,composite", ",,composite", "the cell is empty"),
    ]:
        table.write_text(clean.replace(old, new))
        done = cli("bridge", "check", table)
        assert (done.code, done.out) == (1, "") and words in done.err


def test_check_believes_no_result_in_a_file(cli, typed, tmp_path):
    (entry,) = json.loads(cli("bridge", "check", typed(), "--json").out)
    entry["design"]["thickness"] = 0.008
    (tmp_path / "edited.json").write_text(json.dumps(entry))
    done = cli("bridge", "check", tmp_path / "edited.json", "--json")
    assert done.code == 1 and not json.loads(done.out)[0]["passes"]
    assert "FAILS: deck steel" in done.err


@pytest.mark.parametrize(
    ("changes", "encoding"),
    [
        ([("[specification]\n", ""), ("[design]\n", "")], "utf-8-sig"),
        ([("side_span", "Side-Span"), ('"composite"', '"Composite "'), ('"H"', '"h"')], "utf-16"),
        ([("= 400", '= "400"'), ("stays = 12", "stays = 12.0"), ("reference", "café")], "cp1252"),
    ],
)
def test_other_spellings_give_the_same_result(cli, typed, changes, encoding):
    clean = cli("bridge", "check", typed())
    assert cli("bridge", "check", typed(*changes, encoding=encoding)).out == clean.out
    assert clean.out.splitlines()[1].startswith("true,")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("span = 400", "span = 700"), "span is 700, but the model covers 100 to 600 m"),
        (("lanes = 4", "lanes = 4\nwnd = 44"), "Did you mean 'wind'"),
        (("lanes = 4", "lanes = 4.5"), "whole number"),
        (("lanes = 4", ""), "lanes is missing"),
        (("stays = 12", "stays = 40"), "covers 12 to 21 per fan"),
        (("leg_depth = 6", ""), "has no leg_depth"),
        (("leg_depth = 6", "leg_depth = nan"), "leg_depth: nan is not a finite number"),
        (("leg_depth = 6", "leg_depth = [6]"), "leg_depth: '[6]' is not a number"),
        (("leg_depth = 6", "leg_depth = 6\nspan = 300"), "span is given twice"),
        (("= 2.5", "= 2,5"), "line 16"),
        (("# The", "version = 2\n#"), "Upgrade"),
    ],
)
def test_a_mistake_in_a_file_is_named(cli, typed, change, words):
    done = cli("bridge", "check", typed(change))
    assert (done.code, done.out) == (1, "")
    assert "bridge.toml" in done.err and words in done.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--span", 99, "--lanes", 4], "span is 99, but the model covers 100 to 600 m"),
        (["--span", 300, "--lanes", 9], "covers 2 to 8"),
        (["--span", 300, "--lanes", 4.5], "whole number"),
        (["--span", 300, "--lanes", 4, "--wind", "nan"], "20 to 45 m/s"),
        (["--span", 120, "--lanes", 4, "--given", "deck=steel"], "spans of 250 to 600 m"),
        (["--span", 120, "--lanes", 4, "--given", "depth"], "NAME=VALUE"),
        (["--span", 120, "--lanes", 4, "-n", 0], "1 to 12 designs"),
        (["--span", 120, "--lanes", 4, "-o", "page.pdf"], ".html"),
        (["--span", 120, "--lanes", 4, "--knowledge", "absent.db"], "no knowledge file"),
        (["--span", 500, "--lanes", 8, "--tie-down", 3, "--given", "pylon=A"], "blocked by uplift"),
    ],
)
def test_design_refuses_with_the_cause(cli, options, words):
    done = cli("bridge", "design", "--json", *options)
    assert (done.code, done.out) == (1, "") and words in done.err


def test_accept_then_design_from_the_usual_file(cli, tmp_path, home):
    made = json.loads(cli(*SMALL, "--json", "-o", tmp_path / "d.json").out)
    assert "--pick 4" in cli("bridge", "accept", tmp_path / "d.json", "--pick", 4).err
    assert "was added" in cli("bridge", "accept", tmp_path / "d.json", "--pick", 2).err
    assert "is already" in cli("bridge", "accept", tmp_path / "d.json", "--pick", 2).err
    assert (home / ".peira" / "bridges.db").exists()
    cited = [p for each in json.loads(cli(*SMALL, "--json").out) for p in each["precedents"]]
    assert {"own": made[1]["design"]}.items() <= {p["source"]: p["design"] for p in cited}.items()


def test_train_adds_to_the_named_file(cli, tmp_path):
    options = ("bridge", "train", "-n", 1, "--knowledge", tmp_path / "new" / "own.db")
    assert "Did you mean 'steepest'" in cli(*options, "--strategy", "steep").err
    assert not (tmp_path / "new").exists()
    assert "from 1 site" in cli(*options).err
    assert Knowledge(tmp_path / "new" / "own.db").own.examples


def test_the_example_study_runs(cli, tmp_path):
    assert cli("init", tmp_path / "demo", "--example", "bridge").code == 0
    study = tmp_path / "demo" / "study.toml"
    assert cli("run", study, "--budget", 4, "--workers", 1).code == 0
    assert json.loads(cli("status", study, "--json").out)["done"] == 4
