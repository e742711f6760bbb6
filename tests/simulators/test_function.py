import os
import threading
import time

import pytest

from peira import Failure, Function, PeiraError
from peira.simulators.protocol import Job
from tests.studies import line_study


def test_each_way_to_fail_has_its_cause_and_harms_no_other_run():
    def simulate(inputs):
        return [
            lambda: 1 / 0,
            lambda: os._exit(3),
            lambda: time.sleep(600),
            lambda: os.kill(os.getpid(), 9),
            lambda: Failure("no convergence"),
            lambda: {"y": [1, 2]},
            lambda: None,
            lambda: {"y": 1},
        ][inputs["x"]]()

    function, responses = Function(simulate, timeout=2), line_study().space.responses
    assert [function.perform(Job(1, {"x": x}, responses)).cause for x in range(8)] == [
        "ZeroDivisionError: division by zero",
        "exit code 3",
        "timeout: still running after 2 s",
        "killed by SIGKILL",
        "no convergence",
        "y cannot be read: [1, 2] is not a single value",
        "no result",
        None,
    ]


def test_a_file_is_run_beside_its_neighbours_and_its_output_is_kept(tmp_path):
    (tmp_path / "scale.txt").write_text("2")
    (tmp_path / "neighbour.py").write_text("scale = float(open('scale.txt').read())")
    (tmp_path / "model.py").write_text(
        "from neighbour import scale\nlog = open('calls', 'w')\n"
        "def simulate(inputs):\n    print('hello'); log.write('i'); return scale * inputs['x']"
    )
    study = line_study(path=tmp_path / "s.db")
    study.run(Function("model.py:simulate", folder=tmp_path), budget=2)
    assert [run.responses["y"] / run.inputs["x"] for run in study.runs] == [2, 2]
    assert (tmp_path / "s.runs" / "0002" / "stdout.log").read_text() == "hello\n"
    assert (tmp_path / "calls").read_text() == "ii"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def simulat(inputs): ...", "no function 'simulate'. Did you mean 'simulat'"),
        ("import no_such_package", "No module named 'no_such_package'"),
        ("def simulate(:", r"SyntaxError.*model\.py, line 1"),
    ],
)
def test_a_function_that_cannot_be_loaded_spends_no_run(tmp_path, source, words):
    (tmp_path / "model.py").write_text(source)
    study = line_study()
    with pytest.raises(PeiraError, match=words):
        study.run(Function("model.py:simulate", folder=tmp_path), budget=2)
    assert study.runs == []


def test_workers_are_processes_even_for_a_lambda():
    study = line_study(strategy="random")
    study.run(lambda inputs: {"y": os.getpid()}, budget=4, workers=2)
    assert os.getpid() not in {run.responses["y"] for run in study.runs}


def test_a_function_that_cannot_be_pickled_runs_on_threads():
    both = threading.Barrier(2, timeout=60)
    status = line_study(strategy="random").run(lambda _: {"y": both.wait()}, budget=2, workers=2)
    assert status.done == 2
