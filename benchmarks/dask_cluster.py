"""A real Dask scheduler and workers on loopback, started as a user would start them."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Self


class Cluster:
    """`dask scheduler` and `dask worker` processes, which end with the `with` block."""

    def __init__(self, folder: Path, workers: int, threads: int) -> None:
        self._folder, self._threads = folder, threads
        contact = folder / "scheduler.json"
        contact.unlink(missing_ok=True)
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        while not (contact.exists() and contact.read_text().strip().endswith("}")):
            if self.scheduler.poll() is not None:
                raise RuntimeError(f"The scheduler did not start: see {folder / 'dask.log'}")
            time.sleep(0.05)
        self.address: str = json.loads(contact.read_text())["address"]
        self.workers: list[subprocess.Popen[bytes]] = []
        for _ in range(workers):
            self.add_worker()

    def add_worker(self) -> None:
        options = ("--nthreads", str(self._threads), "--no-nanny", "--local-directory", ".")
        self.workers.append(self._start("worker", self.address, *options))

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        with (self._folder / "dask.log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *arguments, *loopback]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
