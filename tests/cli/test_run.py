import json
import subprocess
import sys

import pytest

from benchmarks.ngspice_map import wrong_share
from tests.studies import solver_study


def test_the_default_example_runs_resumes_and_reports(cli, tmp_path):
    study = tmp_path / "beam" / "study.toml"
    assert cli("init", study.parent).code == 0
    assert cli("run", study, "--budget", 5).code == 0
    result = cli("run", study, "--budget", 30, "--workers", 2)
    assert (result.code, result.out) == (0, "")
    assert "30 done" in result.err
    assert f"Report: {study.with_suffix('.html')}" in result.err
    assert study.with_suffix(".html").stat().st_size > 10_000
    status = json.loads(cli("status", study, "--json").out)
    assert (status["done"], status["failed"], status["pending"]) == (30, 0, 0)
    assert status.keys() >= {"error", "error_low", "error_high"}


def test_the_ngspice_example_survives_a_kill_and_maps_the_circuit(ngspice, tmp_path):
    assert wrong_share(tmp_path / "amplifier", budget=150, tests=500) < 0.02


def test_the_summary_says_where_the_solver_fails(cli, tmp_path):
    solver = "sys.exit('diverged') if x > 0.8 else print('y =', x)"
    said = cli("run", solver_study(tmp_path, solver, budget=40, top="")).err
    assert "exit code 1: diverged" in said
    assert any("x ≥ 0.8" in line or "x ≥ 0.79" in line for line in said.splitlines()), said


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "model.py").write_text("mine")
    result = cli("init", tmp_path)
    assert (result.code, "already exists" in result.err) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["init", "new", "--example", "ngspise"], "Did you mean 'ngspice'"),
        (["run", "stdy.toml"], "Did you mean 'study.toml'"),
        (["run", "study.toml", "--workers", "0"], "workers must be"),
        (["run", "study.toml", "--budget", "many"], "--budget"),
        (["status", "nowhere/study.toml"], "peira init"),
        (["stats", "study.toml"], "status"),
    ],
)
def test_a_mistake_gets_one_message_and_a_failing_exit(
    cli, tmp_path, monkeypatch, arguments, words
):
    monkeypatch.chdir(tmp_path)
    solver_study(tmp_path, "print('y =', x)")
    result = cli(*arguments)
    assert result.code != 0
    assert words in result.err
    assert not (tmp_path / "study.runs").exists()


@pytest.mark.parametrize("command", ["--help", "status study.toml", "tell study.toml told.csv"])
def test_quick_commands_import_nothing_heavy(cli, tmp_path, command):
    cli("run", solver_study(tmp_path, "print('y =', x)", budget=15, top=""))
    (tmp_path / "told.csv").write_text("x,y\n0.5,1\n")
    script = "import sys, peira.cli; assert not peira.cli.main(sys.argv[1:]); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script, *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"sklearn", "scipy", "numba", "matplotlib", "pandas"} & set(result.stdout.split())


def test_shell_completion_offers_commands_and_options(cli, tmp_path):
    (tmp_path / "completion").write_text(cli("completion", "bash").out)

    def offered(*words):
        script = 'source completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _peira'
        command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', "bash", "peira", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split()

    assert offered("sta") == ["status"]
    assert offered("run", "--wo") == ["--workers"]
