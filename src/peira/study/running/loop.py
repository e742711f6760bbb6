"""The loop: keep every worker busy, store each result as it comes, and know when to stop."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peira.errors import PeiraError
from peira.simulators.protocol import Job, Outcome
from peira.simulators.runner import describe
from peira.simulators.workers import Workers
from peira.study.planning.planner import Planner
from peira.study.record import Record
from peira.study.running.keeper import Keeper
from peira.study.running.outages import OutageWatch, reopen_failures
from peira.study.running.sessions import Session
from peira.study.runs import Batch, Run
from peira.study.store import StoreError

_LOSSES = 5  # how often one run may be lost with its worker before the study stops


@dataclass(frozen=True)
class Goal:
    """What a loop is to do."""

    budget: int | None
    target_error: float | None = None
    replicates: bool = False
    retry_failed: bool = False
    designs: Sequence[Mapping[str, Any]] | None = None  # run these, and choose no others
    on_result: Callable[[Run], object] | None = None  # called once a result is stored


class Loop:
    """One call of `Study.run`. Runs are chosen on a second thread, so dispatch never waits.

    A fault starts no more runs, but those under way are paid for, so they finish before it is
    raised. Only an interruption ends them.
    """

    def __init__(
        self, record: Record, planner: Planner, workers: Workers, goal: Goal, folder: Path | None
    ) -> None:
        self._record, self._store, self._planner = record, record.store, planner
        self._workers, self._goal = workers, goal
        self._keeper = Keeper(record, folder, remote=workers.remote)
        self._session = Session(self._store)
        self._watch = OutageWatch(self._store.runs())
        self._thread = ThreadPoolExecutor(1, "peira-plan")
        self._choosing: Future[Batch] | None = None
        self._waiting: deque[Run] = deque()
        self._running: dict[Future[Outcome], tuple[Run, float]] = {}
        self._losses: Counter[int] = Counter()
        self._choice_seconds, self._run_seconds = 0.0, math.inf
        self._chosen_after = 0  # how many results were in when the last choice began
        self._why_stop: str | None = None
        self._fault: Exception | None = None
        self.finished: list[Run] = []

    def run(self) -> str:
        """Run until the goal is met, and say why that is."""
        try:
            self._workers.check(self._record.space, self._session.name)
            self._begin()
            while self._turn():
                with suppress(StoreError):
                    self._session.beat()
        finally:
            self._end()
        if self._fault is not None:
            raise self._fault
        if self._watch.fruitless and self._goal.designs is None:
            raise self._watch.halt(self._store, self._keeper.folder_of)
        return self._why_stop or ""

    def _begin(self) -> None:
        self._session.beat()
        if self._goal.designs is None:
            reopen_failures(self._store, every=self._goal.retry_failed)
            self._adopt()
            return
        self._why_stop = "The designs have been run."
        with self._store.writing():
            for inputs in self._goal.designs:
                run = Run(0, dict(inputs), origin="proposed", session=self._session.name)
                self._waiting.append(self._store.add(run))

    def _adopt(self) -> None:
        """Take up what a loop that died had started, within the budget."""
        finished = sum(run.spent and run.state != "pending" for run in self._store.runs())
        room = max(0, (self._goal.budget or 0) - finished - len(self._waiting))
        runs, ended = self._session.adopt(room)
        for session in ended:
            self._workers.stop(session)
        self._waiting += runs

    def _turn(self) -> bool:
        """Start what can be started, wait for news, and act on it. False when nothing is left."""
        try:
            if self._fault is None and not self._keeper.stuck:
                self._dispatch()
        except PeiraError as fault:
            self._fault = fault
        awaited: list[Future[Any]] = [*self._running, *filter(None, [self._choosing])]
        if not awaited and self._keeper.stuck:
            return bool(self._keep(patiently=True))
        if not awaited:
            return self._fault is None and self._goal.designs is None and self._reconsider()
        wait(awaited, timeout=1, return_when=FIRST_COMPLETED)
        self._collect()
        self._keep()
        if self._watch.tripped and self._fault is None and not self._keeper.stuck:
            self._fault = self._watch.halt(self._store, self._keeper.folder_of)
        if self._choosing is not None and self._choosing.done():
            self._take_choice(self._choosing)
        return True

    def _reconsider(self) -> bool:
        """With all results in, is there more to do? The reason to stop may predate some of them."""
        self._adopt()
        if self._chosen_after == len(self.finished) and not self._waiting:
            return False
        self._why_stop = None
        return True

    def _dispatch(self) -> None:
        slots = self._workers.slots()
        while self._waiting and len(self._running) < slots:
            run = self._waiting.popleft()
            if self._record.find(run.id).state == "pending":  # not told or abandoned meanwhile
                folder = None if self._workers.remote else self._keeper.folder_of(run)
                responses, started = self._record.space.responses, time.monotonic()
                job = Job(run.id, run.inputs, responses, folder, self._session.name)
                self._running[self._workers.submit(job)] = run, started
        wanted = self._wanted(slots) - len(self._running) - len(self._waiting)
        if wanted > 0 and self._choosing is None and self._why_stop is None:
            self._chosen_after = len(self.finished)
            self._choosing = self._thread.submit(self._choose, wanted)

    def _wanted(self, slots: int) -> int:
        """How many runs to have in hand: enough to last through the next choice, and no more.

        A run chosen later is chosen better, so slow simulators get none in advance.
        """
        if self._workers.serial:
            # One at a time, whatever the clock says, so that a serial study can be repeated. Late
            # in a long one, a single run changes too little to be worth a fit of its own.
            idle = not (self._running or self._waiting)
            return max(1, len(self._store.runs()) // 100) if idle else 0
        freed_per_choice = slots * self._choice_seconds / self._run_seconds
        return slots + min(2 * slots, int(3 * freed_per_choice + 0.5))

    def _choose(self, n: int) -> Batch:
        goal, started = self._goal, time.monotonic()
        batch = self._planner.ask(
            n,
            budget=goal.budget,
            target_error=goal.target_error,
            session=self._session.name,
            replicates=goal.replicates,
        )
        self._choice_seconds = max(time.monotonic() - started, 0.8 * self._choice_seconds)
        return batch

    def _take_choice(self, choosing: Future[Batch]) -> None:
        self._choosing = None
        try:
            batch = choosing.result()
        except Exception as fault:
            self._fault = self._fault or fault
            return
        self._waiting += batch
        self._why_stop = batch.note or None

    def _collect(self) -> None:
        for future in [future for future in self._running if future.done()]:
            run, started = self._running[future]
            try:
                outcome = future.result()
            except Exception as error:
                self._lose(run, error)
            else:
                self._keeper.take(run, outcome)
                self._watch.see(run, outcome)
                seconds = max(time.monotonic() - started, 1e-6)
                self._run_seconds = min(2 * seconds, 0.8 * self._run_seconds + 0.2 * seconds)
            del self._running[future]

    def _keep(self, *, patiently: bool = False) -> list[Run]:
        stored = self._keeper.store(patiently=patiently)
        self.finished += stored
        if self._goal.on_result is not None:
            for run in stored:
                self._goal.on_result(run.copy())
        return stored

    def _lose(self, run: Run, error: Exception) -> None:
        """No outcome came back. That is the set-up's fault or a worker's, never the design's."""
        self._losses[run.id] += 1
        if isinstance(error, PeiraError):
            self._fault = self._fault or error
        elif isinstance(error, BrokenExecutor) or self._losses[run.id] >= _LOSSES:
            self._fault = self._fault or PeiraError(
                f"Run {run.id} did not come back from its worker ({describe(error)}). Check the "
                "workers and run again: the study goes on from here."
            )
        else:
            self._waiting.appendleft(run)

    def _end(self) -> None:
        try:
            self._collect()
            self.finished += self._keeper.store()
        finally:
            for future in self._running:
                future.cancel()
            self._workers.stop(self._session.name)
            self._workers.close()
            self._thread.shutdown()
            with suppress(StoreError):
                self._session.end()
        if self._keeper.stuck:
            raise self._keeper.last_resort()
