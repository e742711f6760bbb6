"""The rules for recording results: nothing is lost, doubled or changed by accident."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from peira.errors import PeiraError
from peira.simulators.protocol import Outcome
from peira.simulators.results import outcome_of
from peira.space import Space
from peira.space.values import as_text, plain
from peira.study.runs import Run, State
from peira.study.store import Mark, Store

if TYPE_CHECKING:
    from peira.study.pool import Pool


class Record:
    """Results on their way into the store."""

    def __init__(self, space: Space, store: Store, pool: "Pool | None" = None) -> None:
        self.space = space
        self.store = store
        self.pool = pool
        self._mark: Mark | None = None
        self._design_of: dict[int, Hashable] = {}
        self._runs_of: defaultdict[Hashable, dict[int, Run]] = defaultdict(dict)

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

        The same outcome again changes nothing, and a different one needs `correct`. An outcome
        with neither a cause nor every response leaves the run pending.
        """
        with self.store.writing():
            old = self.find(run_id)
            new = self._with_outcome(old, self._completed(old, outcome))
            actual = old.inputs | self._row({**old.inputs, **inputs}) if inputs else old.inputs
            if actual != old.inputs:
                new = replace(new, inputs=actual, asked=old.asked or old.inputs)
            if old.state in ("done", "failed"):
                differs = self._essence(new) != self._essence(old)
                new = new if differs else old
            else:
                differs = old.state == "pending" and not agree(old.responses, new.responses)
            if differs and not correct:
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

    def annotate(self, run_id: object, note: str | None) -> Run:
        """Give a run a new note, if there is one."""
        with self.store.writing():
            old = self.find(run_id)
            return self.store.put(replace(old, note=note)) if note and note != old.note else old

    def add(
        self,
        earlier: Iterable[tuple[Mapping[str, Any], Outcome, str]],
        *,
        correct: bool = False,
        besides: Collection[int] = (),
    ) -> list[Run]:
        """Import runs made elsewhere (inputs, outcome, note), and return those that are news.

        Equal runs within one import are replicates, and importing them again adds nothing. One
        with the inputs of a run that waits at the bench is its result; with `correct`, one with
        the inputs of an imported run corrects it. The runs `besides` are matched with none.
        """
        runs = [
            self._with_outcome(Run(0, self._row(inputs), origin="imported", note=note), outcome)
            for inputs, outcome, note in earlier
        ]
        with self.store.writing():
            designs = {self.design(run.inputs): run.inputs for run in runs}
            unmatched = {
                design: [run for run in self.alike(inputs) if run.id not in besides]
                for design, inputs in designs.items()
            }
            news = [run for run in runs if not self._claim(unmatched[self.design(run.inputs)], run)]
            return [self._place(unmatched[self.design(run.inputs)], run, correct) for run in news]

    def alike(self, inputs: Mapping[str, Any]) -> list[Run]:
        """The runs of this design, by id."""
        self._mark, changed = self.store.changes(self._mark)
        if changed is None:
            self._design_of, self._runs_of, changed = {}, defaultdict(dict), self.store.runs()
        for run in changed:
            if run.id in self._design_of:
                del self._runs_of[self._design_of[run.id]][run.id]
            design = self._design_of[run.id] = self.design(run.inputs)
            self._runs_of[design][run.id] = run
        return [run for _, run in sorted(self._runs_of.get(self.design(inputs), {}).items())]

    def has_held(self, run: Run, outcome: Outcome) -> bool:
        """Whether the run holds all that the outcome says, or did before it was corrected."""
        return holds(run, outcome) or any(holds(old, outcome) for old in self.store.history(run.id))

    def inputs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Inputs in the one spelling that the store holds."""
        return self.space.decode(self.space.encode(given))

    def design(self, inputs: Mapping[str, Any]) -> Hashable:
        """What two runs of one design have in common."""
        return tuple(_rounded(inputs.get(name)) for name in self.space.factors)

    def _row(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Inputs as they are stored, with the pool's other columns where they are given."""
        others = [name for name in self.pool.others if name in given] if self.pool else []
        cells = {name: given[name] for name in others}
        kept = {n: c if c is None or isinstance(c, str) else plain(c) for n, c in cells.items()}
        return kept | self.inputs(given)

    def _claim(self, alike: list[Run], new: Run) -> bool:
        """Take from the runs of its design one that already has the new run's result."""
        outcome = Outcome(new.responses, new.cause)
        for held in (holds, self.has_held):
            for place, run in enumerate(alike):
                if held(run, outcome):
                    del alike[place]
                    return True
        return False

    def _place(self, alike: list[Run], new: Run, correct: bool) -> Run:
        for place, run in enumerate(alike):
            waits = (
                run.state == "pending" and not run.session and agree(run.responses, new.responses)
            )
            if waits or (correct and run.origin == "imported"):
                del alike[place]
                outcome = Outcome(run.responses | new.responses, new.cause)
                return self.tell(run.id, outcome, note=new.note, correct=correct)
        return self.store.add(new)

    def _completed(self, run: Run, outcome: Outcome) -> Outcome:
        """The outcome together with the responses that a run at the bench was told before."""
        if run.state != "pending" or run.session or not run.responses:
            return outcome
        responses = {**run.responses, **outcome.responses}
        if outcome.cause and all(
            each.endswith(" is missing") for each in outcome.cause.split("; ")
        ):
            return outcome_of(responses, self.space.responses, strict=False)
        return Outcome(responses, outcome.cause)

    def _with_outcome(self, run: Run, outcome: Outcome) -> Run:
        complete = self.space.responses.keys() <= outcome.responses.keys()
        state: State = "failed" if outcome.cause else "done" if complete else "pending"
        return replace(run, state=state, responses=dict(outcome.responses), cause=outcome.cause)

    def _essence(self, run: Run) -> Hashable:
        """What makes two results the same. Two failures of one design are, whatever their words."""
        results = tuple(_rounded(run.responses.get(name)) for name in self.space.responses)
        return self.design(run.inputs), None if run.cause else results

    def _describe(self, run: Run, other: Run) -> str:
        differing = {n: v for n, v in run.inputs.items() if other.inputs.get(n) != v}
        if not run.cause:
            differing |= {n: run.responses[n] for n in self.space.responses if n in run.responses}
        parts = [f"{name} = {as_text(plain(value))}" for name, value in differing.items()]
        return ", ".join(parts + ([f"a failure ({run.cause})"] if run.cause else []))


def agree(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether the responses that both have are the same."""
    return all(_rounded(old[name]) == _rounded(new[name]) for name in old.keys() & new.keys())


def holds(run: Run, outcome: Outcome) -> bool:
    """Whether the outcome would tell the run nothing new."""
    given = outcome.responses
    known = given.keys() <= run.responses.keys() and agree(run.responses, given)
    return known and bool(run.cause or not outcome.cause)


def _rounded(value: Any) -> Any:
    """A number without the last digits, which a spreadsheet does not keep."""
    return float(f"{value:.13g}") if isinstance(value, float) and value % 1 else value
