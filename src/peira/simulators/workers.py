"""Where runs are sent: this thread, local processes, any executor, or a Dask cluster."""

import os
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from peira import limits
from peira.errors import PeiraError
from peira.simulators.function import Direct, Function
from peira.simulators.isolated import Isolated
from peira.simulators.processes import stop_session
from peira.simulators.protocol import Job, Outcome, Simulator
from peira.space import Space


class Workers:
    """A simulator, and the places where it may run at once."""

    def __init__(self, simulator: Any, count: int | None, executor: Executor | None) -> None:
        if count is not None and not 1 <= count <= limits.WORKERS:
            raise PeiraError(f"workers must be from 1 to {limits.WORKERS:,}.")
        if hasattr(executor, "get_executor"):  # a Dask client
            executor = executor.get_executor(pure=False)  # type: ignore[union-attr]
        self._count = count
        self._dask = getattr(executor, "_client", None)
        self._counted = (0.0, 1)
        self._own = executor is None
        # Another executor's workers may be on other machines, and then cannot use this disk.
        self.remote = not (self._own or isinstance(executor, ThreadPoolExecutor))
        self.serial = self._own and count in (None, 1)
        self._executor = executor or ThreadPoolExecutor(count or 1, "peira-run")
        self._simulator = self._adapt(simulator)

    def check(self, space: Space, session: str) -> None:
        """Find a mistake in the simulator's set-up before any run is spent on it."""
        if isinstance(self._simulator, Isolated):
            self._simulator.check(space, session)

    def slots(self) -> int:
        """How many runs may go at once. A cluster's workers come and go."""
        if self._dask is not None and time.monotonic() > self._counted[0]:
            try:
                threads = sum(self._dask.nthreads().values())
            except Exception as error:
                raise PeiraError("The Dask scheduler no longer answers.") from error
            self._counted = (time.monotonic() + 2, max(1, threads))
        if self._dask is not None:
            return self._count or self._counted[1]
        return self._count or getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1

    def submit(self, job: Job) -> Future[Outcome]:
        """Start a job."""
        if self.serial:  # in this thread, where Ctrl-C and a debugger reach it
            done: Future[Outcome] = Future()
            done.set_result(self._simulator.perform(job))
            return done
        try:
            return self._executor.submit(_perform, self._simulator, job)
        except Exception as error:
            raise PeiraError(f"The executor takes no more runs: {error}") from error

    def stop(self, session: str) -> None:
        """End a session's processes, wherever they can be reached."""
        stop_session(session)
        if self._dask is not None and self._dask.status == "running":
            with suppress(Exception):  # a worker that is gone took its runs with it
                self._dask.run(stop_session, session, on_error="ignore")

    def close(self) -> None:
        """Let go of the threads that were started here. The user's executor stays open."""
        if self._own:
            self._executor.shutdown(wait=False, cancel_futures=True)

    def _adapt(self, simulator: Any) -> Simulator:
        if isinstance(simulator, Isolated) and self.remote:
            return simulator.portable()
        if isinstance(simulator, Simulator):
            return simulator
        if not callable(simulator):
            raise PeiraError("The simulator must be a function of the inputs, or a peira.Command.")
        if self._own and not self.serial:
            # Processes, for speed; but what holds a lock or a connection can only use threads.
            with suppress(pickle.PicklingError, TypeError, RuntimeError):
                return Function(simulator)
        return Direct(simulator)


def _perform(simulator: Simulator, job: Job) -> Outcome:
    return simulator.perform(job)


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """A connection to a running Dask scheduler."""
    try:
        from distributed import Client
    except ImportError:
        raise PeiraError(
            'Dask is not installed. Install peira with its extra: ".[dask]".'
        ) from None
    connect: Callable[..., Any] = Client
    try:
        client = connect(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PeiraError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error
    with client:
        yield client
