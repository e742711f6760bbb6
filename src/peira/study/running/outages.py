"""Telling a broken set-up from a region where the solver fails, before the budget is burnt."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from peira.errors import PeiraError
from peira.simulators.protocol import Failure, Outcome
from peira.study.runs import Run
from peira.study.store import Store

_AT_FIRST = 8  # like failures in a row that stop a study in which nothing has succeeded
_LATER = 20
_CHANCE = 1e-6  # later on, a streak must also be this unlikely at the failure rate so far
_SHOWN_LINES = 12


class OutageWatch:
    """Counts like failures in a row, and stops the study when they are too many."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._known = {run.id for run in runs if run.state == "failed"}
        self._done = sum(run.state == "done" for run in runs)
        self._failed = len(self._known)
        self._streak = 0
        self._last: tuple[Run, Outcome] | None = None

    def see(self, run: Run, outcome: Outcome) -> None:
        """Take note of a result."""
        if outcome.cause is None:
            self._done, self._streak, self._last = self._done + 1, 0, None
            return
        alike = self._last is not None and _kind(self._last[1]) == _kind(outcome)
        self._streak = self._streak * alike + (run.id not in self._known)  # a retry is no news
        self._failed += run.id not in self._known
        self._last = run, outcome

    @property
    def tripped(self) -> bool:
        """Whether the failures in a row point to the set-up rather than the designs."""
        if not self._done:
            return self._streak >= _AT_FIRST
        before = self._failed - self._streak
        rate = (before + 1) / (before + self._done + 2)
        return self._streak >= max(_LATER, math.log(_CHANCE) / math.log(rate))

    @property
    def fruitless(self) -> bool:
        """Whether runs failed, and none has ever succeeded."""
        return not self._done and self._last is not None

    def halt(self, store: Store, folder_of: Callable[[Run], Path | None]) -> PeiraError:
        """Mark the streak to be tried again, and word the solver's own error."""
        assert self._last is not None
        store.put_note("halted", True)
        run, outcome = self._last
        folder = folder_of(run)
        which = f"The last {self._streak} runs failed alike" if self._done else "Every run failed"
        lines = [f"{which}, so the study stopped. Run {run.id}: {outcome.cause}"]
        for name, log in outcome.logs.items():
            if shown := log[-4000:].decode(errors="replace").strip().splitlines()[-_SHOWN_LINES:]:
                lines += [f"The end of {folder / name if folder else name}:"]
                lines += [f"  {line[:200]}" for line in shown]
        lines.append(
            "Put the simulator right and run again: these runs are then tried once more. If the "
            "designs themselves are the cause, run again as it is, and the study looks further."
        )
        return PeiraError("\n".join(lines))


def reopen_failures(store: Store, *, every: bool) -> None:
    """Make failed runs pending again: all of a simulator's, or the streak that halted it."""
    with store.writing():
        if not (every or store.note("halted")):
            return
        store.put_note("halted", False)
        runs = store.runs()
        last_done = max((run.finished or 0 for run in runs if run.state == "done"), default=0)
        for run in runs:
            if run.state == "failed" and run.session and (every or (run.finished or 0) > last_done):
                store.put(replace(run, state="pending", responses={}, cause=None, finished=None))


def _kind(outcome: Outcome) -> str:
    return Failure(outcome.cause or "").kind
