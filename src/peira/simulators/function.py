"""A Python function as a simulator."""

import atexit
import importlib
import importlib.util
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import cloudpickle

from peira.errors import PeiraError, suggest
from peira.simulators.isolated import Files, Isolated, unpack
from peira.simulators.protocol import Failure, Job, Outcome
from peira.simulators.results import outcome_of
from peira.simulators.runner import STDERR, describe

Simulate = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Direct:
    """Calls a function in whichever process holds the job: no timeout, and no shield."""

    function: Simulate

    def perform(self, job: Job) -> Outcome:
        try:
            result = self.function(dict(job.inputs))
        except (Exception, SystemExit) as error:
            log = traceback.format_exc().encode(errors="replace")
            return replace(
                outcome_of(Failure(describe(error)), {}, strict=False), logs={STDERR: log}
            )
        return outcome_of(result, job.responses, strict=False)


class Function(Isolated):
    """Calls a function in a separate process, so that it can crash or be timed out.

    `function` is the callable, or its address: `"model.py:simulate"` (a file in `folder`) or
    `"package.module:simulate"`. `files` are sent along to a cluster's workers.
    """

    def __init__(
        self,
        function: Simulate | str,
        *,
        files: Iterable[str] = (),
        timeout: float | None = None,
        retries: int = 0,
        folder: Path | str = ".",
    ) -> None:
        if isinstance(function, str):
            module, _, name = function.rpartition(":")
            if not module or not name:
                raise PeiraError(f'function is {function!r}. Write it like "model.py:simulate".')
            if module.endswith(".py"):
                files = [*files, module]
            elif Path(folder, f"{module}.py").is_file():
                files = [*files, f"{module}.py"]
        super().__init__(files, folder, timeout, retries)
        if isinstance(function, str):
            self._address = function
            self._pickle: bytes = cloudpickle.dumps(partial(_import, function, self.folder))
        else:
            self._address = ""
            self._pickle = cloudpickle.dumps(lambda: function)

    def portable(self) -> Self:
        packed = super().portable()
        if self._address and packed is not self:
            module, _, name = self._address.rpartition(":")
            if module.endswith(".py"):
                module = self._name_in_run(self.folder / module)
            packed._pickle = cloudpickle.dumps(partial(_unpack, f"{module}:{name}", packed._files))
        return packed

    def perform(self, job: Job) -> Outcome:
        outcome = super().perform(job)
        if job.folder is not None and not any(outcome.logs.values()):
            with suppress(OSError):  # a function that printed nothing needs no folder
                for name in outcome.logs:
                    (job.folder / name).unlink()
                job.folder.rmdir()
        return outcome

    def _loader(self) -> bytes:
        return self._pickle

    def _prepare(self, job: Job, folder: Path) -> tuple[Any, ...]:
        return (dict(job.inputs),)


def _unpack(address: str, files: Files) -> Simulate:
    folder = Path(tempfile.mkdtemp(prefix="peira-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    unpack(files, folder)
    return _import(address, folder)


def _import(address: str, folder: Path) -> Simulate:
    """Runs in the runner, whose working folder and import path are ours to set."""
    where, _, name = address.rpartition(":")
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    if where.endswith(".py"):
        path = folder / where
        sys.path.insert(0, str(path.parent))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(path.stem, module)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(where)
    function: Any = module
    for part in name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        known = [key for key, value in vars(module).items() if callable(value)]
        raise PeiraError(f"{where} has no function {name!r}. {suggest(name, known)}")
    simulate: Simulate = function
    return simulate
