import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from peira import PeiraError, Study
from peira.study.store import FORMAT_VERSION
from tests.studies import line_study

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_version_1_study_opens_whole_and_goes_on(tmp_path):
    """The fixture is never made again: every later version must open it as it is."""
    for path in FIXTURES.glob("study-v1.*"):
        shutil.copy(path, tmp_path)
    study = Study.load(tmp_path / "study-v1.toml")
    study.export(tmp_path / "now.csv")
    assert (tmp_path / "now.csv").read_text() == (FIXTURES / "study-v1.csv").read_text()
    assert {run.state for run in study.runs} == {"done", "failed", "pending", "abandoned"}
    assert [run.responses["stress"] for run in study.history(1)] == [1.0]
    assert 0 <= study.status().error_low <= study.status().error_high < 1
    assert study.assess().high < 1
    assert len(study.ask(3)) == 3


def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    line_study(path=tmp_path / "s.db").close()
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (tmp_path / "s.db").read_bytes()
    with pytest.raises(PeiraError, match="Upgrade peira"):
        line_study(path=tmp_path / "s.db")
    assert (tmp_path / "s.db").read_bytes() == before


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.execute("CREATE TABLE accounts (name)")
    with pytest.raises(PeiraError, match="another program"):
        line_study(path=tmp_path / "s.db")


@pytest.mark.parametrize("keep", [50, 5000])
def test_a_damaged_store_gets_a_message(tmp_path, keep):
    with line_study(path=tmp_path / "s.db") as study:
        study.ask(3)
    (tmp_path / "s.db").write_bytes((tmp_path / "s.db").read_bytes()[:keep])
    with pytest.raises(PeiraError, match="damaged"):
        line_study(path=tmp_path / "s.db").status()


def test_two_handles_see_each_others_results(tmp_path):
    first, second = line_study(path=tmp_path / "s.db"), line_study(path=tmp_path / "s.db")
    (run,) = first.ask()
    assert second.ask()[0].inputs != run.inputs
    second.tell(run.id, 1)
    assert first.runs == second.runs


def test_a_transaction_that_fails_leaves_no_trace():
    study = line_study()
    (run,) = study.ask()
    with pytest.raises(PeiraError), study.store.writing():
        study.tell(run.id, 1)
        assert study.runs[0].state == "done"
        study.tell(99, 1)
    assert study.runs == [run]
