"""What may change in a study that already has runs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from peira.errors import PeiraError
from peira.study.store import Store, StoreError

_FREE_KEYS = {"low", "high", "min", "max", "passing", "timeout", "retries"}


@dataclass(frozen=True)
class _Change:
    path: tuple[str, ...]
    old: Any
    new: Any

    @property
    def free(self) -> bool:
        """A limit, a bound or an added level leaves the meaning of every run as it was."""
        key = self.path[-1]
        if len(self.path) != (2 if self.path[0] == "simulator" else 3):
            return False
        if self.path[0] == "factors" and (self.old is None or self.new is None):
            return key == "unit" and self.old is None
        if key == "levels":
            return set(self.old) <= set(self.new)
        return key in _FREE_KEYS or (key == "unit" and self.old is None)

    @property
    def breaking(self) -> bool:
        """The stored runs lack a value that the study would now need."""
        added = (
            len(self.path) == 2 and self.path[0] in ("factors", "responses") and self.old is None
        )
        return added or (self.path[0] == "responses" and self.path[2:] == ("kind",))

    def __str__(self) -> str:
        old, new = (
            "not there" if side is None else json.dumps(side, ensure_ascii=False)[:200]
            for side in (self.old, self.new)
        )
        return f"  {'.'.join(self.path)}: was {old}, now {new}"


def take_up(store: Store, definition: Mapping[str, Any], *, accept: bool) -> None:
    """Store the study's definition, or show how it differs from the stored one and refuse."""
    definition = json.loads(json.dumps(definition, default=str))
    stored = store.note("definition")
    if stored is not None and {**stored, **definition} == stored:
        return
    changes = [] if stored is None else list(_changes((), stored, {**stored, **definition}))
    refused = [change for change in changes if not change.free]
    runs = store.runs() if refused else []
    # Until a run has succeeded or gone to a lab, the user is still getting the set-up right.
    if any(r.state == "done" or (r.state == "pending" and r.session is None) for r in runs):
        _refuse(store, refused, accept=accept)
        runs = []
    try:
        with store.writing():
            for run in runs:
                if run.state != "abandoned":
                    store.put(replace(run, state="abandoned", note="The set-up was changed."))
            store.put_note("definition", {**(stored or {}), **definition})
    except StoreError:
        if stored is None or refused:  # otherwise a read-only study may still be looked at
            raise


def _refuse(store: Store, changes: list[_Change], *, accept: bool) -> None:
    breaking = any(change.breaking for change in changes)
    if accept and not breaking:
        return
    remedy = (
        "Undo that, or start a study under a new name and bring the runs over with "
        "`peira export` and `peira tell`."
        if breaking
        else "Undo that, or start a study under a new name. If the runs still hold, keep them "
        "with `peira run --accept-changes` (accept_changes=True in Python)."
    )
    lines = [f"The study differs from the one whose runs are in {store.path}:", *changes, remedy]
    raise PeiraError("\n".join(map(str, lines)))


def _changes(path: tuple[str, ...], old: Any, new: Any) -> Iterator[_Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changes((*path, key), old.get(key), new.get(key))
    elif old != new:
        yield _Change(path, old, new)
