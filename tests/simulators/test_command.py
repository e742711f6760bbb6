import json
import sys

import pytest

from peira import Command, Label, Levels, Number, PeiraError, Range, Study, limits
from peira.simulators.protocol import Job
from tests.studies import gone, line_study, pid_in, solver_study


def perform(tmp_path, solver, simulator=""):
    study = Study.load(solver_study(tmp_path, solver, simulator=simulator))
    return study.simulator.perform(Job(7, {"x": 0.25}, study.space.responses, tmp_path / "0007"))


def test_each_run_keeps_its_folder_and_output(tmp_path):
    study = Study.load(solver_study(tmp_path, "print('y =', x); print('note', file=sys.stderr)"))
    study.run(budget=2)
    for run in study.runs:
        folder = tmp_path / "study.runs" / f"000{run.id}"
        assert run.responses == {"y": run.inputs["x"]}
        assert json.loads((folder / "inputs.json").read_text()) == run.inputs
        assert (folder / "stderr.log").read_text() == "note\n"


def test_a_crash_keeps_the_solvers_own_words(tmp_path):
    outcome = perform(tmp_path, "print('y = 1'); sys.exit('mesh is inside out')")
    assert outcome.cause == "exit code 1: mesh is inside out"


def test_a_hang_is_timed_out_with_its_whole_tree(tmp_path):
    solver = """
        nap = "import os,sys,time; open(sys.argv[1], 'w').write(str(os.getpid())); time.sleep(600)"
        orphan = "import subprocess, sys; subprocess.Popen(sys.argv[1:], start_new_session=True)"
        python = [sys.executable, "-Sc"]
        subprocess.Popen([*python, nap, here / "child"], env={})
        subprocess.call([*python, orphan, *python, nap, here / "daemon"])
        time.sleep(600)
    """
    assert perform(tmp_path, solver, "timeout = 3").cause == "timeout: still running after 3 s"
    assert gone(pid_in(tmp_path / "child"))
    assert gone(pid_in(tmp_path / "daemon"))


def test_a_flood_of_output_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SOLVER_OUTPUT_BYTES", 2**20)
    outcome = perform(tmp_path, "while True: print('x' * 9999); time.sleep(0.001)")
    assert outcome.cause == "output over 1 MiB"


@pytest.mark.parametrize(("retries", "attempts", "cause"), [(1, 2, "y is missing"), (5, 3, None)])
def test_retries_are_bounded_and_start_clean(tmp_path, retries, attempts, cause):
    solver = """
        assert not os.path.exists("scratch")
        open("scratch", "w").close()
        with open(here / "attempts", "a") as tally: tally.write("i")
        if (here / "attempts").read_text() == "iii": print("y = 1")
    """
    assert perform(tmp_path, solver, f"retries = {retries}").cause == cause
    assert len((tmp_path / "attempts").read_text()) == attempts
    assert (tmp_path / "0007" / "earlier-attempts" / "1" / "scratch").exists()


def test_a_solver_killed_from_outside_goes_again(tmp_path):
    solver = """
        if not (here / "once").exists():
            (here / "once").touch()
            os.kill(os.getpid(), 15)
        print("y = 1")
    """
    assert perform(tmp_path, solver).responses == {"y": 1}


def test_a_level_reaches_the_solver_as_its_text(tmp_path):
    levels = ["a; rm x", "{{ 7*7 }}", "$(true) `true` 'ü' \"b\" \\1"]
    (tmp_path / "deck.txt").write_bytes(b"\xb5m ${#a} {{ the level }}\r\n")
    echo = "import json, sys; json.dump({'said': sys.argv[1]}, open('results.json', 'w'))"
    command = Command(
        [sys.executable, "-Sc", echo, "{{ the level }}"], templates=["deck.txt"], folder=tmp_path
    )
    study = Study({"the level": Levels(levels)}, {"said": Label()}, path=tmp_path / "s.db")
    study.run(command, budget=3)
    assert sorted(run.responses["said"] for run in study.runs) == sorted(levels)
    for run in study.runs:
        deck = (tmp_path / "s.runs" / f"000{run.id}" / "deck.txt").read_bytes()
        assert deck == b"\xb5m ${#a} " + run.inputs["the level"].encode() + b"\r\n"


def test_templates_spell_values_as_the_study_file_does(tmp_path):
    (tmp_path / "deck").write_text("{{ n }} {{ on }} {{ n / 2 }} {% if on %}coat{% endif %}")
    job = Job(1, {"n": 3, "on": True}, {"y": Number()}, tmp_path / "run")
    Command([sys.executable, "-Sc", ""], templates=["deck"], folder=tmp_path).perform(job)
    assert (tmp_path / "run" / "deck").read_text() == "3 true 1.5 coat"


def test_input_files_are_copied_and_scripts_find_their_neighbours(tmp_path):
    (tmp_path / "neighbour.py").write_text("offset = 10")
    (tmp_path / "mesh").mkdir()
    (tmp_path / "mesh" / "size").write_text("5")
    solver = "import neighbour; print('y =', neighbour.offset + int(open('mesh/size').read()))"
    assert perform(tmp_path, solver, 'files = ["mesh"]').responses == {"y": 15}


@pytest.mark.parametrize(
    ("command", "deck", "words"),
    [
        (["no-such-solver"], "", "'no-such-solver' is not found"),
        ([sys.executable], "{{ widht }}", "deck uses 'widht'.*Did you mean 'width'"),
        ([sys.executable], "\n{{ width }", "deck, line 2"),
        ([sys.executable], "{{ width + 'a' }}", "deck cannot be filled in"),
        ([sys.executable, "{{ hight }}"], "", "uses 'hight'"),
    ],
)
def test_a_mistake_is_named_before_any_run_is_spent(tmp_path, command, deck, words):
    (tmp_path / "deck").write_text(deck)
    study = Study({"width": Range(0, 1)}, {"y": Number()})
    with pytest.raises(PeiraError, match=words):
        study.run(Command(command, templates=["deck"], folder=tmp_path), budget=3)
    assert study.runs == []


def test_a_study_in_memory_leaves_no_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert line_study().run(Command([sys.executable, "-Sc", "print('y=1')"]), budget=2).done == 2
    assert list(tmp_path.iterdir()) == []
