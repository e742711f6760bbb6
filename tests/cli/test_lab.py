"""Lab work from the command line: a sheet goes out, is filled in, and comes back."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira import Label, Levels, Number, PeiraError, Range, Study

STUDY = """
strategy = "space-filling"
[factors]
heat = { low = 20, high = 120, unit = "°C" }
time = { low = 1, high = 30, step = 0.5, unit = "min" }
glue = { levels = ["=A1", "None", "NA", "époxy"] }
[responses]
strength = { min = 10, unit = "MPa" }
mode = { kind = "class", passing = ["ok"] }
"""
HEADER = "heat,time,glue,strength,mode\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.toml").write_text(STUDY, "utf-8")
    Path("other.toml").write_text(STUDY, "utf-8")


@pytest.fixture
def rows(cli):
    """Eight runs asked for, with their results typed in."""
    asked = csv.DictReader(io.StringIO(cli("ask", "s.toml", "-n", 8).out))
    return [row | {"strength": f"1{row['run']}.5", "mode": "ok"} for row in asked]


@pytest.fixture
def tell(cli):
    def tell(rows, *options, study="s.toml"):
        Path("back.csv").write_text(rows if isinstance(rows, str) else text(rows), "utf-8")
        return cli("tell", study, "back.csv", *options)

    return tell


def text(rows, separator=","):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, rows[0], delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue()


def runs(study="s.toml"):
    return Study.load(study).runs


def states(study="s.toml"):
    return [run.state for run in runs(study)]


def fill(path, **columns):
    book = openpyxl.load_workbook(path)
    names = [cell.value for cell in book.active[1]]
    for name, values in columns.items():
        for row, value in enumerate(values, start=2):
            cell = book.active.cell(row, names.index(name) + 1, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)


def german(rows):
    return text(rows, ";").replace(".", ",")


SAVED = {
    "clean": lambda rows: text(rows).encode(),
    "semicolons and decimal commas": lambda rows: german(rows).encode(),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "cp1252": lambda rows: german(rows).encode("cp1252"),
    "utf-16": lambda rows: text(rows, "\t").encode("utf-16"),
    "title": lambda rows: ("Glue trial, week 3\n\n" + text(rows)).encode(),
    "empty rows": lambda rows: text(rows).replace("\n", "\n\n,,,,,,\n").encode(),
    "moved": lambda rows: text([dict(reversed(row.items())) for row in rows[::-1]]).encode(),
    "added": lambda rows: text([{"who": "Kim"} | row for row in rows]).encode(),
    "case": lambda rows: text([{f" {k.upper()} ": v for k, v in r.items()} for r in rows]).encode(),
    "units": lambda rows: (
        text(rows).replace("heat", "Heat (°C)").replace(".5,ok", ".5 MPa,OK").encode()
    ),
    "ids only": lambda rows: text(
        [{k: r[k] for k in ("run", "strength", "mode")} for r in rows]
    ).encode(),
    "no ids": lambda rows: text([row | {"run": ""} for row in rows]).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_however_saved_gives_the_clean_result(cli, rows, how):
    asked = [run.inputs for run in runs()]
    Path("back.csv").write_bytes(SAVED[how](rows))
    told = cli("tell", "s.toml", "back.csv")
    assert (told.code, told.err.splitlines()[0]) == (0, "8 stored (runs 1–8).")
    assert [run.inputs for run in runs()] == asked
    assert [r.responses for r in runs()] == [
        {"strength": 10.5 + i, "mode": "ok"} for i in range(1, 9)
    ]


def test_the_good_rows_are_not_lost_to_a_bad_one(rows, tell):
    rows[1] |= {"strength": "", "mode": ""}
    rows[2] |= {"strength": "failed", "mode": "", "note": "jig slipped"}
    rows[3] |= {"strength": "<0.1"}
    told = tell(rows)
    assert told.code == 1
    assert "5 stored (runs 1, 5–8), 1 failed (run 3), 1 still pending (run 2)" in told.err
    assert "back.csv, row 5, column 'strength': '<0.1' is not a number" in told.err
    assert states() == ["done", "pending", "failed", "pending", *["done"] * 4]
    assert runs()[2].cause == "jig slipped"
    rows[3] |= {"strength": "0.1"}
    assert "1 stored (run 4)" in tell(rows).err


def test_an_ambiguous_number_is_named(rows, tell):
    told = tell([rows[0] | {"strength": "1,234"}])
    assert "row 2, column 'strength': '1,234' is ambiguous" in told.err
    assert "strength" not in runs()[0].responses


def test_a_decimal_comma_among_commas_is_not_read_as_two_cells(rows, tell):
    told = tell(text(rows).replace("11.5", "11,5"))
    assert "row 2: it has more cells than the header" in told.err
    assert states()[:2] == ["pending", "done"]


def test_the_inputs_that_the_operator_set_are_stored(rows, tell):
    asked = runs()[0].inputs["heat"]
    rows[0]["heat"] = 80
    assert f"Run 1 is stored with heat = 80 (not {asked:g})" in tell(rows).err
    assert (runs()[0].inputs["heat"], runs()[0].asked["heat"]) == (80, asked)


def test_likely_slips_in_the_inputs_need_confirming(rows, tell):
    rows[0]["heat"] = 785
    rows[6]["run"], rows[7]["run"] = 8, 7
    told = tell(rows)
    assert "heat = 785 is far outside 20 to 120" in told.err
    assert "the id of run 8 but the inputs of run 7" in told.err
    assert states().count("done") == 5
    assert tell(rows[:1], "--anyway").code == 0
    assert runs()[0].inputs["heat"] == 785


def test_another_unit_is_refused(rows, tell):
    assert (
        "is in psi, and the study has it in MPa" in tell(text(rows).replace("gth", "gth [psi]")).err
    )
    assert set(states()) == {"pending"}


def test_a_name_with_brackets_is_not_taken_for_a_unit(cli, tell):
    Path("other.toml").write_text(STUDY.replace("heat =", '"heat (oven)" ='), "utf-8")
    assert tell(cli("ask", "other.toml").out.replace(",,,", ",9,ok,"), study="other.toml").code == 0


def test_telling_twice_doubles_nothing(rows, tell):
    earlier = HEADER + "50,5,None,9,crack\n50,5,None,9,crack\n60,5,NA,failed,\n"
    assert "Imported as earlier runs: runs 9–11" in tell(earlier).err
    tell(rows)
    before = runs()
    assert tell(rows).err == "No new results, 8 already stored.\n"
    assert tell(earlier).err == "No new results, 3 already stored.\n"
    assert runs() == before
    assert [run.inputs["glue"] for run in before[8:]] == ["None", "None", "NA"]


def test_a_different_result_needs_a_correction_and_the_old_one_is_kept(rows, tell):
    tell(rows)
    rows[0]["strength"] = "3"
    refused = tell(rows)
    assert refused.code == 1 and "row 2: Run 1 already holds strength = 11.5" in refused.err
    assert "Run 1 is corrected" in tell(rows, "--correct").err
    assert runs()[0].responses["strength"] == 3
    assert Study.load("s.toml").history(1)[0].responses["strength"] == 11.5


def test_an_imported_run_can_be_corrected_and_its_old_file_adds_nothing(tell):
    tell(HEADER + "50,5,None,9,ok\n")
    tell(HEADER + "50,5,None,19,ok\n", "--correct")
    tell(HEADER + "50,5,None,9,ok\n")
    assert [run.responses["strength"] for run in runs()] == [19]


def test_a_row_in_part_is_kept_and_stays_pending(cli, rows, tell):
    assert "Run 1 is kept, and waits for mode" in tell([rows[0] | {"mode": "?"}]).err
    assert cli("ask", "s.toml", "--pending").out.splitlines()[1].endswith("11.5,,")
    assert tell([rows[0] | {"strength": "2"}]).code == 1
    tell([rows[0] | {"strength": ""}])
    assert (runs()[0].state, runs()[0].responses) == ("done", {"strength": 11.5, "mode": "ok"})
    tell([rows[1] | {"mode": ""}])
    assert Study.load("s.toml").tell(2, {"mode": "ok"}).state == "done"


def test_an_earlier_run_in_part_is_completed_later(tell):
    for row in ("9,", "9,", "9,ok", "9,"):
        tell(f"{HEADER}50,5,None,{row}\n")
    assert states() == ["done"]


def test_labels_meet_whatever_their_case_and_failed_can_be_one(rows, tell):
    for row, label in zip(rows, ["Crack", "crack ", "OK.", "failed", "fail"], strict=False):
        row["mode"] = label
    assert "New for mode, and not passing: Crack, failed, fail." in tell(rows).err
    assert [r.responses["mode"] for r in runs()[:5]] == ["Crack", "Crack", "ok", "failed", "fail"]


def test_runs_are_abandoned_by_word_or_by_command(cli, rows, tell):
    rows[0] |= {"strength": "Abandoned: no glue left", "mode": ""}
    tell(rows[:2])
    assert cli("abandon", "s.toml", 3, 2).code == 1
    assert states()[:3] == ["abandoned", "done", "pending"]
    cli("abandon", "s.toml", 2, 3, "--correct", "--note", "oven fault")
    tell(rows[:2])
    assert [(run.state, run.note) for run in runs()[:3]] == [
        ("abandoned", "no glue left"),
        *[("abandoned", "oven fault")] * 2,
    ]


def test_unknown_and_doubled_ids_are_named(rows, tell):
    told = tell(
        [*rows, rows[0] | {"run": 99}, rows[0] | {"run": "mean"}, rows[0] | {"strength": 1}]
    )
    assert "row 10: There is no run 99" in told.err
    assert "row 11, column 'run': 'mean' is not a run id" in told.err
    assert "row 12: run 1 is also in row 2" in told.err
    assert states() == ["done"] * 8


def test_a_workbook_is_ready_to_fill_in_and_text_stays_text(cli):
    cli("ask", "s.toml", "-n", 8, "-o", "next.xlsx")
    sheet = openpyxl.load_workbook("next.xlsx").active
    assert [c.value for c in sheet[1]] == [
        "run",
        "heat",
        "time",
        "glue",
        "strength",
        "mode",
        "note",
    ]
    assert "MPa" in sheet["E1"].number_format
    assert all(cell.value == round(cell.value, 1) for cell in sheet["B"][1:])
    assert {(cell.value, cell.data_type) for cell in sheet["D"]} >= {("=A1", "s")}
    lists = [rule for rule in sheet.data_validations.dataValidation if rule.type == "list"]
    assert [str(rule.sqref) for rule in lists] == ["D2:D9", "F2:F9"]
    fill("next.xlsx", strength=[1.234] * 8, mode=["=bad"] * 8, note=["=1+1"] * 8)
    assert cli("tell", "s.toml", "next.xlsx").err.startswith("8 stored (runs 1–8).")
    for name in ("all.xlsx", "all.csv"):
        cli("export", "s.toml", "-o", name)
        cli("tell", "other.toml", name)
        assert [(r.inputs, r.responses, r.note) for r in runs("other.toml")] == [
            (run.inputs, {"strength": 1.234, "mode": "=bad"}, "=1+1") for run in runs()
        ]


def test_the_workbook_of_a_twin_study_is_refused(cli):
    cli("ask", "s.toml", "-n", 2, "-o", "mine.xlsx")
    cli("ask", "other.toml", "-n", 2, "-o", "theirs.xlsx")
    fill("theirs.xlsx", strength=[1, 2], mode=["ok", "ok"])
    assert "written by another study" in cli("tell", "s.toml", "theirs.xlsx").err
    assert set(states()) == {"pending"}


def test_rows_unlike_the_runs_they_name_are_refused(cli, rows, tell):
    Path("other.toml").write_text("seed = 5" + STUDY, "utf-8")
    assert "does not have" in tell(rows, study="other.toml").err
    cli("ask", "other.toml", "-n", 8)
    assert "has other inputs" in tell(rows, study="other.toml").err
    assert tell(rows, "--earlier", study="other.toml").code == 0
    assert states("other.toml") == ["pending"] * 8 + ["done"] * 8


def test_an_export_changes_nothing_here_and_imports_once_elsewhere(cli, rows, tell):
    rows[0] |= {"strength": "", "mode": ""}
    rows[1] |= {"strength": "failed: cracked", "mode": "", "note": "again?"}
    rows[2] |= {"strength": "abandoned"}
    rows[3] |= {"strength": repr(0.1 + 0.2)}
    tell(rows)
    before, exported = runs(), cli("export", "s.toml").out
    assert exported.startswith("run,state,heat,time,glue,strength,mode,note\n")
    assert "failed" in exported and "cracked; again?" in exported
    assert tell(exported).code == 0
    assert runs() == before
    for _ in range(2):
        assert tell(exported, study="other.toml").code == 0
        assert states("other.toml") == ["failed"] + ["done"] * 5


@pytest.mark.parametrize("command", ["ask", "export"])
def test_results_that_are_not_stored_are_never_written_over(cli, command):
    cli("ask", "s.toml", "-n", 2, "-o", "next.xlsx")
    fill("next.xlsx", strength=[1], mode=["ok"])
    filled = Path("next.xlsx").read_bytes()
    assert (
        "row 2 holds something that is not stored" in cli(command, "s.toml", "-o", "next.xlsx").err
    )
    assert (Path("next.xlsx").read_bytes(), len(runs())) == (filled, 2)
    cli("tell", "s.toml", "next.xlsx")
    assert cli(command, "s.toml", "-o", "next.xlsx").code == 0


@pytest.mark.parametrize("output", ["missing/next.xlsx", "next.pdf", "diary.csv"])
def test_a_sheet_that_cannot_be_written_leaves_no_runs_pending(cli, output):
    Path("diary.csv").write_text("day,weather\nMonday,rain\n")
    assert cli("ask", "s.toml", "-o", output).code == 1
    assert runs() == []


def test_pending_and_repeated_runs_go_on_a_sheet(cli, rows, tell):
    tell(rows[:7])
    again = cli("ask", "s.toml", "--pending", "--repeat", 2, "-n", 1).out
    eighth, repeated, new = csv.DictReader(io.StringIO(again))
    assert [row["run"] for row in (eighth, repeated, new)] == ["8", "9", "10"]
    assert runs()[8].inputs == runs()[1].inputs


CELLS = ["", "1", "2", "2.5", "1e999", "-1", "a", "failed", "abandoned", "nan", "?", "=", "done"]
NAMES = ["run", "state", "x", "kind", "y", "mode", "note"]


@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(NAMES, st.sampled_from(CELLS))), max_size=4),
    st.sets(st.sampled_from(NAMES), max_size=2),
)
def test_any_table_is_told_or_refused_and_telling_it_again_changes_nothing(rows, dropped):
    factors = {"x": Range(1, 3, log=True), "kind": Levels(["a", 1, 2])}
    study = Study(factors, {"y": Number(max=2), "mode": Label(["a"])}, strategy="random")
    study.ask(2)
    table = {name: [row[name] for row in rows] for name in NAMES if name not in dropped}
    before = study.runs
    try:
        study.tell_table(table, anyway=True)
    except PeiraError:
        assert study.runs == before
    else:
        once = study.runs
        study.tell_table(table, anyway=True)
        assert study.runs == once


def test_tell_imports_nothing_heavy(rows):
    Path("back.csv").write_text(text(rows), "utf-8")
    script = (
        "import sys, peira.cli as c; c.main(['tell', 's.toml', 'back.csv']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "sklearn", "numba", "matplotlib", "xlsxwriter", "narwhals"} & set(loaded)
    assert set(states()) == {"done"}
