"""The SQLite file that holds a study. Several threads and processes may use it at once."""

import json
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeAlias

from peira import limits
from peira.errors import PeiraError
from peira.study.runs import Run

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"PEIR")
_BUSY_SECONDS = 120
_SCHEMA = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        inputs TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('pending', 'done', 'failed', 'abandoned')),
        responses TEXT NOT NULL,
        cause TEXT,
        note TEXT NOT NULL,
        origin TEXT NOT NULL,
        asked TEXT,
        forecast TEXT,
        finished INTEGER,
        session TEXT,
        revision INTEGER NOT NULL UNIQUE,
        written REAL NOT NULL
    )""",
    "CREATE TABLE history AS SELECT * FROM runs WHERE 0",
    "CREATE TABLE notes (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_COLUMNS = tuple(each.name for each in fields(Run))
_JSON_COLUMNS = {"inputs", "responses", "asked", "forecast"}

Mark: TypeAlias = tuple[list[int], int]  # a moment in a store's changes


class StoreError(PeiraError):
    """The store cannot be read or written. What it held before is intact."""


class Store:
    """Runs, the earlier versions of those that were changed, and named notes.

    It keeps SQLite's rollback journal, since a write-ahead log fails on cluster file systems.
    Each write of a run takes a new revision number, so a reader fetches only what has changed.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._runs: dict[int, Run] = {}
        self._changed: list[int] = []  # the id behind each change that has been read
        self._revision = 0
        with self._guarded():
            self._db = sqlite3.connect(
                path or ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self.close = weakref.finalize(self, self._db.close)
            self._db.execute("PRAGMA synchronous = FULL")
            if self._version() is None:
                with self.writing():
                    for statement in _SCHEMA if self._version() is None else ():
                        self._db.execute(statement)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that shuts out other writers. Keep it short. It may be nested."""
        with self._guarded():
            if self._db.in_transaction:
                yield
                return
            try:
                self._db.execute("BEGIN IMMEDIATE")
                yield
                self._db.execute("COMMIT")
            except BaseException:
                self._runs, self._changed, self._revision = {}, [], 0
                self._db.rollback()
                raise

    @property
    def revision(self) -> int:
        """A number that grows whenever any run is added or changed."""
        with self._guarded():
            self._refresh()
            return self._revision

    def runs(self) -> list[Run]:
        """Every run, by id. They are shared with later calls, so leave them unchanged."""
        with self._guarded():
            self._refresh()
            return list(self._runs.values())

    def changes(self, since: Mark | None) -> tuple[Mark, list[Run] | None]:
        """A mark for the present, and the runs written since an earlier one; None if unknown."""
        with self._guarded():
            self._refresh()
            now = self._changed, len(self._changed)
            if since is None or since[0] is not self._changed:  # a rollback voids a mark
                return now, None
            return now, [self._runs[each] for each in self._changed[since[1] :]]

    def run(self, run_id: int) -> Run | None:
        """One run, if there is one with that id."""
        found = self._select("runs WHERE id = ?", run_id) if 0 < run_id < 2**63 else []
        return found[0] if found else None

    def history(self, run_id: int) -> list[Run]:
        """The results that a run held before it was corrected or tried again, oldest first."""
        return self._select("history WHERE id = ? ORDER BY revision", run_id)

    def add(self, run: Run) -> Run:
        """Store a new run, and return it with its id."""
        with self.writing():
            (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()
            limits.within(last + 1, limits.RUNS, "runs")
            return self.put(replace(run, id=last + 1))

    def put(self, run: Run) -> Run:
        """Store a run. A result that this replaces moves to the history."""
        with self.writing():
            latest = "SELECT coalesce(max(revision), 0) + 1 FROM runs"
            (revision,) = self._db.execute(latest).fetchone()
            if run.state in ("done", "failed") and run.finished is None:
                run = replace(run, finished=revision)
            self._db.execute(
                "INSERT INTO history SELECT * FROM runs "
                "WHERE id = ? AND (state IN ('done', 'failed') OR responses != '{}')",
                (run.id,),
            )
            values = [_to_column(name, getattr(run, name)) for name in _COLUMNS]
            self._db.execute(
                f"INSERT OR REPLACE INTO runs ({', '.join(_COLUMNS)}, revision, written) "
                f"VALUES ({'?, ' * len(_COLUMNS)}?, ?)",
                (*values, revision, time.time()),
            )
            return run

    def blob(self, key: str) -> bytes | None:
        """The bytes kept under a key."""
        with self._guarded():
            rows = self._db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchall()
        return rows[0][0] if rows else None

    def put_blob(self, key: str, value: bytes) -> None:
        """Keep bytes under a key."""
        with self.writing():
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def note(self, key: str, default: Any = None) -> Any:
        """The JSON value kept under a key."""
        blob = self.blob(key)
        with self._guarded():
            return default if blob is None else json.loads(blob)

    def put_note(self, key: str, value: Any) -> None:
        """Keep a JSON value under a key."""
        self.put_blob(key, json.dumps(value).encode())

    def _select(self, clause: str, *parameters: object) -> list[Run]:
        with self._guarded():
            rows = self._db.execute(f"SELECT {', '.join(_COLUMNS)} FROM {clause}", parameters)
            return [_to_run(row) for row in rows.fetchall()]

    def _refresh(self) -> None:
        query = f"SELECT {', '.join(_COLUMNS)}, revision FROM runs WHERE revision > ?"
        for *row, revision in sorted(self._db.execute(query, (self._revision,)).fetchall()):
            self._runs[row[0]] = _to_run(row)
            self._changed.append(row[0])
            self._revision = max(self._revision, revision)

    def _version(self) -> int | None:
        """The file's format version, or None when it is still empty."""
        ((version, owner, tables),) = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_user_version, pragma_application_id"
        ).fetchall()
        if not tables:
            return None
        if owner != _APPLICATION_ID:
            raise StoreError(f"{self.path} belongs to another program. Rename it or the study.")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format version {version}, from a newer peira than this one, "
                f"which reads up to version {FORMAT_VERSION}. Upgrade peira."
            )
        return int(version)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.ProgrammingError as error:
                raise StoreError(f"The study cannot be used: {error}") from error
            except sqlite3.OperationalError as error:
                raise StoreError(
                    f"Cannot use {self.path}: {error}. Check that its folder exists, may be "
                    "written to and has space. Results stored so far are safe."
                ) from error
            except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
                raise StoreError(
                    f"{self.path} is damaged or is not a study ({error}). Restore it from a copy."
                ) from error


def _to_column(name: str, value: Any) -> Any:
    if name in _JSON_COLUMNS and value is not None:
        return json.dumps(value)
    # A solver's output can hold half a character, which SQLite refuses.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _to_run(row: Any) -> Run:
    return Run(
        *(
            json.loads(value) if name in _JSON_COLUMNS and value is not None else value
            for name, value in zip(_COLUMNS, row, strict=True)
        )
    )
