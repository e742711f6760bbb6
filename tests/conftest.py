"""Fixtures for the outside parts that tests need. In CI a missing one fails instead of skipping."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("peira", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("peira")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("PEIRA_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PEIRA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PEIRA_DATA does not name the folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def ngspice():
    return shutil.which("ngspice") or pytest.skip("ngspice is not installed")


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or pytest.skip("chromium is not installed")


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""
    from peira.cli import main

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
