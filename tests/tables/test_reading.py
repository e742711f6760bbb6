import os
import subprocess
import sys
import zipfile
from datetime import date

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from peira import limits
from peira.errors import PeiraError
from peira.tables.reading import read_table

CLEAN = (
    "part,width,grade,day\n1,1234.5,Café,2024-03-01\n2,20.25,S355,2024-03-15\n3,-7,?,2024-12-02\n"
)
CELLS = {
    "part": [1, 2, 3],
    "width": [1234.5, 20.25, -7],
    "grade": ["Café", "S355", None],
    "day": ["2024-03-01", "2024-03-15", "2024-12-02"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, expect=()):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, expect)

    return read


def cells(table, **options):
    return {column.name: column.cells() for column in table.columns(**options)}


def workbook(path, sheets, at=(0, 0)):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(at[0] + number, at[1], row)
    return path


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "quoted decimal commas": CLEAN.replace("1234.5", '"1234,5"').replace("20.25", '"20,25"'),
    "minus sign": CLEAN.replace("-7", "−7"),
    "wide digits": CLEAN.replace("20.25", "２０．２５"),
    "exponent": CLEAN.replace("20.25", "2.025E+01"),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": GERMAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Trial 4, oven B\n\n" + CLEAN,
    "titles with commas": "Versuch 4, Ofen B\nMai, Juni\n" + GERMAN,
    "padded title": "Trial 4,,,\n,,,\n" + CLEAN,
    "details": "Operator,Kim\nBatch,7\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "units row": f"{HEADER}\n-,mm,,\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "last separator": CLEAN.replace("\n", ",\n"),
    "header again": CLEAN.replace("\n3", f"\n{HEADER}\n3"),
    "NA": CLEAN.replace("?", "NA"),
    "day first": f"{HEADER}\n1,1234.5,Café,01/03/2024\n2,20.25,S355,15/03/2024\n3,-7,,02/12/2024",
    "month name": f"{HEADER}\n1,1234.5,Café,1 Mar 2024\n2,20.25,S355,15 Mar 2024\n3,-7,,2 Dec 2024",
}


@pytest.mark.parametrize("expect", [(), ("width", "grade")])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, spelling, expect):
    assert cells(read(SPELLINGS[spelling], expect)) == CELLS


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    days = [date.fromisoformat(day) for day in CELLS["day"]]
    rows = [["Trial 4"], [], list(CELLS), *zip(*{**CELLS, "day": days}.values(), strict=True)]
    path = workbook(tmp_path / "t.xlsx", {"notes": [["See overleaf"]], "data": rows}, at=(2, 1))
    table = read_table(path)
    assert cells(table) == CELLS
    assert table.rows.tolist() == [6, 7, 8]


def test_two_sheets_that_fit_are_not_guessed_between(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {name: [["x", "y"], [1, 2]] for name in ("May", "June")})
    with pytest.raises(PeiraError, match="'May' and 'June'"):
        read_table(path, ["x"])


def test_a_formula_error_is_not_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 0.5])
        sheet.write_formula(2, 0, "=1/0", None, "#DIV/0!")
    assert "#DIV/0!" in read_table(tmp_path / "t.xlsx").numbers(0)[1][1]


def test_names_are_found_whatever_their_case_spaces_and_unit(read):
    table = read("Flow Rate (l/s), T ,t,WIDTH [mm]\n1,2,3,4\n")
    found = table.find(["flow_rate", "t", "T", "width", "height"])
    assert found == {"flow_rate": 0, "t": 2, "T": 1, "width": 3}
    with pytest.raises(PeiraError, match="two columns are named 'x'"):
        read("x,X ,x\n1,2,3\n").find(["x"])


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ('x,y\n"1,234",1\n12.5,2', 1234),
        ('x,y\n"1,234",0.5', 1234),
        ("x;y\n1,234;1\n12,5;2", 1.234),
        ("x;y\n1,234;0,5", 1.234),
        ("x;y\n1.234;0,5", 1234),
        ("x;y\n1.234;0.5", 1.234),
        ('x,y\n1.234,"1,2"', 1.234),
        ("x;y\n0,234;1", 0.234),
        ("x\n1,5\n2,25", 1.5),
    ],
)
def test_the_file_settles_what_a_mark_means(read, text, number):
    assert cells(read(text))["x"][0] == number


@pytest.mark.parametrize("text", ['x,y\n"1,234",1', "x;y\n1,234;1", "x;y\n1.234;1"])
def test_a_number_that_nothing_settles_is_named(read, text):
    with pytest.raises(PeiraError, match=r"row 2, column 'x'.*ambiguous.*1\.234 or 1234"):
        read(text).columns()


def test_codes_and_words_stay_levels(read):
    text = "code,long,doors,coat,ion,day\n"
    text += "007,12345678901234567890,2,None,Na,01/02/2024\n12,2,5more,wax,K,"
    assert cells(read(text)) == {
        "code": ["007", "12"],
        "long": ["12345678901234567890", "2"],
        "doors": ["2", "5more"],
        "coat": ["None", "wax"],
        "ion": ["Na", "K"],
        "day": ["01/02/2024", None],
    }


def test_columns_can_be_forced_to_levels_or_left_as_typed(read):
    table = read("x,y\n1,NA\n2,3\n")
    assert table.columns(levels=["X"])[0].levels is not None
    assert cells(table, strict=False) == {"x": [1, 2], "y": ["NA", "3"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\nx,y\n1.5,1\n\n2.5,1\nabout 3,1\n", "row 7, column 'x': 'about 3'"),
        ("x,y\n1,2\n3,4,5\n", "row 3: it has more cells than the header"),
        ('x,y\n1,2\n3,"four\n5,6\n', "row 3 opens a quote"),
        ("5.1,3.5\n4.9,3.0\n", "Add a row of column names"),
        ("", "empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        (bytes(range(256)) * 8, "not a table"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, content, message):
    with pytest.raises(PeiraError, match=message):
        read(content).columns()


def test_a_mistyped_path_gets_the_nearest_one(tmp_path):
    (tmp_path / "next.xlsx").touch()
    with pytest.raises(PeiraError, match=r"Did you mean 'next\.xlsx'"):
        read_table(tmp_path / "next.xls")


def test_a_long_file_keeps_its_values_and_row_numbers(read):
    values = np.random.default_rng(0).normal(size=9000).tolist()
    table = read("x;n\r" + "".join(f'{x};"a\nb"\r\r'.replace(".", ",") for x in values))
    assert cells(table) == {"x": values, "n": ["a\nb"] * 9000}
    assert table.rows[-1] == 18000


@pytest.mark.parametrize(
    ("limit", "what"),
    [("BYTES", "bytes"), ("ROWS", "rows"), ("CELLS", "cells"), ("COLUMNS", "columns")],
)
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit, what):
    monkeypatch.setattr(limits, f"TABLE_{limit}", 3)
    with pytest.raises(PeiraError, match=f"Too many {what}"):
        read(CLEAN)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_files_that_would_fill_the_memory_are_refused_under_a_cap(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write("XFD1048576", "oops")
    with (
        zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z,
        z.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(100):
            part.write(b" " * 2**20)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    (tmp_path / "line.csv").write_text("1," * 6_000_000)
    script = """
import resource, sys
from peira.errors import PeiraError
from peira.tables.reading import read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
for name in ("stray.xlsx", "packed.xlsx", "huge.csv", "line.csv"):
    try:
        read_table(name)
    except PeiraError as error:
        print(error)
"""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    stray, packed, huge, line = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    ).splitlines()
    assert "stray cell" in stray and "XFD" in stray
    assert "once unpacked" in packed
    assert "Too many bytes" in huge
    assert "in one line" in line


PIECES = [
    *",;\t|\"\n\r\0 .-+e0179²٣x'=?(",
    "\r\n",
    "1,234",
    "nan",
    "inf",
    "sep=",
    "1/2/2024",
    "```",
]


def read_or_refused(path, data):
    path.write_bytes(data)
    try:
        table = read_table(path, ["x"])
        columns = table.columns(strict=False) + table.columns()
    except PeiraError as error:
        assert path.name in str(error)
    else:
        assert all(len(column.cells()) == len(table) for column in columns)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode) | st.binary())
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, data):
    read_or_refused(tmp_path_factory.getbasetemp() / "any.csv", data)


@settings(max_examples=150)
@given(st.data())
def test_any_damaged_workbook_gives_a_table_or_a_message(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.xlsx"
    with zipfile.ZipFile(workbook(path, {"s": [["x", "y"], [1.5, "a"], [True, 2]]})) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from([name for name in parts if "heet" in name or "book" in name]))
    at = data.draw(st.integers(0, len(parts[name])))
    patch = data.draw(st.sampled_from([b"", b"9999999", b"<", b'"', b"ZZ", b"\xff", b"-"]))
    parts[name] = parts[name][:at] + patch + parts[name][at + data.draw(st.integers(0, 9)) :]
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    read_or_refused(path, path.read_bytes()[: data.draw(st.sampled_from([None, None, None, 900]))])


@pytest.mark.parametrize("form", ["${:,.2f}", "{:.2f} €", "{:.2f}%", "{:.2f} mm"])
def test_a_column_with_one_unit_throughout_is_numbers(read, form):
    values = [1250.5, 20.25, 7, 300, 45_000.75]
    rows = "".join(f'"{form.format(value)}",{2 + 2 * (value > 99)} door\n' for value in values)
    doors = ["4 door", "2 door", "2 door", "4 door", "4 door"]
    assert cells(read(f"cost,body\n{rows}")) == {"cost": values, "body": doors}


def test_mixed_currencies_and_an_undeclared_percent_are_not_guessed_at(read):
    table = read("cost,share\n$5,12%\n€7,15%\n")
    assert len(table.numbers(0)[1]) == len(table.numbers(1)[1]) == 2
