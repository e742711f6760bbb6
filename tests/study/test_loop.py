import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from peira import PeiraError, Study
from tests.studies import gone, line_study, pid_in, solver_study, start, until

HANGS_ONCE_IN_RUN_3 = """
    with open(here / "calls", "a") as calls: print(run, x, file=calls)
    if run == 3 and not (here / "pid").exists():
        (here / "pid").write_text(str(os.getpid()))
        time.sleep(600)
    print("y =", x)
"""


def test_a_free_worker_does_not_wait_for_the_slowest():
    calls, lock, rest_done = [], threading.Lock(), threading.Event()

    def simulate(inputs):
        with lock:
            calls.append(inputs)
            place = len(calls)
        if place == 6:
            rest_done.set()
        assert place > 1 or rest_done.wait(60)
        return inputs["x"]

    assert line_study().run(simulate, budget=6, workers=2).done == 6


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_study_resumes_where_it_was(tmp_path, number):
    path = solver_study(tmp_path, HANGS_ONCE_IN_RUN_3, budget=5)
    process = start("run", path)
    solver = pid_in(tmp_path / "pid")
    process.send_signal(number)
    said = process.communicate()[1]
    assert number == signal.SIGKILL or (process.returncode, "resumes" in said) == (130, True)
    assert "Traceback" not in said
    until(lambda: gone(solver))
    study = Study.load(path)
    assert [run.state for run in study.runs] == ["done", "done", "pending"]
    assert study.run().done == 5
    calls = (tmp_path / "calls").read_text().splitlines()
    assert [call[0] for call in calls] == list("123345")
    assert calls[2] == calls[3]


def test_a_solver_that_outlived_everything_is_ended_on_resume(tmp_path):
    path = solver_study(tmp_path, HANGS_ONCE_IN_RUN_3, budget=3)
    process = start("run", path)
    solver = pid_in(tmp_path / "pid")
    process.send_signal(signal.SIGSTOP)
    psutil.Process(solver).parent().kill()
    process.kill()
    process.communicate()
    assert not gone(solver)
    assert Study.load(path).run().done == 3
    assert gone(solver)


def test_lab_runs_never_expire():
    study = line_study()
    (lab,) = study.ask()
    status = study.run(lambda inputs: inputs["x"], budget=4)
    assert (status.done, study.runs[0]) == (3, lab)


def test_four_processes_share_one_new_study(tmp_path):
    solver = """
        with open(here / "calls", "a") as calls: calls.write(f"{x}\\n")
        time.sleep(0.05)
        print("y =", x)
    """
    path = solver_study(tmp_path, solver, budget=30)
    script = "import sys, peira; peira.Study.load(sys.argv[1]).run()"
    processes = [subprocess.Popen([sys.executable, "-c", script, path]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    calls = (tmp_path / "calls").read_text().split()
    assert len(calls) == len(set(calls)) == Study.load(path).status().done == 30


def test_like_failures_at_the_start_stop_the_study_and_go_again_once_put_right(tmp_path):
    solver = """
        if not (here / "licence").exists():
            sys.exit(f"no licence for job {run}")
        print("y =", x)
    """
    study = Study.load(solver_study(tmp_path, solver, budget=50))
    with pytest.raises(PeiraError, match="no licence for job 8"):
        study.run()
    assert study.status().failed == 8
    (tmp_path / "licence").touch()
    status = study.run(budget=10)
    assert (status.done, status.failed) == (10, 0)
    assert "no licence" in study.history(1)[0].cause


def test_an_outage_midway_does_not_burn_the_budget():
    results = iter([0.1] * 5 + [None] * 500)
    study = line_study(strategy="random")
    with pytest.raises(PeiraError, match="The last 20 runs failed alike"):
        study.run(lambda inputs: next(results), budget=500)
    assert study.run(lambda inputs: 0.2, budget=25).done == 25


def test_a_solver_that_nearly_always_fails_gets_further_each_time():
    study = line_study(strategy="random")
    for failed in (8, 16):
        with pytest.raises(PeiraError):
            study.run(lambda inputs: None, budget=100)
        assert study.status().failed == failed


def test_failed_runs_go_again_on_request():
    study = line_study(strategy="space-filling")
    assert study.run(lambda inputs: 1 if inputs["x"] < 0.5 else None, budget=8).failed == 4
    assert study.run(lambda inputs: 1, budget=8, retry_failed=True).done == 8


def test_runs_under_way_are_stored_when_choosing_breaks():
    class Once:
        def choose(self, space, evidence, model, n, rng):
            if len(evidence.taken):
                broke.set()
                raise RuntimeError("the strategy broke")
            return np.array([[0.25], [0.75]])

    broke, study = threading.Event(), line_study(strategy=Once())
    with pytest.raises(RuntimeError, match="the strategy broke"):
        study.run(lambda inputs: inputs["x"] < 0.5 or broke.wait(60), budget=5, workers=2)
    assert study.status().done == 2


@pytest.mark.parametrize(
    "make",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
)
def test_any_executor_serves_and_is_left_open(tmp_path, make):
    study = Study.load(solver_study(tmp_path, "print('y =', x)"))
    with make(2) as executor:
        assert study.run(executor=executor).done == 6
        assert executor.submit(abs, -1).result() == 1
    assert (tmp_path / "study.runs" / "0006" / "stdout.log").read_text().startswith("y = ")
