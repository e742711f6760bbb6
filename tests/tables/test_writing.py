import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira.errors import PeiraError
from peira.tables.frames import read_frame
from peira.tables.reading import read_table
from peira.tables.terminal import aligned
from peira.tables.writing import Layout, write_table

TEXTS = [
    "=1+1",
    "+A1",
    "-x",
    "@sum",
    "'=kept",
    "{=1}",
    "http://a.b",
    'a "b", c;d',
    "x\ny",
    "<r>é</r>",
]
SUFFIXES = [".csv", ".tsv", ".xlsx"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_comes_back_unchanged(tmp_path, suffix):
    frame = {
        "=text": TEXTS,
        "number": [0.1 + 0.2, -1e-300, None, 1.234, 5.0] * 2,
        "code": ["007", "1"] * 5,
        "truth": [True, False] * 5,
    }
    write_table(frame, tmp_path / f"t{suffix}")
    columns = read_table(tmp_path / f"t{suffix}").columns()
    assert {column.name: column.cells() for column in columns} == frame


@given(st.lists(st.text("=+-@'\",;\t\n a1.é", min_size=1), min_size=1), st.sampled_from(SUFFIXES))
def test_any_text_comes_back_but_for_outer_spaces(tmp_path_factory, texts, suffix):
    path = tmp_path_factory.getbasetemp() / f"text{suffix}"
    write_table({"run": range(len(texts)), "note": texts}, path)
    table = read_table(path, ["run", "note"])
    assert table.cells(1).cells() == [text.strip() or None for text in texts]


def test_text_is_never_a_formula(tmp_path, capsys):
    write_table({"text": TEXTS}, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"][1:]
    assert [(cell.data_type, cell.value) for cell in cells] == [("s", text) for text in TEXTS]
    write_table({"text": ["=1+1", "-5", "-"], "x": [-1.5, None, 2]})
    assert capsys.readouterr().out == "text,x\n'=1+1,-1.5\n-5,\n-,2.0\n"


def test_a_heading_shows_its_unit_and_keeps_its_name(tmp_path):
    write_table({"width": [1]}, tmp_path / "t.xlsx", Layout(units={"width": "mm"}))
    heading = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A1"]
    assert (heading.value, heading.number_format) == ("width", '@" (mm)"')


def test_a_terminal_gets_aligned_columns_that_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    frame = {"run": [1, 10], "width": [1 / 3, None], "grade": ["\x1bS235", "x"]}
    assert aligned(read_frame(frame), {"width": "mm"}).splitlines() == [
        "run  width (mm)",
        "───  ──────────",
        "  1   0.3333333",
        " 10",
        "",
        "run  grade",
        "───  ─────",
        "  1   S235",
        " 10  x",
    ]


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(PeiraError, match=r"\.csv, \.tsv or \.xlsx"):
        write_table({"x": [1]}, tmp_path / "t.xls")
    assert not list(tmp_path.iterdir())
