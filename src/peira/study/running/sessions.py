"""Which loops are running a study, so that a dead one's runs go again and a live one's do not."""

import secrets
import socket
import time
from dataclasses import replace
from typing import Any

import psutil

from peira.simulators.strays import alive
from peira.study.runs import Run
from peira.study.store import Store

_BEAT_SECONDS = 20
_SILENCE_SECONDS = 180  # a loop on another machine that is silent for this long has died


class Session:
    """One loop's claim on its pending runs. Lab runs belong to no session and never expire."""

    def __init__(self, store: Store) -> None:
        self.name = secrets.token_hex(8)
        self._store = store
        self._beaten = -float("inf")

    def beat(self) -> None:
        """Show that this loop is alive. Cheap to call often."""
        if time.monotonic() - self._beaten < _BEAT_SECONDS:
            return
        process = psutil.Process()
        entry = {"host": socket.gethostname(), "pid": process.pid, "born": _birth(process)}
        with self._store.writing():
            sessions = self._store.note("sessions", {})
            self._store.put_note("sessions", sessions | {self.name: entry | {"beat": time.time()}})
        self._beaten = time.monotonic()

    def adopt(self, most: int) -> tuple[list[Run], set[str]]:
        """Take over up to `most` pending runs of loops that have ended, and name those loops."""
        with self._store.writing():
            sessions = self._store.note("sessions", {})
            living = {name: entry for name, entry in sessions.items() if _lives(entry)}
            orphans = [
                run
                for run in self._store.runs()
                if run.state == "pending" and run.session is not None and run.session not in living
            ]
            if len(living) < len(sessions):
                self._store.put_note("sessions", living)
            ended = (sessions.keys() - living.keys()) | {str(run.session) for run in orphans}
            return [self._store.put(replace(r, session=self.name)) for r in orphans[:most]], ended

    def end(self) -> None:
        """Give up the claim. Whatever is still pending goes to the next loop."""
        with self._store.writing():
            sessions = self._store.note("sessions", {})
            sessions.pop(self.name, None)
            self._store.put_note("sessions", sessions)


def _birth(process: psutil.Process) -> float:
    """When the process started, counted from boot, so that setting the clock does not move it."""
    return process.create_time() - psutil.boot_time()


def _lives(entry: dict[str, Any]) -> bool:
    if entry["host"] != socket.gethostname():
        return bool(time.time() - entry["beat"] < _SILENCE_SECONDS)
    try:
        process = psutil.Process(entry["pid"])
        return alive(process) and abs(_birth(process) - entry["born"]) < 2
    except psutil.Error:
        return False
