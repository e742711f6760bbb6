"""Results on their way from the workers to the store. None is dropped when the store balks."""

import json
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from peira.simulators.protocol import Outcome
from peira.study.record import Record
from peira.study.runs import Run
from peira.study.store import StoreError

_PATIENCE = (0.2, 1.0, 3.0)  # seconds between the last tries at storing


class Keeper:
    """Stores each result at once or, while the disk is full or away, holds on to it."""

    def __init__(self, record: Record, folder: Path | None, *, remote: bool) -> None:
        self._record = record
        self._folder = folder
        self._remote = remote
        self._held: deque[tuple[Run, Outcome]] = deque()
        self._error: StoreError | None = None

    @property
    def stuck(self) -> bool:
        """Whether results are waiting for the store, so that no more should be paid for."""
        return bool(self._held)

    def folder_of(self, run: Run) -> Path | None:
        """Where a run's output is kept."""
        return None if self._folder is None else self._folder / f"{run.id:04d}"

    def take(self, run: Run, outcome: Outcome) -> None:
        """Take charge of a result."""
        self._held.append((run, outcome))

    def store(self, *, patiently: bool = False) -> list[Run]:
        """Store the results held, in one transaction, and return their runs."""
        for pause in (0, *_PATIENCE) if patiently else (0,):
            if not self._held:
                break
            time.sleep(pause)
            try:
                with self._record.store.writing():
                    # Should someone have told one by hand meanwhile, the history keeps both.
                    runs = [self._record.tell(r.id, o, correct=True) for r, o in self._held]
            except StoreError as error:
                self._error = error
                continue
            while self._held:
                self._keep_logs(*self._held.popleft())
            return runs
        return []

    def last_resort(self) -> StoreError:
        """The results held, for when the terminal is the only place left to keep them."""
        lines = [str(self._error), "Not stored, so tell these results once there is room:"]
        for run, outcome in self._held:
            lines.append(f"  run {run.id}: {outcome.cause or json.dumps(outcome.responses)}")
        return StoreError("\n".join(lines))

    def _keep_logs(self, run: Run, outcome: Outcome) -> None:
        folder = self.folder_of(run)
        if folder is None or not any(outcome.logs.values()):
            return
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            for name, log in outcome.logs.items():
                if self._remote or not (folder / name).exists():
                    (folder / name).write_bytes(log)
