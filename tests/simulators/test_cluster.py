"""Real scheduler and worker processes, on loopback."""

import shutil

import psutil
import pytest

from benchmarks.dask_cluster import Cluster
from peira import PeiraError, Study
from peira.simulators.workers import dask_client
from tests.studies import gone, line_study, pid_in, solver_study, start, until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), workers=1, threads=2) as running:
        yield running


def hangs_once(folder):
    return f"""
        mark = pathlib.Path({str(folder / "pid")!r})
        if run == 2 and not mark.exists():
            mark.write_text(str(os.getpid()))
            time.sleep(600)
        print("y =", x)
    """


def test_files_travel_with_the_run_and_its_log_comes_back(cluster, tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "deck").write_text("{{ x }}")
    (folder / "offset").write_text("10")
    solver = "print('y =', float(open('deck').read()) + float(open('offset').read()))"
    study = Study.load(
        solver_study(folder, solver, simulator='templates=["deck"]\nfiles=["offset"]')
    )
    portable = study.simulator.portable()
    for name in ("deck", "offset", "solver.py"):
        (folder / name).unlink()
    with dask_client(cluster.address) as client:
        assert study.run(portable, executor=client).done == 6
    assert all(run.responses["y"] == run.inputs["x"] + 10 for run in study.runs)
    assert sorted(path.name for path in (folder / "study.runs" / "0001").iterdir()) == [
        "stderr.log",
        "stdout.log",
    ]


def test_a_function_travels_from_a_file_or_as_a_lambda(cluster, tmp_path, cli):
    cli("init", tmp_path / "beam")
    study = Study.load(tmp_path / "beam")
    portable = study.simulator.portable()
    shutil.move(tmp_path / "beam" / "model.py", tmp_path)
    with dask_client(cluster.address) as client:
        assert study.run(portable, budget=4, executor=client).done == 4
        assert (
            line_study().run(lambda i: i["x"], budget=3, executor=client.get_executor()).done == 3
        )


def test_a_timeout_ends_the_solver_on_a_worker(cluster, tmp_path, cli):
    path = solver_study(tmp_path, hangs_once(tmp_path), budget=3, simulator="timeout = 3")
    assert cli("run", path, "--dask", cluster.address).code == 0
    assert [run.cause for run in Study.load(path).runs] == [
        None,
        "timeout: still running after 3 s",
        None,
    ]
    assert gone(pid_in(tmp_path / "pid"))


def test_a_resume_ends_what_a_killed_coordinator_left_on_the_workers(cluster, tmp_path):
    path = solver_study(tmp_path, hangs_once(tmp_path))
    process = start("run", path, "--dask", cluster.address)
    solver = pid_in(tmp_path / "pid")
    process.kill()
    process.communicate()
    with dask_client(cluster.address) as client:
        assert Study.load(path).run(executor=client).done == 6
    assert gone(solver)


def test_a_lost_worker_is_not_a_failure_of_the_design(cluster, tmp_path):
    path = solver_study(tmp_path, hangs_once(tmp_path))
    process = start("run", path, "--dask", cluster.address)
    solver = pid_in(tmp_path / "pid")
    psutil.Process(solver).parent().parent().kill()
    cluster.add_worker()
    process.communicate()
    assert (process.returncode, Study.load(path).status().done) == (0, 6)
    until(lambda: gone(solver))


def test_an_address_that_is_no_scheduler_is_named():
    with (
        pytest.raises(PeiraError, match="No Dask scheduler answers at nope://"),
        dask_client("nope://"),
    ):
        pass
