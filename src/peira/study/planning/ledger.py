"""The stored forecasts and readings, and what follows from them without fitting a model."""

import json
import threading
import zlib
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import dropwhile
from typing import Any

from peira.explain.assessment import FEWEST_RUNS, Assessment, assessed
from peira.explain.drift import Drift
from peira.explain.reading import Reading
from peira.explain.scores import Forecast, Result, Score, passes, score_of
from peira.explain.wording import counted
from peira.space import Label, Response, Space
from peira.study.runs import Run
from peira.study.store import Store


@dataclass(frozen=True)
class Workings:
    """Readings, and forecasts made in hindsight by models that had not learned their runs.

    The store holds two sets. Asks write the one that choices depend on. `assess` writes the
    other, which only the figures depend on, so that looking at a study never changes its course.
    """

    readings: Sequence[Reading] = ()
    hindcasts: Mapping[str, Forecast] = field(default_factory=dict)  # by run id

    def __or__(self, later: "Workings") -> "Workings":
        readings = {each.after: each for each in (*self.readings, *later.readings)}
        return Workings(
            [readings[after] for after in sorted(readings)], {**self.hindcasts, **later.hindcasts}
        )


@dataclass(frozen=True)
class Books:
    """The finished runs in order, with all that is known of how well they were foreseen."""

    finished: Sequence[Run] = ()
    outcomes: Sequence[Hashable] = ()  # each run's verdict, classes or numbers, as the goal has it
    scores: Sequence[Score] = ()
    unscored: Sequence[Run] = ()  # those without a forecast, from the first that peira asked for
    drift: Drift = field(default_factory=Drift)
    workings: Workings = field(default_factory=Workings)

    @property
    def stale(self) -> int:
        """How many of the runs came before the latest drift."""
        return bisect_left(self.finished, self.drift.since, key=place)

    @property
    def readings(self) -> list[Reading]:
        """The readings of models that knew of the latest drift. An exact one soon lapses."""
        last = place(self.finished[-1]) if self.finished else 0
        current = (each for each in self.workings.readings if each.after >= self.drift.confirmed)
        return [each for each in current if each.shares or each.after == last]

    def worth_reading(self, space: Space) -> bool:
        """Whether a model could add anything: figures may be in reach, or every design run."""
        fresh = len(self.finished) - self.stale
        if fresh >= FEWEST_RUNS and not all(map(_imported, self.finished)):
            return True
        return fresh > 0 and space.listed is not None and fresh >= len(space.listed)

    def assessment(self, target: float | None) -> Assessment:
        """The error of the map, as far as the books tell it."""
        runs, readings = len(self.finished) - self.stale, self.readings
        exact = bool(readings) and not readings[-1].shares
        if not exact and (why := self._obstacle()):
            found = Assessment(runs, target=target, note=f"The error cannot be told yet: {why}.")
        else:
            found = assessed(readings, self._trusted(self.drift.confirmed), runs, target)
        if self.drift.suspected and found.error is not None and not exact:
            note = "Recent results were surprising, so the next runs check for drift."
            found = replace(found, note=note)
        return replace(found, stale=self.stale)

    def history(self) -> list[Assessment]:
        """The assessment at each reading that had figures. `runs` counts the stale ones too."""
        found, readings = [], self.workings.readings
        for index, reading in enumerate(readings):
            runs = bisect_left(self.finished, reading.after + 1, key=place)
            start = place(self.finished[runs - reading.runs]) if 0 < reading.runs < runs else 0
            if len(set(self.outcomes[:runs]) - {None}) > 1:
                scores = [s for s in self._trusted(start) if s.finished <= reading.after]
                past = assessed(readings[: index + 1], scores, reading.runs, None)
                found += [replace(past, runs=runs)] if past.error is not None else []
        return found

    def _trusted(self, since: int) -> list[Score]:
        return [score for score in self.scores if score.after >= since and not score.aside]

    def _obstacle(self) -> str:
        fresh = self.finished[self.stale :]
        since = " since the system drifted" if self.drift.changes else ""
        if fresh and all(map(_imported, fresh)):
            return (
                "every run was imported, and nothing shows that they cover the space fairly. "
                "Ask for runs, some of which peira draws at random"
            )
        if self.drift.likely:
            return "the system seems to have drifted, and the next runs check whether it has"
        if len(fresh) < FEWEST_RUNS:
            return f"too few runs have finished{since} ({len(fresh)})"
        if len(set(self.outcomes[self.stale :]) - {None}) < 2:
            return (
                f"{counted(len(fresh), 'run')}{since} have shown one outcome only, so another "
                "may lie anywhere between them"
            )
        if not self.readings:
            return "it takes a model of these runs, which the next ask or report will fit"
        return ""


class Ledger:
    """Reads the books from a store. Between calls, only the new results are scored."""

    def __init__(self, store: Store, responses: Mapping[str, Response]) -> None:
        self.store, self._responses = store, responses
        definition = store.note("definition", {})
        # A draw is only uniform in the space that it was made in, and a forecast is only about
        # the limits that it was made for.
        self.layout = _digest([definition.get(key) for key in ("factors", "constraints")])
        self.goal = _digest([self.layout, definition.get("responses")])
        self.has_verdict = any(response.limited for response in responses.values())
        labels = [name for name, each in responses.items() if isinstance(each, Label)]
        self._watched = labels or list(responses)
        # Drift that was confirmed under other limits still stands.
        others = [v for goal, v in store.note("drift", {}).items() if goal != str(self.goal)]
        confirmed, changes = max(others, default=(0, ()))
        self._books = self._blank = Books(drift=Drift(tuple(changes), confirmed))
        self._parsed: dict[str, tuple[bytes | None, Workings]] = {}
        self._lock = threading.Lock()

    def books(self, runs: Sequence[Run]) -> Books:
        """The books that choices are made from."""
        finished = sorted((run for run in runs if run.state in ("done", "failed")), key=place)
        workings = self.workings("asked")
        with self._lock:
            known = self._books
            count = len(known.finished)
            if (
                list(known.finished) != finished[:count]
                or known.workings.hindcasts != workings.hindcasts
            ):
                known, count = self._blank, 0
            self._books = self._extended(replace(known, workings=workings), finished[count:])
            return self._books

    def informed(self, books: Books, more: Workings) -> Books:
        """The books with more workings, which bear on the error but not on drift."""
        workings = books.workings | replace(more, hindcasts={})
        added = filter(None, (self._score(run, more.hindcasts) for run in books.unscored))
        scores = sorted([*books.scores, *added], key=lambda each: each.finished)
        return replace(books, scores=scores, workings=workings)

    def workings(self, kind: str) -> Workings:
        """The workings stored by asks ("asked") or by `assess` ("assessed")."""
        blob = self.store.blob(f"{kind} {self.goal}")
        seen, workings = self._parsed.get(kind, (None, Workings()))
        if blob != seen:
            stored = json.loads(blob or "{}")
            readings = [Reading(**each) for each in stored.get("readings", [])]
            workings = Workings(readings, stored.get("hindcasts", {}))
            self._parsed[kind] = blob, workings
        return workings

    def keep(self, kind: str, workings: Workings) -> None:
        """Store workings, in place of those of the same kind."""
        if workings != self.workings(kind):
            readings = [vars(each) for each in workings.readings]
            stored = {"readings": readings, "hindcasts": workings.hindcasts}
            self.store.put_note(f"{kind} {self.goal}", stored)

    def keep_drift(self, drift: Drift) -> None:
        """Store the confirmed changes, so that they outlast an edit of the limits."""
        stored = self.store.note("drift", {})
        now = [drift.confirmed, list(drift.changes)]
        if stored.get(str(self.goal), [0, []]) != now:
            self.store.put_note("drift", {**stored, str(self.goal): now})

    def _extended(self, books: Books, runs: Sequence[Run]) -> Books:
        hindcasts = books.workings.hindcasts
        scores = list(filter(None, (self._score(run, hindcasts) for run in runs)))
        news = runs if books.scores or books.unscored else dropwhile(_imported, runs)
        return replace(
            books,
            finished=[*books.finished, *runs],
            outcomes=[*books.outcomes, *map(self._outcome, runs)],
            scores=[*books.scores, *scores],
            unscored=[*books.unscored, *(r for r in news if not self._forecast(r, hindcasts))],
            drift=reduce(Drift.after, scores, books.drift),
        )

    def _forecast(self, run: Run, hindcasts: Mapping[str, Forecast]) -> Forecast | None:
        """A forecast of the run as it was really made, under today's limits."""
        if run.forecast and run.forecast.get("goal") == self.goal and run.asked is None:
            return run.forecast
        hindcast = hindcasts.get(str(run.id))
        return hindcast if hindcast and hindcast["inputs"] == (run.asked and run.inputs) else None

    def _score(self, run: Run, hindcasts: Mapping[str, Forecast]) -> Score | None:
        forecast = self._forecast(run, hindcasts)
        return score_of(self._responses, forecast, _result(run), place(run)) if forecast else None

    def _outcome(self, run: Run) -> Hashable:
        if self.has_verdict:
            return passes(self._responses, _result(run))
        return tuple(run.responses[n] for n in self._watched) if run.state == "done" else None


def place(run: Run) -> int:
    """A finished run's place in the order of results."""
    return run.finished or 0


def _imported(run: Run) -> bool:
    return run.origin == "imported"


def _result(run: Run) -> Result:
    return run.responses if run.state == "done" else None


def _digest(value: Any) -> int:
    return zlib.crc32(json.dumps(value).encode())
