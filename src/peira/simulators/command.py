"""A command-line solver as a simulator."""

import json
import os
import pickle
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from peira import limits
from peira.errors import PeiraError
from peira.simulators import solver
from peira.simulators.isolated import Isolated, unpack
from peira.simulators.protocol import Job
from peira.simulators.runner import describe
from peira.simulators.solver import Source, Wanted
from peira.simulators.templates import check_template, fill
from peira.space import Number, Space

_SCRIPTS = {".py", ".sh", ".bash", ".js", ".jl", ".pl", ".rb", ".r", ".m", ".tcl", ".jar", ".ps1"}


class Command(Isolated):
    """Runs an argument list, never a shell line, in a folder of its own for each run.

    `templates` are copied there with `{{ factor }}` filled in, and `files` as they are. Both are
    relative to `folder`. Responses come from `results.json`, else from `name = value` lines.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        templates: Iterable[str] = (),
        files: Iterable[str] = (),
        sources: Mapping[str, Source] | None = None,
        timeout: float | None = None,
        retries: int = 0,
        folder: Path | str = ".",
    ) -> None:
        if isinstance(command, str) or not command:
            raise PeiraError('command must be a list, such as ["solver", "input.txt"].')
        super().__init__(files, folder, timeout, retries)
        self.command = [str(argument) for argument in command]
        self._sources = dict(sources or {})
        self._templates = {
            self._name_in_run(path): (_read_template(path), path.stat().st_mode)
            for name in templates
            for path in self._expand(name)
        }
        self._named = self._files_named_in_command()
        self._files = {**self._files, **{self._name_in_run(p): p for p in self._named.values()}}

    def check(self, space: Space, session: str) -> None:
        texts = {name: text for name, (text, _) in self._templates.items()}
        texts |= {f"The argument {argument!r}": argument for argument in self.command}
        inputs = space.decode(space.sample(1, np.random.default_rng(0))[0])
        for where, text in texts.items():
            check_template(text, where, space.factors)
            _filled(text, where, inputs, 1)
        program = self.command[0]
        in_run = "{{" in program or Path(program).as_posix() in self._templates
        if not (self._travelling or in_run or shutil.which(self._argument(0, Path()))):
            raise PeiraError(
                f"The command {program!r} is not found, or may not be run. Install it, put it on "
                "the PATH or give its path. Each argument is an entry of its own in the list."
            )

    def _loader(self) -> bytes:
        return pickle.dumps(solver.load)

    def _prepare(self, job: Job, folder: Path) -> tuple[Any, ...]:
        (folder / "inputs.json").write_text(json.dumps(dict(job.inputs), indent=1) + "\n")
        in_place = {self._name_in_run(p) for i, p in self._named.items() if self._in_place(i)}
        unpack({n: file for n, file in self._files.items() if n not in in_place}, folder)
        for name, (text, mode) in self._templates.items():
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            filled = _filled(text, name, job.inputs, job.run)
            target.write_bytes(filled.encode("utf-8", "surrogateescape"))
            target.chmod(mode & 0o777 | 0o600)
        command = [
            _filled(self._argument(index, folder), "The command", job.inputs, job.run)
            for index in range(len(self.command))
        ]
        wanted = [
            Wanted(name, isinstance(r, Number), getattr(r, "unit", None), self._source(name))
            for name, r in job.responses.items()
        ]
        return command, folder, wanted

    def _source(self, name: str) -> Source:
        return self._sources.get(name, Source())

    def _files_named_in_command(self) -> dict[int, Path]:
        """Arguments that name a file beside the study, less those that the run itself writes."""
        written = {solver.RESULTS, "inputs.json", *self._templates}
        written |= {source.file for source in self._sources.values() if source.file}
        return {
            index: self.folder / argument
            for index, argument in enumerate(self.command)
            if not Path(argument).is_absolute()
            and self._name_in_run(self.folder / argument) not in written
            and os.path.isfile(self.folder / argument)  # noqa: PTH113  (Path raises on long text)
        }

    def _in_place(self, index: int) -> bool:
        """A program or script runs where it lies, so that it finds whatever lies beside it."""
        is_program = index == 0 or self._named[index].suffix.lower() in _SCRIPTS
        return is_program and not self._travelling

    def _argument(self, index: int, folder: Path) -> str:
        argument = self.command[index]
        name = self._name_in_run(self.folder / argument)
        if index in self._named and self._in_place(index):
            return str(self._named[index])
        if index in self._named or (name in self._templates and not Path(argument).is_absolute()):
            return str(folder / name) if index == 0 else name
        return argument


def _read_template(path: Path) -> str:
    limits.within(path.stat().st_size, limits.TEMPLATE_BYTES, f"bytes in the template {path.name}")
    return path.read_bytes().decode("utf-8", "surrogateescape")  # any other byte passes through


def _filled(text: str, where: str, inputs: Mapping[str, Any], run: int) -> str:
    try:
        return fill(text, inputs, run)
    except Exception as error:
        raise PeiraError(
            f"{where} cannot be filled in for {dict(inputs)}: {describe(error)}"
        ) from None
