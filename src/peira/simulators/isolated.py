"""What commands and functions share: a process of their own, a folder, a timeout and retries."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from peira import limits
from peira.errors import PeiraError
from peira.simulators import processes
from peira.simulators.protocol import Job, LostRunError, Outcome
from peira.simulators.results import outcome_of
from peira.simulators.runner import STDERR, STDOUT
from peira.simulators.solver import tail
from peira.space import Space

_LOG_BYTES = 2**22  # how much of each log comes back from another machine
_KILLS = 3  # a design that is killed this often is taken to cause it, as by using up the memory
_EARLIER = "earlier-attempts"


@dataclass(frozen=True)
class Packed:
    """An input file on its way to a machine that cannot see this one's disk."""

    data: bytes
    mode: int


Files: TypeAlias = Mapping[str, Path | Packed]


class Isolated(ABC):
    """A simulator whose every run can crash, hang or be killed without harm to the others."""

    def __init__(
        self, files: Iterable[str], folder: Path | str, timeout: float | None, retries: int
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise PeiraError("timeout must be above 0 seconds. Leave it out for no limit.")
        if not 0 <= retries <= limits.RETRIES:
            raise PeiraError(f"retries must be from 0 to {limits.RETRIES}.")
        self.folder = Path(folder).resolve()
        self.timeout = timeout
        self.retries = retries
        self._files: Files = {
            self._name_in_run(path): path for name in files for path in self._expand(name)
        }
        self._travelling = False

    @abstractmethod
    def _loader(self) -> bytes:
        """A pickled callable that gives, inside the runner, the function to call for each run."""

    @abstractmethod
    def _prepare(self, job: Job, folder: Path) -> tuple[Any, ...]:
        """Make the folder ready, and give the arguments for that function."""

    def check(self, space: Space, session: str) -> None:
        """Find a mistake in the set-up before any run is spent on it."""
        if not self._travelling:
            processes.give_back(processes.borrow(session, self._loader()))

    def portable(self) -> Self:
        """A copy that carries its files, for workers that share no file system."""
        if self._travelling:
            return self
        paths = {name: path for name, path in self._files.items() if isinstance(path, Path)}
        size = sum(path.stat().st_size for path in paths.values())
        limits.within(size, limits.TRAVELLING_BYTES, "bytes of files to send with each run")
        packed = copy(self)
        packed._files = {n: Packed(p.read_bytes(), p.stat().st_mode) for n, p in paths.items()}
        packed._travelling = True
        return packed

    def perform(self, job: Job) -> Outcome:
        """Run one job, and again up to `retries` times if it fails."""
        failures = kills = 0
        while True:
            try:
                outcome = self._attempt(job)
            except LostRunError as lost:
                kills += 1
                if processes.is_stopped(job.session):
                    raise
                if kills == _KILLS:
                    return Outcome({}, str(lost))
                continue
            failures += 1
            if outcome.cause is None or failures > self.retries:
                return outcome

    def _attempt(self, job: Job) -> Outcome:
        with _fresh_folder(job.folder) as folder:
            arguments = self._prepare(job, folder)
            runner = processes.borrow(job.session, self._loader())
            try:
                result = runner.call(arguments, folder, self.timeout)
            finally:
                processes.give_back(runner)
            outcome = outcome_of(result, job.responses, strict=False)
            if outcome.cause and shutil.disk_usage(folder).free < 2**16:
                raise PeiraError(f"The disk that holds {folder} is full. Free some space.")
            logs = {name: tail(folder / name, _LOG_BYTES) for name in (STDOUT, STDERR)}
            return replace(outcome, logs=logs)

    def _expand(self, name: str) -> list[Path]:
        path = self.folder / name
        if path.is_dir():
            return sorted(each for each in path.rglob("*") if each.is_file())
        if not path.is_file():
            raise PeiraError(f"there is no file {name!r} in {self.folder}. Check its name.")
        return [path]

    def _name_in_run(self, path: Path) -> str:
        """A file keeps its place below the study's folder; one from elsewhere goes at the top."""
        inside = path.is_relative_to(self.folder) and ".." not in path.parts
        return path.relative_to(self.folder).as_posix() if inside else path.name


def unpack(files: Files, folder: Path) -> None:
    """Put input files into a folder."""
    for name, source in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, Packed):
            target.write_bytes(source.data)
            target.chmod(source.mode & 0o777)
        else:
            shutil.copy(source, target)


@contextmanager
def _fresh_folder(folder: Path | None) -> Iterator[Path]:
    """An empty folder, so that no earlier attempt's output can pass for this one's."""
    try:
        if folder is None:
            with tempfile.TemporaryDirectory(prefix="peira-", ignore_cleanup_errors=True) as name:
                yield Path(name)
            return
        folder.mkdir(parents=True, exist_ok=True)
        if left := [each for each in folder.iterdir() if each.name != _EARLIER]:
            shelf = folder / _EARLIER / str(1 + len(list(folder.glob(f"{_EARLIER}/*"))))
            shelf.mkdir(parents=True, exist_ok=True)
            for each in left:
                each.rename(shelf / each.name)
        yield folder
    except OSError as error:
        where = error.filename or folder or tempfile.gettempdir()
        raise PeiraError(f"Cannot set up a run at {where}: {error.strerror}.") from error
