"""The rules for recording results: nothing is lost, doubled or changed by accident."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from peira.errors import PeiraError
from peira.simulators.protocol import Outcome
from peira.space import Space
from peira.space.values import as_text, plain
from peira.study.runs import Run
from peira.study.store import Store


class Record:
    """Results on their way into the store."""

    def __init__(self, space: Space, store: Store) -> None:
        self.space = space
        self.store = store

    def find(self, run_id: object) -> Run:
        """The run with this id."""
        number = plain(run_id.id if isinstance(run_id, Run) else run_id)
        run = self.store.run(number) if type(number) is int else None
        if run is None:
            count = len(self.store.runs())
            known = f"Ids go from 1 to {count}." if count else "None has been asked for yet."
            raise PeiraError(f"There is no run {number}. {known}")
        return run

    def tell(
        self,
        run_id: object,
        outcome: Outcome,
        *,
        inputs: Mapping[str, Any] | None = None,
        note: str | None = None,
        correct: bool = False,
    ) -> Run:
        """Store a run's outcome. `inputs` are the values really set, where they differ.

        The same outcome again changes nothing, and a different one needs `correct`.
        """
        with self.store.writing():
            old = self.find(run_id)
            new = _with_outcome(old, outcome)
            actual = old.inputs | self.inputs({**old.inputs, **inputs}) if inputs else old.inputs
            if actual != old.inputs:
                new = replace(new, inputs=actual, asked=old.asked or old.inputs)
            if old.state in ("done", "failed") and self._essence(new) == self._essence(old):
                new = old
            elif old.state in ("done", "failed") and not correct:
                raise PeiraError(
                    f"Run {old.id} already holds {self._describe(old, new)}, and is now told "
                    f"{self._describe(new, old)}. To replace it, ask for a correction "
                    "(--correct, or correct=True); the old result is kept."
                )
            new = replace(new, note=note or old.note)
            return old if new == old else self.store.put(new)

    def abandon(self, run_id: object, note: str | None = None, *, correct: bool = False) -> Run:
        """Give a run up. One that has a result needs `correct`, and the result is kept."""
        with self.store.writing():
            old = self.find(run_id)
            if old.state in ("done", "failed") and not correct:
                raise PeiraError(
                    f"Run {old.id} already has a result. To set it aside, ask for a correction "
                    "(--correct, or correct=True); the result is kept."
                )
            new = replace(old, state="abandoned", note=note or old.note)
            return old if new == old else self.store.put(new)

    def add(self, earlier: Iterable[tuple[Mapping[str, Any], Outcome, str]]) -> list[Run]:
        """Import runs made elsewhere (inputs, outcome, note), and return those that are new.

        Equal runs within one import are replicates. Importing them again adds nothing.
        """
        runs = [
            _with_outcome(Run(0, self.inputs(inputs), origin="imported", note=note), outcome)
            for inputs, outcome, note in earlier
        ]
        with self.store.writing():
            held = Counter(self._essence(run) for run in self.store.runs() if run.finished)
            added = []
            for run in runs:
                held[essence := self._essence(run)] -= 1
                if held[essence] < 0:
                    added.append(self.store.add(run))
            return added

    def inputs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Inputs in the one spelling that the store holds."""
        return self.space.decode(self.space.encode(given))

    def _essence(self, run: Run) -> str:
        """What makes two results the same. Two failures of one design are, whatever their words."""
        inputs = [run.inputs.get(name) for name in self.space.factors]
        results = None if run.cause else [run.responses.get(n) for n in self.space.responses]
        return json.dumps([inputs, results], default=str)

    def _describe(self, run: Run, other: Run) -> str:
        differing = {n: v for n, v in run.inputs.items() if other.inputs.get(n) != v}
        if not run.cause:
            differing |= {n: run.responses.get(n) for n in self.space.responses}
        parts = [f"{name} = {as_text(value)}" for name, value in differing.items()]
        return ", ".join(parts + ([f"a failure ({run.cause})"] if run.cause else []))


def _with_outcome(run: Run, outcome: Outcome) -> Run:
    state: Any = "failed" if outcome.cause else "done"
    return replace(run, state=state, responses=dict(outcome.responses), cause=outcome.cause)
