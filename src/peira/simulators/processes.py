"""The parent's side of a runner process: start it, watch it, reuse it while it is sound."""

import os
import pickle
import secrets
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from peira import limits
from peira.errors import PeiraError
from peira.simulators.protocol import Failure, LostRunError
from peira.simulators.runner import STDERR, STDOUT, describe
from peira.simulators.solver import exit_failure
from peira.simulators.strays import MARK, end_marked

_IDLE_SECONDS = 60  # a cluster's worker is never told that the study is over
_GRACE_SECONDS = 3

_lock = threading.Lock()
_idle: dict["Runner", threading.Timer] = {}
_stopped_sessions: set[str] = set()


class Runner:
    """A child process with one simulator loaded. It does one run at a time."""

    def __init__(self, session: str, loader: bytes) -> None:
        self.key = (session, loader)
        self._mark = f"{session}/{secrets.token_hex(6)}"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "peira.simulators.runner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, MARK: self._mark},
            start_new_session=True,  # Ctrl-C is for the coordinator, which then ends the runs
        )
        try:
            if session in _stopped_sessions:
                raise LostRunError("the study was stopped")
            problem = self._exchange(pickle.dumps([os.path.abspath(p) for p in sys.path]), loader)  # noqa: PTH100
            if problem is not None:
                cause = problem.cause if isinstance(problem, Failure) else problem
                raise PeiraError(f"The simulator cannot be loaded. {cause.rstrip('.')}.")
        except BaseException:
            self.end()
            raise

    @property
    def sound(self) -> bool:
        """Whether it can take another run."""
        return self._process.poll() is None

    def call(self, arguments: tuple[Any, ...], folder: Path, timeout: float | None) -> Any:
        """What the simulator returns, or the failure that stopped it."""
        finished, overruns = threading.Event(), list[Failure]()
        watch = threading.Thread(
            target=self._watch, args=(folder, timeout, finished, overruns), daemon=True
        )
        watch.start()
        try:
            result = self._exchange(pickle.dumps((str(folder), arguments)))
        except LostRunError as lost:
            result = lost
        except BaseException:
            self.end()
            raise
        finally:
            finished.set()
            watch.join()
        if overruns and isinstance(result, LostRunError | Failure):
            return overruns[0]
        if isinstance(result, LostRunError | PeiraError):
            self.end()
            raise result
        return result

    def dismiss(self) -> None:
        """Ask an idle runner to exit as a program does, flushing its files and clearing up."""
        with suppress(OSError, ValueError):
            self._send(b"")

    def end(self, grace: float = 0) -> None:
        """Kill the process and all that it started, once it has had `grace` seconds to exit."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._kill()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()  # type: ignore[union-attr]

    def _kill(self) -> None:
        end_marked(self._mark)
        if hasattr(os, "killpg"):  # for an orphan that also cleared its environment
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _send(self, *messages: bytes) -> None:
        assert self._process.stdin
        for message in messages:
            pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _exchange(self, *messages: bytes) -> Any:
        assert self._process.stdout
        try:
            self._send(*messages)
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.end(_GRACE_SECONDS)
            return exit_failure(self._process.returncode)
        try:
            return pickle.loads(reply)
        except Exception as error:
            return Failure(f"the result is not plain data: {describe(error)}")

    def _watch(
        self, folder: Path, timeout: float | None, finished: threading.Event, found: list[Failure]
    ) -> None:
        deadline = time.monotonic() + (timeout or float("inf"))
        while not found and not finished.wait(max(0, min(0.2, deadline - time.monotonic()))):
            if time.monotonic() >= deadline:
                found.append(Failure(f"timeout: still running after {timeout:g} s"))
            with suppress(OSError):
                size = sum((folder / name).stat().st_size for name in (STDOUT, STDERR))
                if size > limits.SOLVER_OUTPUT_BYTES:
                    found.append(Failure(f"output over {limits.SOLVER_OUTPUT_BYTES >> 20} MiB"))
        if found:
            self._kill()


def borrow(session: str, loader: bytes) -> Runner:
    """An idle runner of this session and simulator, or else a new one."""
    with _lock:
        for runner in _idle:
            if runner.key == (session, loader) and runner.sound:
                _idle.pop(runner).cancel()
                return runner
    return Runner(session, loader)


def give_back(runner: Runner) -> None:
    """Keep a runner for the next run, which then need not start Python and load the simulator."""
    if not runner.sound:
        runner.end()
        return
    timer = threading.Timer(_IDLE_SECONDS, _retire, [runner])
    timer.daemon = True
    with _lock:
        _idle[runner] = timer
    timer.start()


def stop_session(session: str) -> None:
    """End every run and runner of a session on this machine, and start no more for it."""
    _stopped_sessions.add(session)
    with _lock:
        runners = [runner for runner in _idle if runner.key[0] == session]
    _retire(*runners)
    end_marked(f"{session}/")


def is_stopped(session: str) -> bool:
    """Whether `stop_session` has been called for it in this process."""
    return session in _stopped_sessions


def _retire(*runners: Runner) -> None:
    with _lock:
        timers = {runner: _idle.pop(runner) for runner in runners if runner in _idle}
    for runner, timer in timers.items():
        timer.cancel()
        runner.dismiss()
    deadline = time.monotonic() + _GRACE_SECONDS
    for runner in timers:
        runner.end(max(0, deadline - time.monotonic()))
