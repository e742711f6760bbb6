"""`Study`: the one object that users hold. It delegates, and imports the slow parts late."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from peira import limits
from peira.errors import PeiraError
from peira.simulators.results import outcome_of
from peira.space import Factor, Response, Space
from peira.study.edits import take_up
from peira.study.planning.planner import Planner
from peira.study.record import Record
from peira.study.runs import Batch, Run
from peira.study.settings import Settings, check_goal
from peira.study.status import Status, status_of
from peira.study.store import Store
from peira.study.studyfile import naming, read_study_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from peira.explain.assessment import Assessment
    from peira.explain.families import Families
    from peira.explain.importance import Importance
    from peira.explain.inspection import Inspection
    from peira.explain.proposals import Proposals
    from peira.explain.rules import Rules
    from peira.simulators.protocol import Simulator
    from peira.study.lab.telling import Receipt
    from peira.study.pool import Pool
    from peira.study.running.loop import Goal

_LAB_DIGITS = 3


class Study:
    """Chooses experiments, records their results, and learns where designs pass.

    With a `path`, runs are kept in that SQLite file and the same call resumes the study.
    With a `pool` (a data frame), runs are chosen among its rows, and `factors` may be left out.
    """

    def __init__(
        self,
        factors: Mapping[str, Factor] | None = None,
        responses: Mapping[str, Response] | None = None,
        constraints: Iterable[str] = (),
        *,
        path: Path | str | None = None,
        seed: int = 0,
        model: object = "auto",
        strategy: object = "auto",
        pool: Any = None,
        accept_changes: bool = False,
    ) -> None:
        if path is not None and Path(path).suffix == ".toml":
            raise PeiraError(f"path is where runs are kept. For {path}, use Study.load.")
        texts = [constraints] if isinstance(constraints, str) else list(constraints)
        settings = Settings(
            dict(factors or {}), dict(responses or {}), texts, seed, model, strategy, pool=pool
        )
        self._open(settings, None if path is None else Path(path), accept_changes)
        self.planner.model, self.planner.strategy  # noqa: B018  (a mistake in either shows now)

    @classmethod
    def load(cls, path: Path | str, *, accept_changes: bool = False) -> Self:
        """Open a study file, or the study.toml in a folder. `NAME.db` beside it keeps its runs."""
        path = Path(path) / "study.toml" if Path(path).is_dir() else Path(path)
        if path.suffix == ".db":
            raise PeiraError(
                f"{path} holds runs. Give the study file, {path.with_suffix('.toml')}."
            )
        study = cls.__new__(cls)
        study._open(read_study_file(path), path.with_suffix(".db"), accept_changes)
        return study

    def _open(self, settings: Settings, path: Path | None, accept_changes: bool) -> None:
        self.settings = settings
        self.path = None if path is None else path.absolute()
        if settings.pool is None:
            self.space  # noqa: B018  (a mistake in it shows before any file is made)
        self.store = Store(self.path)
        take_up(self.store, settings.definition(), accept=accept_changes)

    @cached_property
    def space(self) -> Space:
        """The factors, responses and constraints."""
        settings, pool = self.settings, self._pool
        factors, points = (pool.factors, pool.points) if pool else (settings.factors, None)
        with naming(settings.file.name) if settings.file else nullcontext():
            return Space(factors, settings.responses, settings.constraints, points)

    @cached_property
    def record(self) -> Record:
        return Record(self.space, self.store, self._pool)

    @cached_property
    def planner(self) -> Planner:
        settings = self.settings
        return Planner(
            self.space,
            self.store,
            model=settings.model,
            strategy=settings.strategy,
            seed=int(settings.seed),
            inputs_of=self._pool.inputs_of if self._pool else None,
        )

    @cached_property
    def simulator(self) -> "Simulator | None":
        """The study file's simulator, if it has one."""
        from peira.simulators.command import Command
        from peira.simulators.function import Function
        from peira.simulators.solver import Source

        table, file = dict(self.settings.simulator), self.settings.file
        if file is None or not table:
            return None
        with naming(f"{file.name}: simulator"):
            if "function" in table:
                return Function(**table, folder=file.parent)
            table["sources"] = {name: Source(**each) for name, each in table["sources"].items()}
            return Command(**table, folder=file.parent)

    @cached_property
    def _pool(self) -> "Pool | None":
        if self.settings.pool is None:
            return None
        from peira.study.pool import Pool

        return Pool.of(self.settings, self.store.runs())

    @property
    def runs(self) -> list[Run]:
        """Every run, by id."""
        return [run.copy() for run in self.store.runs()]

    def history(self, run_id: int) -> list[Run]:
        """What a run held before it was corrected or tried again, oldest first."""
        return self.store.history(self.record.find(run_id).id)

    def ask(self, n: int = 1, *, replicates: bool = False) -> Batch:
        """The next `n` runs, which stay pending until told. With fewer, `.note` says why.

        With `replicates`, a space that is used up is gone round again.
        """
        if not isinstance(n, Integral) or n < 0:
            raise PeiraError(f"The number of runs must be a whole number, 0 or more, not {n!r}.")
        limits.within(n, limits.BATCH, "runs in one batch")
        settings = self.settings
        at_bench = {"digits": _LAB_DIGITS} if settings.file and not settings.simulator else {}
        batch = self.planner.ask(
            n,
            budget=settings.budget,
            target_error=settings.target_error,
            replicates=replicates,
            **at_bench,
        )
        return Batch(map(Run.copy, batch), batch.note)

    def repeat(self, run_id: int) -> Run:
        """A new pending run with the inputs of an earlier one."""
        return self.store.add(Run(0, self.record.find(run_id).inputs, origin="repeated")).copy()

    def tell(
        self,
        run_id: int,
        result: Any,
        *,
        inputs: Mapping[str, Any] | None = None,
        note: str | None = None,
        correct: bool = False,
    ) -> Run:
        """Store a run's responses (a dict), or a `Failure`.

        `inputs` are the values really set, where they differ from those asked for. Telling the
        same again changes nothing; a different result needs `correct`, and the old one is kept.
        """
        outcome = outcome_of(result, self.space.responses, strict=True)
        return self.record.tell(run_id, outcome, inputs=inputs, note=note, correct=correct).copy()

    def add(self, inputs: Mapping[str, Any], result: Any, *, note: str = "") -> Run | None:
        """Import a run made elsewhere. None when the study already holds it."""
        outcome = outcome_of(result, self.space.responses, strict=True)
        return next(map(Run.copy, self.record.add([(inputs, outcome, note)])), None)

    def sheet(
        self,
        path: Path | str | None,
        n: int = 1,
        *,
        pending: bool = False,
        repeat: Iterable[int] = (),
        replicates: bool = False,
    ) -> Batch:
        """Ask for `n` runs and write them as a sheet to fill in, XLSX or CSV.

        `pending` writes the runs still out instead, and `repeat` new runs of earlier inputs.
        """
        from peira.study.lab.sheets import write_sheet

        ask = partial(self.ask, n, replicates=replicates)
        return write_sheet(self.record, path, ask, pending=pending, repeat=repeat)

    def tell_table(
        self, source: Any, *, correct: bool = False, earlier: bool = False, anyway: bool = False
    ) -> "Receipt":
        """Store the results in a file or data frame. Rows without a `run` id are earlier runs."""
        from peira.study.lab.telling import tell_table

        return tell_table(self.record, source, correct=correct, earlier=earlier, anyway=anyway)

    def export(self, path: Path | str | None = None) -> list[dict[str, Any]]:
        """The table of runs, also written to `path` if that is given."""
        from peira.study.lab.sheets import export

        return export(self.record, path)

    def abandon(self, run_id: int, *, note: str | None = None, correct: bool = False) -> Run:
        """Give a run up. It then counts toward neither the budget nor the model."""
        return self.record.abandon(run_id, note, correct=correct).copy()

    def run(
        self,
        simulator: Any = None,
        *,
        budget: int | None = None,
        target_error: float | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        replicates: bool = False,
        retry_failed: bool = False,
        on_result: Callable[[Run], object] | None = None,
    ) -> Status:
        """Choose and run experiments until `budget` runs are spent in all, or the target is met.

        `simulator` is a function from inputs to responses, a `Function` or a `Command`; left out,
        it is the study file's. `workers` runs go at once, on `executor` if one is given.
        """
        from peira.study.running.loop import Goal

        budget = self.settings.budget if budget is None else budget
        target_error = self.settings.target_error if target_error is None else target_error
        if budget is None:
            raise PeiraError("No budget is set. Say how many runs to spend, as in budget = 100.")
        check_goal(budget, target_error)
        goal = Goal(budget, target_error, replicates, retry_failed, on_result=on_result)
        stopped, _ = self._pursue(goal, simulator, workers, executor)
        self.planner.assess(target_error)
        return replace(status_of(self.store, self.settings, budget, target_error), stopped=stopped)

    def _pursue(
        self,
        goal: "Goal",
        simulator: Any,
        workers: int | None,
        executor: Executor | None,
    ) -> tuple[str, Sequence[Run]]:
        from peira.simulators.workers import Workers
        from peira.study.running.loop import Loop

        simulator = self.simulator if simulator is None else simulator
        if simulator is None:
            raise PeiraError(
                "The study has no simulator. Add [simulator] to the study file or pass a function; "
                "for lab work, use ask and tell."
            )
        self.planner.model, self.planner.strategy  # noqa: B018  (a mistake in either shows now)
        folder = None if self.path is None else self.path.with_suffix(".runs")
        loop = Loop(self.record, self.planner, Workers(simulator, workers, executor), goal, folder)
        return loop.run(), loop.finished

    def status(self) -> Status:
        """Where the study stands."""
        return status_of(self.store, self.settings)

    def assess(self) -> "Assessment":
        """The error of the map: `.error`, and `.low` and `.high`, a 90% interval."""
        return self.planner.assess(self.settings.target_error)

    def predict(self, frame: Any) -> Any:
        """The frame with each response, `NAME_std`, `p_pass` and `passes` added."""
        from peira.study.answers.predicting import predictions

        return predictions(self.planner, frame)

    def importance(self) -> "Importance":
        """Which factors matter for each response and for the verdict, and in which direction."""
        from peira.study.answers import explaining

        return explaining.importance(self.planner)

    def rules(self) -> "Rules":
        """A few short rules for passing and failing, each with its coverage and precision."""
        from peira.study.answers import explaining

        return explaining.rules(self.planner)

    def salience(self, at: Mapping[str, Any] | None = None) -> Mapping[Any, Mapping[Any, float]]:
        """Each factor's relative salience to a network or, `at` a design, its relative effect."""
        from peira.models.network.hypothesis import salience_of

        return salience_of(self.space, self.planner.evidence(), at, self.planner.seed)

    def families(self) -> "Families":
        """The families of passing designs."""
        from peira.study.answers import explaining

        return explaining.families(self.planner)

    def inspect(self, inputs: Mapping[str, Any]) -> "Inspection":
        """One design's verdict, the limit that governs it, and the nearest runs."""
        from peira.study.answers import explaining

        return explaining.inspect(self.planner, inputs)

    def propose(
        self,
        given: Mapping[str, Any] | None = None,
        n: int = 5,
        *,
        minimize: str | None = None,
        maximize: str | None = None,
        verify: Any = False,
        workers: int | None = None,
    ) -> "Proposals":
        """Diverse designs that keep the `given` values and are likely to pass, as a list of dicts.

        With `verify` (True for the study file's simulator, or a simulator), they are run, and
        the study learns from the results.
        """
        from peira.study.answers import explaining
        from peira.study.running.loop import Goal

        def run(designs: Sequence[Mapping[str, Any]]) -> Sequence[Run]:
            simulator = None if verify is True else verify
            _, runs = self._pursue(Goal(None, designs=designs), simulator, workers, None)
            return sorted(runs, key=lambda each: each.id)

        return explaining.propose(
            self.planner, given or {}, n, minimize, maximize, run if verify else None
        )

    def figures(self) -> Mapping[str, "Figure"]:
        """The report's figures by name, for a notebook."""
        from peira.study.answers import reporting

        return reporting.figures_of(self.planner, self.settings.target_error)

    def report(self, path: Path | str | None = None) -> Path:
        """Write the report, one HTML file that works offline. By default it goes by the store."""
        from peira.study.answers import reporting

        named = self.path or Path("report")
        path = named.with_suffix(".html") if path is None else Path(path)
        return reporting.write_report(self.planner, self.settings, path)

    def close(self) -> None:
        """Let go of the store's file. Nothing is lost if this is never called."""
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
